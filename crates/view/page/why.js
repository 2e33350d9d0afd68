// "Why?": a belief, an utterance or an action, traced back to where it began. src/questions.rs has worked the answers out.
import { data } from "./data.js";
import { byId, byKey, el, nameTag, prose } from "./dom.js";
import { frameButton, questionOf, state, update, watch } from "./state.js";

/** How many levels are unfolded at first, as by `consa why`. The reader can unfold the rest. */
const UNFOLDED = 24;

/**
 * @param {number} id
 * @param {boolean} isMain - whether its causes belong in the answer
 * @param {Set<number>} shown - the links whose causes are already in it
 * @param {number} depth
 * @returns {HTMLElement}
 */
function linkItem(id, isMain, shown, depth) {
  const { frame, agent, text, term, source, causes: own = [], asked } = data.links[id];
  const [causes, below] = [[...own, ...((depth === 0 && asked?.outer) || [])], el("ul")];
  const fold = el("button", { className: "fold", ariaLabel: "Its causes", disabled: causes.length === 0 });
  /** @type {(isOpen: boolean) => void} */
  const unfold = (isOpen) => {
    fold.ariaExpanded = String(isOpen);
    if (isOpen) shown.add(id);
    below.replaceChildren(...(isOpen ? causes : []).map(([cause, isMain]) => linkItem(cause, isMain, shown, depth + 1)));
  };
  fold.onclick = () => (([shown, depth] = [new Set(), 0]), unfold(fold.ariaExpanded !== "true"));
  if (causes.length) unfold(isMain && !shown.has(id) && depth < UNFOLDED);
  const sentence = el("div", { title: term }, nameTag(agent), " ", ...prose(text), " ", source && el("span", "tag", source));
  return el("li", {}, el("div", "link", fold, sentence, frameButton(frame)), below);
}

/** The command that gives the same answer, for a POSIX shell. @param {number} link @returns {string} */
function commandFor(link) {
  const { why, of, at, nth } = questionOf(link);
  /** @type {(word: string) => string} */
  const quoted = (word) => (/^\w+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);
  return `consa why LOG --agent=${quoted(of)} --frame ${at}${nth && ` --nth ${nth}`} ${quoted(why)}`;
}

export function startWhy() {
  const [drawer, close] = [byId("why", HTMLElement), byId("close", HTMLButtonElement)];
  let asked = -1;
  close.onclick = () => update({ why: -1 });
  watch(["why"], () => {
    const hadFocus = drawer.contains(document.activeElement);
    drawer.hidden = state.why < 0;
    const roots = drawer.hidden ? [] : [state.why].concat(data.links[state.why].asked?.verdict ?? []);
    byId("chain", HTMLElement).replaceChildren(...roots.map((root) => linkItem(root, true, new Set(), 0)));
    byId("command", HTMLElement).textContent = drawer.hidden ? "" : commandFor(state.why);
    if (!drawer.hidden) close.focus();
    else if (hadFocus) (byKey(document, `why ${asked}`) ?? byId("pane", HTMLElement)).focus();
    asked = state.why;
  });
}
