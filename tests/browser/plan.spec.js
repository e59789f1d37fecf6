// From a spreadsheet and a hunch to a protocol.

import { readFileSync } from "node:fs";
import { example, expect, fragment, test } from "./app.js";

const LINE = {
  version: 1,
  model: { kind: "regression", formula: "a + b*x", family: "normal", factors: [{ name: "x", min: 0, max: 2 }] },
  parameters: [
    { name: "a", prior: { kind: "fixed", value: 4 } },
    { name: "b", prior: { kind: "uniform", min: 1, max: 3 } },
  ],
  designs: [{ name: "Ends", points: [[0], [2]], runs: [6, 6] }],
};

function dialog(app) {
  return app.page.getByRole("dialog");
}

async function download(app, name) {
  const saved = app.page.waitForEvent("download");
  await dialog(app).getByRole("button", { name }).click();
  return readFileSync(await (await saved).path(), "utf8");
}

async function chooseTable(app, name, buffer) {
  const chooser = app.page.waitForEvent("filechooser");
  await app.press("Choose a file…");
  await (await chooser).setFiles({ name, mimeType: "text/csv", buffer });
}

test("a toxicologist goes from eight doses to a report and a run sheet", async ({ app, page, context }) => {
  await app.open();
  await app.press("Plan a study");
  await expect(dialog(app).locator(".thumbnail svg")).toHaveCount(14);
  await app.expectAccessible();
  await dialog(app).getByRole("button", { name: /^Logistic dose/ }).first().click();

  await page.getByRole("button", { name: "Import your plan" }).click();
  await app.paste("Pilot study\r\n\r\nDose (µg/L)\r\n0\r\n2,5\r\n5\r\n10\r\n20\r\n40\r\n80\r\n160\r\n");
  await app.press("Work in µg/L");
  await app.box("Runs for each row, such as animals per dose").fill("10");
  await expect(dialog(app)).toContainText("dose from 0 to 160, 80 runs");
  await app.expectAccessible();
  await app.press("Import");
  await app.box("ED50 low").fill("5");
  await app.box("ED50 high").fill("50");
  await app.box("ED50 high").blur();
  await expect.poll(() => app.linked().parameters[0].prior.log_mean).toBeCloseTo(Math.log(250) / 2, 6);
  expect(app.linked().parameters[0].unit).toBe("µg/L");
  await expect(page.getByRole("img", { name: /^The mean responses that the prior implies/ })).toBeVisible();

  await page.getByRole("button", { name: "Find a better plan" }).click();
  await page.getByRole("group", { name: "The best design", exact: true }).getByRole("button").click();
  await expect(app.verdict).toContainText(/is the better design/);
  await expect(app.verdict).not.toContainText("My plan is the better");

  await page.getByRole("button", { name: "Size it" }).click();
  await expect(app.verdict).toContainText(/needs \d+ runs and My plan needs \d+\./);
  await app.settled();
  await app.expectAccessible();
  const size = await app.verdict.locator("p").first().innerText();

  await page.getByRole("button", { name: "Take the report" }).click();
  await app.expectAccessible();
  const runs = (await download(app, /^Run sheet/)).trim().split("\n").slice(1);
  expect([runs.length, runs.filter((run) => run.endsWith(",0,")).length]).toEqual([80, 10]);
  const report = await context.newPage();
  await report.setContent(await download(app, /^Report/));
  await expect(report.locator("main")).toContainText(size);
  await expect(report.locator("main")).toContainText("5 to 50");
  await report.goto(await report.getByRole("link").getAttribute("href"));
  await expect(report.getByRole("textbox", { name: "ED50 high", exact: true })).toHaveValue("50");
});

test("a stated prior moves its own numbers, and a wrong one stays as typed", async ({ app, page }) => {
  await app.open();
  await app.choose("How the prior of θ is given", "90% sure between");
  await expect(app.box("θ low")).toHaveValue("1.1");
  await app.slider("θ high").fill("3.8");
  await expect.poll(() => app.linked().parameters[0].prior).toEqual({ kind: "uniform", min: 0.95, max: 3.95 });
  await expect(app.slider("θ high")).toHaveAccessibleDescription(/flips/);
  await app.choose("Prior of θ", "Gamma");
  await expect(app.box("θ high")).toHaveValue("3.8");

  await app.box("θ low").fill("7");
  await expect(page.locator(".card .fault:visible")).toHaveText("the high end must be above the low one (7)");
  await app.reload();
  await expect(app.box("θ low")).toHaveValue("7");
  await app.box("θ high").fill("9");
  await app.choose("How the prior of θ is given", "Given by mean and CV");
  await app.box("θ mean").fill("2");
  await app.box("θ CV, %").fill("50%");
  await app.box("θ CV, %").blur();
  await expect.poll(() => app.linked().parameters[0].prior).toEqual({ kind: "gamma", shape: 4, rate: 2 });
});

