// Measurements of the command line, each of a whole process.

import { execFileSync, spawn } from "node:child_process";
import { readFile } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { fragment } from "../browser/app.js";

const PROGRAM =
  process.env.PROGRAM ?? fileURLToPath(new URL("../../target/release/priorwise", import.meta.url));

const words = ({ search }) => [search ? "optimize" : "evaluate", "-", "--json"];

export function run(job) {
  const input = JSON.stringify(job.scenario);
  const start = performance.now();
  const output = execFileSync(PROGRAM, words(job), { input, maxBuffer: 1e8 });
  return { time: performance.now() - start, result: JSON.parse(output) };
}

/** Lists the design in a table, or without one writes the report. */
export function runOnFile({ scenario, table }) {
  const words = table ? ["design", fragment(scenario), "--designs", "-"] : ["report", "-"];
  const input = table ?? JSON.stringify(scenario);
  const start = performance.now();
  execFileSync(PROGRAM, ["export", ...words], { input, maxBuffer: 1e8, stdio: "pipe" });
  return performance.now() - start;
}

/** The most bytes resident, where the system says so as Linux does. */
export async function peakMemory(job) {
  const child = spawn(PROGRAM, words(job), { stdio: ["pipe", "ignore", "inherit"] });
  child.stdin.end(JSON.stringify(job.scenario));
  let peak = 0;
  while (child.exitCode === null && child.signalCode === null) {
    const status = await readFile(`/proc/${child.pid}/status`, "utf8").catch(() => "");
    peak = Math.max(peak, 1024 * (status.match(/VmHWM:\s*(\d+)/)?.[1] ?? 0));
    await sleep(1);
  }
  return peak;
}
