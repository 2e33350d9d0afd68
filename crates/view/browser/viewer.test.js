// The viewer in headless Chromium. CONSA names the binary, and CHROMIUM the browser.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";

import { launch } from "./launch.js";

const folder = mkdtempSync(join(tmpdir(), "consa-"));
const browser = await launch();
after(() => browser.close().then(() => rmSync(folder, { recursive: true })));

const consa = (...args) => execFileSync(process.env.CONSA, args, { cwd: folder, encoding: "utf8", stdio: "pipe" });

/** Opens the last report. Its test fails on any error, dialog or request. */
async function open(t, fragment = "", options = {}) {
  const [page, trouble, address] = [await browser.newPage(options), [], pathToFileURL(join(folder, "run.html")).href];
  page.on("console", (message) => trouble.push(message.text()));
  page.on("pageerror", (error) => trouble.push(error.stack));
  page.on("dialog", (dialog) => trouble.push(dialog.message()));
  page.on("request", (request) => request.url().startsWith(address) || trouble.push(request.url()));
  t.after(() => page.close().then(() => assert.deepEqual(trouble, [])));
  await page.goto(`${address}#${fragment}`);
  await page.waitForSelector('body[aria-busy="false"]');
  return page;
}

function view(t, args, fragment) {
  consa("run", ...args, "--report", "run.html", "--log", "run.jsonl");
  return open(t, fragment);
}

const textOf = (page, selector) => page.locator(selector).innerText();
const pixels = (page) => page.locator("#map").evaluate((map) => map.toDataURL());

for (const args of [["battlefield", "--set", "radio.loss=0.2"], ["soccer", "--frames", "800"], ["rescue"], ["search", "--frames", "300"], ["airlift"], ["auction"], ["firing-line"], ["drill"], ["crowd", "--set", "agents=25"]]) {
  test(`${args[0]} shows every tab, for everyone and for one agent`, async (t) => {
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
  const printed = consa("why", "run.jsonl", "--agent", "harry", "switch_on(bluelight)").trim().split("\n").slice(1);
  assert.deepEqual(lines.map((line) => line.trim()), printed.map((line) => line.replace(/^[\d │├└─┄]+| \[as above]|[[\]]/g, "")));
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
  await page.waitForURL(/#frame=170&agent=m3&tab=agent&view=believed&why=\d+$/);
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
