/** Small charts with one column per layer, in the order of the network diagram. */

import type { Tensor } from "../api/types.ts";
import type { Box } from "../lib/geometry.ts";
import { formatShort, getMinMax } from "../lib/number-format.ts";
import { createScale, drawGridline } from "./axes.ts";
import type { Context2D } from "./canvas.ts";
import { drawLabel, fillPath, insetBox } from "./canvas.ts";
import { getPalette } from "./colors.ts";

/** The column width that value labels need, in pixels. */
const MIN_LABEL_WIDTH = 36;

/** Draws as many column labels as fit, and returns each column's box. */
function drawColumnLabels(context: Context2D, box: Box, names: string[]): Box[] {
  const width = box.width / names.length;
  const labelInterval = Math.ceil((width < MIN_LABEL_WIDTH ? 32 : 1) / width);
  return names.map((name, index) => {
    const x = box.x + index * width;
    if ((names.length - 1 - index) % labelInterval === 0)
      drawLabel(context, name, x + width / 2, box.y + box.height + 9, { size: 10 });
    return { ...box, x, width };
  });
}

/** Draws bars on a log scale, where exponential decay across layers appears linear. */
export function drawMagnitudeBars(context: Context2D, box: Box, magnitudes: number[], names: string[]) {
  const plot = insetBox(box, { left: 36, right: 10, top: 8, bottom: 17 });
  const [minLog, maxLog] = getMinMax(
    [...magnitudes.filter((magnitude) => magnitude > 0), 0.001, 0.5].map(Math.log10),
  );
  const [low, high] = [Math.floor(minLog - 0.2), Math.ceil(maxLog + 0.25)];
  const toPixels = createScale(plot, [0, 1, low, high]);
  for (
    let exponent = high;
    exponent >= low;
    exponent -= Math.ceil(((high - low) * 17) / Math.max(17, plot.height))
  ) {
    drawGridline(context, plot, toPixels(0, exponent)[1]);
    drawLabel(context, formatShort(10 ** exponent), plot.x - 4, toPixels(0, exponent)[1], {
      align: "right",
      size: 10,
    });
  }
  drawColumnLabels(context, plot, names).forEach(({ x, y, width, height }, index) => {
    const [, top] = toPixels(0, Math.max(low, Math.log10(magnitudes[index])));
    const barWidth = Math.min(28, width * 0.7);
    const bar = new Path2D();
    bar.roundRect(x + (width - barWidth) / 2, top, barWidth, y + height - top, [3, 3, 0, 0]);
    fillPath(context, bar, getPalette().muted);
    if (width >= MIN_LABEL_WIDTH)
      drawLabel(
        context,
        formatShort(magnitudes[index], width < MIN_LABEL_WIDTH + 12 ? 1 : 2),
        x + width / 2,
        top - 7,
        {
          halo: true,
          size: 10,
        },
      );
  });
}

/**
 * Draws a vertical histogram for each layer, from that layer's minimum to its maximum. The tensor's shape is
 * (layer, bin).
 */
export function drawHistograms(
  context: Context2D,
  box: Box,
  { shape: [, binCount], data }: Tensor,
  ranges: number[][],
  names: string[],
) {
  const { classes } = getPalette();
  const plot = insetBox(box, { top: 4, bottom: 17 });
  drawColumnLabels(context, plot, names).forEach(({ x, y, width, height }, layer) => {
    const frequencies = data.subarray(layer * binCount, (layer + 1) * binCount);
    const [low, high] = ranges[layer];
    const left = width >= MIN_LABEL_WIDTH + 12 ? x + 33 : x + 1;
    const barScale = Math.min(90, x + width - left - 5) / getMinMax(frequencies)[1];
    frequencies.forEach((frequency, bin) => {
      context.fillStyle = classes[low + ((bin + 0.5) / binCount) * (high - low) < 0 ? 0 : 1];
      context.fillRect(
        left,
        y + height * (1 - (bin + 1) / binCount),
        frequency * barScale,
        (0.85 * height) / binCount,
      );
    });
    context.fillStyle = getPalette().borderStrong;
    context.fillRect(Math.round(left) - 1, y, 1, height);
    if (width < MIN_LABEL_WIDTH + 12) return;
    drawLabel(context, formatShort(high), left - 4, y + 3, { align: "right", size: 10 });
    drawLabel(context, formatShort(low), left - 4, y + height - 3, { align: "right", size: 10 });
  });
}
