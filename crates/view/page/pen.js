// Drawing on the map: places are in the world's units, and sizes in pixels unless they say otherwise.
import { el } from "./dom.js";
import { placeLabel } from "./labels.js";

/**
 * @typedef {{ fill?: string, stroke?: string, width?: number, alpha?: number, dash?: number[] }} Ink
 * @typedef {object} Picture - what one kind of world shows
 * @property {number[]} bounds - left, bottom, right and top
 * @property {boolean} isUp - whether y grows upwards
 * @property {number} rate - frames a second, at normal speed
 * @property {string[][]} legend - a symbol, its colour and its meaning
 * @property {(time: number) => Map<string, number[]>} places
 * @property {(pen: Pen, time: number, believer: string) => void} draw - `believer` is empty for the truth alone
 */

export class Pen {
  /** @type {Map<string, string>} */
  colours = new Map();
  /** The boxes that labels have taken. @type {number[][]} */
  taken = [];
  /** @type {number[][]} */
  pieces = [];
  centre = [0, 0];
  size = [0, 0];
  scale = 1;
  flip = 1;

  /** @param {CanvasRenderingContext2D} context */
  constructor(context) {
    this.context = context;
  }

  /** One of the style sheet's colours, in the present theme. @param {string} name @returns {string} */
  colour(name) {
    if (!this.colours.has(name)) {
      const probe = document.body.appendChild(el("i", { style: `color: var(--${name})` }));
      this.colours.set(name, getComputedStyle(probe).color);
      probe.remove();
    }
    return this.colours.get(name) ?? "";
  }

  /** @param {number[]} place @returns {[number, number]} */
  pixel([x, y]) {
    return [this.size[0] / 2 + (x - this.centre[0]) * this.scale, this.size[1] / 2 + (y - this.centre[1]) * this.scale * this.flip];
  }

  /** @param {Ink} ink @param {(context: CanvasRenderingContext2D) => void} trace */
  paint({ fill, stroke, width = 1, alpha = 1, dash = [] }, trace) {
    const { context } = this;
    context.beginPath();
    trace(context);
    Object.assign(context, { globalAlpha: alpha, lineWidth: width, lineJoin: "round" }).setLineDash(dash);
    if (fill) Object.assign(context, { fillStyle: this.colour(fill) }).fill();
    if (stroke) Object.assign(context, { strokeStyle: this.colour(stroke) }).stroke();
  }

  /** @param {number[]} place @param {number} radius @param {Ink} ink */
  dot(place, radius, ink) {
    this.paint(ink, (context) => context.arc(...this.pixel(place), radius, 0, 2 * Math.PI));
  }

  /** @param {number[]} place @param {number} radius - in the world's units @param {Ink} ink */
  ring(place, radius, ink) {
    this.dot(place, radius * this.scale, ink);
  }

  /** @param {number[][]} places @param {Ink} ink */
  line(places, ink) {
    this.paint(ink, (context) => places.forEach((place) => context.lineTo(...this.pixel(place))));
  }

  /** @param {number[]} place @param {number} radius @param {Ink} ink */
  diamond(place, radius, ink) {
    const [x, y] = this.pixel(place);
    this.paint(ink, (context) => {
      [[1, 0], [0, 1], [-1, 0], [0, -1]].forEach(([dx, dy]) => context.lineTo(x + dx * radius, y + dy * radius));
      context.closePath();
    });
  }

  /** @param {number[]} place @param {number} radius @param {Ink} ink */
  cross(place, radius, ink) {
    const [x, y] = this.pixel(place);
    this.paint(ink, (context) => {
      for (const rise of [radius, -radius]) {
        context.moveTo(x - radius, y - rise);
        context.lineTo(x + radius, y + rise);
      }
    });
  }

  /** Text centred on a pixel. @param {string} text @param {number[]} pixel @param {string} colour @param {string} font @param {boolean} hasHalo */
  write(text, [x, y], colour, font, hasHalo = true) {
    const { context } = this;
    Object.assign(context, { font: `${font} system-ui, sans-serif`, textAlign: "center", textBaseline: "middle", globalAlpha: 1 });
    Object.assign(context, { lineWidth: 3, strokeStyle: this.colour("ground"), fillStyle: this.colour(colour) }).setLineDash([]);
    if (hasHalo) context.strokeText(text, x, y);
    context.fillText(text, x, y);
  }

  /** Text beside a place, on a side where there is room, if any. @param {string} text @param {number[]} place @param {string} colour */
  label(text, place, colour = "ink") {
    const [x, y] = this.pixel(place);
    this.context.font = "600 11px system-ui, sans-serif";
    const half = this.context.measureText(clip(text, 24)).width / 2 + 1;
    const { spot, hasLine } = placeLabel([x, y], half, this.pieces, this.taken, this.size[0]) ?? {};
    if (!spot) return;
    this.taken.push([...spot, half]);
    const edge = [Math.min(spot[0] + half, Math.max(spot[0] - half, x)), Math.min(spot[1] + 6, Math.max(spot[1] - 6, y))];
    if (hasLine) this.paint({ stroke: colour }, (context) => [[x, y], edge].forEach(([u, v]) => context.lineTo(u, v)));
    this.write(clip(text, 24), spot, colour, "600 11px");
  }

  /** Text on a place, from which later labels keep away. @param {string} text @param {number[]} place */
  caption(text, place) {
    const [shown, spot] = [clip(text, 24), this.pixel(place)];
    this.write(shown, spot, "faint", "italic 11px");
    this.taken.push([...spot, this.context.measureText(shown).width / 2 + 1]);
  }

  /** Keeps others' labels away from a piece. @param {number[]} place */
  reserve(place) {
    this.pieces.push(this.pixel(place));
  }
}

/** @param {string} text @param {number} length @returns {string} */
export function clip(text, length) {
  const letters = [...text];
  return letters.length > length ? `${letters.slice(0, length - 1).join("")}…` : text;
}

/** @param {number[]} from @param {number[]} to @param {number} share @returns {number[]} */
export function between([x, y], [u, v], share) {
  return [x + (u - x) * share, y + (v - y) * share];
}

/**
 * Spacing, as a ring of half the distance round each piece, so that rings overlap in a breach.
 * @param {Pen} pen
 * @param {[number[], number][]} spaced - each piece's place, and the distance that it should keep
 * @param {boolean} isQuiet - whether to draw only the breaches
 * @param {(place: number[]) => boolean} isShown - an agent senses its own breaches, and no others
 */
export function drawSpacing(pen, spaced, isQuiet, isShown = () => true) {
  for (const [place, least] of spaced.filter(([place]) => isShown(place))) {
    const near = spaced.filter(([other]) => other !== place && Math.hypot(other[0] - place[0], other[1] - place[1]) < least * 0.995);
    if (near.length) pen.ring(place, least / 2, { fill: "danger", alpha: 0.14 });
    if (near.length || !isQuiet) pen.ring(place, least / 2, near.length ? { stroke: "danger", width: 2 } : { stroke: "faint", dash: [2, 3] });
  }
}

/** @param {Pen} pen */
export function drawScale(pen) {
  const metres = 10 ** Math.floor(Math.log10(160 / pen.scale));
  const [x, y, length] = [pen.size[0] - 20, pen.size[1] - 16, metres * pen.scale];
  pen.paint({ stroke: "faint", width: 2 }, (context) => [x - length, x].forEach((end) => context.lineTo(end, y)));
  pen.write(metres < 1000 ? `${metres} m` : `${metres / 1000} km`, [x - length / 2, y - 10], "faint", "11px");
}
