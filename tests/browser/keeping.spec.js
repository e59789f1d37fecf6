import { App, example, expect, fragment, test } from "./app.js";
import { draws, enormous, shelved } from "./large.js";

test("a shared link restores the scenario and the view in a new browser", async ({ app, browser }) => {
  await app.open();
  await app.slider("θ max").fill("3.9");
  await app.press("Checks");
  await app.press("Share");
  await expect(app.notice).toContainText("hosted copy");

  const other = new App(await browser.newPage(), app.site);
  await other.page.goto(await app.clipboard());
  await expect(other.page.getByRole("region", { name: "Spread", exact: true })).toBeVisible();
  await expect(other.verdict).toContainText(/^A is/);
  await expect(other.slider("θ max")).toHaveValue("3.9");
  await expect(other.slider("θ max")).toHaveAttribute("max", "4");
  await other.page.close();
});

test("a half-typed entry and its undo step survive an immediate reload", async ({ app }) => {
  await app.open();
  await app.box("θ max").fill("4e");
  await app.reload();
  await expect(app.box("θ max")).toHaveValue("4e");
  await app.press("Undo");
  await app.expectScores("A", "0.6479");
});

test("an edit that reaches the address only after a slow reload has begun is kept", async ({ app, page }) => {
  await app.open();
  await page.route(app.site, async (route) => {
    await new Promise((resume) => setTimeout(resume, 1000));
    await route.continue();
  });
  await app.box("θ max").fill("3.75");
  await app.reload();
  await expect(app.box("θ max")).toHaveValue("3.75");
});

test("Back, Forward, Undo and Redo all return to edited work", async ({ app }) => {
  await app.open();
  await app.box("θ max").fill("3.5");
  await app.menu("Examples", "Dose finding");
  await app.page.goBack();
  await expect(app.box("θ max")).toHaveValue("3.5");
  await app.page.goForward();
  await expect(app.title).toHaveText("Dose finding");
  await app.press("Undo");
  await expect(app.box("θ max")).toHaveValue("3.5");
  await app.press("Redo");
  await expect(app.title).toHaveText("Dose finding");
});

test("a link opened over one's work can be undone, in this tab or a new one", async ({ app, context }) => {
  await app.open();
  await app.slider("θ max").fill("3.5");
  for (const tab of [app, new App(await context.newPage(), app.site)]) {
    await tab.open(example("decay"));
    await expect(tab.title).toHaveText("Exponential decay");
    await tab.press("Undo");
    await expect(tab.box("θ max")).toHaveValue("3.5");
  }
});

test("two tabs keep their own work", async ({ app, context }) => {
  const tabs = [app, new App(await context.newPage(), app.site)];
  for (const [k, tab] of tabs.entries()) {
    await tab.open();
    await tab.box("θ max").fill(`${5 + k}`);
  }
  for (const [k, tab] of tabs.entries()) {
    await tab.reload();
    await expect(tab.box("θ max")).toHaveValue(`${5 + k}`);
  }
  await app.press("File");
  await expect(app.page.getByRole("button", { name: "One uncertain parameter" })).toHaveCount(2);
});

test("a cut-off or swollen link says so and keeps the work", async ({ app }) => {
  await app.open(example("logistic"));
  for (const [link, words] of [
    [fragment(example("decay")).slice(0, -40), "cut off or damaged"],
    [fragment({ notes: " ".repeat(21e6) }), "20 MB"],
    ["#large=1", "ask for the file"],
  ]) {
    await app.page.goto(app.site + link);
    await expect(app.notice).toContainText(words);
    await expect(app.title).toHaveText("Dose finding");
  }
});

test("files open and save unchanged, and a wrong one is refused", async ({ app }) => {
  await app.open();
  await app.openFile("decay.json", JSON.stringify(example("decay")));
  await app.expectScores("early", "−2.3883");
  await app.openFile("typo.json", JSON.stringify({ ...example("matrix"), desings: [] }));
  await expect(app.notice).toContainText(/typo.json.*desings/);
  expect(await app.saveFile()).toEqual(example("decay"));
});

test("a scenario too large for a link is offered as a file", async ({ app }) => {
  const scenario = example("decay");
  scenario.designs[0].points = Array.from({ length: 1e4 }, (_, k) => [12 + 12 * Math.sin(k)]);
  await app.open();
  await app.openFile("large.json", JSON.stringify(scenario));
  await app.press("Dismiss");
  await app.press("Share");
  await expect(app.notice).toContainText("too large for a link");
  const download = app.page.waitForEvent("download");
  await app.press("Save file");
  expect((await download).suggestedFilename()).toBe("exponential-decay.json");
});

test("edits to 100,000 draws survive closing the tab", async ({ app, context, page }) => {
  await app.open();
  await app.openFile("draws.json", JSON.stringify(draws()));
  await expect(app.title).toHaveText("Draws");
  await app.cell("Joint prior", 1, 1).click();
  await page.keyboard.type("1.25\n");
  await app.box("Name of design 1").fill("mine");
  await expect.poll(() => page.evaluate(shelved)).toContain('"mine"');
  const [bare, linked] = [await context.newPage(), await context.newPage()].map((it) => new App(it, app.site));
  await page.close();

  await bare.open();
  await bare.expectScores("mine", "0.6479");
  await expect(bare.cell("Joint prior", 1, 1)).toHaveText("1.25");

  await linked.open(example("decay"));
  await linked.press("Undo");
  await expect(linked.title).toHaveText("Draws");
  await linked.press("Redo");
  await linked.menu("File", /^Draws/);
  await linked.expectScores("mine", "0.6479");
});

test("large work that is still being typed survives a reload, and opening something else", async ({ app, page }) => {
  await app.open();
  await app.openFile("draws.json", JSON.stringify(draws()));
  await app.expectScores("A", "0.6479");
  page.on("dialog", (dialog) => dialog.accept());
  await app.box("Name of design 1").fill("mine");
  await app.reload();
  await app.expectScores("mine", "0.6479");
  await app.box("Name of design 1").fill("ours");
  await app.menu("Examples", "Dose finding");
  await page.goBack();
  await app.expectScores("ours", "0.6479");
});

test("a browser that will not keep large work says so", async ({ app, page }) => {
  await page.addInitScript(() => {
    const { put } = IDBObjectStore.prototype;
    IDBObjectStore.prototype.put = function (...given) {
      queueMicrotask(() => this.transaction.abort());
      return put.apply(this, given);
    };
  });
  await app.open();
  await app.openFile("draws.json", JSON.stringify(draws()));
  await expect(app.title).toHaveText("Draws");
  await app.box("Name of design 1").fill("mine");
  await expect(app.notice).toContainText("would not keep this scenario");
});

for (const view of ["", "&tab=find", "&ask=1"]) {
  test(`a link that asks for enormous work can be stopped: ${view || "compare"}`, async ({ app, page }) => {
    await page.goto(app.site + fragment(enormous) + view);
    await app.press("Stop");
    if (view.includes("find")) await app.press("Cancel");
    await app.settled();
    await app.press("Resume");
    await expect(page.locator("main")).toHaveAttribute("aria-busy", "true");
    await app.press("Stop");
    await app.menu("Examples", "One uncertain parameter");
    await app.press("Compare");
    await app.expectScores("A", "0.6479");
    await expect(app.verdict).not.toContainText("stopped");
  });
}
