import { example, expect, test } from "./app.js";

const TABLE = "Points of two doses";

test("typing in a table changes the scores", async ({ app }) => {
  await app.open(example("matrix"));
  await app.cell("Values of B", 1, 1).click();
  await app.page.keyboard.type("2");
  await app.expectScores("B", "2.0794");
  await expect(app.verdict).toContainText(/^A is/);
  await app.page.keyboard.press("Tab");
  await app.page.keyboard.type("1");
  await expect(app.cell("Values of B", 2, 1)).toHaveText("1");
  await app.expectScores("B", "1.9459");
});

test("keys move, select, copy and cancel", async ({ app }) => {
  await app.open(example("logistic"));
  await app.cell(TABLE, 1, 1).click();
  for (const key of ["Enter", "ArrowRight", "x"]) await app.page.keyboard.press(key);
  await expect(app.cell(TABLE, 2, 2)).toHaveClass(/invalid/);
  await expect(app.page.getByRole("group", { name: "Design two" })).toContainText("Runs, row 2: “x”");
  for (const key of ["Escape", "Shift+ArrowUp", "Shift+ArrowLeft", "ControlOrMeta+c"]) {
    await app.page.keyboard.press(key);
  }
  expect(await app.clipboard()).toBe("2\t15\n6\t15");
});

test("a pasted block adds rows, and one too wide changes nothing", async ({ app }) => {
  await app.open(example("logistic"));
  await app.cell(TABLE, 1, 1).click();
  await app.paste("1\t10\r\n3\t10\r\n5\t10\r\n");
  await app.expectScores("two doses", "−4.2206");
  await app.paste("7\t8\t9");
  await expect(app.page.getByText("Nothing was pasted")).toBeVisible();
  await expect(app.cell(TABLE, 1, 1)).toHaveText("1");
});

test("rows are added blank, and deleted", async ({ app }) => {
  await app.open(example("logistic"));
  const card = app.page.getByRole("group", { name: "Design two doses" });
  await card.getByRole("button", { name: "Add row" }).click();
  await expect(card).toContainText("enter a number");
  await expect(app.box(`${TABLE}: row 3, x`)).toBeFocused();
  await card.getByRole("button", { name: "Delete row" }).click();
  await expect(app.verdict).not.toHaveClass(/blocked/);
});

test("100,000 pasted draws are scored, windowed and kept over a reload", async ({ app }) => {
  await app.open();
  await app.choose("Prior of θ", "Joint table");
  await app.cell("Joint prior", 1, 1).click();
  await app.paste(Array.from({ length: 1e5 }, (_, k) => 1 + (k + 0.5) / 5e4).join("\n"));
  await app.expectScores("A", "0.6479");
  await expect(app.notice).toContainText("too large for a link");
  await app.page.keyboard.press("ControlOrMeta+End");
  await expect(app.box("Joint prior: row 100000, θ")).toBeInViewport();
  expect(await app.page.getByRole("row").count()).toBeLessThan(50);
  await app.reload();
  await app.expectScores("A", "0.6479");
  await expect(app.page.getByText("100,000 rows")).toBeVisible();
});
