import type { Tensor } from "../api/types.ts";
import type { Box } from "../lib/geometry.ts";
import { getMinMax } from "../lib/number-format.ts";
import type { Context2D } from "./canvas.ts";
import { drawLabel } from "./canvas.ts";
import { getPalette, toColorIndex } from "./colors.ts";
import { createCellLayout } from "./image-grid.ts";

/** Draws a row for each true class. Correct predictions are blue, and errors orange. */
export function drawConfusionMatrix(context: Context2D, box: Box, { shape: [classCount], data }: Tensor) {
  const { strong, foreground } = getPalette();
  const [getCell, [, maxCount]] = [
    createCellLayout(box, classCount, classCount > 30 ? 0 : 1),
    getMinMax(data),
  ];
  for (const [index, count] of data.entries()) {
    const { x, y, width } = getCell(index);
    // The square root keeps small error counts visible beside large correct counts.
    context.fillStyle =
      strong.classes[Number(index % (classCount + 1) === 0)].colors[
        toColorIndex(0.6 * Math.sqrt(count / maxCount))
      ];
    context.fillRect(x, y, width, width);
    const fontSize = Math.min(18, width * Math.min(0.6, 1.5 / String(count).length));
    if (count && fontSize >= 5)
      drawLabel(context, String(count), x + width / 2, y + width / 2 + 1, {
        color: foreground,
        size: fontSize,
      });
  }
}
