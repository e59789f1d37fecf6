import { example, expect, test } from "./app.js";

test("a bad formula stays as typed, beside its message, over the last result", async ({ app }) => {
  await app.open(example("decay"));
  await app.unfold("Model");
  await app.box("Predictor").fill("A*exp(-k*t");
  await expect(app.box("Predictor")).toHaveAccessibleDescription(/bracket.*never closed/);
  await expect(app.page.locator(".view")).toHaveClass(/stale/);
  await app.expectScores("early", "−2.3883");
  await app.page.keyboard.type(")");
  await expect(app.page.locator(".view")).not.toHaveClass(/stale/);
});

test("typing keeps its text and focus, and is one undo step", async ({ app }) => {
  await app.open();
  await app.box("θ max").selectText();
  await app.page.keyboard.type("3.50e");
  await expect(app.box("θ max")).toHaveValue("3.50e");
  await expect(app.box("θ max")).toHaveAccessibleDescription(/not a number/);
  await app.page.keyboard.press("ControlOrMeta+z");
  await expect(app.box("θ max")).toHaveValue("3");
  await expect(app.box("θ max")).toBeFocused();
});

test("a formula offers its new names, and its old ones for removal", async ({ app }) => {
  await app.open(example("decay"));
  await app.unfold("Model");
  await app.box("Predictor").fill("c + exp(-k*t)");
  await app.press("Add c as a parameter");
  await app.press("Remove unused A");
  await expect(app.slider("c max")).toBeVisible();
  await expect(app.verdict).not.toHaveClass(/blocked/);
  await expect.poll(() => app.linked().parameters.map(({ name }) => name)).toEqual(["k", "c"]);
});

test("renaming a parameter follows through", async ({ app }) => {
  await app.open();
  await app.box("Name of parameter 1").selectText();
  await app.page.keyboard.type("rate");
  await expect(app.box("Formula of A")).toHaveValue("rate");
  await app.settled();
  await expect(app.verdict).not.toHaveClass(/blocked/);
});

test("designs are copied, renamed, added and removed", async ({ app }) => {
  await app.open();
  await app.press("Copy B");
  await app.box("Name of design 3").fill("Best");
  await app.box("Formula of Best").fill("3");
  await app.press("Add design");
  await app.press("Remove A");
  await expect(app.verdict).toContainText(/^C is/);
  await app.expectScores("Best", "1.0986");
  await expect(app.scores("A")).toHaveCount(0);
});

test("prior points carry the designs' tables with them", async ({ app }) => {
  await app.open(example("two-point"));
  await app.slider("Probability of point 1 of θ").fill("0.75");
  await expect(app.box("Probability of point 2 of θ")).toHaveValue("0.25");
  await app.expectScores("A", "0.6931");
  await app.press("Add point");
  await expect(app.cell("Values of A", 3, 1)).toHaveText("16");
  await app.press("Remove point 1 of θ");
  await app.expectScores("A", "2.7726");
  await app.press("Undo");
  await expect(app.cell("Values of A", 1, 1)).toHaveText("1");
});

test("every kind of prior, model and criterion gives a result", async ({ app }) => {
  await app.open();
  await app.unfold("Model");
  await app.unfold("Criterion");
  for (const name of ["Prior of θ", "Criterion", "Kind of model"]) {
    const options = app.page.getByRole("combobox", { name, exact: true }).getByRole("option");
    for (const label of await options.allTextContents()) {
      await app.choose(name, label);
      await app.settled();
      await expect(app.verdict, label).not.toHaveClass(/blocked/);
      await expect(app.scores("A").first(), label).toHaveText(/\d/);
    }
  }
});

test("correlations, targets and seeds are edited, and other keys survive", async ({ app }) => {
  const search = { runs: 12 };
  await app.open({ ...example("logistic"), search });
  await app.unfold("Correlations");
  await app.press("Add correlation");
  await app.slider("Correlation 1").fill("-0.5");
  await app.unfold("Criterion");
  await app.press("Add target");
  await app.box("Formula").fill("-b0/b1");
  await app.unfold("Integration");
  await app.press("New seed");
  await expect.poll(() => app.linked()).toMatchObject({
    correlations: [{ between: ["b0", "b1"], rho: -0.5 }],
    criterion: { targets: [{ formula: "-b0/b1" }] },
    integration: { seed: expect.any(Number) },
    search,
  });
  await expect(app.verdict).not.toHaveClass(/blocked/);
});

test("markup in a scenario stays text", async ({ app }) => {
  const markup = '<img src="x" id="injected">';
  const scenario = { ...example("decay"), title: markup, notes: markup };
  scenario.designs[0].name = scenario.parameters[1].label = markup;
  await app.open(scenario);
  await expect(app.title).toHaveText(markup);
  await expect(app.verdict).toContainText(markup);
  await app.press("Checks");
  await app.unfold("Model");
  await app.box("Predictor").fill(markup);
  await expect(app.verdict).toHaveClass(/blocked/);
  await expect(app.page.locator("#injected")).toHaveCount(0);
});
