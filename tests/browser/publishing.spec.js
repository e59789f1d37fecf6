// What is published beside the page: the archive and the schema.

import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import Ajv from "ajv/dist/2020.js";
import { App, example, expect, test } from "./app.js";
import { serve } from "./site.js";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));

function jsonIn(folder) {
  const names = readdirSync(join(ROOT, folder), { recursive: true }).filter((it) => it.endsWith(".json"));
  return names.map((name) => [name, JSON.parse(readFileSync(join(ROOT, folder, name)))]);
}

test("the archive runs when it is unpacked on a static host", async ({ page }, info) => {
  mkdirSync(info.outputDir, { recursive: true });
  const archive = String(execFileSync(join(ROOT, "scripts/package.sh"), [info.outputDir])).trim();
  execFileSync("tar", ["-xzf", archive, "-C", info.outputDir]);
  const host = await serve({ folder: join(info.outputDir, basename(archive, ".tar.gz")) });
  const app = new App(page, host.url);
  await app.open();
  await app.expectScores("A", "0.6479");
  await app.visit("#lesson=loss");
  await expect(app.title).toHaveText("Losses");
  host.close();
});

test("the published schema accepts every good scenario, and no unknown key", async ({ request, site }) => {
  const schema = await (await request.get(`${site}scenario.schema.json`)).json();
  const validate = new Ajv({ allowUnionTypes: true, validateFormats: false }).compile(schema);
  const cases = jsonIn("tests/cases");
  const good = [
    ...["public/examples", "public/gallery", "tests/saved/version-1/files"].flatMap(jsonIn),
    ...cases.filter(([, it]) => !it.expect.refused).map(([name, it]) => [name, it.scenario]),
  ].filter(([, it]) => it.model);
  expect(good.length).toBeGreaterThan(70);
  for (const [name, scenario] of good) expect(validate(scenario) || validate.errors, name).toBe(true);

  for (const name of ["core/refuse-misspelt-key.json", "core/refuse-newer-version.json"]) {
    expect(validate(Object.fromEntries(cases)[name].scenario), name).toBe(false);
  }
  const objects = (value) =>
    typeof value !== "object" ? [] : [value, ...Object.values(value).flatMap(objects)];
  for (const [name, scenario] of [["logistic", example("logistic")], ...jsonIn("tests/saved/version-1/files")]) {
    for (const object of objects(scenario).filter((it) => !Array.isArray(it))) {
      object.unknown = 1;
      expect(validate(scenario), `${name}: ${JSON.stringify(object)}`).toBe(false);
      delete object.unknown;
    }
  }
});
