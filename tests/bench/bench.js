// Measures the release build through the command line and the page, and prints Markdown tables.
//
// BASELINE  a command that prints {"workload", "seconds"} lines for the workloads named after it
// ONLY      a regular expression; only the rows whose "section/row/interface" it matches are run
// REPEATS   the runs of which each time is the median

import { execSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { example } from "../browser/app.js";
import { Site } from "./page.js";
import { peakMemory, result, run, runOnFile } from "./program.js";
import { features, files, large, scalings, targets, views, withDraws } from "./workloads.js";

const REPEATS = Number(process.env.REPEATS ?? 5);
const ONLY = new RegExp(process.env.ONLY ?? "");

const quantile = (values, share) => values.toSorted((a, b) => a - b)[Math.floor(share * values.length)];
const ms = (time) => time?.toFixed(time < 100 ? 1 : 0) ?? "";
const megabytes = (bytes) => (bytes ? (bytes / 1e6).toFixed(1) : "");
const percent = (share) => `${(100 * share).toFixed(1)}%`;

/** The median of some runs, of which a slow job gets fewer. */
async function median(measure) {
  const times = [await measure()];
  while (times.length < REPEATS && (times[0] < 1000 || times.length < 2)) times.push(await measure());
  return quantile(times, 0.49);
}

/** `cells` gets each item, and a way to ask whether an interface is wanted. */
async function table(section, heads, items, cells) {
  const print = (row) => console.log(`| ${row.join(" | ")} |`);
  const wants = (name) => (face) => ONLY.test(`${section}/${name}/${face}`);
  const rows = Object.entries(items).filter(([name]) => ["program", "page"].some(wants(name)));
  if (rows.length === 0) return;
  console.log(`\n## ${section}\n`);
  print(heads);
  print(heads.map((_, column) => (column ? "--:" : "---")));
  for (const [name, item] of rows) print([name, ...(await cells(item, wants(name), name))]);
}

const baselines = {};
async function baseline(name) {
  if (!process.env.BASELINE) return undefined;
  const once = () => 1000 * JSON.parse(execSync(`${process.env.BASELINE} ${name}`)).seconds;
  return (baselines[name] ??= await median(once));
}

const errorOf = (scenario) => result({ scenario }).designs[0].expected_utility.error;

/** The fewest Sobol points, in powers of two, whose bound is as small as `error`. */
function enoughSobol(scenario, error) {
  let nodes = 256;
  while (errorOf(withDraws(scenario, "sobol", nodes)) > error) nodes *= 2;
  return withDraws(scenario, "sobol", nodes);
}

/** The targets, and the scoring ones again until the bound is as small as that of their draws. */
function withBounds() {
  const jobs = Object.entries(targets).map(([name, job]) => [name, () => ({ ...job, like: name })]);
  const scoring = Object.entries(targets).filter(([, job]) => !job.search);
  const bounded = scoring.flatMap(([like, { scenario }]) => [
    [`${like}, sobol`, () => ({ like, scenario: enoughSobol(scenario, errorOf(scenario)) })],
    [`${like}, auto`, () => ({ like, scenario: { ...scenario, integration: {} }, error: errorOf(scenario) })],
  ]);
  return Object.fromEntries([...jobs, ...bounded]);
}

const site = await Site.start();

/** On the command line; in the page after an edit; in the page from a link. */
async function times(job, wants, withLink = true) {
  const program = wants("program") ? await median(() => run(job)) : undefined;
  if (!wants("page")) return [program, undefined, undefined];
  const page = await site.open(example("uniform"));
  await page.follow(job);
  const edit = await median(() => page.edit(job));
  const link = withLink ? await median(() => page.follow(job)) : undefined;
  await page.close();
  return [program, edit, link];
}

const FACES = ["Command line, ms", "Page after an edit, ms", "Page from a link, ms"];

await table("targets", ["Job", "Baseline, ms", ...FACES], withBounds(), async (make, wants) => {
  const job = make();
  const reference = await baseline(job.like);
  const ratio = (time) => (time && reference ? ` (${(reference / time).toFixed(1)}×)` : "");
  return [ms(reference), ...(await times(job, wants)).map((time) => ms(time) + ratio(time))];
});

await table("features", ["Job", ...FACES.slice(0, 2)], { ...features, ...large }, async (job, wants) =>
  (await times(job, wants, false)).slice(0, 2).map(ms),
);

await table("views", ["View", "Page from a link, ms"], views, async (job) => {
  const page = await site.open(example("uniform"));
  const time = await median(() => page.follow(job));
  await page.close();
  return [ms(time)];
});

await table("files", ["Job", FACES[0], "Page, ms"], files, async (job) => {
  const program = job.pageOnly ? undefined : await median(() => runOnFile(job));
  const page = await site.open(job.scenario);
  // The first fetches the planner.
  await page.file(job);
  const time = await median(() => page.file(job));
  await page.close();
  return [program, time].map(ms);
});

await table("scaling", ["Ten times the", ...FACES.slice(0, 2)], scalings, async (pair, wants) => {
  const [few, many] = [await times(pair[0], wants, false), await times(pair[1], wants, false)];
  const growth = (k) => (few[k] ? `${ms(few[k])} to ${ms(many[k])} (${(many[k] / few[k]).toFixed(1)}×)` : "");
  return [growth(0), growth(1)];
});

const names = readdirSync(new URL("../../public/examples", import.meta.url));
const examples = names.map((file) => file.replace(".json", "")).map((name) => [name, example(name)]);
const SLIDING = [
  "Example",
  "To scores, ms",
  "To curves, ms",
  "Both within two frames",
  "Frames dropped",
  "Dropped when idle",
  "Dropped at a quarter of the speed",
];
await table("sliders", SLIDING, Object.fromEntries(examples), async (scenario) => {
  const page = await site.open(scenario);
  const [idle, dragged] = [await page.drag(false), await page.drag(true)];
  await page.slowDown(4);
  const slowed = await page.drag(true);
  await page.close();
  const prompt = dragged.curves.filter((delay) => delay < 2000 / 60).length / dragged.curves.length;
  const delays = [dragged.scores, dragged.curves].map((delays) => ms(quantile(delays, 0.5)));
  return [...delays, ...[prompt, dragged.dropped, idle.dropped, slowed.dropped].map(percent)];
});

await table("size", ["Fetched", "Gzipped, kB", "Of which"], { "before the first result": 0 }, async () => {
  const fetched = await site.firstFetches();
  const largest = fetched.filter(({ bytes }) => bytes > 20_000);
  const kilobytes = (bytes) => (bytes / 1000).toFixed(0);
  const total = fetched.reduce((sum, { bytes }) => sum + bytes, 0);
  return [kilobytes(total), largest.map(({ name, bytes }) => `${name} ${kilobytes(bytes)}`).join(", ")];
});

const MEMORY = ["After", "Command line, MB", "Page, MB", "Workers, MB"];
const draws = [1e5, 1e6, 1e7].map((count) => [`${count.toLocaleString("en")} draws`, count]);
await table("memory", MEMORY, Object.fromEntries(draws), async (count) => {
  const job = { scenario: withDraws(targets["score-logistic"].scenario, "monte_carlo", count) };
  const page = await site.open(job.scenario);
  const held = await page.memory();
  await page.close();
  return [await peakMemory(job), ...held].map(megabytes);
});

let [moved, page] = [0];
const moves = { "1,000 slider moves": 1000, "10,000 slider moves": 10_000 };
await table("endurance", MEMORY.toSpliced(1, 1), moves, async (count) => {
  page ??= await site.open(example("logistic"));
  await page.jiggle(count - moved);
  moved = count;
  return (await page.memory()).map(megabytes);
});

await site.close();
