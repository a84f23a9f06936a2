/** A pattern is a square grid of units in row-major order: 1 for on, and 0 for off. */

import type { Visualization } from "../../api/types.ts";
import type { Box } from "../../lib/geometry.ts";
import { t } from "../../lib/i18n.ts";
import { showRejectedEdit } from "../../panels/status-message.ts";
import type { Context2D } from "../../plot/canvas.ts";
import { fillPath } from "../../plot/canvas.ts";
import { getPalette } from "../../plot/colors.ts";
import type { Actions } from "../../run/actions.ts";
import type { HopfieldStore } from "./state.ts";

export const GRID_SIZE = 10;

/** Returns a unit's cell, given the box of the whole grid. */
export function getCellBox({ x, y, width }: Box, unit: number): Box {
  const size = width / GRID_SIZE;
  return {
    x: x + (unit % GRID_SIZE) * size,
    y: y + Math.floor(unit / GRID_SIZE) * size,
    width: size,
    height: size,
  };
}

/** Returns a path with a rounded, inset tile for each of `units`. */
export function createTilePath(box: Box, units: number[]) {
  const path = new Path2D();
  for (const { x, y, width } of units.map((unit) => getCellBox(box, unit)))
    path.roundRect(x + 0.04 * width, y + 0.04 * width, 0.92 * width, 0.92 * width, 0.12 * width);
  return path;
}

export const findUnitsWithBit = (bits: Iterable<number>, value = 1) =>
  [...bits].flatMap((bit, unit) => (bit === value ? [unit] : []));

export function drawPattern(context: Context2D, box: Box, bits: Iterable<number>) {
  fillPath(context, createTilePath(box, findUnitsWithBit(bits, 0)), getPalette().border);
  fillPath(context, createTilePath(box, findUnitsWithBit(bits)), getPalette().classes[1]);
}

/** Draws a pattern on `canvas` at one pixel per unit. */
export function drawPatternThumbnail(canvas: HTMLCanvasElement, bits: Iterable<number>) {
  Object.assign(canvas, { width: GRID_SIZE, height: GRID_SIZE, className: "pattern" });
  const context = canvas.getContext("2d") as Context2D;
  for (const [unit, bit] of [...bits].entries()) {
    context.fillStyle = bit ? getPalette().classes[1] : getPalette().border;
    context.fillRect(unit % GRID_SIZE, Math.floor(unit / GRID_SIZE), 1, 1);
  }
  return canvas;
}

export function getPatternName({ info: { names, shapes } }: Visualization, index: number) {
  const number = index + 1;
  if (names[index] === null) return t("Random {number}", { number });
  return shapes[names[index]] ? t(shapes[names[index]].label) : t("Drawing {number}", { number });
}

/** Stores `pattern`, and makes it the recall target. */
export function storePattern(store: HopfieldStore, actions: Actions, pattern: string) {
  const { memories } = store.get("spec");
  const maxPatternCount = store.get("setup").facts.most_memories;
  if (memories.includes(pattern)) return actions.edit({ wanted: memories.indexOf(pattern), cue: null });
  if (memories.length >= maxPatternCount)
    return showRejectedEdit(
      store,
      t("At most {max} selected or drawn patterns can be stored. Remove one first.", {
        max: maxPatternCount,
      }),
    );
  actions.edit({ memories: [...memories, pattern], wanted: memories.length, cue: null });
}

export function removePattern(store: HopfieldStore, actions: Actions, index: number) {
  const { memories, random, wanted: targetIndex } = store.get("spec");
  if (memories.length + random === 1) return showRejectedEdit(store, t("Store at least one pattern."));
  actions.edit({
    memories: memories.toSpliced(index, 1),
    wanted: targetIndex < index ? targetIndex : Math.max(0, targetIndex - 1),
  });
}