test("there is no sample size until the SD is given", async ({ app, page }) => {
  await app.visit(`${fragment(LINE)}&tab=precision`);
  await expect(app.verdict).toContainText("how much does one response vary?");
  await expect(page.getByRole("region", { name: "Standard errors", exact: true })).toHaveCount(0);
  await app.box("Residual SD").fill("3");
  await app.choose("To estimate", "b");
  // The slope's error from one run is 3, and the slope is above 1.4 with probability 0.8.
  await expect(app.verdict).toContainText("Ends needs 115 runs.");
  await app.choose("Judged by", "Standard error");
  await app.box("At most").fill("0.3");
  await app.box("Runs").fill("36");
  await expect(page.getByRole("row", { name: /^Ends/ }).last()).toContainText("360.5 0.5 to 0.5");
  await expect.poll(() => page.url()).toContain("&of=1&se=0.3&n=36");
  await app.reload();
  await expect(app.verdict).toContainText("Ends needs 100 runs.");
});

test("a link closes the dialog, even while its table is being read", async ({ app, page }) => {
  await app.open(LINE);
  await page.evaluate(() => {
    const read = FileReader.prototype.readAsDataURL;
    FileReader.prototype.readAsDataURL = function (bytes) {
      self.finishReading = () => new Promise((done) => {
        this.addEventListener("loadend", () => requestAnimationFrame(done));
        read.call(this, bytes);
      });
    };
  });
  await app.paste("x\n0\n1\n");
  await expect(dialog(app)).toBeVisible();
  await app.visit("#tab=learn");
  await page.evaluate(() => self.finishReading());
  await expect(dialog(app)).toHaveCount(0);
  await app.menu("Examples", "One uncertain parameter");
  await app.expectScores("A", "0.6479");
});

test("a bad cell changes nothing, and a leftover column can be matched", async ({ app }) => {
  await app.open(LINE);
  await app.press("Import designs");
  await chooseTable(app, "plan.csv", Buffer.from("x;n\n0;4\noops;4\n"));
  await expect(dialog(app)).toContainText(/row 3.*oops/i);
  await expect(dialog(app).getByRole("button", { name: "Import", exact: true })).toHaveCount(0);
  expect(app.linked()).toEqual(LINE);

  await chooseTable(app, "<b>plan.csv", Buffer.from("\ufefflevel\tmice\r\n0,5\t4\r\n1,5\t8\r\n", "utf16le"));
  await app.choose("Column level", "x");
  await app.choose("Column mice", "runs");
  await app.press("Import");
  await expect.poll(() => app.linked().designs[1]).toEqual({ name: "<b>plan", points: [[0.5], [1.5]], runs: [4, 8] });
  await app.press("Undo");
  await expect.poll(() => app.linked()).toEqual(LINE);
});

test("a file's text pasted into a grid is read as a file", async ({ app }) => {
  await app.open(LINE);
  await app.cell("Points of Ends", 1, 1).click();
  await app.paste("x,runs\n0,5\n1,7\n");
  await expect(dialog(app)).toContainText("2 points, 12 runs");
});

test("100,000 draws from Stan and a design of 10,000 rows come in whole", async ({ app, page }) => {
  await app.open(example("decay"));
  const draws = Array.from({ length: 100_000 }, (_, i) => `-7.1,0.9,${(0.1 + (i % 1000) / 2000).toFixed(4)},3`);
  await app.paste(`# model = pilot\nlp__,accept_stat__,k,sigma\n# Adaptation terminated\n${draws.join("\n")}\n# Elapsed`);
  await expect(dialog(app)).toContainText("100,000 draws of k.");
  await app.press("Import");
  await expect(page.getByRole("group", { name: "Parameter k" })).toContainText("mean 0.349");
  await app.settled();
  await app.press("Undo");

  await app.press("Import designs");
  await chooseTable(app, "dense.csv", Buffer.from(`t\n${Array.from({ length: 10_000 }, (_, i) => i / 500).join("\n")}`));
  await expect(dialog(app)).toContainText("dense: 10,000 points.");
  await app.press("Import");
  await expect(app.scores("dense").first()).toHaveText(/\d\.\d{4}/);
});
