// The dialogue, in English and as a sequence diagram.
import { data, run } from "./data.js";
import { el, feed, hueOf, nameTag } from "./dom.js";
import { frameButton, state, whyButton } from "./state.js";

/** @import { Happening, Utterance } from "./data.js" */

/** @returns {Utterance[]} */
function chosenTalk() {
  const { agent, thread } = state;
  return data.talk.filter((said) => (!thread || said.thread === thread) && (!agent || said.agent === agent || said.to.includes(agent)));
}

/** @param {string[]} names @returns {string} */
const listed = (names) => (names.length > 3 ? `${names.length} teammates` : names.join(", "));

/** Who never heard an utterance, and why. @param {Utterance} said @returns {HTMLElement | false} */
function fateOf({ to, heard, lost }) {
  const deaf = to.filter((name) => heard.every(([hearer]) => hearer !== name) && lost.some(([hearer]) => hearer === name));
  const fates = new Set(lost.filter(([name]) => deaf.includes(name)).map(([, , fate]) => fate));
  if (deaf.length) return el("span", "wrong", `✕ not heard by ${listed(deaf)} (${[...fates].join(", ")})`);
  return lost.length > 0 && el("small", {}, `got through after ${lost.length} lost`);
}

/** @param {HTMLElement} pane @returns {(frame: number) => void} */
export function showDialogue(pane) {
  const { agent, thread } = state;
  // A world with a map shows its actions there, unless one agent is being followed.
  const showsActions = agent !== "" || run.stage.kind === "tabletop";
  const events = data.events.filter((event) => !thread && (!agent || !event.agent || event.agent === agent) && (showsActions || event.kind !== "action"));
  /** @type {(item: Utterance | Happening) => HTMLElement} */
  const row = (item) => {
    const body = "to" in item
      ? el("div", {}, nameTag(item.agent), el("small", {}, ` to ${listed(item.to)}`), el("p", {}, item.text), fateOf(item))
      : el("div", {}, item.agent && nameTag(item.agent), ` ${item.text}`);
    return el("li", "to" in item ? "said" : `event ${item.kind}`, frameButton(item.frame), body, whyButton(item.link));
  };
  return feed(pane, [...events, ...chosenTalk()].sort((a, b) => a.frame - b.frame), row, "Nothing is said.");
}

/** @param {HTMLElement} pane @returns {(frame: number) => void} */
export function showSequence(pane) {
  const talk = chosenTalk();
  const involved = new Set(talk.flatMap(({ agent, to }) => [agent, ...to]));
  const columns = new Map(run.agents.filter((agent) => involved.has(agent)).map((agent, at) => [agent, at]));
  /** @type {(agent: string) => number} */
  const across = (agent) => (100 * ((columns.get(agent) ?? 0) + 0.5)) / columns.size;
  pane.style.setProperty("--columns", String(columns.size));
  pane.append(el("div", `lifelines ${columns.size > 6 ? "crowded" : ""}`, ...[...columns.keys()].map((agent) => el("span", { title: agent }, agent))));
  /** @type {(said: Utterance) => HTMLElement} */
  const row = ({ frame, agent, to, act, text, link, heard, lost }) => {
    const from = across(agent);
    const arrows = to.map((hearer) => {
      const [end, isLost] = [across(hearer), heard.every(([name]) => name !== hearer) && lost.some(([name]) => name === hearer)];
      const className = `arrow ${end < from ? "left" : "right"} ${isLost ? "lost" : ""}`;
      return el("i", { className, style: `left: ${Math.min(from, end)}%; width: ${Math.abs(end - from)}%` });
    });
    const wires = el("div", { className: "wires", role: "img", ariaLabel: `${agent} to ${to.join(", ")}`, style: `--own: var(--${hueOf(agent)})` }, ...arrows, el("i", { className: "tail", style: `left: ${from}%` }));
    return el("li", "message", frameButton(frame), el("div", {}, el("p", { title: text }, el("b", {}, act.replaceAll("_", " ")), ` ${text}`), wires), whyButton(link));
  };
  return feed(pane, talk, row, "Nothing is said.");
}
