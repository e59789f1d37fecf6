// Times scoring and search through the command line and the page, in one run. Set BASELINE to a command that
// prints {"workload", "seconds"} lines for the workloads named after it, to get ratios as well.

import { execFileSync, execSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { chromium } from "@playwright/test";
import { example, fragment } from "../browser/app.js";
import config from "../browser/playwright.config.js";
import { serve } from "../browser/site.js";

const REPEATS = 5;
const PROGRAM = fileURLToPath(new URL("../../target/release/priorwise", import.meta.url));
const FOLDER = new URL("workloads/", import.meta.url);

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
const range = (count, item) => Array.from({ length: count }, (_, k) => item(k));
const isSearch = (name) => name.startsWith("search");
const row = (...cells) => console.log(`| ${cells.join(" | ")} |`);

const files = readdirSync(FOLDER).map((file) => [
  file.replace(".json", ""),
  JSON.parse(readFileSync(new URL(file, FOLDER))),
]);

/** The files as they are and under `auto`, then a small scenario and two large ones. */
function workloads() {
  const logistic = example("logistic");
  const spread = (k, step) => Math.round(((k * step) % 1) * 1e4) / 1e4;
  const draws = {
    ...logistic,
    parameters: logistic.parameters.map(({ name }) => ({ name, prior: { kind: "joint" } })),
    joint_prior: {
      parameters: logistic.parameters.map(({ name }) => name),
      rows: range(100_000, (k) => [4 * spread(k, 0.754878) - 6, 0.5 + spread(k, 0.56984)]),
    },
  };
  const scoring = files.filter(([name]) => !isSearch(name));
  const points = range(10_000, (k) => [(6 * k) / 10_000]);
  return [
    ...files,
    ...scoring.map(([name, scenario]) => [`${name}, auto`, { ...scenario, integration: {} }]),
    ["sampling-times example", example("sampling-times")],
    ["100,000 joint rows", draws],
    ["10,000 design points", { ...logistic, designs: [{ name: "grid", points }] }],
  ];
}

function baseline() {
  if (!process.env.BASELINE) return {};
  const names = files.map(([name]) => name).join(" ");
  const lines = execSync(`${process.env.BASELINE} ${names}`).toString().trim().split("\n");
  return Object.fromEntries(lines.map(JSON.parse).map((it) => [it.workload, 1000 * it.seconds]));
}

/** The whole process, checks included. */
function timeProgram(name, scenario) {
  const input = JSON.stringify(scenario);
  const start = performance.now();
  execFileSync(PROGRAM, [isSearch(name) ? "optimize" : "evaluate", "-", "--json"], { input });
  return performance.now() - start;
}

/** From a change of link until all that the view shows is final. */
function timePage(page, name, scenario) {
  const link = fragment(scenario) + (isSearch(name) ? "&tab=find" : "");
  return page.evaluate(async (hash) => {
    const main = document.querySelector("main");
    const start = performance.now();
    await new Promise((done) => {
      const settled = () => main.ariaBusy === "false" && done();
      new MutationObserver(settled).observe(main, { attributeFilter: ["aria-busy"] });
      location.hash = hash;
    });
    return performance.now() - start;
  }, link);
}

/** Moves the first slider once a frame, and times each change of the scores. */
function timeSlider(page) {
  return page.evaluate(async () => {
    const slider = document.querySelector("input[type=range]");
    const [delays, frames, from] = [[], [], Number(slider.value)];
    let moved;
    const changed = () => {
      if (moved) delays.push(performance.now() - moved);
      moved = undefined;
    };
    const everything = { subtree: true, childList: true, characterData: true };
    new MutationObserver(changed).observe(document.querySelector(".scores"), everything);
    slider.dispatchEvent(new PointerEvent("pointerdown", { bubbles: true }));
    for (let k = 1; k <= 120; k++) {
      frames.push(await new Promise(requestAnimationFrame));
      slider.value = from + slider.step * (1 + (k % 15));
      moved ??= performance.now();
      slider.dispatchEvent(new Event("input", { bubbles: true }));
    }
    slider.dispatchEvent(new PointerEvent("pointerup", { bubbles: true }));
    return { delays, dropped: frames.filter((time, k) => time - frames[k - 1] > 25).length };
  });
}

const site = await serve();
const browser = await chromium.launch(config.use.launchOptions);
async function open(scenario) {
  const page = await browser.newPage({ viewport: { width: 1366, height: 768 } });
  await page.goto(site.url + fragment(scenario));
  await page.waitForSelector("main[aria-busy=false]");
  return page;
}

const reference = baseline();
row("Workload", "Baseline (ms)", "Command line (ms)", "Page (ms)");
row("---", "--:", "--:", "--:");
for (const [name, scenario] of workloads()) {
  const page = await open(example("uniform"));
  const inPage = [];
  for (let k = 0; k < REPEATS; k++) {
    inPage.push(await timePage(page, name, { ...scenario, title: `${k}` }));
  }
  await page.close();
  const times = [median(range(REPEATS, () => timeProgram(name, scenario))), median(inPage)];
  const ratio = (time) => (reference[name] ? ` (${(reference[name] / time).toFixed(1)}×)` : "");
  row(name, reference[name]?.toFixed(0) ?? "", ...times.map((it) => it.toFixed(0) + ratio(it)));
}

console.log();
row("Example", "Slider to scores (ms)", "Frames dropped of 120");
row("---", "--:", "--:");
for (const name of ["uniform", "two-point", "matrix", "decay", "logistic", "sampling-times"]) {
  const page = await open(example(name));
  const { delays, dropped } = await timeSlider(page);
  await page.close();
  row(name, median(delays).toFixed(1), dropped);
}
await browser.close();
site.close();
