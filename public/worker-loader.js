// Starts a worker. The query names its program and the page's build, so that a cache cannot mix two
// releases. The first message is the program, if another worker has compiled it already.

/**
 * What the worker's bindings define.
 * @typedef {(options: { module_or_path: string }) => Promise<unknown>} Start
 * @typedef {{ initSync: (options: { module: WebAssembly.Module }) => unknown }} StartAtOnce
 */

const program = new URLSearchParams(location.search).get("program");
importScripts(`./${program}.js${location.search}`);

// @ts-expect-error: the script above declares it.
const start = /** @type {Start & StartAtOnce} */ (wasm_bindgen);
self.onmessage = ({ data }) => {
  if (data) start.initSync({ module: data });
  else start({ module_or_path: `./${program}_bg.wasm${location.search}` }).catch(reportError);
};
