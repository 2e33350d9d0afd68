// The clock: play, pause, speed, the scrubber, and the marks above it.
import { data, run } from "./data.js";
import { byId, el } from "./dom.js";
import { drawMap, picture } from "./map.js";
import { state, update, watch } from "./state.js";

/** @typedef {{ frame: number, until?: number, text: string, thread?: string }} Mark */

/** @param {string[]} kinds @returns {Mark[]} */
function marksOf(...kinds) {
  const events = data.events.filter(({ kind }) => kinds.includes(kind)).map(({ frame, agent, text }) => ({ frame, text: `${agent} ${text}`.trim() }));
  const threads = data.threads.filter(({ kind }) => kinds.includes(kind)).map(({ id, from, until, text }) => ({ frame: from, until: until ?? run.last, text, thread: id }));
  return [...events, ...threads];
}

const lanes = Object.entries({
  events: marksOf("world"),
  conflicts: marksOf("conflict"),
  negotiations: marksOf("negotiation"),
  repairs: marksOf("repair"),
  losses: marksOf("loss", "violation"),
});
const speed = byId("speed", HTMLSelectElement);
let isPlaying = false;
let animation = 0;

/** @param {boolean} plays */
export function play(plays = !isPlaying) {
  isPlaying = plays;
  Object.assign(byId("play", HTMLButtonElement), { textContent: plays ? "Pause" : "Play" });
  cancelAnimationFrame(animation);
  if (!plays) return drawMap();
  if (state.frame === run.last) update({ frame: 0 });
  let [time, before] = [state.frame, performance.now()];
  /** @param {number} now */
  const tick = (now) => {
    // The reader may have moved the clock meanwhile.
    time = Math.floor(time) === state.frame ? time : state.frame;
    time = Math.min(run.last, time + (Math.min(200, Math.max(0, now - before)) / 1000) * picture.rate * Number(speed.value));
    before = now;
    update({ frame: Math.floor(time) });
    drawMap(time);
    if (time < run.last) animation = requestAnimationFrame(tick);
    else play(false);
  };
  animation = requestAnimationFrame(tick);
}

/** @param {number} steps */
export function changeSpeed(steps) {
  speed.selectedIndex = Math.min(speed.length - 1, Math.max(0, speed.selectedIndex + steps));
}

/** Goes to the nearest mark in a direction. @param {number} direction */
export function jumpToMark(direction) {
  const ahead = lanes.flatMap(([, marks]) => marks).map(({ frame }) => (frame - state.frame) * direction).filter((gap) => gap > 0);
  if (ahead.length) update({ frame: state.frame + direction * ahead.reduce((a, b) => Math.min(a, b)) });
}

/** @param {number} frames @returns {string} */
const shareOfRun = (frames) => `${(100 * frames) / Math.max(1, run.last)}%`;

/** @param {Mark} mark @returns {HTMLElement} */
function markButton({ frame, until = frame, text, thread }) {
  const title = `Frame ${frame}: ${text}`;
  const onclick = () => update({ frame, thread: thread ?? "" });
  return el("button", { title, ariaLabel: title, tabIndex: -1, onclick, style: `left: ${shareOfRun(frame)}; width: ${shareOfRun(until - frame)}` });
}

export function startTimeline() {
  const scrubber = byId("scrubber", HTMLInputElement);
  scrubber.max = String(run.last);
  scrubber.oninput = () => update({ frame: scrubber.valueAsNumber });
  byId("play", HTMLButtonElement).onclick = () => play();
  byId("back", HTMLButtonElement).onclick = () => update({ frame: state.frame - 1 });
  byId("on", HTMLButtonElement).onclick = () => update({ frame: state.frame + 1 });
  for (const [name, marks] of lanes) {
    // Marks that would be drawn on top of each other are one.
    const spots = new Map(marks.toReversed().map((mark) => [`${Math.round((mark.frame * 1000) / run.last)} ${mark.thread ? "span" : ""}`, mark]));
    const lane = el("div", { className: `lane ${name}`, role: "group", ariaLabel: name }, ...[...spots.values()].map(markButton));
    byId("lanes", HTMLElement).append(el("span", marks.length ? "" : "none", name), lane);
  }
  watch(["frame"], () => {
    scrubber.value = String(state.frame);
    byId("clock", HTMLElement).textContent = `${state.frame} / ${run.last}`;
    byId("needle", HTMLElement).style.left = shareOfRun(state.frame);
  });
}
