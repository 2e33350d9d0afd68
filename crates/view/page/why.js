// "Why?": a belief, an utterance or an action, traced back to where it began.
import { data } from "./data.js";
import { byId, el, nameTag } from "./dom.js";
import { frameButton, state, update, watch } from "./state.js";

/** How many links are unfolded at first. The reader can unfold the rest. */
const UNFOLDED = 80;

/**
 * @param {number} id
 * @param {boolean} isMain - whether its causes belong in the answer
 * @param {Set<number>} shown - the links whose causes are already in it
 * @returns {HTMLElement}
 */
function linkItem(id, isMain, shown) {
  const { frame, agent, text, term, source, causes = [] } = data.links[id];
  const below = el("ul");
  const fold = el("button", { className: "fold", ariaLabel: "Its causes", disabled: causes.length === 0 });
  /** @type {(isOpen: boolean) => void} */
  const unfold = (isOpen) => {
    fold.ariaExpanded = String(isOpen);
    if (isOpen) shown.add(id);
    below.replaceChildren(...(isOpen ? causes : []).map(([cause, isMain]) => linkItem(cause, isMain, shown)));
  };
  fold.onclick = () => ((shown = new Set()), unfold(fold.ariaExpanded !== "true"));
  if (causes.length) unfold(isMain && !shown.has(id) && shown.size < UNFOLDED);
  const sentence = el("div", { title: term }, nameTag(agent), ` ${text} `, source && el("span", "tag", source), text.startsWith("infers") && el("code", {}, term));
  return el("li", {}, el("div", "link", fold, sentence, frameButton(frame)), below);
}

export function startWhy() {
  const [drawer, close] = [byId("why", HTMLElement), byId("close", HTMLButtonElement)];
  let asked = -1;
  close.onclick = () => update({ why: -1 });
  watch(["why"], () => {
    const hadFocus = drawer.contains(document.activeElement);
    drawer.hidden = state.why < 0;
    byId("chain", HTMLElement).replaceChildren(...(drawer.hidden ? [] : [linkItem(state.why, true, new Set())]));
    const button = document.querySelector(`[data-link="${asked}"]`);
    if (!drawer.hidden) close.focus();
    else if (hadFocus && button instanceof HTMLElement) button.focus();
    asked = state.why;
  });
}
