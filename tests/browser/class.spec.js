import { readFileSync } from "node:fs";
import jsQR from "jsqr";
import { PNG } from "pngjs";
import { example, expect, fragment, test } from "./app.js";

const MARKUP = `"><script>alert(1)</script> & 'co'`;

async function tick(app, name, checked = true) {
  await app.page.getByRole("checkbox", { name, exact: true }).setChecked(checked);
}

async function saved(app, figure, format) {
  const download = app.page.waitForEvent("download");
  await figure.locator("canvas").hover();
  await figure.getByRole("button", { name: `Save as ${format}` }).click();
  return readFileSync(await (await download).path());
}

test("a question hides every result until the student predicts", async ({ app, page }) => {
  await app.open();
  await app.press("Share");
  await tick(app, "Ask as a question");
  await app.box("Prompt").fill("Which would you run?");
  await app.press("Copy link");
  await expect.poll(() => app.clipboard()).toContain("&ask=1");
  await page.goto(await app.clipboard());
  await app.reload();

  await expect(page.locator(".introduction")).toContainText("Which would you run?");
  await expect(app.box("Formula of B")).toHaveValue("1.95");
  await app.press("Checks");
  await app.expectNoResults();
  await app.press("A");
  await expect(app.mark).toContainText(/predicted A.*averaging the information first/);
  await expect(app.verdict).toContainText(/^B is/);
  await expect(app.slider("θ max")).toHaveAccessibleDescription(/3.0894/);
});

test("a presentation shows the chosen sliders and figure, large, until Escape", async ({ app, page }) => {
  await app.open();
  const height = async () => (await app.verdict.locator("p").first().boundingBox()).height;
  const usual = await height();
  await app.press("Share");
  await tick(app, "min of θ", false);
  await app.choose("Figure", "Why the averages part");
  await app.press("Present");
  await expect(page).toHaveURL(/sliders=0.max&figure=why&mode=present/);
  await app.reload();

  await expect(page.getByRole("slider")).toHaveCount(1);
  await expect(page.locator("canvas")).toHaveCount(1);
  await expect(page.locator(".exploration canvas")).toBeInViewport({ ratio: 0.999 });
  expect(await height()).toBeGreaterThan(1.3 * usual);
  await app.slider("max of θ").fill("3.5");
  await expect(app.verdict).toContainText(/^A is/);
  await page.keyboard.press("Escape");
  await expect(app.box("θ max")).toHaveValue("3.5");
});

test("an embed is live, links to the app, and leaves work and history alone", async ({ app, page }) => {
  await app.open({ ...example("uniform"), title: MARKUP });
  await app.press("Share");
  await app.press("Copy embed code");
  await expect(app.notice).toContainText("Embed code copied");
  const body = `<!doctype html><link rel="icon" href="icon.svg">${await app.clipboard()}`;
  await page.keyboard.press("Escape");
  await app.box("θ max").fill("7");

  const notes = `${app.site}notes.html`;
  await page.route(notes, (route) => route.fulfill({ contentType: "text/html; charset=utf-8", body }));
  await page.goto(notes);
  const kept = () => page.evaluate(() => [{ ...localStorage }, { ...sessionStorage }, history.length]);
  const [before, frame] = [await kept(), page.frameLocator("iframe")];
  await expect(page.locator("iframe")).toHaveAttribute("title", `${MARKUP} · Priorwise`);
  await expect(page.locator("script")).toHaveCount(0);
  await expect(frame.locator(".verdict")).toContainText(/^B is/);
  await frame.getByRole("slider", { name: "max of θ" }).fill("3.5");
  await expect(frame.locator(".verdict")).toContainText(/^A is/);

  const link = await frame.getByRole("link", { name: "Open in the full app" }).getAttribute("href");
  await page.locator("iframe").evaluate((it) => it.remove());
  expect(await kept()).toEqual(before);
  await page.goto(link);
  await expect(app.box("θ max")).toHaveValue("3.5");
});

test("the QR code decodes to the link, or says that it is too long", async ({ app, page }) => {
  await page.emulateMedia({ colorScheme: "dark" });
  await app.open(example("sampling-times"));
  await app.press("Share");
  await expect(app.notice).toContainText("Link copied");
  await app.press("QR code");
  const picture = await page.getByRole("img", { name: "QR code of the link" }).screenshot();
  const { data, width, height } = PNG.sync.read(picture);
  expect(jsQR(new Uint8ClampedArray(data), width, height).data).toBe(await app.clipboard());

  const large = example("decay");
  large.designs[0].points = Array.from({ length: 500 }, (_, k) => [12 + 12 * Math.sin(k)]);
  await app.open(large);
  await expect(page.getByRole("dialog", { name: "QR code" })).toContainText("too long for a QR code");
});

test("a figure is saved with its title and legend, and names stay text", async ({ app, page }) => {
  const scenario = { ...example("uniform"), title: `${MARKUP}\u0007` };
  scenario.designs[0].name = "<b>";
  await app.open(scenario);
  const figure = page.locator(".figure.curves");
  await expect(figure.locator(".savers")).toHaveCSS("opacity", "0");

  const texts = await page.evaluate((svg) => {
    const { documentElement } = new DOMParser().parseFromString(svg, "text/xml");
    return [...documentElement.querySelectorAll("text")].map((it) => it.textContent.trim());
  }, String(await saved(app, figure, "SVG")));
  const legend = ["expected utility", "at expected information"];
  expect(texts).toEqual(expect.arrayContaining(["The utility across the prior", MARKUP, "<b>", ...legend]));

  const { data, width, height } = PNG.sync.read(await saved(app, figure, "PNG"));
  expect([width, height]).toEqual([1920, 1080]);
  const designColours = ["0b6fb8ff", "d2600aff"].map((it) => data.includes(Buffer.from(it, "hex")));
  expect(designColours).toEqual([true, true]);
});

test("every figure can be saved, and saving the map does not move the prior", async ({ app, page }) => {
  await app.visit(`${fragment(example("uniform"))}&show=flips,why,draws&along=0.min,0.max`);
  for (const [tab, count] of [["Compare", 7], ["Checks", 4]]) {
    await app.press(tab);
    await expect(page.locator(".figure [role=img]:not([aria-label=''])")).toHaveCount(count);
    for (const figure of await page.locator(".figure").all()) {
      expect(String(await saved(app, figure, "SVG"))).toMatch(/^<svg width="640".*<poly.*<text/s);
    }
  }
  await expect(app.box("θ max")).toHaveValue("3");
});

test.describe("on a phone", () => {
  test.use({ viewport: { width: 360, height: 740 }, hasTouch: true, isMobile: true });

  test("a tap on a figure offers to save it, and Share fits", async ({ app, page }) => {
    await app.open();
    await page.locator(".crossing canvas").tap();
    const download = page.waitForEvent("download");
    await page.locator(".crossing").getByRole("button", { name: "Save as PNG" }).tap();
    expect((await download).suggestedFilename()).toMatch(/^the-two-averages.*png$/);
    await app.press("Share");
    await expect(page.getByRole("dialog", { name: "Ways to share" })).toBeInViewport({ ratio: 1 });
  });
});
