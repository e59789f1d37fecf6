import { readFileSync } from "node:fs";
import { example, expect, fragment, test } from "./app.js";

const reference = (name) =>
  JSON.parse(readFileSync(new URL(`../cases/search/${name}.json`, import.meta.url))).scenario;

const group = (app, name) => app.page.getByRole("group", { name, exact: true });
const cells = (app, name) => group(app, name).getByRole("cell");

async function find(app, scenario, view = "") {
  await app.page.goto(`${app.site}${fragment(scenario)}&tab=find${view}`);
}

/** A straight line on [−1, 1], whose best design is half the runs at each end. */
const line = {
  version: 1,
  model: {
    kind: "regression",
    formula: "a + b*x",
    family: "normal",
    factors: [{ name: "x", min: -1, max: 1 }],
  },
  parameters: ["a", "b"].map((name) => ({ name, prior: { kind: "fixed", value: 1 } })),
  designs: [{ name: "middle", points: [[-0.5], [0.5]] }],
};

test("the best design is certified, and one click adds it to the comparison", async ({ app }) => {
  await find(app, line);
  await expect(cells(app, "The best design")).toHaveText(["−1", "0.5", "1", "0.5"]);
  await expect(app.verdict).toContainText(/at least (99\.9\d*|100)% efficient/);
  await expect(app.page.getByRole("img", { name: /sensitivity peaks at 1\./ })).toBeVisible();
  await group(app, "The best design").getByRole("button").click();
  // The determinants are 1 and ¼.
  await expect(app.verdict).toContainText("is the better design: expected utility 0 against −1.3863");
  await app.press("Undo");
  await expect(app.verdict).toContainText("middle has expected utility");
});

test("the optimum follows the prior from two doses to three to seven", async ({ app }) => {
  await find(app, example("doses"));
  for (const [reach, points] of [[0.1, 2], [0.3, 3], [1, 7]]) {
    await app.box("a min").fill(`-${reach}`);
    await app.box("a max").fill(`${reach}`);
    await expect(app.verdict).toContainText(`has ${points} points`);
  }
});

test("constraints are kept, and a conflict is named", async ({ app }) => {
  await find(app, line);
  await app.box("Total runs").fill("5");
  await app.unfold("Constraints");
  await app.box("Levels of x").fill("-0.5, 0, 1");
  await app.press("Lock a control or earlier runs");
  await app.cell("Locked runs", 1, 1).click();
  await app.page.keyboard.type("0\n");
  await expect(cells(app, "The best design")).toHaveText(["−0.5", "2", "0", "1", "1", "2"]);
  await expect(app.page.locator(".result")).toContainText("The constraints leave it");
  await app.box("Smallest group").fill("9");
  await expect(app.verdict).toContainText("The search cannot start");
});

test("a promise of unlimited precision is named, and a button withdraws it", async ({ app }) => {
  const model = { ...line.model, formula: "a*x/(b + x)", sd: "0.1*mean", factors: [{ name: "x", min: 0, max: 9 }] };
  await find(app, { ...line, model, designs: [] });
  await expect(app.verdict).toContainText("promises unlimited precision as the mean nears 0");
  await expect(app.page.getByRole("button", { name: /^Include an additive error/ })).toBeVisible();
  // The mean is a tenth of its largest at x = 0.099.
  await app.page.getByRole("button", { name: /^Keep x at 0\.1\d* or more$/ }).click();
  await expect(app.verdict).toContainText(/at least (99\.9\d*|100)% efficient/);
});

test("the search names its aim, and the parameters that this leaves out", async ({ app }) => {
  await find(app, { ...line, criterion: { kind: "A", targets: [{ formula: "b", label: "the slope" }] } });
  await expect(app.verdict).toContainText("The aim is to estimate the slope, by criterion A. That leaves out a,");
});

test("cancelling keeps the best design so far", async ({ app }) => {
  // The answer is held back, so that the search is still running however fast the machine is.
  await app.page.addInitScript(() => {
    const { set } = Object.getOwnPropertyDescriptor(Worker.prototype, "onmessage");
    Object.defineProperty(Worker.prototype, "onmessage", {
      set(handle) {
        const isHeld = (event) => !window.released && event.data?.includes?.('"answer":{');
        set.call(this, handle && ((event) => isHeld(event) || handle(event)));
      },
    });
  });
  await find(app, reference("logistic-16-runs"));
  await expect(cells(app, "The best so far").first()).toBeVisible();
  await app.press("Cancel");
  await expect(app.verdict).toContainText("The search was stopped.");
  await app.settled();
  const runs = await group(app, "The best so far").locator("td:last-child").allTextContents();
  expect(runs.reduce((sum, count) => sum + Number(count), 0)).toBe(16);
  await app.page.evaluate(() => (window.released = true));
  await app.press("Search again");
  await expect(app.verdict).toContainText("The best design found has", { timeout: 100_000 });
});

test("one action shows what the wrong average costs", async ({ app }) => {
  await find(app, example("decay"));
  await app.unfold("What the wrong average costs");
  await expect(group(app, "What the wrong average costs")).toContainText("is 7.5% efficient");
  await find(app, reference("logistic-wide"), "&show=shortcut");
  await expect(group(app, "What the wrong average costs")).toContainText("singular on the whole prior");
  await expect(cells(app, "Best score at expected information")).toHaveCount(2);
});

test("points move by pointer and by keyboard, and the scores follow", async ({ app }) => {
  await find(app, line, "&show=hand");
  const board = group(app, "Explore by hand");
  const plot = board.getByRole("img", { name: /mean responses/ });
  await plot.scrollIntoViewIfNeeded();
  const { x, y, width, height } = await plot.boundingBox();
  await app.page.mouse.move(x + 0.74 * width, y + height / 2);
  await app.page.mouse.down();
  await app.page.mouse.move(x + width - 1, y + height / 2, { steps: 4 });
  await app.page.mouse.up();
  // The determinant is the variance of x: 0.75², then 1.
  await expect(board.getByRole("status")).toContainText("−0.5754");
  await app.choose("Point", "1");
  await board.getByRole("slider").press("Home");
  await expect(board.getByRole("status")).toContainText("expected utility 0.");
  await expect.poll(() => app.linked().designs[0].points).toEqual([[-1], [1]]);
});

test("a model with nothing to move says so", async ({ app }) => {
  await app.open();
  await app.page.getByRole("button", { name: "Find best design" }).click();
  await expect(app.page.locator("main")).toContainText("A search needs a regression model");
  await app.press("Dose finding");
  await expect(app.verdict).toContainText("The best design found has");
});
