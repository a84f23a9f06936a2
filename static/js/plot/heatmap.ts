import type { Tensor } from "../api/types.ts";
import type { Box } from "../lib/geometry.ts";
import { createScale } from "./axes.ts";
import type { Context2D } from "./canvas.ts";
import { createBitmap, createPolyline, strokePath } from "./canvas.ts";
import type { Colormap } from "./colors.ts";
import { getPalette, toColorIndex } from "./colors.ts";
import type { Grid } from "./grid.ts";
import { smoothPolyline, traceIsolines, upsampleGrid } from "./grid.ts";

/**
 * The log-odds of each 8-bit probability. Probabilities jump at a decision boundary, but log-odds vary
 * gradually, so they interpolate smoothly.
 */
const LOG_ODDS = Float32Array.from({ length: 256 }, (_, byte) => Math.log((byte + 0.5) / (255.5 - byte)));

/** Scales `image` so that the centers of its outermost pixels lie on the edges of `box`. */
export function drawSampleGrid(context: Context2D, box: Box, image: OffscreenCanvas, top = 0) {
  const side = image.width - 1;
  context.drawImage(image, 0.5, top + 0.5, side, side, box.x, box.y, box.width, box.height);
}

export function applyColormap(bytes: Tensor["data"], side: number, { pixels }: Colormap) {
  const result = new Uint32Array(bytes.length);
  for (let index = 0; index < bytes.length; index++) result[index] = pixels[bytes[index]];
  return createBitmap(result, side);
}

export function drawIsolines(
  context: Context2D,
  box: Box,
  grid: Grid,
  level: number,
  color: string,
  width: number,
) {
  const toPixels = createScale(box, [0, 1, 0, 1]);
  for (const line of traceIsolines(grid, level))
    strokePath(context, createPolyline(smoothPolyline(line).map(([x, y]) => toPixels(x, y))), color, width);
}

/** Draws an 8-bit heatmap, by default from orange to blue. */
export function drawHeatmap(
  context: Context2D,
  box: Box,
  { shape, data }: Tensor,
  colormap = getPalette().pale.signed,
) {
  drawSampleGrid(context, box, applyColormap(data, shape[shape.length - 1], colormap));
}

/**
 * Colors each position by its most probable class, paler at low confidence, and draws the decision
 * boundaries. The tensor is the `boundary` visualization's, of shape (channel, side, side).
 */
export function drawClassRegions(
  context: Context2D,
  box: Box,
  { shape: [channelCount, sourceSide], data }: Tensor,
) {
  const { pale, foreground } = getPalette();
  const scores = Array.from({ length: channelCount }, (_, channel) => {
    const values = new Float32Array(sourceSide ** 2);
    for (let index = 0; index < values.length; index++)
      values[index] = LOG_ODDS[data[channel * values.length + index]];
    return upsampleGrid({ side: sourceSide, values }, Math.min(144, Math.round(box.width / 2)));
  });
  const { side } = scores[0];
  // A single channel holds the log-odds against class 0, whose score is zero by definition.
  if (channelCount === 1) scores.unshift({ side, values: new Float32Array(side ** 2) });

  const classPixels = pale.classes.slice(0, scores.length).map((colormap) => colormap.pixels);
  const pixels = new Uint32Array(side ** 2);
  // Each class's score minus the best other score.
  const margins = scores.map(() => new Float32Array(side ** 2));
  for (let index = 0; index < pixels.length; index++) {
    let bestClass = 0;
    let bestScore = -Infinity;
    let secondScore = -Infinity;
    for (let k = 0; k < scores.length; k++) {
      const score = scores[k].values[index];
      secondScore = Math.max(secondScore, Math.min(score, bestScore));
      if (score > bestScore) {
        bestScore = score;
        bestClass = k;
      }
    }
    for (let k = 0; k < scores.length; k++)
      margins[k][index] = scores[k].values[index] - (k === bestClass ? secondScore : bestScore);
    const confidence = Math.tanh((bestScore - secondScore) / 2);
    pixels[index] = classPixels[bestClass % 10][toColorIndex(0.16 + 0.84 * confidence)];
  }
  drawSampleGrid(context, box, createBitmap(pixels, side));
  // Every boundary borders a class other than the first, so the first can be skipped.
  for (const values of margins.slice(1))
    drawIsolines(
      context,
      box,
      { side, values },
      0,
      `${foreground}${channelCount > 2 ? "80" : "b0"}`,
      box.width > 150 ? 1.25 : 0.75,
    );
}
