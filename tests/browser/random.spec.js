// Thousands of random edits. The `app` fixture fails a test on any console error.
// SEEDS=1,2,3 picks other sequences; timing decides which results are on show, so a run is not exactly repeatable.

import { example, expect, test } from "./app.js";

const EDITS = 1500;

/** Runs in the page, since a round trip for each step would take minutes. */
async function play({ seed, edits }) {
  let state = seed;
  const random = () => (state = (state * 48271) % 2147483647) / 2147483647;
  const pick = (items) => items[Math.floor(random() * items.length)];
  const all = (selector) => [...document.querySelectorAll(selector)].filter((it) => it.checkVisibility());
  const fire = (target, type, more, Kind = Event) => target.dispatchEvent(new Kind(type, { bubbles: true, ...more }));
  const pause = (ms) => new Promise((resume) => setTimeout(resume, ms));
  const odd = ["", "-", "0", "-1", "1e300", "1e-300", "1,5", "x", "θ^2", "a*exp(-k*t)", "log(", "<b>", "𝜃 ²"];
  const text = (old) => {
    const near = Number(old) * (0.5 + random());
    return random() < 0.75 && near ? near.toPrecision(3) : pick([...odd, `${old}+1`, "2", "5"]);
  };
  const type = (box, value) => {
    box.focus();
    box.value = value;
    fire(box, "input");
  };
  const key = (key, more) => fire(document.activeElement, "keydown", { key, ...more }, KeyboardEvent);
  const point = (target, type) => {
    const { x, y, width, height } = target.getBoundingClientRect();
    const at = { clientX: x + width * random(), clientY: y + height * random() };
    fire(target, type, { ...at, buttons: 1, pointerId: 1 }, PointerEvent);
  };
  const leavesPage = (it) => /^(Save|Open…|Copy (link|embed)|Export|Download|Print)/.test(it.ariaLabel ?? it.textContent);
  const closeDialogs = () => all("dialog[open]").forEach((it) => it.close());
  const click = (it) => leavesPage(it) || it.click();

  // How often, to what, what is done, and whether it counts as an edit.
  const moves = [
    [6, "main :is(input:not([type]), textarea)", (it) => type(it, text(it.value)), true],
    [5, "input[type=range]:enabled", (it) => {
      point(it, "pointerdown");
      type(it, Number(it.min) + random() * (it.max - it.min));
      point(it, "pointerup");
    }, true],
    [3, "main select", (it) => {
      it.selectedIndex = Math.floor(random() * it.length);
      fire(it, "change");
    }, true],
    [3, ".editors :is(button:enabled, [type=checkbox])", click, true],
    [3, ".grid [role=cell]", (it) => {
      fire(it, "mousedown", {}, MouseEvent);
      key(pick(["Delete", "Enter", "ArrowDown", "ArrowRight", "End"]), { ctrlKey: random() < 0.4, shiftKey: random() < 0.3 });
      const clipboardData = new DataTransfer();
      clipboardData.setData("text/plain", [1, 2].map(() => text("2")).join(pick(["\t", "\n"])));
      if (random() < 0.5) fire(document.activeElement, "paste", { clipboardData }, ClipboardEvent);
    }, true],
    [3, "main", () => key(pick([..."zzzy"]), { ctrlKey: true }), true],
    [2, "summary", click],
    [2, "button:enabled, a[href^='#']", click],
    [1, "header nav button:not(:last-child)", click],
    [1, "canvas", (it) => ["pointerdown", "pointermove", "pointerup"].forEach((type) => point(it, type))],
  ].flatMap((move) => Array(move[0]).fill(move));

  const verdicts = new Set();
  for (let made = 0, step = 0; made < edits; step++) {
    if (step % 40 === 0) {
      // Otherwise the draft would soon be invalid for good.
      key("Escape");
      closeDialogs();
      all("[popovertarget=Examples]")[0]?.click();
      await pause();
      pick(all("#Examples button"))?.click();
    }
    const [, selector, act, isEdit] = pick(moves);
    const target = pick(all(selector));
    if (target) act(target);
    made += Boolean(target && isEdit);
    // The page's effects always run. The workers' answers and a new frame get in only at times.
    for (let tick = 0; tick < 10; tick++) await null;
    if (random() < 0.2) await pause(random() < 0.3 ? 80 : 0);
    if (!document.querySelector("main")) throw new Error(`The page stopped at step ${step}`);
    if (/engine stopped|has been updated/.test(document.querySelector(".obstacle")?.textContent)) {
      throw new Error(`A worker failed at step ${step}: ${location.hash}`);
    }
    verdicts.add(document.querySelector(".verdict p")?.textContent);
  }
  return verdicts.size;
}

for (const seed of (process.env.SEEDS ?? "11,12").split(",").map(Number)) {
  test(`${EDITS} random edits break nothing, seed ${seed}`, async ({ app, page }) => {
    test.slow();
    await app.open();
    expect(await page.evaluate(play, { seed, edits: EDITS })).toBeGreaterThan(20);
    await app.open({ ...example("uniform"), title: "Afterwards" });
    await expect(app.title).toHaveText("Afterwards");
    await app.expectScores("A", "0.6479");
  });
}
