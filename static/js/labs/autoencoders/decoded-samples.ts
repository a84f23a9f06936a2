/** Draws decoded latent vectors, as images or as points over the dataset. */

import type { Tensor, Visualization } from "../../api/types.ts";
import type { Box } from "../../lib/geometry.ts";
import { t } from "../../lib/i18n.ts";
import type { Context2D } from "../../plot/canvas.ts";
import { drawLabel, fillPath, fitSquare, insetBox, withClip } from "../../plot/canvas.ts";
import { getPalette } from "../../plot/colors.ts";
import { createCellLayout, drawImage, drawTiles, GRAYSCALE } from "../../plot/image-grid.ts";
import { drawDots, toPixelPoints } from "../../plot/reconstructions.ts";
import { drawInterpolationPath, drawMarker } from "./scatter.ts";

const CAPTION_WIDTH = 58;

/** Draws the data points faintly, then calls `draw` with `rows` converted to pixels. */
export function drawOverDataPoints(
  context: Context2D,
  box: Box,
  { arrays, info }: Visualization,
  rows: Tensor,
  draw: (points: number[][]) => void,
) {
  const background = new Path2D();
  background.roundRect(box.x, box.y, box.width, box.height, 4);
  fillPath(context, background, getPalette().neutral);
  withClip(context, box, () => {
    drawDots(
      context,
      toPixelPoints(box, arrays.x, info.plane),
      info.labels,
      Math.max(1.3, box.width / 110),
      0.45,
    );
    draw(toPixelPoints(box, rows, info.plane));
  });
}

export function drawDecoded(context: Context2D, box: Box, rows: Tensor, latent: Visualization) {
  if (rows.shape.length === 3) drawImage(context, box, rows);
  else if (latent.arrays.x)
    drawOverDataPoints(context, box, latent, rows, ([point]) => drawMarker(context, point, 5));
}

/** Draws the interpolation in latent space, and the one in input space. */
export function drawInterpolation(
  context: Context2D,
  box: Box,
  { arrays }: Visualization,
  latent: Visualization,
) {
  const interpolations = [
    [t("latent"), arrays[""]],
    [t("input"), arrays.plain],
  ] as const;
  for (const [index, [name, rows]] of interpolations.entries()) {
    if (rows.shape.length === 3)
      drawImageRow(context, { ...box, y: (index * box.height) / 2, height: box.height / 2 }, name, rows);
    else if (latent.arrays.x) {
      const half = { ...box, x: (index * box.width) / 2, width: box.width / 2 };
      const plane = fitSquare(insetBox(half, { bottom: 15 }));
      drawOverDataPoints(context, plane, latent, rows, (path) => drawInterpolationPath(context, path, 6));
      drawLabel(context, name, half.x + half.width / 2, box.height - 6);
    }
  }
}

function drawImageRow(context: Context2D, box: Box, name: string, images: Tensor) {
  const [count] = images.shape;
  const width = Math.min(box.width - CAPTION_WIDTH, count * box.height);
  const x = (box.width + CAPTION_WIDTH - width) / 2;
  drawLabel(context, name, x - 5, box.y + width / count / 2, { align: "right" });
  drawTiles(context, images, GRAYSCALE, createCellLayout({ ...box, x, width }, count));
}
