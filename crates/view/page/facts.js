// The world's facts and levels, listed beside the map.
import { beliefsAt, data, predicateOf, rowsAt, run } from "./data.js";
import { byId, el, prose, redraw } from "./dom.js";
import { state, watch, whyButton } from "./state.js";

export function showFacts() {
  byId("facts", HTMLElement).hidden = false;
  watch(["frame", "agent", "believed"], listFacts);
}

/** @returns {HTMLElement[]} */
function levelRows() {
  const levels = (run.stage.quantities ?? []).flatMap(({ name }) => [...rowsAt(`level of ${name}`, state.frame)].map(([owner, [level]]) => ({ name, owner, level })));
  return levels.slice(0, 200).map(({ name, owner, level }) => el("li", {}, el("span", {}, owner ? `${name} of ${owner}` : name), el("small", {}, String(level))));
}

const worldly = new Set(data.facts.map(({ term }) => predicateOf(term)));

function listFacts() {
  const { frame, agent, believed } = state;
  const beliefs = new Map(agent && believed ? beliefsAt(agent, frame).map((belief) => [data.links[belief.link].term, belief]) : []);
  const come = data.facts.filter(({ from }) => from <= frame);
  const facts = come.filter(({ until }) => frame < (until ?? Infinity)).sort((a, b) => b.from - a.from);
  const rows = facts.map(({ term, text, from }) => {
    const [held, denied] = [beliefs.get(term), beliefs.get(`~${term}`)];
    const [verdict, says] = held ? ["right", "✓ believes it"] : denied ? ["wrong", "✕ believes the opposite"] : ["unaware", "? does not know"];
    const note = agent && believed ? el("span", verdict, says) : from > 0 && el("small", {}, `since ${from}`);
    return el("li", { className: from > 0 && frame - from < 3 ? "fresh" : "", title: term }, el("span", {}, ...prose(text)), note, whyButton((held ?? denied)?.link ?? null));
  });
  const truths = new Set(facts.map(({ term }) => term));
  const mistakes = [...beliefs].filter(([term]) => worldly.has(predicateOf(term)) && !truths.has(term));
  const ended = come.filter(({ until = Infinity }) => until <= frame && frame - until < 3);
  redraw(byId("facts", HTMLElement),
    el("h2", {}, agent && believed ? `The facts, and what ${agent} believes` : "The facts"),
    el("ul", "facts",
      ...mistakes.map(([term, { text, link }]) => el("li", { title: term }, el("s", {}, ...prose(text)), el("span", "wrong", "✕ believes it, wrongly"), whyButton(link))),
      ...ended.map(({ text, until }) => el("li", "fresh", el("s", {}, ...prose(text)), el("small", {}, `until ${until}`))),
      ...rows,
      ...levelRows()),
    facts.length || run.stage.quantities ? "" : el("p", "empty", "None is true at this frame."),
  );
}
