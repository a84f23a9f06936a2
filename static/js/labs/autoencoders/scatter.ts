/** Draws the `code` visualization: each example's position in latent space. */

import type { Visualization } from "../../api/types.ts";
import type { Box } from "../../lib/geometry.ts";
import { t } from "../../lib/i18n.ts";
import { drawAxes } from "../../plot/axes.ts";
import type { Context2D } from "../../plot/canvas.ts";
import {
  createDiscs,
  createPolyline,
  drawLabel,
  fillPath,
  fitSquare,
  insetBox,
  strokePath,
} from "../../plot/canvas.ts";
import { getPalette } from "../../plot/colors.ts";
import { createCellLayout, drawTiles, GRAYSCALE } from "../../plot/image-grid.ts";
import { drawDots, toPixelPoints } from "../../plot/reconstructions.ts";

/** Returns `box` minus the axis margins. */
export const getScatterArea = (box: Box) => insetBox(box, { left: 30, right: 6, top: 4, bottom: 17 });

/** Returns the index of the point nearest to [toX, toY]. */
export function findNearestPoint(points: number[][], [toX, toY]: number[]) {
  const distances = points.map(([x, y]) => Math.hypot(x - toX, y - toY));
  return distances.indexOf(Math.min(...distances));
}

export function drawScatter(context: Context2D, plot: Box, { arrays, info }: Visualization) {
  const centers = toPixelPoints(plot, arrays[""], info.extent);
  drawDots(context, centers, info.labels, Math.min(3.5, Math.max(2, plot.height / 100)), 0.8);
  drawAxes(context, plot, info.extent, getAxisNames(info.units));
  if (info.names.length <= 2) return;
  // Label each class at its median, because color alone cannot distinguish many classes.
  for (const [index, name] of info.names.entries()) {
    const classPoints = centers.filter((_, pointIndex) => info.labels[pointIndex] === index);
    const [x, y] = [0, 1].map(
      (axis) => classPoints.map((point) => point[axis]).sort((a, b) => a - b)[classPoints.length >> 1],
    );
    if (classPoints.length)
      drawLabel(context, t(name), x, y, { halo: true, size: name.length > 2 ? 11 : 14 });
  }
}

/** Draws a grid of decoded images, each at its latent position. */
export function drawDecodedGrid(context: Context2D, bounds: Box, { arrays, info }: Visualization) {
  const plot = fitSquare(bounds);
  drawAxes(context, plot, info.extent, ["", ""]);
  drawTiles(context, arrays[""], GRAYSCALE, createCellLayout(plot, Math.sqrt(arrays[""].shape[0]), 1));
}

/** Draws a ring with a dot at `center`, which is in pixels. */
export function drawMarker(context: Context2D, center: number[], radius = 7) {
  const { foreground, panelBackground } = getPalette();
  strokePath(context, createDiscs([center], radius), panelBackground, 5);
  strokePath(context, createDiscs([center], radius), foreground, 2.5);
  fillPath(context, createDiscs([center], 1.5), foreground);
}

/**
 * Draws a path with its endpoints labeled A and B.
 * @param points in pixels
 */
export function drawInterpolationPath(context: Context2D, points: number[][], radius = 9) {
  const { foreground, panelBackground } = getPalette();
  strokePath(context, createPolyline(points), panelBackground, 4);
  strokePath(context, createPolyline(points), foreground, 2);
  for (const [name, [x, y]] of Object.entries({ A: points[0], B: points[points.length - 1] })) {
    fillPath(context, createDiscs([[x, y]], radius + 1.5), panelBackground);
    fillPath(context, createDiscs([[x, y]], radius), foreground);
    drawLabel(context, name, x, y + 0.5, { color: panelBackground, size: radius + 3 });
  }
}

function getAxisNames(unitCount: number) {
  if (unitCount > 2) return [t("direction 1"), t("direction 2")];
  return unitCount === 2 ? ["h₁", "h₂"] : ["h", t("class")];
}
