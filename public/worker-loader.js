// Starts the engine. The query names the page's build, so that a cache cannot mix two releases.

/**
 * What the worker's bindings define.
 * @typedef {(options: { module_or_path: string }) => Promise<unknown>} Start
 */

importScripts(`./worker.js${location.search}`);

// @ts-expect-error: the script above declares it.
const start = /** @type {Start} */ (wasm_bindgen);
start({ module_or_path: `./worker_bg.wasm${location.search}` }).catch(reportError);
