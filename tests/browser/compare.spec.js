import { example, expect, test } from "./app.js";

test("opens on a reversal", async ({ app }) => {
  await app.open();
  await app.expectScores("A", "0.6479", "0.6931", "0.0452", "0.6931");
  await app.expectScores("B", "0.6678", "0.6678");
  await expect(app.verdict).toContainText(/^B is/);
  await expect(app.verdict).toContainText(/Reversal.*A/);
  await expect(app.page.getByRole("img", { name: /B and A cross/ })).toBeVisible();
});

test("the two-point examples give the textbook figures", async ({ app }) => {
  await app.open();
  await app.menu("Examples", "Two possible values");
  await app.expectScores("A", "1.3863");
  await app.expectScores("B", "1.0986");
  await app.menu("Examples", "Two directions");
  await app.expectScores("A", "2.1972", "3.2189");
  await app.expectScores("B", "2.7726", "2.7726");
});

for (const [title, design, score] of [
  ["Exponential decay", "early", "−2.3883"],
  ["Dose finding", "three doses", "−4.2206"],
  ["Blood sampling", "A", "6.7649"],
]) {
  test(`${title} is a reversal`, async ({ app }) => {
    await app.open();
    await app.menu("Examples", title);
    await app.expectScores(design, score);
    await expect(app.verdict).toContainText("Reversal");
  });
}

test("a slider flips the winner while it is held, as one undo step", async ({ app }) => {
  await app.open();
  await app.drag("θ max", 1);
  await expect(app.verdict).toContainText(/^A is/);
  await expect(app.slider("θ max")).toHaveAttribute("max", "4");
  await app.page.mouse.up();
  await expect(app.slider("θ max")).toHaveAttribute("max", "6");
  await expect.poll(() => app.linked().parameters[0].prior.max).toBe(4);
  await app.press("Undo");
  await expect(app.box("θ max")).toHaveValue("3");
  await expect(app.verdict).toContainText(/^B is/);
});

test("keys move a slider in round steps at any scale", async ({ app }) => {
  const scenario = example("uniform");
  scenario.parameters[0].prior = { kind: "uniform", min: 1e-9, max: 3e-9 };
  await app.open(scenario);
  await app.slider("θ max").press("ArrowRight");
  await expect(app.box("θ max")).toHaveValue("3.01e-9");
});

test("a curve reads its values out to the keyboard", async ({ app }) => {
  await app.open();
  await app.page.getByRole("img", { name: /utility against θ/ }).press("End");
  await expect(app.page.locator(".curves .readout")).toContainText(/θ = 4.*A: 1\.386/);
});

test("a loss is shown as a loss", async ({ app }) => {
  await app.open({
    version: 1,
    model: { kind: "utility", loss: true },
    parameters: [{ name: "θ", prior: { kind: "uniform", min: 0, max: 3 } }],
    designs: [
      { name: "A", utility: "(θ - 1)^2" },
      { name: "B", utility: "(θ - 1.5)^2" },
    ],
  });
  await app.expectScores("B", "0.7500");
  await expect(app.verdict).toContainText(/^B is/);
  await expect(app.page.getByText("Smaller is better")).toBeVisible();
});

test("a table's local score is taken at a chosen point", async ({ app }) => {
  await app.open(example("two-point"));
  await expect(app.scores("A").last()).toHaveText("—");
  await app.choose("Take the local score at", "θ = 2");
  await expect(app.scores("A").last()).toHaveText("2.7726");
});
