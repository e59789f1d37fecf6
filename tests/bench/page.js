// Measurements of the page, in headless Chromium.

import { gzipSync } from "node:zlib";
import { chromium } from "@playwright/test";
import { fragment } from "../browser/app.js";
import config from "../browser/playwright.config.js";
import { serve } from "../browser/site.js";

/** Runs in the page. Notes each question to a worker, and when the page had finished with each answer. */
function eavesdrop() {
  const afterRendering = (act) => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => (port1.close(), act());
    port2.postMessage(null);
  };
  self.heard = { asked: () => {}, answered: () => {}, open: new Set() };
  self.Worker = class extends Worker {
    constructor(...settings) {
      super(...settings);
      this.addEventListener("message", ({ data }) => {
        if (typeof data !== "string" || data[0] !== "{") return;
        afterRendering(() => {
          const time = performance.now();
          if (data.endsWith('"last":true}') && data.startsWith(`{"id":${this.id},`)) self.heard.open.delete(this);
          self.heard.answered(data, time, this);
        });
      });
    }

    postMessage(message) {
      if (typeof message === "string") {
        [, this.task, this.id] = message.match(/^\[\{"(\w+)":\{"id":(\d+)/) ?? [];
        self.heard.open[this.task ? "add" : "delete"](this);
        self.heard.asked(this);
      }
      super.postMessage(message);
    }
  };
}

/** Runs in the page. Follows a link or else retypes the formula, and gives the time to the job's end. */
async function timeJob({ hash, search, error, whole }) {
  const pause = () => new Promise((done) => setTimeout(done, 50));
  const settled = async () => {
    do await pause();
    while ([...self.heard.open].some(({ task }) => whole || task !== "Explore") || document.querySelector("main").ariaBusy === "true");
  };
  const answers = [];
  self.heard.answered = (data, time, { task }) => answers.push({ data, time, task });
  const box = document.querySelector(".formula :is(input, textarea)");
  const start = performance.now();
  if (hash) {
    location.hash = hash;
  } else {
    box.value = box.value.endsWith(" ") ? box.value.trimEnd() : `${box.value} `;
    box.dispatchEvent(new Event("input", { bubbles: true }));
  }
  await settled();
  // The address is written once typing has paused, which must not fall in the next measurement.
  if (!hash) for (let k = 0; k < 9; k++) await pause();
  const scores = ({ data }) => JSON.parse(data).findings.findLast((finding) => finding.Scores)?.Scores;
  const isSharp = (answer) => scores(answer)?.designs[0].expected_utility.error <= error;
  const isEnd = (answer) => whole || (search ? answer.task === "Search" : scores(answer));
  return (error ? answers.find(isSharp) : answers.findLast(isEnd)).time - start;
}

/** Runs in the page. Pastes a table or else presses Report, and gives the time to the preview or the file. */
function timeFile(table) {
  const clipboardData = new DataTransfer();
  clipboardData.setData("text/plain", table ?? "");
  const start = performance.now();
  if (table) document.body.dispatchEvent(new ClipboardEvent("paste", { bubbles: true, clipboardData }));
  else document.querySelector("dialog .tile").click();
  return new Promise((done) => {
    self.heard.answered = (data, time, { task }) => task === (table ? "Import" : "Export") && done(time - start);
  });
}

/** Runs in the page. Moves each slider in turn, once a frame, or for comparison only waits as long. */
async function dragSliders(isMoving) {
  const FRAMES = 60;
  const delays = { Scores: [], Curves: [] };
  // Per request, the earliest move that it was the first to carry.
  const carried = {};
  let [moved, elapsed, frames] = [undefined, 0, 0];
  self.heard.asked = ({ task, id }) => {
    if (task === "Compare") [carried[id], moved] = [{ Scores: moved, Curves: moved }];
  };
  self.heard.answered = (data, time, { task }) => {
    const { id, findings } = task === "Compare" ? JSON.parse(data) : { findings: [] };
    for (const kind of Object.keys(delays).filter((kind) => findings.some((it) => it[kind]))) {
      if (carried[id]?.[kind]) delays[kind].push(time - carried[id][kind]);
      delete carried[id]?.[kind];
    }
  };
  for (const slider of document.querySelectorAll("input[type=range]:enabled")) {
    const from = Number(slider.value);
    const step = slider.step * (from - slider.min < slider.max - from ? 1 : -1);
    const send = (event) => isMoving && slider.dispatchEvent(event);
    send(new PointerEvent("pointerdown", { bubbles: true }));
    const first = await new Promise(requestAnimationFrame);
    let last;
    for (let k = 1; k <= FRAMES; k++) {
      if (isMoving) [slider.value, moved] = [from + step * (k % 15), moved ?? performance.now()];
      send(new Event("input", { bubbles: true }));
      last = await new Promise(requestAnimationFrame);
    }
    send(new PointerEvent("pointerup", { bubbles: true }));
    [elapsed, frames] = [elapsed + last - first, frames + FRAMES];
    await new Promise((done) => setTimeout(done, 100));
    moved = undefined;
  }
  const dropped = Math.max(0, 1 - frames / Math.round((elapsed * 60) / 1000));
  return { scores: delays.Scores, curves: delays.Curves, dropped };
}

/** Runs in the page. Moves the first slider as fast as timers allow, in drags of a hundred moves. */
async function jiggle(moves) {
  const slider = document.querySelector("input[type=range]");
  const from = Number(slider.value);
  for (let k = 1; k <= moves; k++) {
    if (k % 100 === 1) slider.dispatchEvent(new PointerEvent("pointerdown", { bubbles: true }));
    slider.value = from + slider.step * (k % 20);
    slider.dispatchEvent(new Event("input", { bubbles: true }));
    if (k % 100 === 0) slider.dispatchEvent(new PointerEvent("pointerup", { bubbles: true }));
    await new Promise((done) => setTimeout(done));
  }
}

class Page {
  links = 0;

  constructor(page, session) {
    this.page = page;
    this.session = session;
  }

  /** Each link has a title of its own, so that nothing found before can be reused. */
  follow({ scenario, view = "", ...job }) {
    const link = fragment({ ...scenario, title: `${this.links++}` });
    return this.page.evaluate(timeJob, { ...job, hash: link + (job.search ? "&tab=find" : view) });
  }

  async edit({ search, error }) {
    const formula = this.page.locator(".formula").first();
    if (!(await formula.isVisible())) await this.page.locator("summary", { hasText: "Model" }).first().click();
    await formula.waitFor();
    return this.page.evaluate(timeJob, { search, error });
  }

  async file({ table }) {
    const press = (name) => this.page.getByRole("button", { name, exact: true }).click();
    if (!table) await press("Export");
    if (!table) await this.page.locator("dialog .tile").first().waitFor();
    const time = await this.page.evaluate(timeFile, table);
    await press("Close");
    return time;
  }

  drag(isMoving) {
    return this.page.evaluate(dragSliders, isMoving);
  }

  jiggle(moves) {
    return this.page.evaluate(jiggle, moves);
  }

  slowDown(rate) {
    return this.session.send("Emulation.setCPUThrottlingRate", { rate });
  }

  /** The page's WebAssembly memory with its JavaScript heap, and the workers' memories together. */
  async memory() {
    // A worker may still be starting.
    await this.page.waitForTimeout(1000);
    await this.session.send("HeapProfiler.collectGarbage");
    const { usedSize } = await this.session.send("Runtime.getHeapUsage");
    const bindings = await this.page.locator("script[data-js]").getAttribute("data-js");
    const size = (thread) =>
      thread.evaluate(
        `(async () => (typeof wasm_bindgen === "undefined" ? await import("./${bindings}") : wasm_bindgen)
          .initSync().memory.buffer.byteLength)()`,
      );
    const [own, ...workers] = await Promise.all([this.page, ...this.page.workers()].map(size));
    return [usedSize + own, workers.reduce((sum, bytes) => sum + bytes, 0)];
  }

  close() {
    return this.page.close();
  }
}

export class Site {
  static async start() {
    const [server, browser] = [await serve(), await chromium.launch(config.use.launchOptions)];
    return Object.assign(new Site(), { server, browser });
  }

  blank() {
    return this.browser.newPage({ viewport: config.use.viewport, serviceWorkers: "block" });
  }

  async open(scenario) {
    const page = await this.blank();
    await page.addInitScript(eavesdrop);
    await page.goto(this.server.url + fragment(scenario));
    await page.waitForSelector("main[aria-busy=false]", { timeout: 0 });
    return new Page(page, await page.context().newCDPSession(page));
  }

  /** Every file asked for on a first visit until there is a verdict, with its gzipped size. */
  async firstFetches() {
    const [page, urls] = [await this.blank(), new Set()];
    page.context().on("request", (request) => urls.add(request.url()));
    await page.goto(this.server.url);
    await page.waitForSelector(".verdict");
    const weigh = async (url) => ({
      name: new URL(url).pathname.replace(/.*\/|-[\da-f]{8,}/g, ""),
      bytes: gzipSync(await (await fetch(url)).arrayBuffer()).length,
    });
    const files = await Promise.all([...urls].map(weigh));
    await page.close();
    return files;
  }

  async close() {
    await this.browser.close();
    this.server.close();
  }
}
