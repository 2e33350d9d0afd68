// What is being looked at. The address's fragment keeps it, so that a moment can be shared.
import { data, run } from "./data.js";
import { el, keyed } from "./dom.js";

/**
 * @typedef {object} State
 * @property {number} frame
 * @property {string} agent - empty for none
 * @property {string} thread - a negotiation or other run of a team plan, or empty
 * @property {string} find - the words that are searched for
 * @property {string} tab
 * @property {boolean} believed - whether the map shows the agent's beliefs
 * @property {number} why - the link that is being explained, or -1
 */

export const TABS = ["dialogue", "sequence", "agent", "arguments", "choices", "run"];

/**
 * What `consa why` must be asked in order to explain a link. The address has it under the same names.
 * @param {number} link
 * @returns {{ why: string, of: string, at: string, nth: string }}
 */
export function questionOf(link) {
  const { agent, frame, term, asked } = data.links[link];
  return { why: asked?.term ?? term, of: agent, at: String(frame), nth: String(asked?.nth ?? "") };
}

/** @returns {State} */
function fromAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  const [agent, thread, find, tab] = ["agent", "thread", "find", "tab"].map((name) => given.get(name) ?? "");
  /** @type {(link: number) => boolean} */
  const isAsked = (link) => Object.entries(questionOf(link)).every(([name, value]) => value === (given.get(name) ?? ""));
  return {
    frame: Math.min(run.last, Math.max(0, Number.parseInt(given.get("frame") ?? "") || 0)),
    agent: run.agents.includes(agent) ? agent : "",
    thread: data.threads.some(({ id }) => id === thread) ? thread : "",
    find,
    tab: TABS.includes(tab) ? tab : TABS[0],
    believed: given.get("view") === "believed",
    why: data.links.findIndex(({ asked, agent }, link) => asked && agent === given.get("of") && isAsked(link)),
  };
}

/** @param {"pushState" | "replaceState"} how */
function toAddress(how) {
  const { frame, agent, thread, find, tab, believed, why } = state;
  const parts = { frame: String(frame), agent, thread, find, tab, view: believed ? "believed" : "", ...(why < 0 ? {} : questionOf(why)) };
  const address = `#${new URLSearchParams(Object.entries(parts).filter(([, value]) => value))}`;
  // A page within a page has no address of its own.
  if (parent === window && address !== location.hash) history[how](null, "", address);
}

export const state = fromAddress();

/** @type {(() => void)[]} */
const watchers = [];
let addressTimer = 0;

/**
 * Calls `redraw` now, and whenever one of the parts changes.
 * @param {(keyof State)[]} parts
 * @param {() => void} redraw
 */
export function watch(parts, redraw) {
  let seen = "";
  const watcher = () => {
    const now = JSON.stringify(parts.map((part) => state[part]));
    if (now !== seen) redraw();
    seen = now;
  };
  watchers.push(watcher);
  watcher();
}

/** @param {Partial<State>} changes */
function apply(changes) {
  Object.assign(state, changes);
  state.frame = Math.min(run.last, Math.max(0, state.frame));
  watchers.forEach((watcher) => watcher());
}

/**
 * @param {Partial<State>} changes
 * @param {boolean} isStep - whether Back undoes it. Playing, scrubbing and typing are no steps.
 */
export function update(changes, isStep = Object.keys(changes).some((part) => part !== "frame" && part !== "find")) {
  if (isStep) toAddress("replaceState");
  apply(changes);
  if (isStep) toAddress("pushState");
  // Browsers limit how often the address may change.
  else addressTimer ||= window.setTimeout(() => ((addressTimer = 0), toAddress("replaceState")), 350);
}

window.addEventListener("hashchange", () => apply(fromAddress()));

// Beside another future, it keeps to the same frame.
if (parent !== window) {
  let shared = state.frame;
  watch(["frame"], () => state.frame !== shared && parent.postMessage((shared = state.frame), "*"));
  window.addEventListener("message", ({ source, data: frame }) => {
    if (source === parent && Number.isInteger(frame)) update({ frame: (shared = Math.min(frame, run.last)) });
  });
  parent.postMessage("ready", "*");
}

/** A button that goes to a frame. @param {number} frame @returns {HTMLElement} */
export function frameButton(frame) {
  return keyed(`frame ${frame}`, el("button", { className: "frame", ariaLabel: `Go to frame ${frame}`, onclick: () => update({ frame }, true) }, String(frame)));
}

/** @param {number | null} link @returns {HTMLElement | null} */
export function whyButton(link) {
  return link === null ? null : keyed(`why ${link}`, el("button", { className: "why", onclick: () => update({ why: link }) }, "Why?"));
}
