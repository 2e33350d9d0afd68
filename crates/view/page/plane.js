// The plane: its square, its walkers and their spacing.
import { rowsAt, run } from "./data.js";
import { hueOf } from "./dom.js";
import { drawSpacing } from "./pen.js";
import { state } from "./state.js";

/** @import { Picture } from "./pen.js" */

/** Past this many walkers, only the chosen one is named and has its spacing drawn. */
const FEW = 300;

/** @returns {Picture} */
export function plane() {
  const { size = 1 } = run.stage;
  return {
    bounds: [-size / 12, -size / 12, (13 * size) / 12, (13 * size) / 12],
    isUp: true,
    rate: 12,
    legend: [["●", "hue0", "walker"], ["◎", "danger", "spacing breached"]],
    places: (time) => rowsAt("pieces", Math.floor(time)),
    draw(pen, time) {
      // A walker that has just wrapped round must not be drawn half way across.
      const [pieces, apart] = ["pieces", "apart"].map((layer) => rowsAt(layer, Math.floor(time)));
      const shown = [...pieces].filter(([name]) => pieces.size <= FEW || name === state.agent);
      pen.line([[0, 0], [size, 0], [size, size], [0, size], [0, 0]], { stroke: "faint", dash: [4, 4] });
      drawSpacing(pen, shown.flatMap(([name, place]) => apart.get(name)?.map((least) => /** @type {[number[], number]} */ ([place, least])) ?? []), true);
      for (const [name, place] of pieces) pen.dot(place, pieces.size <= FEW ? 4 : 1.5, { fill: hueOf(name) });
      for (const [name, place] of shown) if (pieces.size <= 30 || name === state.agent) pen.label(name, place);
    },
  };
}
