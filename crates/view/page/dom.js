// Elements. Text only ever enters the page through these, as text.
import { countUpTo, run } from "./data.js";

/** @typedef {Node | string | null | undefined | false} Child */

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Partial<Omit<HTMLElementTagNameMap[K], "style">> & { style?: string } | string} properties - or class names
 * @param {Child[]} children
 * @returns {HTMLElementTagNameMap[K]}
 */
export function el(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), typeof properties === "string" ? { className: properties } : properties);
  element.append(...children.filter((child) => child !== null && child !== undefined && child !== false));
  return element;
}

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} kind
 * @returns {T}
 */
export function byId(id, kind) {
  const element = document.getElementById(id);
  if (element instanceof kind) return element;
  throw new Error(`the page has no #${id}`);
}

const hues = new Map(run.agents.map((agent, at) => [agent, at % 7]));
run.stage.sides?.forEach((side, at) => side.players.forEach((player) => hues.set(player, at)));

/** The name of an agent's colour. @param {string} agent @returns {string} */
export function hueOf(agent) {
  return `hue${hues.get(agent) ?? 0}`;
}

/** @param {string} agent @returns {HTMLElement} */
export function nameTag(agent) {
  return el("b", { className: "name", style: `--own: var(--${hueOf(agent)})` }, agent);
}

/** @param {string} strength @returns {HTMLElement} */
export function strengthTag(strength) {
  const pips = { low: "●○○", medium: "●●○", high: "●●●" }[strength];
  return el("span", "strength", el("span", { ariaHidden: "true" }, pips), ` ${strength}`);
}

/** @param {number} value @returns {string} */
export function figure(value) {
  return String(Math.round(value * 100) / 100);
}

/** How many rows of a feed are in the page on each side of the present one. */
const REACH = 30;

/**
 * A list in order of frame, which follows the clock. Only the rows near the present are in the page,
 * and more are added as the reader scrolls.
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
  let [first, end, come] = [0, 0, -1];
  /** @type {(from: number, to: number) => HTMLElement[]} */
  const rows = (from, to) => items.slice(from, to).map(draw);
  /** @type {() => void} */
  const shade = () => [...list.children].forEach((row, at) => row.classList.toggle("ahead", first + at >= come));
  pane.onscroll = () => {
    if (pane.scrollTop < 200 && first > 0) {
      const [height, top] = [pane.scrollHeight, pane.scrollTop];
      list.prepend(...rows(Math.max(0, first - REACH), first));
      first = Math.max(0, first - REACH);
      pane.scrollTop = top + pane.scrollHeight - height;
    } else if (pane.scrollHeight - pane.scrollTop - pane.clientHeight < 200 && end < items.length) {
      list.append(...rows(end, (end = Math.min(items.length, end + REACH))));
    } else return;
    shade();
  };
  return (frame) => {
    if (come === countUpTo(items, frame)) return;
    come = countUpTo(items, frame);
    if ((first > 0 && come < first + REACH / 2) || (end < items.length && come > end - REACH / 2) || end - first > 8 * REACH) {
      [first, end] = [Math.max(0, come - REACH), Math.min(items.length, come + REACH)];
      list.replaceChildren(...rows(first, end));
    }
    shade();
    const last = list.children[come - first - 1];
    const [box, row] = [pane.getBoundingClientRect(), last?.getBoundingClientRect()];
    if (!row) pane.scrollTop = 0;
    else if (row.bottom > box.bottom - 40 || row.top < box.top + 40) pane.scrollTop += row.bottom - box.top - box.height * 0.7;
  };
}
