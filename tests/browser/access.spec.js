import { example, expect, fragment, test } from "./app.js";
import { VIEWS } from "./views.js";

const PHONE = { width: 360, height: 740 };

for (const [name, link, reach] of VIEWS) {
  test(`${name}: axe finds nothing, figures have data, and it fits a phone`, async ({ app, page }) => {
    await app.visit(link);
    await reach?.(app);
    await expect(page.locator("[aria-busy=true]")).toHaveCount(0);
    const figures = await page.locator(".figure:visible").all();
    // A summary is a sentence; until there is one, a figure has only its title.
    for (const it of figures) await expect(it.getByRole("img")).toHaveAccessibleName(/\w.*\.$/);
    await app.expectAccessible();
    // Only colours change with the theme.
    await page.emulateMedia({ colorScheme: "dark" });
    await app.expectAccessible({ only: ["color-contrast", "link-in-text-block"] });
    await page.setViewportSize(PHONE);
    await app.expectAccessible({ except: ["color-contrast"] });
    expect(await page.evaluate(sideways)).toEqual([]);

    for (const figure of figures) {
      await figure.locator("[popover]").evaluate((it) => it.togglePopover(true));
      await expect(figure.locator("tbody tr").first()).toContainText(/\d/);
      await figure.locator("[popover]").evaluate((it) => it.togglePopover(false));
    }
  });
}

/** Whatever scrolls sideways, other than a figure's data or a table being edited, which cannot wrap. */
function sideways() {
  const scrolls = (it) =>
    it.scrollWidth > it.clientWidth + 1 &&
    (it === document.documentElement || /auto|scroll/.test(getComputedStyle(it).overflowX));
  const all = [...document.querySelectorAll("*")].filter(scrolls);
  const isExcused = (it) => it.closest(".data, .grid");
  return all.filter((it) => !isExcused(it)).map((it) => it.cloneNode().outerHTML);
}

test("a figure's table is reached by keyboard, and holds its values", async ({ app, page }) => {
  await app.open(example("two-point"));
  await expect(page.locator(".figure table")).toHaveCount(0);
  await page.locator(".curves canvas").focus();
  await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  const data = page.getByRole("dialog", { name: /^Data/ });
  await expect(data).toContainText("Each design’s utility against");
  const { parameters, designs } = example("two-point");
  await expect(data.getByRole("columnheader")).toHaveText([parameters[0].name, "probability", "A", "B"]);
  for (const [k, row] of (await data.locator("tbody tr").all()).entries()) {
    const cells = (await row.getByRole("cell").allTextContents()).map((it) => Number(it.replace("−", "-")));
    const utilities = designs.map((it) => Math.log(it.information_table[k][0][0]));
    expect(cells.slice(1)).toEqual(utilities.map((it) => expect.closeTo(it, 3)));
  }
  await page.keyboard.press("Escape");
  await expect(page.locator(".curves").getByRole("button", { name: /^Data/ })).toBeFocused();
});

test("arrow keys do what a drag on the map does, where it has no sliders beside it", async ({ app, page }) => {
  await app.visit(`${fragment(example("uniform"))}&mode=present&figure=flips&along=0.max,0.min&sliders=none`);
  await expect(page.getByRole("img", { name: /wins on/ })).toBeVisible();
  const map = page.getByRole("application", { name: /^Map/ });
  // Both axes run from 0 to 4, in steps of 0.1.
  for (const key of ["Right", "Right", "Right", "Right", "Left", "Up"]) await map.press(`Arrow${key}`);
  await expect.poll(() => app.linked().parameters[0].prior).toMatchObject({ min: 1.1, max: 3.3 });
});

test("Tab reaches every control, shows where it is, and comes out again", async ({ app, page }) => {
  await app.visit(`${fragment(example("decay"))}&show=flips`);
  await expect(page.locator("[aria-busy=true]")).toHaveCount(0);
  const controls = page.locator(":is(button, input, select, textarea, summary, a):visible:enabled, summary:visible");
  await controls.evaluateAll((all) => (window.unreached = new Set(all.filter((it) => it.tabIndex >= 0))));
  const look = () => {
    const it = document.activeElement;
    const { x, y, width, height } = it.getBoundingClientRect();
    const top = document.elementFromPoint(x + width / 2, y + height / 2);
    const isFirst = it === window.first;
    window.first ??= it;
    window.unreached.delete(it);
    const isSeen = it.contains(top) && it.checkVisibility({ opacityProperty: true });
    return { isOut: isFirst || it === document.body, hidden: isSeen ? null : it.outerHTML };
  };
  for (;;) {
    await page.keyboard.press("Tab");
    const { isOut, hidden } = await page.evaluate(look);
    if (isOut) break;
    expect(hidden).toBeNull();
  }
  expect(await page.evaluate(() => [...window.unreached].map((it) => it.outerHTML))).toEqual([]);
});

test("the verdict is announced politely, and not until a drag has ended", async ({ app, page }) => {
  await app.open();
  const status = app.verdict.getByRole("status");
  await app.drag("θ max", 0.95);
  await expect(status).toContainText(/^A is/);
  await expect(status).toHaveAttribute("aria-busy", "true");
  await page.mouse.up();
  await expect(status).toHaveAttribute("aria-busy", "false");
  await expect(page.locator("[aria-live=assertive], [role=alert]:not(:empty)")).toHaveCount(0);
});

test("a laptop shows sliders, verdict, scores and curves together", async ({ app, page }) => {
  await app.open();
  for (const part of [app.slider("θ max"), app.verdict, app.scores("B").first()]) {
    await expect(part).toBeInViewport({ ratio: 1 });
  }
  await expect(page.locator(".curves canvas")).toBeInViewport({ ratio: 1 });
});

test("a phone keeps the verdict in view", async ({ app, page }) => {
  await page.setViewportSize(PHONE);
  for (const name of ["matrix", "logistic", "sampling-times"]) {
    await app.open(example(name));
    await page.getByRole("slider").last().evaluate((it) => it.scrollIntoView());
    await expect(app.verdict).toBeInViewport({ ratio: 1 });
  }
});
