// Starts a worker. The query names its program and the page's build,
// so that a cache cannot mix two releases.

/**
 * What the worker's bindings define.
 * @typedef {(options: { module_or_path: string }) => Promise<unknown>} Start
 */

const program = new URLSearchParams(location.search).get("program");
importScripts(`./${program}.js${location.search}`);

// @ts-expect-error: the script above declares it.
const start = /** @type {Start} */ (wasm_bindgen);
start({ module_or_path: `./${program}_bg.wasm${location.search}` }).catch(reportError);
