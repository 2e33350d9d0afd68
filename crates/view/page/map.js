// The map: its camera, the messages in the air, and the caption.
import { battlefield } from "./battlefield.js";
import { countUpTo, data, recent, run } from "./data.js";
import { byId, el, hueOf, nameTag, prose } from "./dom.js";
import { Pen, between } from "./pen.js";
import { plane } from "./plane.js";
import { soccer } from "./soccer.js";
import { state, update, watch } from "./state.js";
import { tabletop } from "./tabletop.js";

export const picture = (new Map(Object.entries({ battlefield, soccer, plane, open: plane })).get(run.stage.kind) ?? tabletop)();
const canvas = byId("map", HTMLCanvasElement);
const pen = new Pen(/** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d")));
const middle = between(picture.bounds.slice(0, 2), picture.bounds.slice(2), 0.5);
/** Until it is dragged, a camera that has zoomed in follows the chosen agent. */
const camera = { zoom: 1, centre: middle, follows: true };
/** For how many frames a message's trace stays on the map. */
const LINGER = Math.max(1, Math.round(picture.rate / 3));
const longestTrip = data.talk.reduce((most, { frame, heard, lost }) => [...heard, ...lost].reduce((it, [, at]) => Math.max(it, at - frame), most), 0);

/** @param {number} time - a frame, or a moment between two */
export function drawMap(time = state.frame) {
  const [[left, bottom, right, top], places] = [picture.bounds, picture.places(time)];
  pen.size = [canvas.clientWidth, canvas.clientHeight];
  [canvas.width, canvas.height] = pen.size.map((length) => Math.round(length * devicePixelRatio));
  pen.context.scale(devicePixelRatio, devicePixelRatio);
  const chosen = places.get(state.agent);
  if (chosen && camera.follows && camera.zoom > 1) camera.centre = chosen.slice(0, 2);
  const scale = camera.zoom * Math.min(pen.size[0] / (right - left), pen.size[1] / (top - bottom));
  Object.assign(pen, { scale, centre: camera.centre, flip: picture.isUp ? -1 : 1, taken: [], pieces: [] });
  picture.draw(pen, time, state.believed ? state.agent : "");
  drawMessages(time, places);
  if (chosen) pen.dot(chosen, run.stage.kind === "tabletop" ? 22 : 14, { stroke: "ink", width: 2 });
}

/** @param {number} time @param {Map<string, number[]>} places */
function drawMessages(time, places) {
  for (const { frame, agent, to, heard, lost, missed } of recent(data.talk, time, longestTrip + LINGER + 1)) {
    for (const hearer of to) {
      const [from, end] = [places.get(agent), places.get(hearer)];
      if (!from || !end || (state.agent && state.agent !== agent && state.agent !== hearer)) continue;
      const arrival = heard.find(([name]) => name === hearer)?.[1];
      const isMissed = missed.some(([name, cause]) => name === hearer && cause !== "yet to arrive");
      const lastLoss = lost.findLast(([name, at]) => name === hearer && at <= time)?.[1] ?? (isMissed ? frame : -Infinity);
      // An agent knows of what it has heard, and not of what is on its way or was lost.
      if (state.believed && state.agent && !(hearer === state.agent && time >= (arrival ?? Infinity))) continue;
      if (time < Math.min(lastLoss + LINGER + 1, arrival ?? Infinity)) {
        pen.line([from, between(from, end, 0.6)], { stroke: "danger", dash: [4, 4], width: 1.5 });
        pen.cross(between(from, end, 0.6), 5, { stroke: "danger", width: 2.5 });
      } else if (arrival !== undefined && time < arrival + LINGER) {
        const start = Math.max(frame, lastLoss);
        const share = Math.min(1, 0.35 + (0.65 * (time - start)) / Math.max(1, arrival - start));
        pen.line([from, between(from, end, share)], { stroke: hueOf(agent), width: 2, alpha: share < 1 ? 0.9 : 0.3 });
        if (share < 1) pen.dot(between(from, end, share), 4, { fill: "ground", stroke: hueOf(agent), width: 2 });
      }
    }
  }
}

/** @param {number} factor - or 0, to show everything @param {number[]} [pixel] - what stays put */
export function zoomMap(factor, pixel) {
  const zoom = Math.min(64, Math.max(1, camera.zoom * factor));
  if (pixel) panMap(...[0, 1].map((axis) => (pen.size[axis] / 2 - pixel[axis]) * (1 - camera.zoom / zoom)));
  Object.assign(camera, { zoom }, zoom === 1 && { centre: middle, follows: true });
  drawMap();
}

/** @param {number[]} pixels - how far to move the picture */
export function panMap(...pixels) {
  camera.centre = [camera.centre[0] - pixels[0] / pen.scale, camera.centre[1] - (pixels[1] / pen.scale) * pen.flip];
  camera.follows = false;
  drawMap();
}

export function repaintMap() {
  pen.colours.clear();
  drawMap();
}

/** @param {MouseEvent} click */
function chooseAt({ offsetX, offsetY }) {
  const places = picture.places(state.frame);
  const near = run.agents.map((agent) => {
    const [x, y] = pen.pixel(places.get(agent) ?? [Infinity, Infinity]);
    return { agent, distance: Math.hypot(x - offsetX, y - offsetY) };
  });
  update({ agent: near.filter(({ distance }) => distance < 20).sort((a, b) => a.distance - b.distance)[0]?.agent ?? "" });
}

const goals = data.events.filter(({ kind }) => kind === "goal");
const captions = [...data.talk, ...data.events.filter(({ kind }) => ["world", "goal", "loss", "violation"].includes(kind))].sort((a, b) => a.frame - b.frame);

function caption() {
  const [{ frame, agent, believed }, end] = [state, countUpTo(captions, state.frame)];
  const come = captions.slice(Math.max(0, end - 200), end).filter((item) => {
    const isKnown = item.agent === agent || ("heard" in item && item.heard.some(([hearer, at]) => hearer === agent && at <= frame));
    return frame - item.frame < 4 * picture.rate && (!believed || !agent || isKnown);
  });
  // A goal stays up, however much is said after it.
  const goal = recent(goals, frame, 4 * picture.rate).at(-1);
  const latest = come.filter((item) => item.frame === come.at(-1)?.frame && item !== goal).slice(0, 2);
  byId("caption", HTMLElement).replaceChildren(...(goal ? [el("p", "goal", goal.text)] : []), ...latest.map((item) => el("p", {}, item.agent && nameTag(item.agent), " ", ...prose(item.text))));
}

export function startMap() {
  let dragged = 0;
  canvas.onpointerdown = (event) => ((dragged = 0), canvas.setPointerCapture(event.pointerId));
  canvas.onpointermove = ({ buttons, movementX, movementY }) => {
    if (buttons && (dragged += Math.hypot(movementX, movementY)) > 4) panMap(movementX, movementY);
  };
  canvas.onclick = (click) => dragged <= 4 && chooseAt(click);
  canvas.addEventListener("wheel", (event) => {
    event.preventDefault();
    zoomMap(event.deltaY < 0 ? 1.2 : 1 / 1.2, [event.offsetX, event.offsetY]);
  }, { passive: false });
  const legend = [...picture.legend, ["─○", "hue0", "message in flight"], ["╌✕", "danger", "message lost"]];
  byId("legend", HTMLElement).append(...legend.map(([symbol, colour, meaning]) => el("li", {}, el("b", { ariaHidden: "true", style: `color: var(--${colour})` }, symbol), ` ${meaning}`)));
  new ResizeObserver(() => drawMap()).observe(canvas);
  watch(["agent"], () => (camera.follows = true));
  watch(["frame", "agent", "believed"], drawMap);
  watch(["frame", "agent", "believed"], caption);
}
