// One agent at one frame: its roles, commitments, plans and beliefs. Also the run as a whole.
import { beliefsAt, data, isLost, lossOf, run, stacksAt } from "./data.js";
import { el, figure, keyed, nameTag, prose, redraw, strengthTag } from "./dom.js";
import { isFound, tellHidden } from "./filter.js";
import { frameButton, state, update, whyButton } from "./state.js";

/** @import { Belief, StackLine } from "./data.js" */

/** The most agents that are listed. */
const ROSTER = 200;

/** The plans that the reader has unfolded or folded. @type {Map<number, boolean>} */
const unfolded = new Map();

/** @param {string} agent @param {number} frame @returns {string[]} */
function rolesOf(agent, frame) {
  const roles = stacksAt(agent, frame).flat().filter(({ ground }) => ground === "role");
  return roles.map(({ link }) => data.links[link].text.replace("holds the role ", ""));
}

/** @param {StackLine} line @param {boolean} isInnermost @returns {HTMLElement} */
function commitmentRow({ depth, link, plan, steps }, isInnermost) {
  const outline = plan === null ? [] : (data.plans[plan] ?? []);
  const tree = plan !== null && outline.length > 1 && el("details", { open: unfolded.get(plan) ?? isInnermost },
    keyed(`steps ${link}`, el("summary", { onclick: () => unfolded.set(plan, !(tree && tree.open)) }, "steps")),
    el("ol", "plan", ...outline.map(([step, level, label]) => el("li", { ariaCurrent: steps.includes(step) ? "step" : null, style: `--depth: ${level}` }, label))));
  return el("li", { style: `--depth: ${depth}` }, el("div", {}, el("span", { title: data.links[link].term }, ...prose(data.links[link].text)), tree), whyButton(link));
}

/** @param {Belief} belief @returns {HTMLElement} */
function beliefRow({ link, text, strength, origin, by }) {
  const { frame, term } = data.links[link];
  const notes = el("small", {}, strengthTag(strength), ` · ${by ? `told by ${by}` : origin} · `, el("code", {}, term));
  return el("li", {}, frameButton(frame), el("div", {}, el("p", {}, ...prose(text)), notes), whyButton(link));
}

/** @param {HTMLElement} pane @returns {(frame: number) => void} */
export function showAgent(pane) {
  const { agent } = state;
  const body = pane.appendChild(el("div", "inspector"));
  let shown = "";
  return (frame) => {
    const [stacks, held] = [stacksAt(agent, frame), beliefsAt(agent, frame)];
    const beliefs = held.filter(({ link, text }) => isFound(`${text} ${data.links[link].term}`));
    const roster = agent ? [] : run.agents.filter(isFound).slice(0, ROSTER).map((name) => [name, isLost(name, frame) ? "lost" : rolesOf(name, frame).join(", ")]);
    if (agent) tellHidden(beliefs.length, held.length, `the beliefs with “${state.find}”`);
    else tellHidden(roster.length, run.agents.length, state.find ? `the agents with “${state.find}”` : "search for the others");
    const now = JSON.stringify([stacks, beliefs.map(({ link }) => link), roster, isLost(agent, frame)]);
    if (now === shown) return;
    shown = now;
    if (!agent) {
      const rows = roster.map(([name, roles]) => el("li", {}, keyed(name, el("button", { onclick: () => update({ agent: name }) }, nameTag(name), el("small", {}, roles)))));
      return redraw(body, el("p", "empty", "Choose an agent, here or on the map."), el("ul", "roster", ...rows));
    }
    const [roles, loss] = [rolesOf(agent, frame), isLost(agent, frame) && lossOf.get(agent)];
    redraw(body,
      el("h2", "who", nameTag(agent), loss && el("span", "wrong", ` ${loss.text}, at frame ${loss.frame}`)),
      el("h3", {}, "Roles"),
      el("p", { id: "roles" }, ...(roles.length ? roles.map((role) => el("span", "tag", role)) : [el("small", {}, "None")])),
      el("h3", {}, "Commitments"),
      ...stacks.map((lines) => el("ol", "stack", ...lines.map((line) => commitmentRow(line, line === lines.findLast(({ plan }) => plan !== null))))),
      stacks.length ? "" : el("p", {}, el("small", {}, "None")),
      el("h3", {}, `Beliefs (${beliefs.length}), newest first`),
      el("ol", { className: "feed", id: "beliefs" }, ...beliefs.toReversed().map(beliefRow)),
    );
  };
}

/** @param {HTMLElement} pane @returns {() => void} */
export function showRun(pane) {
  tellHidden(0, 0, "");
  const { summary, params, settings, seed, version, last } = run;
  const measures = Object.entries(summary?.measures ?? {}).map(([name, value]) => [name, figure(value)]);
  const episode = { seed, frames: last, ending: summary?.ending.replaceAll("_", " ") ?? "the log stops short", digest: summary?.digest ?? "none", consa: version };
  const tables = { Measures: measures, Episode: Object.entries(episode), Parameters: Object.entries(params), Settings: Object.entries(settings) };
  const sections = Object.entries(tables).filter(([, rows]) => rows.length).flatMap(([title, rows]) => [
    el("h3", {}, title),
    el("dl", {}, ...rows.flatMap(([name, value]) => [el("dt", {}, name), el("dd", {}, String(value))])),
  ]);
  pane.append(el("div", "inspector", el("p", {}, run.about), ...sections));
  return () => {};
}
