import { example, expect, fragment, test } from "./app.js";

const section = (app, name) => app.page.getByRole("group", { name, exact: true });

async function show(app, name, view) {
  await app.page.goto(app.site + fragment(example(name)) + view);
  await app.settled();
}

test("each slider says where the winner flips", async ({ app }) => {
  await app.open();
  await expect(app.slider("θ max")).toHaveAccessibleDescription(
    "Expected utility flips from B to A at 3.0894. Expected information flips from B to A at 2.9. " +
      "The two disagree from 2.9 to 3.0894.",
  );
  const first = app.page.getByRole("slider").first();
  await app.open(example("two-point"));
  await expect(first).toHaveAccessibleDescription(/A to B at 0\.6038\..*A to B at 0\.8667\./);
  await app.open(example("matrix"));
  await expect(first).toHaveAccessibleDescription(/utility picks B throughout.* 0\.125\..* 0\.875\./);
});

test("clicking a mark goes there, and the other tracks follow", async ({ app }) => {
  await app.open();
  await app.page.getByTitle("Expected information flips from B to A at 2.9").click();
  await expect(app.box("θ max")).toHaveValue("2.9");
  await expect(app.slider("θ min")).toHaveAccessibleDescription(/information flips from B to A at 1\./);
  await app.press("Undo");
  await expect(app.box("θ max")).toHaveValue("3");
});

test("one slider gives a plot, and two a map that sets the prior", async ({ app }) => {
  await app.open();
  await app.unfold("Where it flips");
  const flips = section(app, "Where it flips");
  await app.choose("Move", "max of θ");
  await expect(flips.getByRole("img")).toHaveAccessibleName(/against max of θ.* at 3\.0894/);
  await app.press("Go to 3.0894");
  await expect(app.box("θ max")).toHaveValue("3.0894");

  await app.choose("together with", "min of θ");
  const map = flips.getByRole("img", { name: /A wins on \d+% and B wins on \d+%/ });
  const { width } = await map.boundingBox();
  // Far to the right and high up: a large max and a large min.
  await map.click({ position: { x: 0.9 * width, y: 140 } });
  await expect(app.verdict).toContainText("A is the better design");
  await expect.poll(() => app.linked().parameters[0].prior.min).toBeGreaterThan(2);
  expect(app.page.url()).toContain("&show=flips&along=0.max,0.min");
  await app.reload();
  await expect(map).toBeVisible();
});

test("the figures explain a scalar gap and a matrix one", async ({ app }) => {
  const why = section(app, "Why the averages part");
  await show(app, "uniform", "&show=why");
  await expect(why).toContainText("Averaging first flatters A most, by 0.0452");
  await expect(why.getByRole("img")).toHaveAccessibleName(/gaps are A: 0\.0452, B: 0/);
  await show(app, "matrix", "&show=why");
  // Standard errors of 1/√9 and 1, against 1/√5.
  await expect(why.getByRole("img").first()).toHaveAccessibleName(/from 0\.3333 to 1, against 0\.4472/);
  await show(app, "sampling-times", "&show=why");
  await app.choose("Up", "s");
  await expect(why.getByRole("img").first()).toHaveAccessibleName(/standard error of s runs/);
});

test("the arithmetic follows the slider", async ({ app }) => {
  await show(app, "two-point", "&show=arithmetic");
  const steps = section(app, "Show the arithmetic");
  await expect(steps).toContainText("0.5×0+0.5×2.7726=1.3863");
  await expect(steps).toContainText("0.5×1+0.5×16=8.5");
  await app.page.getByRole("slider").first().fill("0.25");
  await expect(steps).toContainText("0.25×1+0.75×16=12.25");
});

test("shared draws are set against separate ones", async ({ app }) => {
  await show(app, "decay", "&show=draws");
  const draws = section(app, "Shared draws");
  const sd = async (kind) => {
    const name = await draws.getByRole("img", { name: kind }).getAttribute("aria-label");
    return Number(name.match(/SD ([\d.]+\d)/)[1]);
  };
  await expect(draws).toContainText("early truly leads spread by 1.5");
  expect(await sd("Shared")).toBeLessThan(0.7 * (await sd("Separate")));
  await app.choose("Draws in each comparison", "3");
  await expect(draws).toContainText("400 comparisons of 3 draws");
});

test("pinned scores stay while the prior changes", async ({ app }) => {
  await app.open();
  await app.press("Pin");
  await app.box("θ max").fill("4");
  await app.expectScores("A", "0.8484");
  const scores = app.page.getByRole("region", { name: "Scores" });
  await expect(scores).toContainText("was 0.6479");
  await app.press("Unpin");
  await expect(scores).not.toContainText("was");
});

test("a magnified presentation plots its own slider, and its map is true to the pointer", async ({ app }) => {
  await app.page.setViewportSize({ width: 1920, height: 1080 });
  await show(app, "uniform", "&mode=present&figure=flips&sliders=0.max");
  await expect(app.page.getByRole("img", { name: /against max of θ/ })).toBeVisible();
  await show(app, "uniform", "&mode=present&figure=flips&along=0.max,0.min");
  const { x, y, width, height } = await app.page.getByRole("img", { name: /wins on/ }).boundingBox();
  // The middle of an axis from 0 to 4.
  await app.page.mouse.click(x + width / 2, y + 0.7 * height);
  await expect(app.box("max of θ")).toHaveValue(/^(1\.9|2$|2\.0)/);
});
