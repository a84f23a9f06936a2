/** Thumbnails of a run, for the classroom dashboard and for comparisons. */

import { toRows } from "../api/frame-decoder.ts";
import type { Visualization } from "../api/types.ts";
import type { Box } from "../lib/geometry.ts";
import { getMinMax } from "../lib/number-format.ts";
import type { Context2D, DrawFunction } from "./canvas.ts";
import { createDiscs, fillPath, insetBox, strokePath } from "./canvas.ts";
import { getPalette } from "./colors.ts";
import { createCurve } from "./model-output.ts";

export type Thumbnail = {
  /** The names of the visualizations that `createDrawing` receives, in argument order. */
  visualizationTypes: string[];
  createDrawing: (...visualizations: Visualization[]) => DrawFunction;
};

/** Returns the drawing of the first thumbnail whose visualizations are all in `visualizations`. */
export function selectDrawing(
  thumbnails: Thumbnail[],
  visualizations: Record<string, Visualization>,
): DrawFunction | undefined {
  const match = thumbnails.find((thumbnail) =>
    thumbnail.visualizationTypes.every((name) => visualizations[name]),
  );
  return match?.createDrawing(...match.visualizationTypes.map((name) => visualizations[name]));
}

export function createLossThumbnail(history: Visualization): DrawFunction {
  const curves = getMatchingColumns(history, /loss$/);
  const [low, high] = getMinMax([0, ...curves.flat()]);
  return (context, box) => {
    const plot = insetBox(box, { left: 6, right: 6, top: 8, bottom: 8 });
    for (const [index, values] of curves.entries())
      strokePath(
        context,
        createCurve(plot, Float32Array.from(values), low, high),
        getPalette().classes[index % 10],
        2,
      );
  };
}

/** Returns the history columns whose names match `pattern`. */
export function getMatchingColumns({ arrays, info }: Visualization, pattern: RegExp): number[][] {
  const rows = toRows(arrays[""]);
  return info.columns.flatMap((name: string, index: number) =>
    pattern.test(name) ? [rows.map((row) => row[index])] : [],
  );
}

/**
 * Draws dots colored by class. It uses one path per class for speed, because a dashboard has hundreds of
 * thumbnails.
 */
export function drawDotsByClass(context: Context2D, box: Box, dots: { center: number[]; target: number }[]) {
  const radius = Math.max(0.9, box.width / (dots.length > 40 ? 80 : 45));
  for (const classIndex of new Set(dots.map(({ target }) => target))) {
    const centers = dots.filter(({ target }) => target === classIndex).map(({ center }) => center);
    fillPath(context, createDiscs(centers, radius), getPalette().classes[classIndex % 10]);
  }
}
