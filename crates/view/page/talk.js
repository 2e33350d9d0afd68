// The dialogue, in English and as a sequence diagram.
import { data, run } from "./data.js";
import { el, hueOf, nameTag, prose } from "./dom.js";
import { foldingFeed } from "./feed.js";
import { sift } from "./filter.js";
import { frameButton, state, whyButton } from "./state.js";

/** @import { Happening, Utterance } from "./data.js" */

/** The most lifelines that a diagram has. */
const LIFELINES = 12;

/** @param {Utterance | Happening} item @returns {string[]} */
const partiesTo = (item) => ("to" in item ? [item.agent, ...item.to] : [item.agent].filter(Boolean));

/** @param {string[]} names @returns {string} */
const listed = (names) => (names.length > 3 ? `${names.length} teammates` : names.join(", "));

/** Who never heard an utterance, and why; and who did only after some tries were lost. @param {Utterance} said @returns {HTMLElement[]} */
function fateOf({ heard, lost, missed }) {
  const deaf = [...Map.groupBy(missed, ([, cause]) => cause)].map(([cause, all]) => `✕ not heard by ${listed(all.map(([hearer]) => hearer))} (${cause})`);
  const tries = Map.groupBy(heard.map(([hearer]) => hearer), (hearer) => lost.filter(([name]) => name === hearer).length);
  const late = [...tries].filter(([count]) => count > 0).map(([count, hearers]) => `got through to ${listed(hearers)} after ${count} lost`);
  return [...deaf.map((note) => el("div", "fate wrong", note)), ...late.map((note) => el("div", "fate", note))];
}

/** @param {HTMLElement} pane @returns {(frame: number) => void} */
export function showDialogue(pane) {
  const showsActions = state.agent !== "" || state.find !== "" || run.stage.kind === "tabletop";
  const events = data.events.filter(({ kind }) => showsActions || kind !== "action");
  if (events.length < data.events.length) pane.append(el("p", "aside", "Actions are on the map. Choose an agent, or search, to list them here."));
  /** @type {(item: Utterance | Happening) => HTMLElement} */
  const row = (item) => {
    const body = "to" in item
      ? el("div", {}, nameTag(item.agent), el("small", { title: item.to.join(", ") }, ` to ${listed(item.to)}`), el("p", {}, ...prose(item.text)), ...fateOf(item))
      : el("div", {}, item.agent && nameTag(item.agent), " ", ...prose(item.text));
    return el("li", "to" in item ? "said" : `event ${item.kind}`, frameButton(item.frame), body, whyButton(item.link));
  };
  return foldingFeed(pane, sift([...events, ...data.talk].sort((a, b) => a.frame - b.frame), partiesTo, ({ text }) => text), row, "Nothing is said.");
}

/**
 * Each agent's lifeline. If there are too many, those whose names differ only by a number share one, and so do the rest after that.
 * @param {string[]} agents
 * @returns {Map<string, string>}
 */
function lifelinesOf(agents) {
  const kinds = [...Map.groupBy(agents, (agent) => (agents.length <= LIFELINES || agent === state.agent ? ` ${agent}` : agent.replace(/\d+$/, "")))];
  kinds.sort(([a], [b]) => (agents.length > LIFELINES ? Number(b[0] === " ") - Number(a[0] === " ") : 0));
  return new Map(kinds.flatMap(([kind, all], at) => {
    const name = kinds.length > LIFELINES && at >= LIFELINES - 1 ? "the rest" : all.length > 1 ? `${kind} ×${all.length}` : all[0];
    return all.map((agent) => [agent, name]);
  }));
}

/** @param {HTMLElement} pane @returns {(frame: number) => void} */
export function showSequence(pane) {
  const talk = sift(data.talk, partiesTo, ({ act, text }) => `${act} ${text}`);
  const involved = new Set(talk.flatMap(partiesTo));
  const lifelines = lifelinesOf(run.agents.filter((agent) => involved.has(agent)));
  const columns = [...new Set(lifelines.values())];
  /** @type {(agent: string) => number} */
  const across = (agent) => (100 * (columns.indexOf(lifelines.get(agent) ?? "") + 0.5)) / columns.length;
  if (columns.length < involved.size) pane.append(el("p", "aside", "Some agents share a lifeline. Choose an agent or a plan to part them."));
  pane.style.setProperty("--columns", String(columns.length));
  pane.append(el("div", `lifelines ${columns.length > 6 ? "crowded" : ""}`, ...columns.map((name) => el("span", { title: name }, name))));
  /** @type {(said: Utterance) => HTMLElement} */
  const row = (said) => {
    const { frame, agent, to, act, text, link, missed } = said;
    const [from, deaf] = [across(agent), new Set(missed.map(([hearer]) => hearer))];
    const arrows = [...Map.groupBy(to, across)].map(([end, hearers]) => {
      const className = `arrow ${end === from ? "loop" : end < from ? "left" : "right"} ${hearers.every((hearer) => deaf.has(hearer)) ? "lost" : ""}`;
      return el("i", { className, style: `left: ${Math.min(from, end)}%; width: ${Math.abs(end - from)}%` });
    });
    const wires = el("div", { className: "wires", role: "img", ariaLabel: `${agent} to ${to.join(", ")}`, style: `--own: var(--${hueOf(agent)})` }, ...arrows, el("i", { className: "tail", style: `left: ${from}%` }));
    const parties = columns.length < involved.size && el("small", {}, `${agent} to ${listed(to)}: `);
    return el("li", "message", frameButton(frame), el("div", {}, el("p", {}, parties, el("b", {}, act.replaceAll("_", " ")), " ", ...prose(text)), columns.length > 1 && wires, ...fateOf(said)), whyButton(link));
  };
  return foldingFeed(pane, talk, row, "Nothing is said.");
}
