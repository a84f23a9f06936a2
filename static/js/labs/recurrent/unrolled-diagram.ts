/** Draws the network unrolled in time: one copy of the cell per step, or as many as fit. */

import type { Tensor, Visualization } from "../../api/types.ts";
import type { Box } from "../../lib/geometry.ts";
import { t } from "../../lib/i18n.ts";
import { formatPercent } from "../../lib/number-format.ts";
import { createArrow } from "../../plot/arrow.ts";
import type { Context2D } from "../../plot/canvas.ts";
import { drawLabel, fillPath, strokePath } from "../../plot/canvas.ts";
import { getPalette } from "../../plot/colors.ts";
import { createColorScale } from "./colors.ts";
import type { TimeAxis } from "./time-axis.ts";

const CELL_SIZE = 30;
const MIN_CELL_SPACING = 66;

/** @param box the area above the inputs */
export function drawUnrolledCells(
  context: Context2D,
  box: Box,
  { plot, length, toPixelX }: TimeAxis,
  { arrays: { h, answers: predictions } }: Visualization,
) {
  const { muted, classes } = getPalette();
  const cellCount = Math.min(length, Math.floor(plot.width / MIN_CELL_SPACING) + 1);
  const displayedSteps = Array.from(
    { length: cellCount },
    (_, index) => length - Math.round(((cellCount - 1 - index) * (length - 1)) / (cellCount - 1 || 1)),
  );
  const y = box.y + 14 + CELL_SIZE / 2;
  const end = plot.x + plot.width + 30;
  for (const [index, step] of displayedSteps.entries()) {
    const [x, nextStep] = [toPixelX(step), displayedSteps[index + 1]];
    drawHiddenState(context, x, y, h, step);
    drawLabel(context, `t = ${step}`, x, box.y + 6, { size: 10 });
    strokePath(context, createArrow([x, box.y + box.height - 2], [x, y + CELL_SIZE / 2 + 3], 5), muted, 1.25);
    const tip = nextStep ? toPixelX(nextStep) - CELL_SIZE / 2 - 3 : end - 3;
    const tail = x + CELL_SIZE / 2 + 3;
    const skipsSteps = nextStep > step + 1;
    if (skipsSteps) drawLabel(context, "···", (tail + tip - 10) / 2, y, { size: 13 });
    strokePath(context, createArrow([skipsSteps ? tip - 10 : tail, y], [tip, y], 5), muted, 1.25);
  }
  const probability = predictions.data[length - 1];
  const predictedClass = Number(probability > 0.5);
  drawLabel(context, t("predicts"), end + 11, box.y + 6, { size: 10 });
  drawLabel(context, predictedClass ? "+1" : "−1", end + 11, y, {
    size: 17,
    color: classes[predictedClass],
    halo: true,
  });
  drawLabel(context, formatPercent(predictedClass ? probability : 1 - probability, 0), end + 11, y + 17, {
    size: 10,
  });
}

/** Draws a cell with one small square per unit. */
function drawHiddenState(
  context: Context2D,
  x: number,
  y: number,
  { shape: [unitCount, length], data }: Tensor,
  step: number,
) {
  const { panelBackground, borderStrong } = getPalette();
  const frame = new Path2D();
  frame.roundRect(x - CELL_SIZE / 2, y - CELL_SIZE / 2, CELL_SIZE, CELL_SIZE, 5);
  fillPath(context, frame, panelBackground);
  strokePath(context, frame, borderStrong, 1.25);
  const unitsPerRow = Math.ceil(Math.sqrt(unitCount));
  const [size, cornerOffset, { getColor }] = [
    (CELL_SIZE - 6) / unitsPerRow,
    3.5 - CELL_SIZE / 2,
    createColorScale("h"),
  ];
  for (let unit = 0; unit < unitCount; unit++) {
    context.fillStyle = getColor(data[unit * length + step - 1]);
    context.fillRect(
      x + cornerOffset + (unit % unitsPerRow) * size,
      y + cornerOffset + Math.floor(unit / unitsPerRow) * size,
      size - 1,
      size - 1,
    );
  }
}
