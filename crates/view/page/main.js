// Puts the page together: its header, its tabs and its keys.
import { run } from "./data.js";
import { showArguments, showChoices } from "./debates.js";
import { byId, el, redraw } from "./dom.js";
import { startFilters } from "./filter.js";
import { showAgent, showRun } from "./inspector.js";
import { panMap, repaintMap, startMap, zoomMap } from "./map.js";
import { TABS, state, update, watch } from "./state.js";
import { showDialogue, showSequence } from "./talk.js";
import { changeSpeed, jumpToMark, play, startTimeline } from "./timeline.js";
import { startWhy } from "./why.js";

const prefersDark = matchMedia("(prefers-color-scheme: dark)");

function switchTheme() {
  const { style } = document.documentElement;
  style.colorScheme = (style.colorScheme ? style.colorScheme === "dark" : prefersDark.matches) ? "light" : "dark";
  repaintMap();
}

function startHeader() {
  const [agents, believed] = [byId("agents", HTMLSelectElement), byId("believed", HTMLInputElement)];
  byId("title", HTMLElement).append(run.name, el("small", {}, ` ${run.case ? `case ${run.case}, ` : ""}seed ${run.seed}`));
  Object.assign(byId("about", HTMLElement), { textContent: run.about, title: run.about });
  byId("cut", HTMLElement).hidden = run.summary !== null;
  run.agents.forEach((agent) => agents.append(el("option", { value: agent }, agent)));
  agents.onchange = () => update({ agent: agents.value });
  believed.onchange = () => update({ believed: believed.checked, agent: state.agent || run.agents[0] });
  byId("theme", HTMLElement).onclick = switchTheme;
  prefersDark.onchange = repaintMap;
  for (const [id, factor] of Object.entries({ nearer: 1.5, further: 1 / 1.5, whole: 0 })) byId(id, HTMLElement).onclick = () => zoomMap(factor);
  watch(["agent", "believed"], () => {
    agents.value = state.agent;
    believed.checked = state.believed && state.agent !== "";
    Object.assign(byId("viewpoint", HTMLElement), { hidden: !believed.checked || run.stage.kind === "tabletop", textContent: `As ${state.agent} believes it. The truth is faint.` });
  });
}

function startTabs() {
  const [pane, panels] = [byId("pane", HTMLElement), [showDialogue, showSequence, showAgent, showArguments, showChoices, showRun]];
  const tabs = TABS.map((tab) => el("button", { role: "tab", onclick: () => update({ tab }) }, tab));
  byId("tabs", HTMLElement).append(...tabs);
  /** @type {(frame: number) => void} */
  let follow = () => {};
  watch(["tab", "agent", "thread", "find"], () => {
    tabs.forEach((tab, at) => (tab.ariaSelected = String(TABS[at] === state.tab)));
    redraw(pane);
    Object.assign(pane, { onscroll: null, scrollTop: 0, ariaLabel: state.tab });
    follow = panels[TABS.indexOf(state.tab)](pane);
    follow(state.frame);
  });
  watch(["frame"], () => follow(state.frame));
  window.addEventListener("resize", () => follow(state.frame));
}

/** @param {number} steps */
function chooseNext(steps) {
  const choices = ["", ...run.agents];
  update({ agent: choices.at((choices.indexOf(state.agent) + steps) % choices.length) });
}

/** @param {KeyboardEvent} event */
function press(event) {
  const { key, target, shiftKey, ctrlKey, metaKey, altKey } = event;
  const isControlsOwn = target instanceof HTMLElement && (target.matches("select, [type=search]") || (key === " " && target.matches("button, summary, [type=checkbox]")));
  const isOnMap = target === document.getElementById("map");
  /** @type {(sign: number) => void} */
  const step = (sign) => (isOnMap && shiftKey ? panMap(-60 * sign, 0) : update({ frame: state.frame + sign * (shiftKey ? 10 : 1) }));
  /** @type {Record<string, (() => void) | false>} */
  const keys = {
    " ": () => play(),
    ArrowLeft: () => step(-1),
    ArrowRight: () => step(1),
    ArrowUp: isOnMap && (() => panMap(0, 60)),
    ArrowDown: isOnMap && (() => panMap(0, -60)),
    Home: () => update({ frame: 0 }, true),
    End: () => update({ frame: run.last }, true),
    "[": () => jumpToMark(-1),
    "]": () => jumpToMark(1),
    "<": () => changeSpeed(-1),
    ">": () => changeSpeed(1),
    "+": () => zoomMap(1.5),
    "=": () => zoomMap(1.5),
    "-": () => zoomMap(1 / 1.5),
    0: () => zoomMap(0),
    a: () => chooseNext(1),
    A: () => chooseNext(-1),
    b: () => byId("believed", HTMLElement).click(),
    t: switchTheme,
    "/": () => byId("find", HTMLElement).focus(),
    "?": () => byId("keys", HTMLElement).togglePopover(),
    Escape: !document.querySelector(":popover-open") && (() => update(state.why < 0 ? { agent: "", thread: "", find: "" } : { why: -1 })),
    ...Object.fromEntries(TABS.map((tab, at) => [at + 1, () => update({ tab })])),
  };
  const deed = keys[key];
  if (!deed || isControlsOwn || ctrlKey || metaKey || altKey) return;
  event.preventDefault();
  deed();
}

startHeader();
startMap();
startTimeline();
startFilters();
startTabs();
startWhy();
document.addEventListener("keydown", press);
document.body.ariaBusy = "false";
