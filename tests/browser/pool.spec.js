// The workers that help with a long calculation.

import { example, expect, fragment, test } from "./app.js";

const drawing = (nodes) => ({ ...example("uniform"), integration: { method: "monte_carlo", nodes } });

/** Gives a worker three helpers, however many cores the machine has. `members` go in their class. */
async function withHelpers(context, members = "") {
  await context.route("**/worker-loader.js*", async (route) => {
    const response = await route.fetch();
    const start = `
      Object.defineProperty(navigator, "hardwareConcurrency", { value: 4 });
      self.Worker = class extends Worker { ${members} };`;
    await route.fulfill({ response, body: `${start}\n${await response.text()}` });
  });
}

const noted = (app) => app.page.workers()[0].evaluate(() => self.noted);

/** A long calculation whose digits are all chance, so that any draw lost or repeated shows. */
async function digits(app) {
  await app.page.addInitScript(() => {
    self.Worker = class extends Worker {
      constructor(url) {
        super(url);
        this.addEventListener("message", ({ data }) => /"Scores"/.test(data) && (self.lastScores = data));
      }
    };
  });
  await app.open(drawing(10_000_000));
  await app.expectScores("A", /^0\.6[45]/);
  return JSON.parse(await app.page.evaluate(() => self.lastScores)).findings.findLast((it) => it.Scores);
}

test("helpers fetch no program, and change no digit", async ({ app, context }) => {
  await withHelpers(context, "postMessage() {}");
  const alone = await digits(app);
  await app.page.goto("about:blank");
  await context.unrouteAll();
  await withHelpers(
    context,
    `_ = this.addEventListener("message", ({ data }) => (self.noted ||= data instanceof Float64Array));`,
  );
  const programs = [];
  context.on("request", (request) => /_bg\.wasm/.test(request.url()) && programs.push(request.url()));
  expect(await digits(app)).toEqual(alone);
  expect(programs).toHaveLength(1);
  expect(await noted(app)).toBe(true);
});

test("a helper that crashes costs only time", async ({ app, context }) => {
  await withHelpers(
    context,
    `_ = this.addEventListener("error", () => (self.noted = true));
     postMessage(it) { super.postMessage(Array.isArray(it) ? ["no order"] : it); }`,
  );
  await app.open(drawing(10_000_000));
  await expect.poll(() => noted(app)).toBe(true);
  await expect(app.verdict).toContainText(/^B is/);
});

test("a new link ends enormous work that helpers share", async ({ app, context }) => {
  await withHelpers(context);
  const logistic = example("logistic");
  const designs = [{ name: "Grid", points: Array.from({ length: 3000 }, (_, k) => [k / 500]) }];
  const integration = { method: "monte_carlo", nodes: 10_000_000 };
  await app.page.goto(app.site + fragment({ ...logistic, designs, integration }));
  await expect.poll(() => app.page.workers().length).toBeGreaterThan(3);
  await app.visit(fragment(example("uniform")));
  await app.expectScores("A", "0.6479");
});
