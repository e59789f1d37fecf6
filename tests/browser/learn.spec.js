import { readFileSync } from "node:fs";
import { App, example, expect, test } from "./app.js";

const index = readFileSync(new URL("../../public/lessons/index.md", import.meta.url), "utf8");
const LESSONS = [...index.matchAll(/^\d+\. \[(.*?)\]\((.*?)\.md\)/gm)];

/** Answers whatever is asked, to bring on the rest of the lesson. */
async function reveal(app) {
  await app.page.locator(".options-list button, .predict > button").first().click();
  await expect(app.verdict).toBeVisible();
  await app.settled();
}

test("a lesson loads on demand, and hides every result until a prediction", async ({ app, page }) => {
  const fetched = [];
  page.on("request", (it) => fetched.push(...(it.url().match(/lessons\/.*/) ?? [])));
  await app.open();
  expect(fetched).toEqual([]);
  await app.press("Learn");
  await page.getByRole("link", { name: "A continuous prior" }).click();
  await expect(app.title).toHaveText("A continuous prior");
  await app.settled();
  expect(fetched).toEqual(["lessons/index.json", "lessons/continuous.json"]);
  await expect(page.locator("main math").first()).toBeVisible();
  await app.expectNoResults();

  await app.press("A");
  await expect(app.mark).toContainText(/You said: A.*logarithm charges.*The answer: B/s);
  await expect(app.mark).toBeFocused();
  await expect(app.verdict).toContainText(/^B is/);
  await expect(page.locator("blockquote")).toContainText("3.0894");
  await app.slider("max of θ").fill("3.5");
  await expect(app.verdict).toContainText(/^A is/);
  await app.press("Reset to the lesson’s numbers");
  await expect(app.verdict).toContainText("0.6678 against 0.6479");

  await page.getByRole("link", { name: "Next" }).click();
  await expect(page).toHaveURL(/#lesson=draws$/);
  await page.goBack();
  await expect(app.title).toHaveText("A continuous prior");
});

test("lessons leave the user's scenario alone, even over a reload", async ({ app, page }) => {
  await app.open(example("decay"));
  await app.box("k max").fill("0.7");
  await app.visit("#lesson=two-point");
  await reveal(app);
  await app.slider("P(θ = 1)").fill("0.9");
  await page.keyboard.press("ControlOrMeta+z");
  await app.reload();
  await expect(app.title).toHaveText("From information to utility");
  await app.press("Compare");
  await expect(app.box("k max")).toHaveValue("0.7");

  await app.press("Learn");
  await reveal(app);
  await app.press("Edit a copy");
  await expect(app.box("Name of design 1")).toHaveValue("A");
  await app.press("Undo");
  await expect(app.box("k max")).toHaveValue("0.7");
});

test("a term is defined on hover, focus and tap", async ({ app, page, browser }) => {
  await app.visit("#lesson=local");
  const [term, definition] = [page.locator("dfn").first(), page.getByRole("tooltip")];
  await term.hover();
  await expect(definition).toContainText("A plan for an experiment");
  await page.keyboard.press("Escape");
  await expect(definition).toHaveCount(0);
  await page.mouse.move(0, 0);
  await page.keyboard.press("Tab");
  await page.keyboard.press("Tab");
  await expect(term).toBeFocused();
  await expect(definition).toBeVisible();

  const viewport = { width: 360, height: 740 };
  const phone = new App(await browser.newPage({ viewport, hasTouch: true, isMobile: true }), app.site);
  await phone.visit("#lesson=local");
  await phone.page.locator("dfn").first().tap();
  await expect(phone.page.getByRole("tooltip")).toBeInViewport({ ratio: 1 });
  await phone.page.close();
});

test("an exercise is marked, and its fresh numbers travel in the link", async ({ app, page, browser }) => {
  await app.visit("#lesson=exercise-average");
  await app.box("Your answer").fill("five");
  await app.press("Check");
  await expect(page.locator(".predict")).toContainText("“five” is not a number");
  await app.expectNoResults();
  await app.box("Your answer").fill("4");
  await page.keyboard.press("Enter");
  await expect(app.mark).toContainText(/You said: 4.*The answer: 5/s);

  const problem = page.locator(".opening > p").last();
  const first = await problem.innerText();
  await app.press("New numbers");
  await expect(app.mark).toHaveCount(0);
  const dealt = await problem.innerText();
  expect(dealt).not.toBe(first);
  const [p, q, u, v] = dealt.match(/\d+(\.\d+)?/g).map(Number);
  await app.box("Your answer").fill((p * u + q * v).toFixed(2).replace(".", ","));
  await app.press("Check");
  await expect(app.mark).toContainText("Right");

  await app.press("Share");
  await expect(app.notice).toContainText("Link copied");
  expect(await app.clipboard()).toMatch(/#lesson=exercise-average&seed=\d+$/);
  const other = await browser.newPage();
  await other.goto(await app.clipboard());
  await expect(other.locator(".opening > p").last()).toHaveText(dealt, { useInnerText: true });
  await other.close();
});

test("a lesson that is missing or cannot be fetched says so", async ({ page, site }) => {
  await page.goto(`${site}#lesson=nowhere`);
  await expect(page.getByRole("alert")).toContainText("no lesson at this link");
  await page.route("**/lessons/*", (route) => route.abort(), { times: 1 });
  await page.goto(`${site}#lesson=loss`);
  await expect(page.getByRole("alert")).toContainText("could not be downloaded");
  await page.getByRole("button", { name: "Try again" }).click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Losses");
});

test("each lesson leads to the next, and none scrolls sideways on a phone", async ({ app, page }) => {
  test.slow();
  await page.setViewportSize({ width: 360, height: 740 });
  await app.visit(`#lesson=${LESSONS[0][2]}`);
  for (const [, title] of LESSONS) {
    await expect(app.title).toHaveText(title);
    await app.expectNoResults();
    await reveal(app);
    expect(await page.evaluate(() => document.documentElement.scrollWidth), title).toBe(360);
    await page.locator(".onward a").last().click();
  }
  await expect(page.locator(".contents li")).toHaveCount(LESSONS.length);
});
