// Starts the page, or says plainly why it cannot. Then has the site kept for use offline.

/** A module whose one function, of type `() -> v128`, returns `i8x16.splat(0)`. */
const SIMD_PROBE = Uint8Array.of(
  ...[0, 97, 115, 109, 1, 0, 0, 0],
  ...[1, 5, 1, 96, 0, 1, 123],
  ...[3, 2, 1, 0],
  ...[10, 8, 1, 6, 0, 65, 0, 253, 15, 11],
);

const message = /** @type {HTMLElement} */ (document.querySelector("#loading"));
const script = /** @type {HTMLElement} */ (document.querySelector("script[data-wasm]"));

if (typeof WebAssembly === "undefined" || !WebAssembly.validate(SIMD_PROBE)) {
  fail(
    "Priorwise needs WebAssembly with SIMD, which this browser lacks or has turned off. " +
      "A current Chrome, Edge, Firefox or Safari will work.",
  );
} else {
  import(`./${script.dataset.js}`)
    .then((app) => app.default({ module_or_path: `./${script.dataset.wasm}` }))
    .then(
      () => {
        message.remove();
        // Plain HTTP and some private windows allow no service worker. The page works without.
        keepOffline().catch(() => {});
      },
      () => fail("Priorwise could not be downloaded. Check the connection and reload the page."),
    );
}

/** @param {string} reason */
function fail(reason) {
  message.className = "failed";
  message.textContent = reason;
}

async function keepOffline() {
  const workers = navigator.serviceWorker;
  let hasRelease = Boolean(workers.controller);
  workers.addEventListener("controllerchange", () => {
    if (hasRelease) dispatchEvent(new Event("outdated"));
    hasRelease = true;
  });
  // The first result has the connection to itself.
  const pause = () => new Promise((resume) => setTimeout(resume, 1000));
  while (!document.querySelector("main[aria-busy=false]")) await pause();
  await pause();
  const register = () => workers.register("./offline.js").catch(() => {});
  // A download that was cut off carries on.
  addEventListener("online", register);
  await register();
}
