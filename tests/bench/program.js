// Measurements of the command line, each of a whole process.

import { execFileSync, spawn } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { fragment } from "../browser/app.js";

const PROGRAM =
  process.env.PROGRAM ?? fileURLToPath(new URL("../../target/release/priorwise", import.meta.url));

const words = ({ search }, file = "-") => [search ? "optimize" : "evaluate", file, "--json"];

export const result = (job) => JSON.parse(execFileSync(PROGRAM, words(job), { input: JSON.stringify(job.scenario) }));

/** Node takes milliseconds to start any process, so hyperfine holds the clock. */
function time(input, wordsOf) {
  const folder = mkdtempSync(join(tmpdir(), "bench-"));
  const [file, times] = [join(folder, "input"), join(folder, "times")];
  writeFileSync(file, input);
  const command = [PROGRAM, ...wordsOf(file)].map((word) => `'${word}'`).join(" ");
  execFileSync("hyperfine", ["--shell=none", "--runs=1", "--output=pipe", "--export-json", times, command]);
  const [{ mean }] = JSON.parse(readFileSync(times)).results;
  rmSync(folder, { recursive: true });
  return 1000 * mean;
}

export const run = (job) => time(JSON.stringify(job.scenario), (file) => words(job, file));

/** Lists the design in a table, or without one writes the report. */
export function runOnFile({ scenario, table }) {
  if (table) return time(table, (file) => ["export", "design", fragment(scenario), "--designs", file]);
  return time(JSON.stringify(scenario), (file) => ["export", "report", file]);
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
