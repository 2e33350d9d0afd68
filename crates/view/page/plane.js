// A map: its areas, its bodies with their ways and levels, and their spacing.
import { beliefsAt, data, lossesKnown, predicateOf, rowsAt, run, tracksIn } from "./data.js";
import { hueOf } from "./dom.js";
import { showFacts } from "./facts.js";
import { drawScale, drawSpacing } from "./pen.js";
import { state } from "./state.js";

/** @import { Area } from "./data.js" */
/** @import { Pen, Picture } from "./pen.js" */

/** Past this many bodies, only the chosen one has its way, levels and spacing drawn. */
const FEW = 300;

/** @returns {Picture} */
export function plane() {
  const { kind, size = 1, height = size, wraps = kind !== "open", areas = [] } = run.stage;
  const [left, bottom, right, top] = kind === "open" ? extent() : [0, 0, size, height];
  const [margin, agents] = [Math.max(right - left, top - bottom) / 16 || 1, new Set(run.agents)];
  const things = [...tracksIn("pieces").keys()].filter((name) => !agents.has(name));
  // A body that has just wrapped round must not be drawn half way across.
  const places = (/** @type {number} */ time) => rowsAt("pieces", wraps ? Math.floor(time) : time);
  const legend = /** @type {[unknown, string[]][]} */ ([
    [true, ["●", "hue0", "agent"]],
    [things.length, ["◆", "faint", "thing"]],
    [areas.some(({ blocks }) => blocks.length), ["■", "faint", "obstacle"]],
    [run.stage.quantities, ["▬", "good", (run.stage.quantities ?? []).map(({ name }) => name).join(", ")]],
    [[...tracksIn("apart").values()].length, ["◎", "danger", "spacing breached"]],
  ]);
  if (data.facts.length) showFacts();
  return {
    bounds: [left - margin, bottom - margin, right + margin, top + margin],
    isUp: true,
    rate: 12,
    legend: legend.filter(([isShown]) => isShown).map(([, entry]) => entry),
    places,
    draw(pen, time, believer) {
      const [pieces, apart, bound] = [places(time), rowsAt("apart", time), rowsAt("bound", time)];
      const shown = [...pieces].filter(([name]) => pieces.size <= FEW || name === state.agent);
      const [alpha, chosen, range] = [believer ? 0.3 : 1, pieces.get(state.agent), Number(run.settings["radio.range"])];
      if (kind !== "open") pen.line([[0, 0], [size, 0], [size, height], [0, height], [0, 0]], { stroke: "faint", dash: wraps ? [4, 4] : [] });
      shown.forEach(([, place]) => pen.reserve(place));
      drawAreas(pen, areas);
      if (chosen && range > 0) pen.ring(chosen, range, { stroke: hueOf(state.agent), dash: [6, 5], alpha: 0.55 });
      drawSpacing(pen, shown.flatMap(([name, place]) => apart.get(name)?.map((least) => /** @type {[number[], number]} */ ([place, least])) ?? []), true, (place) => !believer || place === chosen);
      for (const [name, place] of shown) {
        const legs = (bound.get(name) ?? []).flatMap((x, at, row) => (at % 2 ? [] : [[x, row[at + 1]]]));
        if (!wraps) pen.line([...legs, place], { stroke: hueOf(name), dash: [3, 4], alpha });
      }
      for (const [name, place] of pieces) {
        if (agents.has(name)) pen.dot(place, pieces.size <= FEW ? 5 : 1.5, { fill: hueOf(name), alpha: name === believer ? 1 : alpha });
        else pen.diamond(place, pieces.size <= FEW ? 4 : 1.5, { fill: "faint", alpha });
      }
      for (const name of lossesKnown(believer, time)) {
        const wreck = !pieces.has(name) && tracksIn("pieces").get(name)?.rows.findLast((row) => row.length);
        if (wreck) pen.cross(wreck, 6, { stroke: hueOf(name), width: 2.5 });
      }
      drawLevels(pen, time, new Map(shown), believer);
      for (const [name, place] of shown) if (agents.has(name) && (agents.size <= 30 || name === state.agent)) pen.label(name, place, believer && name !== believer ? "faint" : "ink");
      if (believer) drawBelievedPlaces(pen, believer, pieces);
      else if (things.length <= 40) for (const [name, place] of shown) if (!agents.has(name)) pen.label(name, place, "faint");
      drawScale(pen);
    },
  };
}

/** The box that holds every place that a piece is ever at. @returns {number[]} */
function extent() {
  const points = [...tracksIn("pieces").values()].flatMap(({ rows }) => rows.filter((row) => row.length));
  return [Math.min, Math.max].flatMap((pick) => [0, 1].map((axis) => points.reduce((most, point) => pick(most, point[axis]), points[0]?.[axis] ?? 0)));
}

/** Obstacles are solid, and each area is named once. @param {Pen} pen @param {Area[]} areas */
function drawAreas(pen, areas) {
  for (const { shape: { at, radius = 0, corners = [] }, blocks } of areas) {
    const ink = blocks.length ? { fill: "faint", alpha: blocks.includes("motion") ? 0.6 : 0.25 } : { fill: "hill", alpha: 0.2 };
    if (at) pen.ring(at, radius, ink);
    else pen.line(corners, ink);
  }
  for (const { name, shape: { at, corners = [] } } of new Map(areas.map((area) => [area.name, area])).values()) {
    const middle = at ?? [0, 1].map((axis) => corners.reduce((sum, corner) => sum + corner[axis], 0) / corners.length);
    pen.caption(name, middle);
  }
}

/**
 * A bar under each body, for each quantity of its own that has limits.
 * @param {Pen} pen
 * @param {number} time
 * @param {Map<string, number[]>} pieces
 * @param {string} believer - if there is one, only its own are drawn
 */
export function drawLevels(pen, time, pieces, believer) {
  const drawn = new Map();
  for (const { name, least, most } of run.stage.quantities ?? []) {
    for (const [owner, [level]] of rowsAt(`level of ${name}`, time)) {
      const place = pieces.get(owner);
      if (!place || most === null || (believer && owner !== believer)) continue;
      const [[x, y], share, row] = [pen.pixel(place), (level - least) / (most - least), drawn.get(owner) ?? 0];
      drawn.set(owner, row + 1);
      pen.paint({ fill: "rule" }, (context) => context.rect(x - 9, y + 8 + 4 * row, 18, 3));
      pen.paint({ fill: share < 0.25 ? "danger" : "good" }, (context) => context.rect(x - 9, y + 8 + 4 * row, 18 * share, 3));
    }
  }
}

/** Where an agent puts other bodies, each joined to where it is. @param {Pen} pen @param {string} believer @param {Map<string, number[]>} pieces */
function drawBelievedPlaces(pen, believer, pieces) {
  const known = beliefsAt(believer, state.frame).flatMap(({ link, place }) => (place && predicateOf(data.links[link].term) === "position" ? [place] : []));
  for (const [body, ...place] of new Map(known.map((it) => [it[0], it])).values()) {
    const truth = pieces.get(body);
    if (body === believer) continue;
    if (truth) pen.line([place, truth], { stroke: "ink", dash: [1, 3] });
    pen.diamond(place, 5, { fill: "ground", stroke: "ink", width: 1.5 });
    if (!run.agents.includes(body)) pen.label(body, place);
  }
}
