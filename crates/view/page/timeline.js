// The clock: play, pause, speed, the scrubber, and the marks above it.
import { data, run } from "./data.js";
import { byId, el, prose } from "./dom.js";
import { chooseThread } from "./filter.js";
import { drawMap, picture } from "./map.js";
import { state, update, watch } from "./state.js";

/** @import { Thread } from "./data.js" */
/** @typedef {{ frame: number, text: string, thread?: Thread }} Mark */

/** The pixels that a mark takes. Those that would be nearer are drawn as one, with their number. */
const SLOT = 20;
/** The most marks that one of those lists. */
const PICKS = 100;

/** @param {string[]} kinds @returns {Mark[]} */
function marksOf(...kinds) {
  const events = data.events.filter(({ kind }) => kinds.includes(kind)).map(({ frame, agent, text }) => ({ frame, text: `${agent} ${text}`.trim() }));
  const threads = data.threads.filter(({ kind }) => kinds.includes(kind)).map((thread) => ({ frame: thread.from, text: `${thread.members.slice(0, 3).join(", ")}: ${thread.text}`, thread }));
  return [...threads, ...events].sort((a, b) => a.frame - b.frame);
}

const lanes = Object.entries({
  goals: marksOf("goal"),
  events: marksOf("world"),
  conflicts: marksOf("conflict"),
  negotiations: marksOf("negotiation"),
  repairs: marksOf("repair"),
  losses: marksOf("loss", "violation"),
}).filter(([, marks]) => marks.length);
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
  if (ahead.length) update({ frame: state.frame + direction * ahead.reduce((a, b) => Math.min(a, b)) }, true);
}

/** @param {number} frames @returns {string} */
const shareOfRun = (frames) => `${(100 * frames) / Math.max(1, run.last)}%`;

/** @param {Mark} mark */
function goToMark({ frame, thread }) {
  byId("picks", HTMLElement).hidePopover();
  if (thread) chooseThread(thread, frame);
  else update({ frame, thread: "" });
}

/** @param {Mark[]} marks */
function listMarks(marks) {
  const [picks, more] = [byId("picks", HTMLElement), marks.length - PICKS];
  const rows = marks.slice(0, PICKS).map((mark) => el("li", {}, el("button", { onclick: () => goToMark(mark) }, el("small", {}, `${mark.frame} `), ...prose(mark.text))));
  picks.replaceChildren(...rows, ...(more > 0 ? [el("li", "empty", `And ${more} more, to frame ${marks.at(-1)?.frame}. Search for them, or step through them with ].`)] : []));
  picks.showPopover();
  picks.querySelector("button")?.focus();
}

/** @param {HTMLElement} lane @param {Mark[]} marks */
function drawLane(lane, marks) {
  /** @type {Mark[][]} */
  const clusters = [];
  for (const mark of marks) {
    const last = clusters.at(-1);
    if (last && (mark.frame - last[0].frame) * lane.clientWidth < SLOT * run.last) last.push(mark);
    else clusters.push([mark]);
  }
  lane.replaceChildren(...clusters.flatMap((all) => {
    const [{ frame, text }, isAlone] = [all[0], all.length === 1];
    const title = isAlone ? `Frame ${frame}: ${text}` : `${all.length}, in frames ${frame} to ${all.at(-1)?.frame}`;
    const until = all.reduce((latest, { thread }) => Math.max(latest, thread ? (thread.until ?? run.last) : frame), frame);
    const [style, onclick] = [`left: ${shareOfRun(frame)}`, () => (isAlone ? goToMark(all[0]) : listMarks(all))];
    const count = isAlone ? "" : all.length > 99 ? "+" : String(all.length);
    return [el("i", { style: `${style}; width: ${shareOfRun(until - frame)}` }), el("button", { title, ariaLabel: title, tabIndex: -1, onclick, style }, count)];
  }));
}

export function startTimeline() {
  const scrubber = byId("scrubber", HTMLInputElement);
  scrubber.max = String(run.last);
  scrubber.oninput = () => update({ frame: scrubber.valueAsNumber });
  byId("play", HTMLButtonElement).onclick = () => play();
  byId("back", HTMLButtonElement).onclick = () => update({ frame: state.frame - 1 });
  byId("on", HTMLButtonElement).onclick = () => update({ frame: state.frame + 1 });
  for (const [name, marks] of lanes) {
    const lane = el("div", { className: `lane ${name}`, role: "group", ariaLabel: name });
    byId("lanes", HTMLElement).append(el("span", {}, name), lane);
    drawLane(lane, marks);
    new ResizeObserver(() => drawLane(lane, marks)).observe(lane);
  }
  watch(["frame"], () => {
    scrubber.value = String(state.frame);
    byId("clock", HTMLElement).textContent = `${state.frame} / ${run.last}`;
    byId("needle", HTMLElement).style.left = shareOfRun(state.frame);
  });
}
