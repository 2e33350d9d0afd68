// What the page says, against the log and `consa why`, in every shipped world.
// With CONSA_EVERY=1, every button of every world is tried, and not only a sample in the larger ones.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { placeLabel } from "../page/labels.js";
import { consa, folder, logged, packed, textOf, view } from "./fixture.js";

const SMALLER = { crowd: "agents=9", couriers: "agents=9", commitments: "teams=2", "firing-line": "pilots=6" };
const FAULTS = { battlefield: ["--case", "scout-down"] };
const WHOLE = ["lights", "discharge"];

for (const [world] of consa("list").matchAll(/^[\w-]+/gm)) {
  test(`the page of ${world} agrees with its log and with the command`, async (t) => {
    const settings = ["radio.loss=0.15", SMALLER[world] ?? []].flat().flatMap((pair) => ["--set", pair]);
    const page = await view(t, [world, ...settings, ...(FAULTS[world] ?? []), "--frames", world === "soccer" ? "60" : "300"]);
    const [data, events] = [packed(), logged()];
    checkFates(data, events);
    for (const { thread } of data.talk) assert.ok(data.threads[thread]);
    assert.equal(data.outcomes.filter((it) => it.arguments.length).length, events.filter(({ kind }) => kind === "judged").length);

    const rows = [data.talk, data.events, data.beliefs, data.arguments, data.outcomes, data.stacks.flatMap(({ lines }) => lines)];
    const isWhole = process.env.CONSA_EVERY || WHOLE.includes(world);
    const sample = (links) => links.filter((_, at) => isWhole || at === links.length >> 1);
    for (const link of new Set(rows.flatMap((all) => sample(all.map(({ link }) => link).filter((link) => link !== null))))) {
      const { agent, frame, term, asked: { term: why = term, nth } } = data.links[link];
      const lines = await page.evaluate(async (hash) => {
        await new Promise((done) => (addEventListener("hashchange", done, { once: true }), (location.hash = hash)));
        const depthOf = (row) => (row.id === "chain" ? -1 : depthOf(row.parentElement) + Number(row.matches("li")));
        return [...document.querySelectorAll("#chain .link")].map((row) => `${row.lastChild.textContent} ${depthOf(row)} ${row.children[1].textContent.trim()}`);
      }, String(new URLSearchParams({ why, of: agent, at: frame, nth: nth ?? "" })));
      const printed = consa("why", "run.jsonl", "--agent", agent, "--frame", String(frame), ...(nth ? ["--nth", String(nth)] : []), "--", why);
      const expected = [...printed.matchAll(/^ *(\d+) {2}([ │├└─┄]*)(.*?)(?: \[(?:as above|for more.*)])?$/gm)];
      assert.deepEqual(lines, expected.map(([, at, indent, text]) => `${at} ${indent.length / 3} ${text.replace(/\[([a-z ]+)]$/, "$1").replaceAll("`", "")}`));
      assert.ok(lines[0].includes(data.links[link].text.replaceAll("`", "")), lines[0]);
    }
  });
}

/** Each hearer either heard a message or is said to have missed it, and the tries lost are those before the first that was carried. */
function checkFates({ talk }, events) {
  const ofMessage = new Map();
  for (const event of events.filter(({ message }) => message)) ofMessage.set(event.message, [...(ofMessage.get(event.message) ?? []), event]);
  events.filter(({ kind }) => kind === "said").forEach(({ message, to }, at) => {
    for (const hearer of to) {
      const own = ofMessage.get(message);
      const heard = own.find(({ kind, agent }) => kind === "heard" && agent === hearer);
      const tries = own.filter((event) => ["transmitted", "expired"].includes(event.kind) && event.to === hearer);
      const lost = [...tries, { fate: "carried" }].findIndex(({ fate }) => ["carried", "duplicated"].includes(fate));
      const has = (list) => talk[at][list].filter(([name]) => name === hearer);
      assert.deepEqual([has("heard")[0]?.[1], has("missed").length, has("lost").length], [heard?.frame, heard ? 0 : 1, lost]);
    }
  });
}

test("a message to a destroyed agent is shown as missed", async (t) => {
  writeFileSync(join(folder, "w.ron"), `World(format: 1, frames: 9, events: [(at: 1, happens: Destroy("bo"))],
    agents: [(name: "ada", believes: "late.", intends: [Do("shout(bo, late)")]), (name: "bo")])`);
  const page = await view(t, ["w.ron"], "tab=sequence");
  assert.equal(await textOf(page, ".fate"), "✕ not heard by bo (out of action)");
  assert.equal(await page.locator(".arrow.lost").count(), 1);
});

test("a claim's warrant is the rule that its grounds meet, among rules of one shape", () => {
  writeFileSync(join(folder, "w.ron"), `World(format: 1,
    rules: "low :: safe :- quiet.  high :: ~safe :- heat(T), T > 90.  high :: ~safe :- heat(T), T < 0.  low :: ~safe :- heat(T), T < 5.",
    agents: [(name: "ada", believes: "quiet.", intends: [Try(Do("inform(bo, safe)"))]), (name: "bo", believes: "heat(-3).")])`);
  consa("run", "w.ron", "--report", "run.html");
  assert.equal(packed().arguments[0].tree[0].warrant.replace("high :: ", ""), "~safe :- heat(T), T < 0");
});

test("a label with no line is nearer to its own piece than to any other", () => {
  for (let seed = 1; seed <= 200; seed++) {
    let state = seed;
    const draw = () => (state = (state * 48271) % 2147483647) % 70;
    const [pieces, taken] = [Array.from({ length: 8 }, () => [draw(), draw()]), []];
    for (const own of pieces) {
      const { spot, hasLine } = placeLabel(own, 10, pieces, taken, 70) ?? { hasLine: true };
      const away = ([x, y]) => Math.min(...[-10, -5, 0, 5, 10].flatMap((u) => [-6, 0, 6].map((v) => Math.hypot(spot[0] + u - x, spot[1] + v - y))));
      if (spot) taken.push([...spot, 10]);
      assert.ok(!spot || (spot[0] >= 10 && spot[0] <= 60), `seed ${seed}`);
      assert.ok(hasLine || pieces.every((other) => away(own) <= away(other)), `seed ${seed}`);
    }
  }
});
