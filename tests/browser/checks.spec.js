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
