import { example, expect, test } from "./app.js";

const PHONE = { width: 360, height: 740 };

for (const colorScheme of ["light", "dark"]) {
  for (const name of ["matrix", "logistic"]) {
    test(`axe finds nothing in either view of ${name}, ${colorScheme}`, async ({ app, page }) => {
      await page.emulateMedia({ colorScheme });
      await app.open(example(name));
      for (const summary of await page.locator("summary").all()) await summary.click();
      for (const tab of ["Compare", "Checks"]) {
        await app.press(tab);
        await app.expectAccessible();
      }
    });
  }
}

test("a laptop shows sliders, verdict, scores and curves together", async ({ app, page }) => {
  await app.open();
  for (const part of [app.slider("θ max"), app.verdict, app.scores("B").first()]) {
    await expect(part).toBeInViewport({ ratio: 1 });
  }
  await expect(page.locator(".curves canvas")).toBeInViewport({ ratio: 1 });
});

test("a phone keeps the verdict in view and never scrolls sideways", async ({ app, page }) => {
  await page.setViewportSize(PHONE);
  for (const name of ["matrix", "logistic", "sampling-times"]) {
    await app.open(example(name));
    await page.getByRole("slider").last().evaluate((it) => it.scrollIntoView());
    await expect(app.verdict).toBeInViewport({ ratio: 1 });
    for (const tab of ["Checks", "Compare"]) {
      await app.press(tab);
      expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(PHONE.width);
    }
  }
});
