// Arguments as Toulmin trees, how each dispute came out, and each choice to speak or keep silent.
import { data } from "./data.js";
import { el, figure, nameTag, prose, strengthTag } from "./dom.js";
import { feed, foldingFeed } from "./feed.js";
import { sift } from "./filter.js";
import { frameButton, whyButton } from "./state.js";

/** @import { Argument, Case, Choice, Outcome } from "./data.js" */

/** For each kind of reply: what its maker does, and what becomes of the claim that it answers. @type {Record<string, string[]>} */
const REPLIES = {
  rebut: ["rebuts", "rebutted"],
  undercut: ["undercuts", "undercut"],
  improve: ["gives better grounds", "improved"],
  propose: ["proposes", "countered"],
  defend: ["adds", "supported"],
  ask: ["asks about a premise", "questioned"],
};
/** @type {Record<string, string>} */
const STATUSES = { accepted: "✓ stands", rejected: "✕ falls", undecided: "? undecided" };
/** The most attacks that are drawn as arrows. Each is also given in words. */
const ARROWS = 12;

/** @param {string} reply @returns {boolean} */
const isAttack = (reply) => ["rebut", "undercut", "propose"].includes(reply);

/** @param {Case} made @param {Argument[]} answers @returns {HTMLElement} */
function toulminTree({ tree }, answers) {
  const lists = [el("ul", "toulmin")];
  for (const { depth, term, text, strength, warrant } of tree) {
    const hits = answers.filter(({ target }) => target?.term === term);
    const grounds = el("ul");
    const claim = el("div", `claim ${hits.some(({ reply }) => isAttack(reply)) ? "attacked" : ""}`,
      el("small", "part", depth ? "since" : "claim"), el("span", { title: term }, " ", ...prose(text), " "), strengthTag(strength),
      warrant && el("div", {}, el("small", "part", "warrant"), " ", el("code", {}, warrant)),
      ...hits.map(({ reply, agent, frame }) => el("div", isAttack(reply) ? "wrong" : "right", `${isAttack(reply) ? "✕" : "▲"} ${REPLIES[reply]?.[1] ?? reply} by ${agent} at frame ${frame}`)));
    lists[Math.min(depth, lists.length - 1)].append(el("li", {}, claim, grounds));
    lists.splice(depth + 1, Infinity, grounds);
  }
  return lists[0];
}

/** Each argument in a row, with an arrow in the margin from each that defeats it. @param {Outcome} outcome @returns {HTMLElement} */
function attackGraph({ arguments: all, defeats }) {
  const drawn = defeats.slice(0, ARROWS);
  const nodes = all.map(({ by, text, grounds, strength, status }, at) => {
    const attackers = defeats.filter(([, victim]) => victim === at).map(([attacker]) => `A${attacker + 1}`);
    return el("div", { className: `claim ${status}`, style: `grid-area: ${2 * at + 1} / -2 / span 2` },
      el("b", {}, `A${at + 1} `), el("span", status === "accepted" ? "right" : "wrong", STATUSES[status] ?? status), attackers.length > 0 && el("small", {}, `, attacked by ${attackers.join(", ")}`),
      el("p", {}, by ? nameTag(by) : "The team", ": ", ...prose(grounds.length ? `${text}, because ${grounds.join(" and ")} ` : `${text} `), strengthTag(strength)));
  });
  const arrows = drawn.map(([from, to], lane) => el("i", {
    className: `attack ${to < from ? "up" : "down"} ${all[from].status}`,
    style: `grid-area: ${2 * Math.min(from, to) + 2} / ${drawn.length - lane} / ${2 * Math.max(from, to) + 2} / -2; --shift: ${(lane % 4) * 7 - 10}px`,
  }));
  return el("div", { className: "graph", style: `grid-template-columns: repeat(${drawn.length + 1}, 9px) minmax(0, 1fr)` }, ...nodes, ...arrows);
}

/** @param {Outcome} outcome @returns {HTMLElement} */
function outcomeCard(outcome) {
  const { frame, text, link, winners } = outcome;
  const winner = winners.length ? `${winners.join(" and ")} won.` : "No one member's argument decided it.";
  const judged = outcome.arguments.length ? [el("p", "winner", winner), attackGraph(outcome)] : [];
  return el("li", "argument outcome", frameButton(frame), el("div", {}, el("p", {}, el("span", "tag", "outcome"), ...prose(text)), ...judged), whyButton(link));
}

/** @param {HTMLElement} pane @returns {(frame: number) => void} */
export function showArguments(pane) {
  const chosen = sift(
    [...data.arguments, ...data.outcomes].sort((a, b) => a.frame - b.frame),
    ({ thread }) => (thread === null ? [] : data.threads[thread].members),
    (item) => ("tree" in item ? item.tree : [item, ...item.arguments]).map(({ text }) => text).join(" "),
  );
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
  return feed(pane, chosen, (item) => ("tree" in item ? card(item) : outcomeCard(item)), "Nobody argues.");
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
    return el("li", "choice", frameButton(frame), el("div", {}, verdict, el("p", {}, ...prose(text)), grounds));
  };
  return foldingFeed(pane, sift(data.choices, ({ agent }) => [agent], ({ text, verb }) => `${verb} ${text}`), row, "Nobody weighs whether to speak.");
}
