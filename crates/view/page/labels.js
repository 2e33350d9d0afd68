// Where a label goes, so that it can be taken for no piece but its own. All figures are in pixels.

/** Half the height of a label. */
const RISE = 6;
/** Among more pieces than this, lines would only tangle. */
const THRONG = 50;
/** The ways in which a label may be moved away, as steps along each axis. */
const WAYS = [[1, -1], [1, 1], [-1, -1], [-1, 1], [1, 0], [-1, 0], [0, -1], [0, 1]];

/**
 * A spot beside its piece and clearly farther from any other, or else one in the clear, which needs a line to it.
 * @param {number[]} own
 * @param {number} half - of the label's width
 * @param {number[][]} pieces
 * @param {number[][]} taken - the middle and half width of each label so far
 * @param {number} width - of the map
 * @returns {{ spot: number[], hasLine: boolean } | undefined}
 */
export function placeLabel([x, y], half, pieces, taken, width) {
  const others = pieces.filter(([a, b]) => Math.hypot(a - x, b - y) > 0.5 && Math.abs(a - x) < 2 * half + 90 && Math.abs(b - y) < 90);
  /** @type {(spot: number[], piece: number[]) => number} */
  const gap = ([u, v], [a, b]) => Math.hypot(Math.max(0, Math.abs(a - u) - half), Math.max(0, Math.abs(b - v) - RISE));
  /** @type {(spot: number[], room: number) => boolean} */
  const isClear = ([u, v], room) =>
    u >= half && u + half <= width &&
    others.every((piece) => gap([u, v], piece) > room) && taken.every(([a, b, reach]) => Math.abs(a - u) > half + reach || Math.abs(b - v) > 2 * RISE);
  const beside = [[x + half + 9, y], [x, y - 15], [x, y + 15], [x - half - 9, y]].find((spot) => isClear(spot, gap(spot, [x, y]) + 6));
  if (beside || pieces.length > THRONG) return beside && { spot: beside, hasLine: false };
  const away = [20, 34, 50].flatMap((far) => WAYS.map(([u, v]) => [x + u * (far + half), y + v * (far + RISE)])).find((spot) => isClear(spot, 16));
  return away && { spot: away, hasLine: true };
}
