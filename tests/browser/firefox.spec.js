// The main flows in an ordinary Firefox, which Puppeteer drives, since Playwright needs a patched one.

import { writeFileSync } from "node:fs";
import puppeteer from "puppeteer-core";
import { example, expect, fragment, test as base } from "./app.js";
import { draws, shelved } from "./large.js";
import { serve } from "./site.js";

class Tab {
  constructor(page) {
    this.page = page;
  }

  text(selector) {
    // Puppeteer's own queries keep a handle on the document, which a reload can leave stale.
    const read = (selector) => [...document.querySelectorAll(selector)].map((it) => it.textContent).join("\n");
    return this.page.evaluate(read, selector);
  }

  shows(selector, words) {
    return expect.poll(() => this.text(selector)).toMatch(words);
  }

  follow(hash) {
    return this.page.evaluate((hash) => (location.hash = hash), hash);
  }

  press(name) {
    const named = `//button[normalize-space()="${name}" or @aria-label="${name}"]`;
    return this.page.locator(`::-p-xpath(${named})`).click();
  }

  async type(name, text) {
    const box = await this.page.waitForSelector(`input:not([type])[aria-label="${name}"]`);
    await box.evaluate((it) => (it.focus(), it.select()));
    await this.page.keyboard.type(text);
  }

  value(name) {
    return this.page.$eval(`input:not([type])[aria-label="${name}"]`, (it) => it.value);
  }
}

const test = base.extend({
  firefox: [
    // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from it
    async ({}, use) => {
      const browser = await puppeteer.launch({
        browser: "firefox",
        executablePath: process.env.FIREFOX,
        defaultViewport: { width: 1366, height: 768 },
      });
      await use(browser);
      await browser.close();
    },
    { scope: "worker" },
  ],

  /** A port of its own gives each test empty storage. */
  // eslint-disable-next-line no-empty-pattern -- as above
  host: async ({}, use) => {
    const host = { isDown: false };
    const { url, close } = await serve({ intercept: (_, response) => host.isDown && response.destroy() });
    await use(Object.assign(host, { url }));
    close();
  },

  open: async ({ firefox, host }, use) => {
    const [pages, complaints] = [[], []];
    await use(async (hash = "") => {
      const page = await firefox.newPage();
      pages.push(page);
      page.on("pageerror", (error) => complaints.push(error.message));
      page.on("console", (it) => it.type() === "error" && complaints.push(it.text()));
      await page.goto(host.url + hash);
      await page.waitForSelector("main[aria-busy=false]");
      return new Tab(page);
    });
    for (const page of pages.filter((it) => !it.isClosed())) await page.close();
    expect(complaints).toEqual([]);
  },
});

test.describe.configure({ mode: "default" });

test("a drag flips the winner, curves are drawn, and Undo goes back", async ({ open }) => {
  const tab = await open();
  await tab.shows(".verdict", /B is the better design: expected utility 0.6678 against 0.6479/);
  const inked = (it) => it.getContext("2d").getImageData(0, 0, it.width, it.height).data.some(Boolean);
  await expect.poll(() => tab.page.$eval(".curves canvas", inked)).toBe(true);
  const { x, y, width, height } = await (await tab.page.$("[type=range][aria-label='θ max']")).boundingBox();
  await tab.page.mouse.move(x + 0.74 * width, y + height / 2);
  await tab.page.mouse.down();
  await tab.page.mouse.move(x + 0.95 * width, y + height / 2, { steps: 6 });
  await tab.shows(".verdict", /^A is/);
  await tab.page.mouse.up();
  await tab.press("Undo");
  await tab.shows(".verdict", /^B is/);
  await tab.press("Checks");
  await tab.shows("main", /What does the average hide/);
});

test("typing, a table, a reload and Back keep the work", async ({ open }) => {
  const tab = await open(fragment(example("decay")));
  await tab.shows(".scores", /−2.3883/);
  await tab.page.locator(".grid [role=cell]").click();
  await tab.page.keyboard.type("0.5\n");
  await expect.poll(() => tab.text(".scores")).not.toMatch(/−2.3883/);
  await tab.type("k max", "4e");
  await tab.shows(".verdict", /is not a number/);
  await tab.page.reload();
  await tab.shows(".verdict", /“4e” is not a number/);
  await tab.follow(fragment(example("logistic")));
  await tab.shows("h1", /Dose finding/);
  await tab.page.evaluate(() => history.back());
  await expect.poll(() => tab.value("k max").catch(String)).toBe("4e");
});

test("a large file opens, and its edits survive a reload and closing the tab", async ({ open }, info) => {
  const tab = await open();
  writeFileSync(info.outputPath("draws.json"), JSON.stringify(draws()));
  await (await tab.page.$("header input[type=file]")).uploadFile(info.outputPath("draws.json"));
  await tab.shows("h1", /Draws/);
  await tab.type("Name of design 1", "mine");
  await expect.poll(() => tab.page.evaluate(shelved)).toContain('"mine"');
  await tab.shows(".scores", /mine/);
  await tab.page.reload();
  await tab.shows(".scores", /mine.*0.6479/);
  await tab.page.close();
  await (await open()).shows(".scores", /mine.*0.6479/);
});

test("after one visit, a search, a lesson and a question work with the host down", async ({ host, open }) => {
  const first = await open();
  await first.page.waitForFunction(() => navigator.serviceWorker.controller?.state === "activated");
  host.isDown = true;
  const tab = await open(`${fragment(example("doses"))}&tab=find`);
  await tab.shows(".verdict", /The best design found has/);
  await tab.follow("#lesson=matrix");
  await tab.page.locator(".predict button").click();
  await tab.shows(".bench .verdict", /is the better design/);
  await tab.follow(`${fragment(example("uniform"))}&ask=1`);
  await tab.shows("h1", /One uncertain parameter/);
  await tab.press("B");
  await tab.shows(".mark.right", /./);
  await tab.press("Share");
  await tab.shows(".notice", /Link copied/);
});
