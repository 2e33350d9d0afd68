// A world with no space: the agents round a table, and its facts as they change.
import { data, lossesKnown, run, stacksAt } from "./data.js";
import { hueOf } from "./dom.js";
import { showFacts } from "./facts.js";
import { clip } from "./pen.js";
import { state } from "./state.js";

/** @import { Picture } from "./pen.js" */

/** @returns {Picture} */
export function tabletop() {
  const count = run.agents.length;
  const seats = new Map(run.agents.map((agent, at) => {
    const angle = (2 * Math.PI * at) / count - (count === 2 ? Math.PI : Math.PI / 2);
    return [agent, count === 1 ? [0, 0] : [Math.cos(angle), Math.sin(angle)]];
  }));
  showFacts();
  return {
    bounds: [-1.7, -1.45, 1.7, 1.75],
    isUp: false,
    rate: 3,
    legend: [],
    places: () => seats,
    draw(pen, time, believer) {
      const losses = lossesKnown(believer, time);
      const radius = Math.max(3, Math.min(17, (pen.scale * 2.2) / count));
      pen.ring([0, 0], 1, { fill: "hill", alpha: 0.16 });
      seats.forEach((seat) => pen.reserve(seat));
      for (const [agent, seat] of seats) {
        const [[x, y], isGone] = [pen.pixel(seat), losses.has(agent)];
        if (isGone) pen.cross(seat, radius * 0.7, { stroke: hueOf(agent), width: 3 });
        else pen.dot(seat, radius, { fill: hueOf(agent), stroke: "ground", width: 2 });
        if (count > 12) {
          pen.label(agent, seat);
          continue;
        }
        const top = seat[1] < -0.01 ? y - radius - 30 : y + radius + 15;
        pen.write(clip(agent, 22), [x, top], "ink", "700 13px");
        pen.write(isGone ? "lost" : believer && agent !== believer ? "" : clip(busyWith(agent), 32), [x, top + 16], "faint", "11px");
      }
    },
  };
}

/** The innermost thing that an agent is about. @param {string} agent @returns {string} */
function busyWith(agent) {
  const lines = stacksAt(agent, state.frame).flat();
  const line = lines.findLast(({ ground }) => ground === "doing") ?? lines.findLast(({ ground }) => ground !== "intention" && ground !== "part");
  return line ? data.links[line.link].text.replace(/^.*(is at work:|in the plan:|plan is to|its plan to|committed to) /, "") : "";
}
