// The links in tests/saved, in the page. tests/saved.rs says what they are.

import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "./app.js";

const FOLDER = new URL("../saved/", import.meta.url);

for (const version of readdirSync(FOLDER)) {
  const read = (name) => JSON.parse(readFileSync(new URL(`${version}/${name}.json`, FOLDER)));

  test(`the links of ${version} give their scores`, async ({ app }) => {
    for (const [name, { link, designs = {}, tolerance }] of Object.entries(read("scores"))) {
      for (const [design, { expected_utility: want }] of Object.entries(designs).slice(0, 1)) {
        await app.visit(link);
        if (typeof want !== "number") continue;
        const sign = read(`files/${name}`).model.loss ? -1 : 1;
        const shown = async () => Number((await app.scores(design).first().textContent()).replace("−", "-"));
        const miss = async () => Math.abs(sign * (await shown()) - want) / Math.max(1, Math.abs(want));
        await expect.poll(miss, name).toBeLessThan(tolerance + 1e-4);
      }
    }
  });

  test(`the links of ${version} give their views`, async ({ app, page }) => {
    for (const { link, shows, hides = [] } of read("views")) {
      await page.goto("about:blank");
      await app.visit(link);
      for (const words of shows) await expect(page.locator("body")).toContainText(words);
      for (const words of hides) await expect(page.locator("body")).not.toContainText(words);
      // The page writes back what it has understood.
      const known = link.slice(1).split("&").filter((pair) => !/^(s|unknown)=/.test(pair));
      if (link.includes("mode=embed")) continue;
      await expect.poll(() => page.url().split(/[#&]/)).toEqual(expect.arrayContaining(known));
    }
  });
}
