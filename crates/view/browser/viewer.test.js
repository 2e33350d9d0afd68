// Using the viewer, in either browser.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import axe from "axe-core";

import { consa, folder, open, packed, pixels, textOf, view } from "./fixture.js";

/** The slowest tests are left to Chromium. */
const inChromium = { skip: Boolean(process.env.FIREFOX) };

for (const args of [["battlefield", "--set", "radio.loss=0.2"], ["soccer", "--frames", "800"], ["rescue"], ["search", "--frames", "300"], ["airlift"], ["auction"], ["firing-line"], ["drill"], ["crowd", "--set", "agents=25"]]) {
  test(`${args[0]} shows every tab, for everyone and for one agent`, ["battlefield", "rescue"].includes(args[0]) ? {} : inChromium, async (t) => {
    const page = await view(t, args);
    const pictures = [await pixels(page)];
    const last = Number(await page.getAttribute("#scrubber", "max"));
    for (const keys of ["123456", "ab+123456"]) {
      await page.fill("#scrubber", String(Math.round(last * 0.6)));
      for (const key of keys) {
        await page.keyboard.press(key);
        assert.notEqual(await textOf(page, "#pane"), "");
      }
      pictures.push(await pixels(page));
    }
    assert.notEqual(pictures[0], pictures[2]);
    assert.match(await textOf(page, "#pane"), new RegExp(JSON.parse(consa("run", ...args, "--json")).digest));
  });
}

test("scrubbing changes the facts, the dialogue and the inspector", async (t) => {
  const page = await view(t, ["lights"], "agent=harry");
  await page.fill("#scrubber", "5");
  assert.doesNotMatch(await textOf(page, "#facts"), /the red light is on/);
  assert.match(await page.locator(".said:not(.ahead)").last().innerText(), /I will switch on the red light/);
  await page.getByRole("tab", { name: "agent" }).click();
  assert.match(await textOf(page, ".stack"), /is at work: switch on the red light/);
  assert.deepEqual(await page.locator(".plan [aria-current]").allInnerTexts(), ["Seq", "By Someone", "Do switch_on(redlight)"]);
  assert.match(await textOf(page, "#beliefs"), /harry will switch on the red light\s+●●○ medium · told by bob/);

  await page.fill("#scrubber", "6");
  await page.check("#believed");
  assert.match(await textOf(page, "#facts"), /the red light is on\s+\? does not know/);
  await page.keyboard.press("ArrowRight");
  assert.match(await textOf(page, "#facts"), /the red light is on\s+✓ believes it/);
});

test("why goes back to another agent's percept, as the command does", async (t) => {
  const page = await view(t, ["lights"]);
  await page.locator("li", { hasText: "starts to switch on the blue light" }).getByText("Why?").click();
  const lines = await page.locator("#chain .link > div").allInnerTexts();
  assert.ok(lines.includes("bob perceives that the blue light is off (medium) percept"), lines.join("\n"));
  assert.equal(await textOf(page, "#command"), "consa why LOG --agent=harry --frame 9 'switch_on(bluelight)'");
  await page.keyboard.press("Escape");
  assert.equal(await page.isVisible("#why"), false);
  assert.equal(await page.evaluate(() => document.activeElement.textContent), "Why?");
});

test("a negotiation's mark filters the talk, and its arguments show what was attacked", async (t) => {
  const page = await view(t, ["rescue"]);
  for (const lane of ["conflicts", "repairs", "losses"]) assert.ok(await page.locator(`.${lane} button`).count());
  await page.click(".negotiations button");
  assert.doesNotMatch(await textOf(page, "#pane"), /form a team/);
  const said = await page.locator(".said").count();
  await page.keyboard.press("2");
  assert.equal(await page.locator(".message").count(), said);
  await page.keyboard.press("4");
  assert.match(await textOf(page, ".attacked"), /nobody is alive down there.*undercut by medic/s);
  assert.match(await textOf(page, "#pane"), /anyone_alive :- tapping/);
});

test("a silence shows the figures that were weighed", async (t) => {
  const page = await view(t, ["lights", "--set", "teamwork.threshold=50"], "tab=choices");
  assert.match(await page.locator(".choice").first().innerText(), /keeps silent.*gain\s+10\s+cost\s+50/s);
});

