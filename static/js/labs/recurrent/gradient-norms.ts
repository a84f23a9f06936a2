/** Draws the `lookback` visualization: the gradient norm at each time step, on a log scale. */

import type { Visualization } from "../../api/types.ts";
import type { Box } from "../../lib/geometry.ts";
import { t } from "../../lib/i18n.ts";
import { computeTicks, getMinMax } from "../../lib/number-format.ts";
import { drawGridline } from "../../plot/axes.ts";
import type { Context2D } from "../../plot/canvas.ts";
import { createPolyline, drawLabel, insetBox, strokePath, withClip } from "../../plot/canvas.ts";
import { getPalette } from "../../plot/colors.ts";

/** Gradient norms below 10 to this power are clipped from the plot. */
const MIN_EXPONENT = -40;
/** The exponent range is constant, so that the thumbnails of different runs are comparable. */
const THUMBNAIL_EXPONENT_RANGE = [-18, 3];

/** Returns text such as "10⁻¹²". */
export function formatPowerOfTen(exponent: number) {
  return exponent
    ? `10${[...String(exponent)].map((character) => "⁰¹²³⁴⁵⁶⁷⁸⁹"[Number(character)] ?? "⁻").join("")}`
    : "1";
}

/** Returns the color of the gradient with respect to the hidden state h or the cell state c. */
export const getGradientColor = (name: string) => getPalette().classes[name === "c" ? 3 : 6];

/** Returns the lowest and highest power of ten needed to plot `visualizations`. */
export function getExponentRange(visualizations: Visualization[]) {
  const [low, high] = getMinMax(
    visualizations.flatMap(({ arrays }) => Object.values(arrays).flatMap(({ data }) => [...data])),
  );
  return [
    Math.max(MIN_EXPONENT, Math.min(-4, Math.floor(Math.log10(low)))),
    Math.max(0, Math.ceil(Math.log10(high))),
  ];
}

const toPixelY = (box: Box, [low, high]: number[], exponent: number) =>
  box.y + ((high - Math.max(exponent, low - 1000)) / (high - low)) * box.height;

export function drawLogAxis(context: Context2D, box: Box, exponentRange: number[]) {
  for (const exponent of computeTicks(
    exponentRange[0],
    exponentRange[1],
    Math.min(exponentRange[1] - exponentRange[0], Math.max(3, box.height / 18)),
  )) {
    const y = toPixelY(box, exponentRange, exponent);
    drawGridline(context, box, y);
    drawLabel(context, formatPowerOfTen(exponent), box.x - 8, y, { align: "right" });
  }
}

export function drawGradientNorms(
  context: Context2D,
  box: Box,
  exponentRange: number[],
  { arrays }: Visualization,
  lineWidth = 2,
) {
  withClip(context, insetBox(box, { top: -2 }), () => {
    for (const [name, { data }] of Object.entries(arrays)) {
      const points = [...data].map((norm, index) => [
        box.x + ((index + 0.5) / data.length) * box.width,
        toPixelY(box, exponentRange, Math.log10(norm)),
      ]);
      strokePath(context, createPolyline([points[0], ...points]), getGradientColor(name), lineWidth);
    }
  });
}

/**
 * Draws the gradient norms as a thumbnail for the dashboard and comparisons. A flat line means that the
 * gradient reaches early time steps; a falling line means that it vanishes.
 */
export function drawGradientThumbnail(context: Context2D, box: Box, gradientNorms: Visualization) {
  const hasSpaceForAxes = box.width > 130;
  const plot = insetBox(box, {
    left: hasSpaceForAxes ? 42 : 4,
    right: 4,
    top: 4,
    bottom: hasSpaceForAxes ? 20 : 4,
  });
  if (hasSpaceForAxes) {
    drawLogAxis(context, plot, THUMBNAIL_EXPONENT_RANGE);
    drawLabel(context, t("Gradient at each time step"), box.x + box.width / 2, box.y + box.height - 8, {
      size: 10,
    });
  } else drawGridline(context, plot, toPixelY(plot, THUMBNAIL_EXPONENT_RANGE, 0));
  drawGradientNorms(context, plot, THUMBNAIL_EXPONENT_RANGE, gradientNorms);
}
