// The battlefield: terrain, routes, sight, weapons' ranges and spacing.
import { beliefsAt, countUpTo, data, lossesKnown, predicateOf, rowsAt, run, tracksIn } from "./data.js";
import { hueOf } from "./dom.js";
import { drawScale, drawSpacing } from "./pen.js";
import { drawLevels } from "./plane.js";
import { state } from "./state.js";

/** @import { Pen, Picture } from "./pen.js" */

/** A vehicle's states. */
const [HIDDEN, WRECKED] = [0, 2];
/** The metres that are shown beyond all that moves. */
const MARGIN = 1600;

/** @returns {Picture} */
export function battlefield() {
  const { hills = [], vehicles = [] } = run.stage;
  const bounds = [Infinity, Infinity, -Infinity, -Infinity];
  for (const [x, y] of [...tracksIn("pieces").values()].flatMap(({ rows }) => rows.filter((row) => row.length))) {
    bounds.splice(0, 4, Math.min(bounds[0], x - MARGIN), Math.min(bounds[1], y - MARGIN), Math.max(bounds[2], x + MARGIN), Math.max(bounds[3], y + MARGIN));
  }
  return {
    bounds,
    isUp: true,
    rate: 12,
    legend: [["●", "hue0", "helicopter, with its sight"], ["◆", "danger", "enemy, with its range"], ["◇", "faint", "not yet active"], ["◎", "danger", "spacing breached"]],
    places: (time) => rowsAt("pieces", time),
    draw(pen, time, believer) {
      const [pieces, bound, apart] = ["pieces", "bound", "apart"].map((layer) => rowsAt(layer, time));
      const [alpha, losses] = [believer ? 0.3 : 1, lossesKnown(believer, time)];
      drawTerrain(pen, hills);
      const wrecks = [...losses].flatMap((agent) => (pieces.has(agent) ? [] : flownBy(agent, time).slice(-1).map((place) => ({ agent, place }))));
      [...pieces.values(), ...wrecks.map(({ place }) => place)].forEach((place) => pen.reserve(place));
      for (const { name, range, route } of vehicles) {
        const place = pieces.get(name);
        if (!place || (believer && place[2] === WRECKED)) continue;
        pen.line(route, { stroke: "danger", dash: [2, 4], alpha: alpha / 2 });
        if (place[2] === WRECKED) pen.cross(place, 5, { stroke: "faint", width: 2, alpha });
        else if (place[2] === HIDDEN) pen.diamond(place, 6, { stroke: "faint", width: 1.5, alpha });
        else {
          pen.ring(place, range, { stroke: "danger", dash: [6, 5], alpha: alpha * 0.55 });
          pen.diamond(place, 7, { fill: "danger", stroke: "ground", alpha });
        }
      }
      for (const agent of run.agents) {
        const [place, goal, hue] = [pieces.get(agent), bound.get(agent), hueOf(agent)];
        pen.line(flownBy(agent, time), { stroke: hue, width: agent === state.agent ? 2 : 1, alpha: alpha * 0.55 });
        if (place && goal) pen.line([place, goal], { stroke: hue, dash: [3, 4], alpha });
        if (place && (agent === state.agent || (!state.agent && run.agents.length <= 12))) {
          pen.ring(place, place[3], { fill: hue, alpha: state.agent ? 0.12 : 0.03 });
        }
      }
      drawSpacing(pen, [...pieces].flatMap(([name, place]) => apart.get(name)?.map((least) => /** @type {[number[], number]} */ ([place, least])) ?? []), false, (place) => !believer || place === pieces.get(believer));
      for (const agent of run.agents) {
        const place = pieces.get(agent);
        if (place) pen.dot(place, 6, { fill: hueOf(agent), stroke: "ground", width: 1.5, alpha: agent === believer ? 1 : alpha });
      }
      wrecks.forEach(({ agent, place }) => pen.cross(place, 6, { stroke: hueOf(agent), width: 2.5 }));
      drawLevels(pen, time, pieces, believer);
      const chosen = pieces.get(state.agent);
      if (chosen) pen.label(state.agent, chosen);
      if (believer) drawBelieved(pen, believer, pieces, losses);
      else for (const [name, place] of pieces) if (name !== state.agent) pen.label(name, place, run.agents.includes(name) ? "ink" : "faint");
      wrecks.forEach(({ agent, place }) => pen.label(`${agent} lost`, place, "faint"));
      drawScale(pen);
    },
  };
}

/** Where an agent has been, in at most some hundreds of points. @param {string} agent @param {number} time @returns {number[][]} */
function flownBy(agent, time) {
  const { frames = [], rows = [] } = tracksIn("pieces").get(agent) ?? {};
  const past = rows.slice(0, countUpTo(frames, time)).filter((row) => row.length);
  return past.filter((_, at) => (past.length - 1 - at) % Math.ceil(past.length / 400) === 0);
}

/** Each hill, as contours. @param {Pen} pen @param {number[][]} hills */
function drawTerrain(pen, hills) {
  for (const [x, y, radius, height] of hills) {
    const levels = Math.min(8, Math.max(2, Math.round(height / 20)));
    for (let level = levels; level > 0; level--) pen.ring([x, y], (radius * level) / levels, { fill: "hill", stroke: "hill", alpha: 0.22 });
  }
}

/**
 * Where an agent puts things, each joined to where the thing is.
 * @param {Pen} pen
 * @param {string} believer
 * @param {Map<string, number[]>} pieces
 * @param {Set<string>} losses
 */
function drawBelieved(pen, believer, pieces, losses) {
  const beliefs = beliefsAt(believer, state.frame);
  const terms = new Set(beliefs.map(({ link }) => data.links[link].term));
  const placed = beliefs.flatMap(({ link, place }) => (place ? [{ predicate: predicateOf(data.links[link].term), place }] : []));
  // Of several readings of one thing, the newest is drawn.
  const newest = [...new Map(placed.map((it) => [`${it.predicate} ${it.place[0]}`, it])).values()].filter(({ place: [thing] }) => !losses.has(thing));
  // The faint truth has no labels to be mixed up with.
  pen.pieces = [];
  [...newest.map(({ place: [, ...place] }) => place), pieces.get(believer) ?? [Infinity, Infinity]].forEach((place) => pen.reserve(place));
  for (const { predicate, place: [thing, ...place] } of newest) {
    const [truth, isSighting] = [pieces.get(thing), predicate === "spotted"];
    if (!isSighting && predicate !== "position") {
      pen.dot(place, 3, { stroke: "ink" });
      pen.label(`${predicate.replaceAll("_", " ")} ${thing}`, place, "faint");
    } else if (thing !== believer) {
      if (truth) pen.line([place, truth], { stroke: "ink", dash: [1, 3] });
      if (terms.has(`destroyed(${thing})`)) pen.cross(place, 5, { stroke: "ink", width: 2 });
      else if (isSighting) pen.diamond(place, 7, { fill: "danger", stroke: "ink", width: 1.5 });
      else pen.dot(place, 6, { fill: hueOf(thing), stroke: "ink", width: 1.5 });
      pen.label(thing, place);
    }
  }
}
