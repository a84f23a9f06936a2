/** Draws a network as a row of boxes, each sized by a layer's output shape. */

import { getCssVariable } from "../../lib/dom.ts";
import type { Box } from "../../lib/geometry.ts";
import { t } from "../../lib/i18n.ts";
import type { Context2D } from "../../plot/canvas.ts";
import { createPolyline, drawLabel, fillPath, strokePath } from "../../plot/canvas.ts";
import { getPalette, interpolateColor } from "../../plot/colors.ts";
import type { ArchitectureSummary, LayerRow } from "./summary.ts";

/** The drawn size of one feature map pixel and of one channel, in CSS pixels. */
type Scale = { pixel: number; channel: number };
/** The horizontal range of one layer in the diagram, in CSS pixels. `row` is null for the input. */
export type LayerSlot = { row: LayerRow | null; shape: number[]; left: number; right: number };

const LABEL_WIDTH = 42;
const LABELS_HEIGHT = 44;
const GAP = 8;
const DEPTH_RATIO = 0.3; // Foreshortening of a feature map's width.
const MIN_BOX_SIZE = 2;
const MAX_CHANNEL_WIDTH = 3;

/**
 * Returns the diagram's minimum width in CSS pixels. Below it, the labels would leave no space for the
 * channels.
 */
export const getMinWidth = (summaries: ArchitectureSummary[]) =>
  1.25 * LABEL_WIDTH * Math.max(...summaries.map(({ layers }) => layers.length + 1));

/** Returns the largest scale at which every architecture fits in `box`. */
export function fitScale(summaries: ArchitectureSummary[], box: Box): Scale {
  const side = Math.max(...summaries.map((summary) => summary.input[1]));
  const scale = {
    pixel: (box.height - LABELS_HEIGHT - GAP) / (side * (1 + DEPTH_RATIO)),
    channel: MAX_CHANNEL_WIDTH,
  };
  const canFitAll = () =>
    summaries.every((summary) => (computeSlots(summary, scale).at(-1)?.right ?? 0) <= box.width);
  while (!canFitAll() && scale.channel > 0.001) {
    scale.channel *= 0.95;
    // Also shrink the feature maps, whose slant would otherwise leave no space for the channels.
    if (scale.channel < 0.03) scale.pixel *= 0.98;
  }
  return scale;
}

export function computeSlots(summary: ArchitectureSummary, scale: Scale): LayerSlot[] {
  let right = 0;
  return [null, ...summary.layers].map((row) => {
    const [left, shape] = [right, row?.shape ?? summary.input];
    const { length, slant } = computeBoxSize(shape, scale);
    right += Math.max(LABEL_WIDTH, length + slant + GAP);
    return { row, shape, left, right };
  });
}

function computeBoxSize([channels, side = 1]: number[], scale: Scale) {
  const height = Math.max(MIN_BOX_SIZE, side * scale.pixel);
  return { height, slant: height * DEPTH_RATIO, length: Math.max(MIN_BOX_SIZE, channels * scale.channel) };
}

export function drawBoxes(
  context: Context2D,
  box: Box,
  slots: LayerSlot[],
  scale: Scale,
  hoveredRow: LayerRow | null,
) {
  const { foreground, border, borderStrong } = getPalette();
  const labelsTop = box.height - LABELS_HEIGHT;
  for (const { row, shape, left, right } of slots) {
    const centerX = (left + right) / 2;
    context.fillStyle = border;
    if (row && row === hoveredRow) context.fillRect(left, 0, right - left, box.height);
    drawBox(
      context,
      centerX,
      labelsTop / 2,
      computeBoxSize(shape, scale),
      row ? getCssVariable(`kind-${row.type}`) : borderStrong,
    );
    drawLabel(context, row?.name ?? t("image"), centerX, labelsTop + 10, { color: foreground, size: 10 });
    drawLabel(context, String(shape[0]), centerX, labelsTop + 23, { size: 10 });
    drawLabel(context, shape[1] ? `${shape[1]}²` : "", centerX, labelsTop + 35, { size: 10 });
  }
}

function drawBox(
  context: Context2D,
  x: number,
  y: number,
  { length, height, slant }: ReturnType<typeof computeBoxSize>,
  color: string,
) {
  const [left, top] = [x - (length + slant) / 2, y - (height - slant) / 2];
  const [right, bottom] = [left + length, top + height];
  /** Draws the parallelogram swept by moving the edge [from, to] by [dx, dy]. */
  function drawFace([from, to]: number[][], [dx, dy]: number[], tint: number) {
    const outline = createPolyline([from, to, [to[0] + dx, to[1] + dy], [from[0] + dx, from[1] + dy], from]);
    fillPath(context, outline, interpolateColor(color, getPalette().panelBackground, tint));
    strokePath(context, outline, color);
  }
  const [topLeft, topRight, bottomRight] = [
    [left, top],
    [right, top],
    [right, bottom],
  ];
  drawFace([topLeft, topRight], [0, height], 0.2);
  drawFace([topLeft, topRight], [slant, -slant], 0.7);
  drawFace([topRight, bottomRight], [slant, -slant], 0.5);
}
