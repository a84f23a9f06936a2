/** Draws an autoencoder as one bar per layer, whose height grows with the number of units. */

import type { Box } from "../../lib/geometry.ts";
import { t } from "../../lib/i18n.ts";
import type { Context2D } from "../../plot/canvas.ts";
import { createPolyline, drawLabel, fillPath, insetBox } from "../../plot/canvas.ts";
import { getPalette, interpolateColor } from "../../plot/colors.ts";

const BAR_WIDTH = 8;

/** Draws the autoencoder. `widths` is the unit count of each layer, from input to output. */
export function drawAutoencoder(context: Context2D, bounds: Box, widths: number[], tied: boolean) {
  const { foreground, panelBackground, accent, classes } = getPalette();
  const box = insetBox(bounds, { left: 14, right: 14, top: 17, bottom: 17 });
  const [centerY, bottleneckIndex] = [box.y + box.height / 2, (widths.length - 1) / 2];
  const pitch = box.width / (widths.length - 1);
  const xs = widths.map((_, index) => box.x + index * pitch);
  // The cube root keeps a 2-unit layer visible beside a 784-unit one.
  const halfHeights = widths.map((units) => (box.height / 2) * Math.cbrt(units / Math.max(...widths)));

  for (const [index, x] of xs.slice(0, -1).entries()) {
    const [nextX, halfHeight, nextHalfHeight] = [xs[index + 1], halfHeights[index], halfHeights[index + 1]];
    const corners = [
      [x, centerY - halfHeight],
      [nextX, centerY - nextHalfHeight],
      [nextX, centerY + nextHalfHeight],
      [x, centerY + halfHeight],
    ];
    fillPath(
      context,
      createPolyline(corners),
      interpolateColor(panelBackground, classes[index < bottleneckIndex || tied ? 1 : 2], 0.2),
    );
    if (pitch > 30)
      drawLabel(context, formatWeightName(index, bottleneckIndex, tied), x + pitch / 2, centerY + 1, {
        color: foreground,
        size: 12,
      });
  }
  for (const [index, x] of xs.entries()) {
    const bar = new Path2D();
    bar.roundRect(x - BAR_WIDTH / 2, centerY - halfHeights[index], BAR_WIDTH, 2 * halfHeights[index], 3);
    fillPath(context, bar, index === bottleneckIndex ? accent : foreground);
    drawLabel(context, String(widths[index]), x, bounds.height - 7, {
      color: index === bottleneckIndex ? accent : foreground,
    });
  }
  drawLabel(context, t("encoder"), box.x + box.width * 0.2, 7);
  drawLabel(context, t("latent"), xs[bottleneckIndex], 7, { color: accent });
  drawLabel(context, t("decoder"), box.x + box.width * 0.8, 7);
}

function formatWeightName(index: number, encoderDepth: number, tied: boolean) {
  const subscript =
    encoderDepth > 1 ? ("₁₂₃₄₅₆₇₈₉"[Math.min(index, 2 * encoderDepth - 1 - index)] ?? "") : "";
  if (index < encoderDepth) return `W${subscript}`;
  return tied ? `W${subscript}ᵀ` : `V${subscript}`;
}
