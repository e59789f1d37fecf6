// These provoke console errors on purpose, so they do without the `app` fixture.

import { App, expect, test } from "./app.js";

test("a browser without SIMD is told so", async ({ page, site }) => {
  await page.addInitScript(() => (WebAssembly.validate = () => false));
  await page.goto(site);
  await expect(page.getByText("needs WebAssembly with SIMD")).toBeVisible();
});

for (const file of ["app-*.wasm", "worker-loader.js*"]) {
  test(`a failed download of ${file} is reported`, async ({ context, page, site }) => {
    await context.route(`**/${file}`, (route) => route.abort());
    await page.goto(site);
    await expect(page.getByText("could not be downloaded")).toBeVisible();
  });
}

test("if the loader itself does not arrive, the page still says what to do", async ({ context, page, site }) => {
  await context.route("**/loader.js", (route) => route.abort());
  await page.goto(site);
  await page.evaluate(() => document.getAnimations().forEach((it) => it.finish()));
  await expect(page.getByRole("status")).toMatchAriaSnapshot("- status: /check the connection/");
});

test("the content security policy allows only the site's own files", async ({ page, site }) => {
  await new App(page, site).open();
  const policy = await page.locator("meta[http-equiv=Content-Security-Policy]").getAttribute("content");
  const sources = policy.split(";").flatMap((it) => it.trim().split(" ").slice(1));
  expect(policy).toContain("default-src 'none'");
  expect(new Set(sources)).toEqual(new Set(["'none'", "'self'", "'wasm-unsafe-eval'"]));
  const hasRun = await page.evaluate(() => {
    document.body.append(Object.assign(document.createElement("script"), { text: "window.hasRun = true" }));
    return window.hasRun;
  });
  expect(hasRun).toBeUndefined();
});

test("a worker from another release is not trusted", async ({ context, page, site }) => {
  const body = 'postMessage("0.0.0")';
  await context.route("**/worker-loader.js*", (it) => it.fulfill({ body, contentType: "text/javascript" }));
  await page.goto(site);
  await expect(page.getByText("has been updated")).toBeVisible();
});

for (const [trouble, handler] of [
  ["crashes", () => (self.onmessage = () => reportError(new Error("crash")))],
  ["stops answering", () => (self.onmessage = null)],
]) {
  test(`a worker that ${trouble} is replaced`, async ({ page, site }) => {
    const app = new App(page, site);
    await app.open();
    await page.workers()[0].evaluate(handler);
    await app.box("θ max").fill("3.5");
    await expect(app.verdict).toContainText(/^A is/);
  });
}
