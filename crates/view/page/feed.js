// Lists in order of frame, which follow the clock.
import { countUpTo } from "./data.js";
import { el, redraw } from "./dom.js";

/** The least height of a row, in pixels. */
const ROW = 20;
/** So many rows that are alike are folded into one. */
const CROWD = 5;

/**
 * Only the rows near the present are in the page, and more are added as the reader scrolls.
 * @template {{ frame: number }} T
 * @param {HTMLElement} pane - what scrolls
 * @param {T[]} items
 * @param {(item: T) => HTMLElement} draw
 * @param {string} nothing - what to say if there are no items
 * @returns {(frame: number) => void}
 */
export function feed(pane, items, draw, nothing) {
  const list = el("ol", "feed");
  pane.append(items.length ? list : el("p", "empty", nothing));
  let [first, end, come, reach] = [0, 0, -1, 0];
  /** @type {(from: number, to: number) => HTMLElement[]} */
  const rows = (from, to) => items.slice(from, to).map(draw);
  /** @type {() => void} */
  const shade = () => [...list.children].forEach((row, at) => row.classList.toggle("ahead", first + at >= come));
  pane.onscroll = () => {
    if (pane.scrollTop < 200 && first > 0) {
      const [height, top] = [pane.scrollHeight, pane.scrollTop];
      list.prepend(...rows(Math.max(0, first - reach), first));
      first = Math.max(0, first - reach);
      pane.scrollTop = top + pane.scrollHeight - height;
    } else if (pane.scrollHeight - pane.scrollTop - pane.clientHeight < 200 && end < items.length) {
      list.append(...rows(end, (end = Math.min(items.length, end + reach))));
    } else return;
    shade();
  };
  return (frame) => {
    // On each side of the present row there are enough to fill the window.
    const needed = Math.ceil(innerHeight / ROW);
    if (come === countUpTo(items, frame) && needed <= reach) return;
    come = countUpTo(items, frame);
    if (needed > reach || (first > 0 && come < first + reach / 2) || (end < items.length && come > end - reach / 2) || end - first > 8 * reach) {
      [first, end, reach] = [Math.max(0, come - needed), Math.min(items.length, come + needed), needed];
      redraw(list, ...rows(first, end));
    }
    shade();
    const [box, row] = [pane.getBoundingClientRect(), list.children[come - first - 1]?.getBoundingClientRect()];
    if (!row) pane.scrollTop = 0;
    else if (row.bottom > box.bottom - 40 || row.top < box.top + 40) pane.scrollTop += row.bottom - box.top - box.height * 0.7;
  };
}

/**
 * A feed in which a frame's rows that differ only in their numbers, such as those in agents' names, are folded into one.
 * @template {{ frame: number, text: string }} T
 * @param {HTMLElement} pane
 * @param {T[]} items
 * @param {(item: T) => HTMLElement} draw
 * @param {string} nothing
 * @returns {(frame: number) => void}
 */
export function foldingFeed(pane, items, draw, nothing) {
  const kinds = Map.groupBy(items, ({ frame, text }) => `${frame} ${text.replace(/[\d.]*\d/g, "")}`);
  const crowds = new Map([...kinds.values()].filter((alike) => alike.length >= CROWD).flatMap((alike) => alike.map((item) => [item, alike])));
  const groups = items.map((item) => ({ frame: item.frame, item, alike: crowds.get(item) ?? [item] })).filter(({ item, alike }) => alike[0] === item);
  return feed(pane, groups, ({ item, alike }) => {
    if (alike.length === 1) return draw(item);
    const rest = el("ol", "feed");
    const more = el("details", { ontoggle: () => rest.replaceChildren(...(more.open ? alike.slice(1).map(draw) : [])) }, el("summary", {}, `and ${alike.length - 1} more like it`), rest);
    return el("li", "crowd", el("ol", "feed", draw(item)), more);
  }, nothing);
}
