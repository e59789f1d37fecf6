// The service worker. It keeps a whole release, checked file by file, and serves a tab from the
// release that the tab opened with. The build puts the definition of RELEASE above this.

/** @type {{ version: string, files: Record<string, string> }} Each file has its integrity hash. */
// @ts-expect-error: the build declares it.
const { version, files } = RELEASE;

const worker = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));
const { scope } = worker.registration;

// One host may have several copies of the site, and caches of its own.
const PREFIX = `priorwise ${scope} `;
const CURRENT = PREFIX + version;
/** The cache that names the release of each client left on an earlier one, and under NEWEST that of the rest. */
const LEDGER = `${PREFIX}ledger`;
const NEWEST = "newest";

const topLevel = (/** @type {string} */ path) => path.split("/")[0];
const OWN = new Set(Object.keys(files).map(topLevel));

worker.addEventListener("install", (event) => event.waitUntil(download()));
worker.addEventListener("activate", (event) => event.waitUntil(takeOver()));
worker.addEventListener("fetch", (event) => {
  const { method, mode, url } = event.request;
  if (method !== "GET" || !url.startsWith(scope)) return;
  const path = url.slice(scope.length).split(/[?#]/)[0] || "index.html";
  // Storage that fails must not take the site with it.
  event.respondWith(respond(event, path).catch(() => fetch(event.request)));
  if (mode === "navigate") event.waitUntil(retireIfWithdrawn());
});

/** Fails unless every file arrives intact. A later attempt asks only for those still missing. */
async function download() {
  const cache = await caches.open(CURRENT);
  const keep = async (/** @type {[string, string]} */ [path, integrity]) => {
    if (await cache.match(path)) return;
    const response = await fetch(path, { integrity, cache: "no-cache" });
    // A copy, since a page cannot be served from a response that was redirected.
    await cache.put(path, new Response(response.body, response));
  };
  await Promise.all(Object.entries(files).map(keep));
  await worker.skipWaiting();
}

/** Leaves each open tab on its release, and deletes the releases that no tab has. */
async function takeOver() {
  const open = await worker.clients.matchAll({ type: "all" });
  const before = await releaseOf(NEWEST);
  const releases = await Promise.all(open.map(async ({ id }) => (await releaseOf(id)) ?? before));
  await caches.delete(LEDGER);
  await Promise.all([record(NEWEST, CURRENT), ...open.map(({ id }, k) => record(id, releases[k]))]);
  for (const name of await caches.keys()) {
    // A still newer release may be on its way into a cache of its own.
    const isWanted = worker.registration.installing || [CURRENT, LEDGER, ...releases].includes(name);
    if (name.startsWith(PREFIX) && !isWanted) await caches.delete(name);
  }
  await worker.clients.claim();
}

/**
 * @param {FetchEvent} event
 * @param {string} path
 */
async function respond({ request, clientId, resultingClientId }, path) {
  const earlier = request.mode === "navigate" ? undefined : await releaseOf(clientId);
  // A worker stays with the tab that starts it.
  if (resultingClientId) await record(resultingClientId, earlier);
  const cacheName = earlier ?? CURRENT;
  const kept = await caches.match(path, { cacheName });
  if (kept) return new Response(kept.body, kept);
  // The host may have it, but from another release.
  const isLater = OWN.has(topLevel(path)) && (earlier || !(path in files));
  return isLater ? new Response(null, { status: 404 }) : fetch(request);
}

/** Otherwise this copy would hide whatever is put at its address later. */
async function retireIfWithdrawn() {
  const script = await fetch(worker.location.href, { method: "HEAD", cache: "no-store" }).catch(() => {});
  const isPage = script?.ok && script.headers.get("content-type")?.includes("html");
  if (script?.status === 404 || isPage) await worker.registration.unregister();
}

/** @param {string} client */
async function releaseOf(client) {
  return (await caches.match(`?${client}`, { cacheName: LEDGER }))?.text();
}

/**
 * @param {string} client
 * @param {string | undefined} release
 */
async function record(client, release) {
  if (release) await (await caches.open(LEDGER)).put(`?${client}`, new Response(release));
}
