// Each test has a host of its own, which can go down or get a new release.

import { createHash } from "node:crypto";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { extname, join } from "node:path";
import { App, example, expect, fragment, test as base } from "./app.js";
import { serve, SITE } from "./site.js";

const TYPES = { ".html": "text/html", ".js": "text/javascript", ".json": "application/json" };

const read = (path) => readFileSync(join(SITE, path));
const integrity = (bytes) => `sha256-${createHash("sha256").update(bytes).digest("base64")}`;
const listed = () => JSON.parse(String(read("offline.js")).match(/^const RELEASE = (.*);/)[1]).files;

/** The files that differ in a release whose page, search engine and one lesson carry `name`. */
function release(name) {
  const changed = {
    "index.html": String(read("index.html")).replace("<body", `<body data-release="${name}"`),
    "planner.js": `${read("planner.js")};self.release = "${name}";`,
    "lessons/loss.json": String(read("lessons/loss.json")).replaceAll("Losses", `Losses ${name}`),
    "lessons/added.json": read("lessons/loss.json"),
  };
  const hashes = Object.entries(changed).map(([path, bytes]) => [path, integrity(bytes)]);
  const list = { version: name, files: { ...listed(), ...Object.fromEntries(hashes) } };
  const worker = String(read("offline.js")).replace(/.*/, `const RELEASE = ${JSON.stringify(list)};`);
  return { ...changed, "offline.js": worker };
}

const test = base.extend({
  serviceWorkers: "allow",
  // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from it
  host: async ({}, use) => {
    const host = { asked: [], changed: {}, isDown: false };
    const intercept = (path, response) => {
      host.asked.push(path);
      response.setHeader("Cache-Control", "no-store");
      if (host.isDown) return response.destroy();
      if (host.changed[path] === null) return response.writeHead(404).end();
      const type = { "Content-Type": TYPES[extname(path)] };
      return path in host.changed && response.writeHead(200, type).end(host.changed[path]);
    };
    const { url, close } = await serve({ intercept });
    await use(Object.assign(host, { url }));
    close();
  },
});

async function newTab(context, host, hash = "") {
  const app = new App(await context.newPage(), host.url);
  await app.visit(hash);
  return app;
}

async function kept({ page }) {
  const state = () => page.evaluate(() => navigator.serviceWorker.controller?.state);
  await expect.poll(state).toBe("activated");
}

/** Looks for a new release now, as the browser does after each visit, and says how it fared. */
function update({ page }) {
  return page.evaluate(async () => {
    const registration = await navigator.serviceWorker.ready;
    await registration.update();
    const worker = registration.installing ?? registration.waiting ?? registration.active;
    while (!["activated", "redundant"].includes(worker.state)) {
      await new Promise((changed) => (worker.onstatechange = changed));
    }
    return worker.state;
  });
}

const releaseOf = ({ page }) => page.evaluate(() => document.body.dataset.release ?? "first");
const follow = ({ page }, hash) => page.evaluate((hash) => (location.hash = hash), hash);

/** The release of the page, of a lesson that it opens now, and of a worker that it starts now. */
async function releasesIn(app) {
  await follow(app, "#lesson=loss");
  await expect(app.title).toContainText("Losses");
  const lesson = (await app.title.textContent()).split(" ")[1] ?? "first";
  await follow(app, `${fragment(example("decay"))}&tab=find`);
  await expect(app.verdict).toContainText("The best design found");
  const planners = app.page.workers().filter((it) => it.url().includes("planner"));
  return [await releaseOf(app), lesson, await planners.at(-1).evaluate(() => self.release ?? "first")];
}

test("the service worker lists every file of the site, with its hash", () => {
  const isPublished = (path) => statSync(join(SITE, path)).isFile() && !/(^|\/)\./.test(path);
  const paths = readdirSync(SITE, { recursive: true }).filter(isPublished);
  const others = paths.filter((path) => path !== "offline.js");
  expect(listed()).toEqual(Object.fromEntries(others.map((path) => [path, integrity(read(path))])));
});

test("nothing is fetched for later until the first result is shown", async ({ context, host, page }) => {
  // The engine is held back for longer than the loader would otherwise wait.
  let release;
  const held = new Promise((done) => (release = done));
  await context.route("**/worker-loader.js*", (route) => held.then(() => route.continue()));
  await page.goto(host.url, { waitUntil: "commit" });
  await expect(page.getByText("Working it out")).toBeVisible();
  await page.waitForTimeout(3000);
  expect(host.asked.filter((path) => /offline|lessons|planner/.test(path))).toEqual([]);
  release();
  await kept({ page });
});

test("after one visit, everything works with the host down", async ({ context, host }) => {
  const first = await newTab(context, host);
  await kept(first);
  host.isDown = true;
  const app = await newTab(context, host, fragment(example("uniform")));
  await first.page.close();
  await app.expectScores("A", "0.6479");
  await follow(app, `${fragment(example("doses"))}&tab=find`);
  await expect(app.verdict).toContainText("The best design found has");
  await follow(app, "#lesson=loss");
  await expect(app.title).toHaveText("Losses");
  const fetchAll = (paths) => Promise.all(paths.map(async (path) => (await fetch(path)).ok || path));
  expect(new Set(await app.page.evaluate(fetchAll, Object.keys(listed())))).toEqual(new Set([true]));
});

test("a new tab gets the new release, and an open one keeps all of its own", async ({ context, host }) => {
  const first = await newTab(context, host);
  await kept(first);
  host.changed = release("second");
  expect(await update(first)).toBe("activated");
  await expect(first.notice).toContainText("has been updated");
  const second = await newTab(context, host);
  host.changed = release("third");
  expect(await update(second)).toBe("activated");

  expect(await releasesIn(first)).toEqual(["first", "first", "first"]);
  expect(await releasesIn(second)).toEqual(["second", "second", "second"]);
  await follow(first, "#lesson=added");
  await expect(first.page.getByRole("alert")).toContainText("no lesson at this link");
  await first.reload();
  expect(await releasesIn(first)).toEqual(["third", "third", "third"]);

  await second.page.close();
  host.changed = release("fourth");
  await update(first);
  const names = await first.page.evaluate(() => caches.keys());
  expect(names.map((name) => name.split(" ").at(-1)).sort()).toEqual(["fourth", "ledger", "third"]);
});

for (const [trouble, planner] of [["lacks a file", () => null], ["has an old file", () => read("planner.js")]]) {
  test(`a release that ${trouble} is not used until it is whole`, async ({ context, host }) => {
    const app = await newTab(context, host);
    await kept(app);
    host.changed = { ...release("second"), "planner.js": planner() };
    expect(await update(app)).toBe("redundant");
    await app.reload();
    expect(await releasesIn(app)).toEqual(["first", "first", "first"]);
    host.changed = release("second");
    await expect.poll(() => update(app)).toBe("activated");
    await app.reload();
    expect(await releasesIn(app)).toEqual(["second", "second", "second"]);
  });
}

test("the copy hides neither the host's other pages nor what replaces the site", async ({ context, host, page }) => {
  await kept(await newTab(context, host));
  host.changed = { "notes.html": "<p>Week one" };
  await page.goto(`${host.url}notes.html`);
  await expect(page.getByText("Week one")).toBeVisible();
  host.changed = { "index.html": "<p>Another site", "offline.js": null };
  await expect(async () => {
    await page.goto(host.url);
    expect(await page.content()).toContain("Another site");
  }).toPass();
});
