// Arguments as Toulmin trees, and each choice to speak or keep silent.
import { data } from "./data.js";
import { el, feed, figure, nameTag, strengthTag } from "./dom.js";
import { frameButton, state, whyButton } from "./state.js";

/** @import { Argument, Case, Choice } from "./data.js" */

/** For each kind of reply: what its maker does, and what becomes of the claim that it answers. @type {Record<string, string[]>} */
const REPLIES = {
  rebut: ["rebuts", "rebutted"],
  undercut: ["undercuts", "undercut"],
  improve: ["gives better grounds", "improved"],
  propose: ["proposes", "countered"],
};

/** @param {Case} made @param {Argument[]} answers @returns {HTMLElement} */
function toulminTree({ tree }, answers) {
  const lists = [el("ul", "toulmin")];
  for (const { depth, term, text, strength, warrant } of tree) {
    const hits = answers.filter(({ target }) => target?.term === term);
    const grounds = el("ul");
    const claim = el("div", `claim ${hits.some(({ reply }) => reply !== "improve") ? "attacked" : ""}`,
      el("small", "part", depth ? "since" : "claim"), el("span", { title: term }, ` ${text} `), strengthTag(strength),
      warrant && el("div", {}, el("small", "part", "warrant"), " ", el("code", {}, warrant)),
      ...hits.map(({ reply, agent, frame }) => el("div", reply === "improve" ? "right" : "wrong", `${reply === "improve" ? "▲" : "✕"} ${REPLIES[reply]?.[1] ?? reply} by ${agent} at frame ${frame}`)));
    lists[Math.min(depth, lists.length - 1)].append(el("li", {}, claim, grounds));
    lists.splice(depth + 1, Infinity, grounds);
  }
  return lists[0];
}

/** @param {HTMLElement} pane @returns {(frame: number) => void} */
export function showArguments(pane) {
  const { agent, thread } = state;
  const threads = new Set(data.arguments.filter((made) => made.agent === agent || made.opening?.agent === agent).map((made) => made.thread));
  const chosen = data.arguments.filter((made) => (!thread || made.thread === thread) && (!agent || threads.has(made.thread)));
  const answersTo = Map.groupBy(data.arguments, ({ answers }) => (answers === null ? null : data.arguments[answers]));
  /** @type {(made: Argument) => HTMLElement} */
  const card = (made) => {
    const { frame, reply, target, opening, link } = made;
    return el("li", "argument", frameButton(frame), el("div", {},
      opening && el("p", {}, nameTag(opening.agent), ` had said, at frame ${opening.frame}`),
      opening && toulminTree(opening, [made]),
      el("p", {}, nameTag(made.agent), ` ${REPLIES[reply]?.[0] ?? reply}`, target && el("small", {}, `: “${target.text}”`)),
      toulminTree(made, answersTo.get(made) ?? [])), whyButton(link));
  };
  return feed(pane, chosen, card, "Nobody argues.");
}

/** @param {HTMLElement} pane @returns {(frame: number) => void} */
export function showChoices(pane) {
  /** @type {(choice: Choice) => HTMLElement} */
  const row = ({ frame, agent, text, policy, number, rule, verb, speaks, gain, cost, waitCost }) => {
    const figures = Object.entries({ gain, cost, "cost of waiting": waitCost }).flatMap(([name, value]) => (value === null ? [] : [{ name, value }]));
    const most = Math.max(...figures.map(({ value }) => value), 1e-9);
    const bars = figures.flatMap(({ name, value }) => [
      el("small", {}, name),
      el("span", {}, el("i", { className: name === "gain" ? "gain" : "", style: `width: ${(75 * Math.max(0, value)) / most}%` }), figure(value)),
    ]);
    const verdict = el("p", {}, nameTag(agent), " ", el("span", speaks ? "tag" : "tag silent", verb), el("small", {}, `policy ${policy}${number ? `, decision ${number}` : ""}`));
    const grounds = rule ? el("p", {}, "By the rule ", el("code", {}, rule)) : el("div", "bars", ...bars);
    return el("li", "choice", frameButton(frame), el("div", {}, verdict, el("p", {}, text), grounds));
  };
  return feed(pane, data.choices.filter(({ agent }) => !state.agent || agent === state.agent), row, "Nobody weighs whether to speak.");
}
