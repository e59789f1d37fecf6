// Every view of the app, and how to reach it. access.spec.js holds each one to the same rules.

import { example, expect, fragment } from "./app.js";

const link = (name, view = "") => fragment(example(name)) + view;

const unfoldAll = (app) =>
  app.page.locator("details").evaluateAll((all) => all.forEach((it) => (it.open = true)));

async function answer(app) {
  const [number, choice] = [".predict input", ".predict button"].map((it) => app.page.locator(it));
  if (await number.count()) await number.fill("1");
  await choice.first().click();
  await expect(app.mark).toBeVisible();
}

/** A plane over two factors, which has maps where one factor has curves. */
const plane = {
  version: 1,
  model: {
    kind: "regression",
    formula: "a + b*x + c*y",
    family: "poisson",
    link: "log",
    factors: ["x", "y"].map((name) => ({ name, min: -1, max: 1 })),
  },
  parameters: ["a", "b", "c"].map((name) => ({ name, prior: { kind: "fixed", value: 1 } })),
  designs: [{ name: "corners", points: [[-1, 1], [1, -1], [1, 1]] }],
};

/** Each has a name, a link, and perhaps something to do once that is open. */
export const VIEWS = [
  ["a scalar comparison", link("uniform", "&show=flips,why,arithmetic,draws&along=0.min,0.max")],
  ["matrices, unfolded", link("matrix"), unfoldAll],
  ["a regression, unfolded", link("logistic"), unfoldAll],
  ["a wrong entry", link("uniform"), async (app) => {
    await app.box("θ max").fill("4e");
    await expect(app.verdict).toContainText("is not a number");
  }],
  ["the checks", link("logistic", "&tab=checks")],
  ["a search", link("decay", "&tab=find&show=shortcut,hand"), unfoldAll],
  ["a search over two factors", `${fragment(plane)}&tab=find&show=hand`],
  ["nothing to search", link("uniform", "&tab=find")],
  ["the examples", link("uniform"), (app) => app.press("Examples")],
  ["recent work and a notice", link("uniform"), async (app) => {
    await app.slider("θ max").fill("3.5");
    await app.openFile("broken.json", "{");
    await expect(app.notice).toBeVisible();
    await app.press("File");
  }],
  ["the ways to share", link("logistic"), async (app) => {
    await app.press("Share");
    await app.page.getByRole("checkbox", { name: "Ask as a question" }).check();
  }],
  ["a figure's data", link("logistic"), (app) => app.openData(app.page.locator(".curves").first())],
  ["a question", link("logistic", "&ask=1")],
  ["an answered question, presented", link("logistic", "&ask=1&mode=present"), answer],
  ["a QR code", link("uniform", "&mode=present"), (app) => app.press("QR code")],
  ["an embed", link("matrix", "&mode=embed")],
  ["the gallery", link("uniform"), async (app) => {
    await app.menu("File", "Plan a study");
    await expect(app.page.locator(".thumbnail svg").first()).toBeVisible();
  }],
  ["a model from the gallery", link("uniform"), async (app) => {
    await app.menu("File", "Plan a study");
    await app.page.getByRole("button", { name: /^Sigmoid Emax/ }).click();
    await expect(app.page.getByRole("img", { name: /^The mean responses/ })).toBeVisible();
  }],
  ["a table to import", link("decay"), async (app) => {
    await app.press("Import designs");
    await app.box("Table").fill("t,note\n1,early\n2,late");
    await expect(app.page.getByRole("dialog")).toContainText("2 points");
  }],
  ["the files to export", link("decay"), async (app) => {
    await app.menu("File", "Export");
    await expect(app.page.getByRole("dialog")).toBeVisible();
  }],
  ["standard errors", link("logistic", "&tab=precision")],
  ["the list of lessons", "#tab=learn"],
  ["a lesson", "#lesson=matrix"],
  ["an answered lesson", "#lesson=matrix", answer],
  ["an exercise", "#lesson=exercise-gap"],
  ["an answered exercise", "#lesson=exercise-gap", answer],
];
