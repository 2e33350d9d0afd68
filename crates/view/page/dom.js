// Elements. Text only ever enters the page through these, as text.
import { run } from "./data.js";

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

/** A sentence, in which what stands between backticks is code. @param {string} text @returns {Child[]} */
export function prose(text) {
  return text.split(/`([^`]+)`/).map((part, at) => (at % 2 ? el("code", {}, part) : part));
}

/**
 * Gives an element a name by which the focus finds it again after a redraw.
 * @template {HTMLElement} T
 * @param {string} key
 * @param {T} element
 * @returns {T}
 */
export function keyed(key, element) {
  element.dataset.key = key;
  return element;
}

/** @param {ParentNode} within @param {string | undefined} key @returns {HTMLElement | null} */
export function byKey(within, key) {
  return key === undefined ? null : within.querySelector(`[data-key="${CSS.escape(key)}"]`);
}

/**
 * Replaces an element's children. The focus stays on its control if that is still there, and otherwise nearby.
 * @param {HTMLElement} parent
 * @param {Child[]} children
 */
export function redraw(parent, ...children) {
  const focused = document.activeElement;
  const hadFocus = focused instanceof HTMLElement && focused !== parent && parent.contains(focused);
  parent.replaceChildren(...children.filter((child) => child !== null && child !== undefined && child !== false));
  if (hadFocus) (byKey(parent, focused.dataset.key) ?? /** @type {HTMLElement | null} */ (parent.closest("[tabindex]")))?.focus({ preventScroll: true });
}
