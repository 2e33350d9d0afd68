// Narrowing the lists by agent, plan and words, and saying what that hides.
import { data } from "./data.js";
import { byId, el } from "./dom.js";
import { state, update, watch } from "./state.js";

/** @import { Thread } from "./data.js" */

/** How many threads of each kind the menu has. */
const LISTED = 40;
const THREAD_KINDS = { negotiation: "Negotiations", repair: "Repairs", plan: "Team plans", own: "Agents' own business" };

/** Whether some text has every word that is being searched for. @param {string} text @returns {boolean} */
export function isFound(text) {
  return state.find.toLowerCase().split(/\s+/).every((word) => text.toLowerCase().includes(word));
}

/** The chosen thread, and all that are parts of it. @returns {Set<number | null>} */
function chosenThreads() {
  /** @type {Set<number | null>} */
  const chosen = new Set();
  data.threads.forEach(({ id, parent }, at) => (id === state.thread || chosen.has(parent)) && chosen.add(at));
  return chosen;
}

/**
 * The items that pass the filters. The bar above them says how many do not.
 * @template {{ thread?: number | null }} T
 * @param {T[]} items
 * @param {(item: T) => string[]} agentsOf - whom it concerns, or nobody for what concerns everyone
 * @param {(item: T) => string} textOf
 * @returns {T[]}
 */
export function sift(items, agentsOf, textOf) {
  const [{ agent, thread, find }, threads] = [state, chosenThreads()];
  const shown = items.filter((item) => {
    const agents = agentsOf(item);
    return (!thread || threads.has(item.thread ?? null)) && (!agent || !agents.length || agents.includes(agent)) && (!find || isFound(`${agents.join(" ")} ${textOf(item)}`));
  });
  const tests = [agent && `that concern ${agent}`, thread && "in the chosen plan", find && `with “${find}”`];
  tellHidden(shown.length, items.length, `those ${tests.filter(Boolean).join(", ")}`);
  return shown;
}

/** @param {number} shown @param {number} all @param {string} which */
export function tellHidden(shown, all, which) {
  byId("sifted", HTMLElement).hidden = shown === all;
  byId("count", HTMLElement).textContent = `Showing ${shown} of ${all}: ${which}.`;
}

/** Goes to a thread, and lets go of an agent who has no part in it. @param {Thread} thread @param {number} frame */
export function chooseThread({ id, members }, frame) {
  update({ thread: id, frame, agent: members.includes(state.agent) ? state.agent : "", find: "" }, true);
}

const spoken = new Set(data.talk.map(({ thread }) => thread));
const worthListing = data.threads.filter(({ kind }, at) => kind !== "plan" || spoken.has(at));

/** Of each kind, the threads nearest to the present that fit the agent and the search. */
function listThreads() {
  const [menu, { agent, frame }] = [byId("threads", HTMLSelectElement), state];
  /** @type {(thread: Thread) => number} */
  const distance = ({ id, from }) => (id === state.thread ? -1 : Math.abs(from - frame));
  const fitting = worthListing.filter(({ id, text, members }) => id === state.thread || ((!agent || members.includes(agent)) && isFound(`${members.join(" ")} ${text}`)));
  const groups = Object.entries(THREAD_KINDS).flatMap(([kind, label]) => {
    const all = fitting.filter((thread) => thread.kind === kind);
    const near = all.toSorted((a, b) => distance(a) - distance(b)).slice(0, LISTED).sort((a, b) => a.from - b.from);
    const options = near.map(({ id, from, text, members }) => el("option", { value: id }, `${from}: ${text.slice(0, 80)}${members.length === 2 ? ` (${members.join(", ")})` : ""}`));
    const more = all.length > LISTED && el("option", { disabled: true }, `and ${all.length - LISTED} more: search, choose an agent or go to another frame`);
    return all.length ? [el("optgroup", { label }, ...options, more)] : [];
  });
  menu.replaceChildren(el("option", { value: "" }, "all plans"), ...groups);
  menu.value = state.thread;
}

export function startFilters() {
  const [menu, find] = [byId("threads", HTMLSelectElement), byId("find", HTMLInputElement)];
  menu.onchange = () => {
    const thread = data.threads.find(({ id }) => id === menu.value);
    if (thread) chooseThread(thread, thread.until ?? state.frame);
    else update({ thread: "" });
  };
  if (worthListing.length > LISTED) menu.onpointerenter = menu.onfocus = listThreads;
  find.oninput = () => update({ find: find.value });
  byId("unsift", HTMLElement).onclick = () => (update({ agent: "", thread: "", find: "" }), find.focus());
  watch(["agent", "thread", "find", "tab"], () => {
    listThreads();
    find.value = state.find;
    menu.hidden = state.tab === "agent";
    byId("filter", HTMLElement).hidden = state.tab === "run";
  });
}
