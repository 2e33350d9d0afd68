// The episode, as src/page.rs packs it, and ways to look a frame up in it.

/**
 * @typedef {[link: number, isMain: boolean]} Cause
 * @typedef {{ term?: string, nth?: number, outer?: Cause[], verdict?: number }} Asked
 * @typedef {{ frame: number, agent: string, text: string, term: string, source?: string, causes?: Cause[], asked?: Asked }} Link
 * @typedef {{ link: number, text: string, strength: string, origin: string, by: string | null, until: number | null, place: [string, number, number] | null, lost: string | null }} Belief
 * @typedef {{ term: string, text: string, from: number, until?: number }} Fact
 * @typedef {{ depth: number, link: number, ground: string, plan: number | null, steps: number[] }} StackLine
 * @typedef {{ frame: number, agent: string, stack: number, lines: StackLine[] }} StackChange
 * @typedef {{ link: number, frame: number, agent: string, to: string[], act: string, text: string, thread: number, heard: [string, number][], lost: [string, number][], missed: [hearer: string, cause: string][] }} Utterance
 * @typedef {{ id: string, kind: string, text: string, parent: number | null, members: string[], from: number, until?: number }} Thread
 * @typedef {{ by: string | null, text: string, grounds: string[], strength: string, status: string }} Contender
 * @typedef {{ frame: number, thread: number | null, text: string, link: number | null, winners: string[], arguments: Contender[], defeats: [attacker: number, victim: number][] }} Outcome
 * @typedef {{ depth: number, term: string, text: string, strength: string, warrant: string | null }} Claim
 * @typedef {{ frame: number, agent: string, link: number | null, tree: Claim[] }} Case
 * @typedef {Case & { thread: number | null, reply: string, target: { term: string, text: string } | null, answers: number | null, opening: Case | null }} Argument
 * @typedef {{ frame: number, agent: string, text: string, thread: number | null, policy: string, number: number | null, rule: string | null, verb: string, speaks: boolean, gain: number | null, cost: number | null, waitCost: number | null }} Choice
 * @typedef {{ frame: number, agent: string, kind: string, text: string, link: number | null, thread: number | null }} Happening
 * @typedef {{ name: string, shape: { at?: number[], radius?: number, corners?: number[][] }, blocks: string[] }} Area
 * @typedef {{ kind: string, size?: number, height?: number, wraps?: boolean, areas?: Area[], quantities?: { name: string, least: number, most: number | null }[], hills?: number[][], vehicles?: { name: string, range: number, route: number[][] }[], sides?: { name: string | null, players: string[] }[] }} Stage
 * @typedef {{ ending: string, digest: string, measures: Record<string, number> }} Summary
 * @typedef {{ name: string, about: string, case: string | null, seed: string, version: string, agents: string[], stage: Stage, params: Record<string, string>, settings: Record<string, string>, last: number, summary: Summary | null }} Run
 * @typedef {{ frames: number[], rows: number[][] }} Track
 * @typedef {object} Data
 * @property {Run} run
 * @property {Link[]} links
 * @property {{ layer: string, name: string, steps: number[], rows: number[][] }[]} tracks
 * @property {Fact[]} facts
 * @property {Belief[]} beliefs
 * @property {StackChange[]} stacks
 * @property {Record<string, [number, number, string][]>} plans
 * @property {Utterance[]} talk
 * @property {Thread[]} threads
 * @property {Outcome[]} outcomes
 * @property {Argument[]} arguments
 * @property {Choice[]} choices
 * @property {Happening[]} events
 */

/** @returns {Promise<Data>} */
function unpack() {
  const bytes = atob(document.getElementById("data")?.textContent ?? "");
  const packed = new Uint8Array(bytes.length);
  for (let at = 0; at < bytes.length; at++) packed[at] = bytes.charCodeAt(at);
  return new Response(new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

export const data = await unpack();
export const run = data.run;

/** @type {Map<string, Map<string, Track>>} */
const layers = new Map();
for (const { layer, name, steps, rows } of data.tracks) {
  let frame = 0;
  const frames = steps.map((step) => (frame += step));
  layers.set(layer, (layers.get(layer) ?? new Map()).set(name, { frames, rows }));
}
const beliefsOf = Map.groupBy(data.beliefs, (belief) => data.links[belief.link].agent);
const stacksOf = Map.groupBy(data.stacks, (change) => change.agent);
// A host may give places though its world has no map.
if (run.stage.kind === "tabletop" && layers.get("pieces")?.size) run.stage.kind = "open";
export const lossOf = new Map(data.events.filter((event) => event.kind === "loss").map((event) => [event.agent, event]));

/**
 * How many of some items, which are in order of frame, have come by the end of one.
 * @template {number | { frame: number }} T
 * @param {T[]} items
 * @param {number} frame
 * @returns {number}
 */
export function countUpTo(items, frame) {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    const item = items[middle];
    if ((typeof item === "number" ? item : item.frame) <= frame) low = middle + 1;
    else high = middle;
  }
  return low;
}

/**
 * The items of the last few frames.
 * @template {{ frame: number }} T
 * @param {T[]} items
 * @param {number} frame
 * @param {number} frames
 * @returns {T[]}
 */
export function recent(items, frame, frames) {
  return items.slice(countUpTo(items, frame - frames), countUpTo(items, frame));
}

/** @param {string} layer @returns {Map<string, Track>} */
export function tracksIn(layer) {
  return layers.get(layer) ?? new Map();
}

/**
 * The row of each thing in a layer. Between two frames, a thing is part of the way to its next place.
 * @param {string} layer
 * @param {number} time
 * @returns {Map<string, number[]>}
 */
export function rowsAt(layer, time) {
  const [frame, found] = [Math.floor(time), new Map()];
  for (const [name, { frames, rows }] of tracksIn(layer)) {
    const at = countUpTo(frames, frame);
    const [row, next] = [rows[at - 1], rows[at]];
    const glides = layer === "pieces" && frames[at] === frame + 1 && next.length > 0;
    if (row?.length && !isLost(name, frame)) found.set(name, glides ? row.map((x, i) => (i < 2 ? x + (next[i] - x) * (time - frame) : x)) : row);
  }
  return found;
}

/** @param {string} agent @param {number} frame @returns {boolean} */
export function isLost(agent, frame) {
  return (lossOf.get(agent)?.frame ?? Infinity) <= frame;
}

/**
 * Whose loss the map shows: everyone's who is lost or, with a believer, those whom it believes lost.
 * @param {string} believer
 * @param {number} frame
 * @returns {Set<string>}
 */
export function lossesKnown(believer, frame) {
  const own = [...lossOf.keys()].filter((agent) => isLost(agent, frame) && (!believer || agent === believer));
  return new Set([...own, ...beliefsAt(believer, frame).flatMap(({ lost }) => lost ?? [])]);
}

/** @param {string} agent @param {number} frame @returns {Belief[]} */
export function beliefsAt(agent, frame) {
  return (beliefsOf.get(agent) ?? []).filter(({ link, until }) => data.links[link].frame <= frame && frame < (until ?? Infinity));
}

/** @param {string} agent @param {number} frame @returns {StackLine[][]} */
export function stacksAt(agent, frame) {
  const changes = isLost(agent, frame) ? [] : (stacksOf.get(agent) ?? []);
  const latest = new Map(changes.slice(0, countUpTo(changes, frame)).map((change) => [change.stack, change.lines]));
  return [...latest.values()].filter((lines) => lines.length > 0);
}

/** @param {string} term @returns {string} */
export function predicateOf(term) {
  return term.split("(")[0];
}
