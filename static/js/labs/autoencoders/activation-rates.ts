/**
 * Draws the `firing` visualization: each unit's mean activation, above its activations on sample examples.
 */

import type { Visualization } from "../../api/types.ts";
import type { Box } from "../../lib/geometry.ts";
import { t } from "../../lib/i18n.ts";
import { formatShort } from "../../lib/number-format.ts";
import { createScale } from "../../plot/axes.ts";
import type { Context2D } from "../../plot/canvas.ts";
import { createPolyline, drawLabel, insetBox, strokePath } from "../../plot/canvas.ts";
import { getPalette } from "../../plot/colors.ts";
import { drawTiles } from "../../plot/image-grid.ts";

export function drawActivations(context: Context2D, bounds: Box, activations: Visualization) {
  const box = insetBox(bounds, { left: 62, right: 44, top: 6 });
  const height = Math.round(0.36 * box.height);
  drawMeans(context, { ...box, height }, activations);

  const { raster } = activations.arrays;
  const rasterBox = insetBox(box, { top: height + 6 });
  drawTiles(
    context,
    { ...raster, shape: [1, ...raster.shape] },
    getPalette().strong.classes[1].pixels,
    () => rasterBox,
  );
  const centerY = rasterBox.y + rasterBox.height / 2;
  drawLabel(context, t("examples,"), box.x - 5, centerY - 7, { align: "right" });
  drawLabel(context, t("by class"), box.x - 5, centerY + 7, { align: "right" });
}

function drawMeans(context: Context2D, box: Box, { arrays, info }: Visualization) {
  const { foreground, borderStrong, error: errorColor } = getPalette();
  const means = arrays[""].data;
  const [low, high] = [Math.min(0, info.range[0]), Math.max(0, info.range[1])];
  const toPixels = createScale(box, [0, means.length, low, high]);
  const pitch = box.width / means.length;
  const createHorizontalLine = (value: number) =>
    createPolyline([toPixels(0, value), toPixels(means.length, value)]);

  context.fillStyle = foreground;
  for (const [unit, mean] of means.entries()) {
    const [x, y] = toPixels(unit, mean);
    context.fillRect(x + 0.1 * pitch, y, 0.8 * pitch, toPixels(0, 0)[1] - y);
  }
  strokePath(context, createHorizontalLine(0), borderStrong);
  drawLabel(context, t("mean"), box.x - 22, box.y + box.height / 2, { align: "right" });
  for (const limit of [low, high])
    drawLabel(context, formatShort(limit), box.x - 5, toPixels(0, limit)[1], { align: "right", size: 10 });
  if (info.target == null) return;
  strokePath(context, createHorizontalLine(info.target), errorColor, 1.5);
  const [x, y] = toPixels(means.length, info.target);
  drawLabel(context, `ρ ${formatShort(info.target)}`, x + 4, y, { align: "left", color: errorColor });
}
