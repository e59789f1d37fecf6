import { example, expect, test } from "./app.js";

test("each check gives a sentence and its evidence", async ({ app }) => {
  await app.open(example("logistic"));
  await app.press("Checks");
  for (const name of ["Support", "Accuracy", "Spread", "Comparability"]) {
    await expect(app.page.getByRole("region", { name, exact: true })).toContainText(/Pass:|Warning:/);
  }
  await expect(app.page.getByRole("img", { name: /expected utility as nodes/ })).toBeVisible();
  await expect(app.page.getByRole("region", { name: "Spread of each" })).toContainText(/\d%/);
  await expect(app.page.getByRole("region", { name: "Gaps" })).toContainText(/Jensen.*36% more runs/);
});

test("a prior that leaves the model's domain warns, and its fix works", async ({ app }) => {
  const scenario = example("uniform");
  scenario.parameters[0].prior = { kind: "normal", mean: 2, sd: 1 };
  await app.open(scenario);
  await app.expectScores("A", "undefined");
  await app.page.getByRole("button", { name: "See checks" }).first().click();
  const support = app.page.getByRole("region", { name: "Support" });
  await support.getByRole("button").first().click();
  await expect(support).toContainText("Pass:");
  await expect.poll(() => app.linked().parameters[0].prior.min).toBeGreaterThanOrEqual(0);
});

test("more effort settles a comparison that is too close to call", async ({ app }) => {
  await app.open({ ...example("uniform"), integration: { method: "monte_carlo", nodes: 200 } });
  await expect(app.verdict).toContainText(/too close/i);
  await app.press("Spend more effort");
  await expect.poll(() => app.linked().integration.nodes).toBeGreaterThan(200);
  for (let round = 0; round < 2; round++) {
    await app.settled();
    if (/too close/i.test(await app.verdict.textContent())) await app.press("Spend more effort");
  }
  await expect(app.verdict).toContainText(/^B is/);
});

const ENZYME = {
  version: 1,
  model: { kind: "regression", formula: "Vmax*S/(Km+S)", family: "normal", factors: [{ name: "S", min: 0, max: 100 }] },
  parameters: [
    { name: "Vmax", prior: { kind: "uniform", min: 80, max: 120 } },
    { name: "Km", prior: { kind: "log_normal", log_mean: 2.04717228111105, log_sd: 0.8231888104600643 } },
  ],
  criterion: { kind: "A" },
  designs: [
    { name: "A", points: [[1], [5], [20], [100]], runs: [3, 3, 3, 3] },
    { name: "B", points: [[8], [100]], runs: [6, 6] },
  ],
};

test("a curve agrees with the verdict where another parameter has a heavy tail", async ({ app, page }) => {
  await app.open(ENZYME);
  await expect(app.verdict).toContainText("A is the better design");
  const curves = page.getByRole("region", { name: "Curves" });
  await expect(curves.getByRole("img").first()).toHaveAccessibleName(/against Vmax\. A leads from 80 to 120\.$/);
  await expect(curves).not.toContainText("not settled");
});

test("every view gives the same cause, and the fix beside the verdict works", async ({ app, page }) => {
  const scenario = structuredClone(ENZYME);
  Object.assign(scenario.model, { formula: "Vmax*S/(sqrt(Km)+S)", sd: "2" });
  scenario.parameters[1].prior = { kind: "normal", mean: 20, sd: 4 };
  scenario.criterion.kind = "D";
  await app.open(scenario);
  const fix = page.getByRole("button", { name: "Truncate the prior of Km at 0" });
  await expect(page.locator(".remarks")).toContainText("where Km is below 0");
  await app.press("Precision");
  await expect(app.verdict).toContainText("where Km is below 0");
  await app.press("Find best design");
  await expect(app.verdict).toContainText("where Km is below 0");
  await fix.click();
  await app.press("Compare");
  await expect(app.verdict).toContainText("is the better design");
});

test("the design found for a precision goal meets it", async ({ app, page }) => {
  await app.open({ ...ENZYME, model: { ...ENZYME.model, sd: "20" } });
  await app.press("Precision");
  await app.choose("To estimate", "Km");
  await app.settled();
  await page.getByRole("button", { name: /^Find the best design of/ }).click();
  await expect(page.getByRole("region", { name: "Precision against the number of runs" })).toContainText("meets the goal");
  await app.press("Add to comparison");
  await app.press("Precision");
  await expect(app.verdict).toContainText(/^Best for Km needs/);
});
