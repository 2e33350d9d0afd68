// The pitch: players with their view cones, the ball and the score.
import { rowsAt, run } from "./data.js";
import { hueOf } from "./dom.js";
import { clip, drawSpacing } from "./pen.js";
import { state } from "./state.js";

/** @import { Pen, Picture } from "./pen.js" */

const RADIANS = Math.PI / 180;

/** @returns {Picture} */
export function soccer() {
  const { sides = [] } = run.stage;
  return {
    bounds: [-56, -46, 56, 40],
    isUp: false,
    rate: 10,
    legend: [["◔", "faint", "view cone"], ["◎", "danger", "spacing breached"]],
    places: (time) => rowsAt("pieces", time),
    draw(pen, time, believer) {
      const [pieces, apart] = [rowsAt("pieces", time), rowsAt("apart", time)];
      const radius = Math.min(14, Math.max(7, pen.scale * 1.25));
      drawPitch(pen);
      const [left = 0, right = 0] = rowsAt("board", time).get("score") ?? [];
      pen.write(`${left} : ${right}`, pen.pixel([0, -38.5]), "ink", "700 20px");
      sides.forEach(({ name }, side) => pen.write(`${side ? "◆" : "●"} ${clip(name ?? "", 16)}`, pen.pixel([side ? 14 : -14, -38.5]), "ink", "700 14px"));
      for (const { players } of sides) {
        const spaced = players.flatMap((player) => {
          const [place, [least] = []] = [pieces.get(player), apart.get(player)];
          return place && least ? [/** @type {[number[], number]} */ ([place, least])] : [];
        });
        if (!believer) drawSpacing(pen, spaced, true);
      }
      for (const [name, place] of pieces) {
        const isDim = believer !== "" && name !== believer;
        if (name !== "ball" && !isDim) drawCone(pen, name, place);
        drawPiece(pen, name, place, radius, isDim ? 0.25 : 1);
      }
      for (const [name, place] of believer ? rowsAt(`seen by ${believer}`, time) : []) {
        const truth = pieces.get(name);
        if (name === believer) continue;
        if (truth) pen.line([place, truth], { stroke: "ink", dash: [1, 3] });
        drawPiece(pen, name, place, radius, 1);
      }
      const ball = believer ? undefined : pieces.get("ball");
      if (ball) drawPiece(pen, "ball", ball, radius, 1);
    },
  };
}

/** @param {Pen} pen */
function drawPitch(pen) {
  const ink = { stroke: "chalk", width: 1.5 };
  /** @type {(x: number, u: number, y: number) => number[][]} */
  const box = (x, u, y) => [[x, -y], [u, -y], [u, y], [x, y], [x, -y]];
  for (let stripe = 0; stripe < 14; stripe++) {
    pen.line(box(-52.5 + stripe * 7.5, -45 + stripe * 7.5, 34), { fill: "grass", alpha: stripe % 2 ? 1 : 0.82 });
  }
  pen.ring([0, 0], 9.15, ink);
  for (const end of [-1, 1]) {
    for (const [x, y] of [[0, 34], [36, 20.16], [47, 9.16]]) pen.line(box(end * 52.5, end * x, y), ink);
    pen.line(box(end * 52.5, end * 54.5, 7.01), { stroke: "faint", width: 2 });
    pen.dot([end * 41.5, 0], 1.5, { fill: "chalk" });
  }
}

/** @param {Pen} pen @param {string} name @param {number[]} row */
function drawCone(pen, name, row) {
  const [[x, y], [, , , face, width]] = [pen.pixel(row), row];
  pen.paint({ fill: hueOf(name), alpha: name === state.agent ? 0.22 : 0.16 }, (context) => {
    context.moveTo(x, y);
    context.arc(x, y, (name === state.agent ? 40 : 4.5) * pen.scale, (face - width / 2) * RADIANS, (face + width / 2) * RADIANS);
  });
}

/** @param {Pen} pen @param {string} name @param {number[]} place @param {number} radius @param {number} alpha */
function drawPiece(pen, name, place, radius, alpha) {
  if (name === "ball") return pen.dot(place, radius * 0.55, { fill: "white", stroke: "black", width: 1.5, alpha });
  const side = run.stage.sides?.findIndex(({ players }) => players.includes(name)) ?? 0;
  const ink = { fill: hueOf(name), stroke: "ground", alpha };
  // The sides differ in shape as well as in colour.
  if (side === 1) pen.diamond(place, radius * 1.3, ink);
  else pen.dot(place, radius, ink);
  const shirt = /\d{1,2}$/.exec(name)?.[0] ?? clip(name, 2);
  if (alpha === 1) pen.write(shirt, pen.pixel(place), side === 1 ? "black" : "ground", `700 ${Math.round(radius * 1.1)}px`, false);
}
