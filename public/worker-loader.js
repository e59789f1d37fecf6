// Starts a worker. The query names its program and the page's bindings, whose hash keeps a cache from
// mixing two releases. The first message is the program, if it has been compiled already.

/** @typedef {{ default: (options: { module_or_path: WebAssembly.Module | string }) => Promise<unknown> }} Bindings */

const query = new URLSearchParams(location.search);
const program = query.get("program");

/** @returns {Promise<Bindings>} */
async function bindings() {
  if (program === "app") return import(`./${query.get("build")}`);
  importScripts(`./${program}.js${location.search}`);
  // @ts-expect-error: the script above declares it.
  return { default: wasm_bindgen };
}

/** @param {MessageEvent} first */
async function start({ data }) {
  /** @type {MessageEvent[]} */
  const early = [];
  self.onmessage = (event) => early.push(event);
  await (await bindings()).default({ module_or_path: data ?? `./${program}_bg.wasm${location.search}` });
  // The program has put its own handler in place.
  for (const event of early) self.onmessage?.(event);
}

self.onmessage = (first) => start(first).catch(reportError);
