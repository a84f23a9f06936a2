/** The time axis shared by the lab's plots, and selection of a step and unit on it. */

import type { Box } from "../../lib/geometry.ts";
import { t } from "../../lib/i18n.ts";
import { computeTicks } from "../../lib/number-format.ts";
import type { Context2D } from "../../plot/canvas.ts";
import { createPolyline, drawLabel, insetBox, strokePath } from "../../plot/canvas.ts";
import { getPalette } from "../../plot/colors.ts";

/** Steps are numbered from 1. */
export type TimeAxis = {
  plot: Box;
  length: number;
  toPixelX(step: number): number;
  toStep(x: number): number;
};

/**
 * Creates an axis with one column per time step, between the labels on the left and the prediction on the
 * right.
 */
export function createTimeAxis(box: Box, length: number): TimeAxis {
  const plot = insetBox(box, { left: 90, right: box.width < 480 ? 52 : 72, bottom: 16 });
  return {
    plot,
    length,
    toPixelX: (step) => plot.x + ((step - 0.5) / length) * plot.width,
    toStep: (x) => Math.max(1, Math.min(length, Math.ceil(((x - plot.x) / plot.width) * length))),
  };
}

/**
 * Draws the tick labels and a vertical line at `selectedStep`.
 * @param top y coordinate of the line's upper end
 */
export function drawTimeAxis(
  context: Context2D,
  { plot, length, toPixelX }: TimeAxis,
  selectedStep: number,
  top: number,
) {
  const bottom = plot.y + plot.height;
  const tickSteps = computeTicks(0, length, Math.min(length, plot.width / 50)).filter((step) => step > 1);
  for (const step of [1, ...tickSteps])
    drawLabel(context, String(step), toPixelX(step), bottom + 10, { size: 10 });
  drawLabel(context, t("Time step"), plot.x - 8, bottom + 10, { align: "right" });
  const x = toPixelX(Math.min(selectedStep, length));
  strokePath(context, createPolyline([top, bottom].map((y) => [x, y])), `${getPalette().foreground}a0`);
}

/** Calls `callback` with the pointer position when `canvas` is pressed or dragged over. */
export function bindPointerSelection(
  canvas: HTMLCanvasElement,
  callback: (box: Box, x: number, y: number) => void,
) {
  canvas.onpointerdown = canvas.onpointermove = ({ buttons, offsetX, offsetY }) => {
    if (buttons)
      callback({ x: 0, y: 0, width: canvas.clientWidth, height: canvas.clientHeight }, offsetX, offsetY);
  };
}
