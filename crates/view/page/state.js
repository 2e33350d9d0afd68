// What is being looked at. The address's fragment keeps it, so that a moment can be shared.
import { data, run } from "./data.js";
import { el } from "./dom.js";

/**
 * @typedef {object} State
 * @property {number} frame
 * @property {string} agent - empty for none
 * @property {string} thread - a negotiation or other run of a team plan, or empty
 * @property {string} tab
 * @property {boolean} believed - whether the map shows the agent's beliefs
 * @property {number} why - the link that is being explained, or -1
 */

export const TABS = ["dialogue", "sequence", "agent", "arguments", "choices", "run"];

/** @returns {State} */
function fromAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  const [agent, thread, tab] = ["agent", "thread", "tab"].map((name) => given.get(name) ?? "");
  const why = Number.parseInt(given.get("why") ?? "");
  return {
    frame: Math.min(run.last, Math.max(0, Number.parseInt(given.get("frame") ?? "") || 0)),
    agent: run.agents.includes(agent) ? agent : "",
    thread: data.threads.some(({ id }) => id === thread) ? thread : "",
    tab: TABS.includes(tab) ? tab : TABS[0],
    believed: given.get("view") === "believed",
    why: why in data.links ? why : -1,
  };
}

function toAddress() {
  const { frame, agent, thread, tab, believed, why } = state;
  const parts = { frame: String(frame), agent, thread, tab, view: believed ? "believed" : "", why: why < 0 ? "" : String(why) };
  // A page within a page has no address of its own.
  if (parent === window) history.replaceState(null, "", `#${new URLSearchParams(Object.entries(parts).filter(([, value]) => value))}`);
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
export function update(changes) {
  Object.assign(state, changes);
  state.frame = Math.min(run.last, Math.max(0, state.frame));
  watchers.forEach((watcher) => watcher());
  // Browsers limit how often the address may change.
  addressTimer ||= window.setTimeout(() => ((addressTimer = 0), toAddress()), 350);
}

window.addEventListener("hashchange", () => update(fromAddress()));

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
  return el("button", { className: "frame", ariaLabel: `Go to frame ${frame}`, onclick: () => update({ frame }) }, String(frame));
}

/** @param {number | null} link @returns {HTMLElement | null} */
export function whyButton(link) {
  if (link === null) return null;
  const button = el("button", { className: "why", onclick: () => update({ why: link }) }, "Why?");
  button.dataset.link = String(link);
  return button;
}