test("a click on the map chooses an agent, and the address keeps the moment", async (t) => {
  const page = await view(t, ["battlefield", "--case", "scout-down"], "frame=170&agent=m3&tab=agent");
  assert.match(await textOf(page, "#roles"), /scout/);
  // A camera that has zoomed in has the chosen agent at its centre.
  for (const key of ["+", "+", "+", "+", "Escape"]) await page.keyboard.press(key);
  assert.equal(await page.inputValue("#agents"), "");
  await page.click("#map");
  await page.keyboard.press("Shift+ArrowDown");
  await page.keyboard.press("b");
  await page.locator("#beliefs .why").first().click();
  await page.waitForURL(/#frame=170&agent=m3&tab=agent&view=believed&why=[^&]+&of=m3&at=\d+$/);
  const shared = await open(t, page.url().split("#")[1], { colorScheme: "dark" });
  for (const part of ["#pane", "#chain", "#clock", "#viewpoint"]) assert.equal(await textOf(shared, part), await textOf(page, part));
  const paper = (it) => it.evaluate(() => getComputedStyle(document.body).backgroundColor);
  assert.notEqual(await paper(shared), await paper(page));
  await shared.keyboard.press("t");
  assert.equal(await paper(shared), await paper(page));
});

test("playing runs to the end and stops", async (t) => {
  const page = await view(t, ["lights"], "frame=nonsense&agent=nobody&why=length");
  await page.selectOption("#speed", "16");
  await page.click("#play");
  await page.getByText("15 / 15").waitFor();
  assert.equal(await textOf(page, "#play"), "Play");
});

test("a hostile name is shown as text", async (t) => {
  const name = "</script><img src=x onerror=alert(1)>";
  writeFileSync(join(folder, "<b>.ron"), `World(format: 1, about: "<!-- here --></title>${name}",
    agents: [(name: "${name}", believes: "late.", intends: [Do("inform(ann, late)")]), (name: "ann")])`);
  const page = await view(t, ["<b>.ron"], "frame=2");
  await page.selectOption("#agents", name);
  await page.locator(".said .why").first().click();
  for (const key of "123") {
    await page.keyboard.press(key);
    assert.ok((await page.textContent("#pane")).includes(name));
  }
  assert.ok((await textOf(page, "#chain")).includes(name));
  assert.equal(await page.title(), "<b> · consa");
  assert.equal(await page.locator("img").count(), 0);
});

test("a log that was cut off opens, and says so", async (t) => {
  consa("run", "battlefield", "--log", "run.jsonl");
  const log = readFileSync(join(folder, "run.jsonl"), "utf8");
  writeFileSync(join(folder, "run.jsonl"), log.slice(0, log.indexOf('{"frame":101,') + 20));
  consa("report", "run.jsonl");
  const page = await open(t, "frame=500");
  assert.equal(await textOf(page, "#clock"), "100 / 100");
  assert.ok(await page.isVisible("#cut"));
});

test("two futures stand side by side, and keep to one frame", async (t) => {
  consa("run", "escort", "--set", "radar=3", "--set", "observability=0", "--log", "run.jsonl");
  consa("whatif", "run.jsonl", "--decision", "1", "--report", "run.html");
  const page = await open(t, "");
  const [taken, other] = ["As it was", "Had it kept silent"].map((title) => page.frameLocator(`[title="${title}"]`));
  await other.locator("#clock", { hasText: /^9 \// }).waitFor();
  assert.match(await taken.locator("#pane").innerText(), /The radar is destroyed/);
  assert.match(await page.locator("td .own").first().innerText(), /escort -> transport/);
  await taken.locator("#back").click();
  await other.locator("#clock", { hasText: /^8 \// }).waitFor();
  await page.locator("#story").getByRole("button", { name: "10", exact: true }).click();
  for (const viewer of [taken, other]) await viewer.locator("#clock", { hasText: /^10 \// }).waitFor();
});

test("a dispute shows who won, and which arguments stand", async (t) => {
  const page = await view(t, ["discharge"], "tab=arguments&agent=doctor&frame=17");
  assert.match(await textOf(page, ".outcome"), /The team upholds the claim that the patient is fit to leave\.\s+doctor won\./);
  assert.match(await textOf(page, ".claim.rejected"), /A2 ✕ falls, attacked by A3\s+nurse: the thermometer is not reliable/);
  assert.deepEqual([await page.locator(".claim.accepted").count(), await page.locator(".attack").count()], [3, 3]);
  assert.equal(await page.isVisible("#sifted"), false);
});

test("a filter says what it hides, a search finds words, and Back undoes each step", async (t) => {
  const page = await view(t, ["auction"], "tab=sequence");
  await page.selectOption("#agents", "bidder1");
  const { talk } = packed();
  const own = talk.filter(({ agent, to }) => [agent, ...to].includes("bidder1"));
  assert.equal(await textOf(page, "#count"), `Showing ${own.length} of ${talk.length}: those that concern bidder1.`);
  await page.fill("#find", "lot CLOSED");
  assert.match(await textOf(page, ".message"), /The lot is closed/);
  await page.click("#unsift");
  assert.equal(await page.isVisible("#sifted"), false);
  await page.locator(".why").first().click();
  await page.evaluate(() => history.back());
  await page.locator("#why").waitFor({ state: "hidden" });
  await page.evaluate(() => history.back());
  await page.locator("#sifted").waitFor();
  assert.deepEqual([await page.inputValue("#agents"), await page.inputValue("#find")], ["bidder1", "lot CLOSED"]);
});

test("Play is near by the keyboard, the focus outlives a redraw, and a tall window is filled", async (t) => {
  consa("run", "battlefield", "--report", "run.html");
  const page = await open(t, "", { viewport: { width: 1400, height: 2600 } });
  for (let presses = 0; presses < 6; presses++) await page.keyboard.press("Tab");
  assert.equal(await page.evaluate(() => document.activeElement.id), "play");
  assert.ok(await page.locator("#pane").evaluate((pane) => pane.scrollHeight > pane.clientHeight));
  await page.evaluate(() => (location.hash = "frame=30&agent=m3&tab=agent"));
  await page.locator(".stack .why").first().focus();
  const [before, key] = [await textOf(page, "#pane"), await page.evaluate(() => document.activeElement.dataset.key)];
  for (let presses = 0; presses < 12; presses++) await page.keyboard.press("Shift+ArrowRight");
  assert.notEqual(await textOf(page, "#pane"), before);
  assert.equal(await page.evaluate(() => document.activeElement.dataset.key), key);
});

test("a large team's talk is grouped and folded, and no mark hides another", async (t) => {
  const page = await view(t, ["firing-line", "--set", "pilots=80", "--frames", "150"], "tab=sequence&frame=3");
  assert.match(await textOf(page, ".lifelines"), /×80/);
  await page.locator(".crowd summary").first().click();
  await page.locator(".crowd details .message").first().waitFor();
  assert.ok((await page.locator("#threads option").count()) < 100);
  const boxes = await page.locator(".lane button").evaluateAll((marks) => marks.map((mark) => mark.getBoundingClientRect().toJSON()));
  for (const a of boxes) assert.ok(a.width >= 16 && boxes.every((b) => a === b || a.top !== b.top || Math.abs(a.left - b.left) >= a.width));
  await page.locator(".negotiations button:not(:empty)").first().click();
  await page.locator("#picks button").nth(1).click();
  assert.equal(await page.locator(".lifelines span").count(), 2);
});

test("a goal has a mark of its own, and stays on the screen", async (t) => {
  const page = await view(t, ["soccer", "--set", "right_style=chase", "--frames", "500"]);
  await page.locator(".goals button").first().click();
  await page.keyboard.press("Shift+ArrowRight");
  assert.match(await textOf(page, "#caption .goal"), /^GOAL for left/);
});

test("as an agent believes it, the map has no loss that it has not heard of", async (t) => {
  const page = await view(t, ["battlefield", "--case", "jammed"], "frame=355&agent=m1");
  const labelsAfter = (key) => page.evaluate((key) => {
    const [written, { prototype }] = [[], CanvasRenderingContext2D];
    const { fillText } = prototype;
    prototype.fillText = (text) => written.push(text);
    document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
    prototype.fillText = fillText;
    return written;
  }, key);
  for (const key of "++++") await page.keyboard.press(key);
  assert.ok((await labelsAfter("+")).includes("m2 lost"));
  assert.ok(!(await labelsAfter("b")).includes("m2 lost"));
  assert.doesNotMatch(await textOf(page, "#caption"), /lost/);
  await page.fill("#scrubber", "356");
  assert.ok((await labelsAfter("-")).includes("m2 lost"));
});

for (const colorScheme of ["light", "dark"]) {
  test(`axe finds no fault in any tab, in the ${colorScheme}`, inChromium, async (t) => {
    consa("run", "rescue", "--set", "radio.loss=0.1", "--report", "run.html");
    const page = await open(t, "frame=60", { colorScheme });
    await page.evaluate(axe.source);
    await page.locator(".said .why").first().click();
    for (const keys of ["1", "2", "3", "4", "5", "6", "ab3"]) {
      for (const key of keys) await page.keyboard.press(key);
      const { violations } = await page.evaluate(() => window.axe.run());
      assert.deepEqual(violations.map(({ id, nodes }) => `${keys}, ${id}: ${nodes[0].html} ${nodes[0].failureSummary}`), []);
    }
  });
}
