// The page object, and fixtures that fail a test on any console error or request to another host.

import { readFileSync } from "node:fs";
import { deflateRawSync, inflateRawSync } from "node:zlib";
import AxeBuilder from "@axe-core/playwright";
import { test as base, expect } from "@playwright/test";
import { serve } from "./site.js";

export { expect };

export function example(name) {
  return JSON.parse(readFileSync(new URL(`../../public/examples/${name}.json`, import.meta.url)));
}

/** Written as any other program would write it, from the format's definition. */
export function fragment(scenario) {
  return `#s=${deflateRawSync(JSON.stringify(scenario)).toString("base64url")}`;
}

export class App {
  constructor(page, site) {
    this.page = page;
    this.site = site;
    this.verdict = page.locator(".verdict");
    this.notice = page.locator(".notice");
    this.mark = page.locator(".mark");
    this.title = page.getByRole("heading", { level: 1 });
  }

  async open(scenario) {
    await this.visit(scenario ? fragment(scenario) : "");
  }

  async visit(hash) {
    await this.page.goto(this.site + hash);
    await this.settled();
  }

  async settled() {
    await expect(this.page.locator("main")).toHaveAttribute("aria-busy", "false");
  }

  async reload() {
    await this.page.reload();
    await this.settled();
  }

  async press(name) {
    await this.page.getByRole("button", { name, exact: true }).click();
  }

  async menu(title, item) {
    await this.press(title);
    await this.page.locator(".menu").getByRole("button", { name: item }).first().click();
  }

  async unfold(title) {
    await this.page.locator("summary", { hasText: title }).first().click();
  }

  box(name) {
    return this.page.getByRole("textbox", { name, exact: true });
  }

  slider(name) {
    return this.page.getByRole("slider", { name, exact: true });
  }

  async choose(name, label) {
    await this.page.getByRole("combobox", { name, exact: true }).selectOption({ label });
  }

  /** Holds the slider and moves it to a fraction of its track, without letting go. */
  async drag(name, fraction) {
    const { x, y, width, height } = await this.slider(name).boundingBox();
    await this.page.mouse.move(x + width / 2, y + height / 2);
    await this.page.mouse.down();
    await this.page.mouse.move(x + 8 + (width - 16) * fraction, y + height / 2, { steps: 8 });
  }

  /** A cell of a grid, counting from 1 among the rows in view. */
  cell(table, row, column) {
    const rows = this.page.getByRole("table", { name: table, exact: true }).getByRole("row");
    return rows.nth(row).getByRole("cell").nth(column - 1);
  }

  async paste(text) {
    await this.page.evaluate((text) => navigator.clipboard.writeText(text), text);
    await this.page.keyboard.press("ControlOrMeta+v");
  }

  clipboard() {
    return this.page.evaluate(() => navigator.clipboard.readText());
  }

  /** A design's expected utility, score at expected information, gap and local score. */
  scores(design) {
    const header = this.page.getByRole("rowheader", { name: design, exact: true });
    const rows = this.page.getByRole("region", { name: "Scores" }).getByRole("row");
    return rows.filter({ has: header }).locator(".value");
  }

  async expectScores(design, ...values) {
    for (const [column, value] of values.entries()) {
      await expect(this.scores(design).nth(column)).toHaveText(value);
    }
  }

  /** Neither on screen nor for a screen reader. */
  async expectNoResults() {
    await this.settled();
    await expect(this.page.locator(".verdict, .scores, .panel, .track *")).toHaveCount(0);
    await expect(this.page.locator("main")).not.toContainText(/flips from|throughout\.|Try it/);
  }

  /** By axe's rules for WCAG 2.2 AA and its best practices. */
  async expectAccessible({ only, except = [] } = {}) {
    const rules = Object.fromEntries(except.map((id) => [id, { enabled: false }]));
    const options = only ? { runOnly: only } : { rules: { "target-size": { enabled: true }, ...rules } };
    const axe = new AxeBuilder({ page: this.page }).setLegacyMode();
    const { violations } = await axe.options({ ...options, resultTypes: ["violations"] }).analyze();
    expect.soft(violations.map(({ id, nodes }) => [id, nodes[0].html, nodes[0].failureSummary])).toEqual([]);
  }

  async openData(figure) {
    await figure.getByRole("button", { name: /^Data/ }).press("Enter");
  }

  /** The scenario in the address bar. */
  linked() {
    const [, packed] = this.page.url().match(/#s=([\w-]+)/);
    return JSON.parse(inflateRawSync(Buffer.from(packed, "base64url")));
  }

  async openFile(name, text) {
    const file = { name, mimeType: "application/json", buffer: Buffer.from(text) };
    const chooser = this.page.waitForEvent("filechooser");
    await this.menu("File", "Open");
    await (await chooser).setFiles(file);
  }

  async saveFile() {
    const download = this.page.waitForEvent("download");
    await this.menu("File", "Save");
    return JSON.parse(readFileSync(await (await download).path()));
  }
}

export const test = base.extend({
  site: [
    // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from it
    async ({}, use) => {
      const { url, close } = await serve();
      await use(url);
      close();
    },
    { scope: "worker" },
  ],

  app: async ({ context, page, site }, use) => {
    const complaints = [];
    context.on("weberror", (error) => complaints.push(error.error().message));
    // Breaches of the content security policy are console errors too.
    context.on("console", (it) => it.type() === "error" && complaints.push(it.text()));
    context.on("request", (it) => it.url().startsWith(site) || complaints.push(it.url()));
    await use(new App(page, site));
    expect(complaints).toEqual([]);
  },
});
