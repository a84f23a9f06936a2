import type { Tensor } from "../api/types.ts";
import type { Box } from "../lib/geometry.ts";
import { getMinMax } from "../lib/number-format.ts";
import type { Context2D } from "./canvas.ts";
import { createBitmap } from "./canvas.ts";
import { getPalette, toColorIndex } from "./colors.ts";
import type { Grid } from "./grid.ts";
import { upsampleGrid } from "./grid.ts";
import { drawIsolines, drawSampleGrid } from "./heatmap.ts";

const BAND_COUNT = 14;

/**
 * Maps a (side, side) tensor of losses to heights from 0 to 1, on a log scale that keeps detail near the
 * minimum.
 * @param linearThreshold the distance above the lowest loss at which the scale changes from linear to
 * logarithmic
 */
export function createHeightMap(
  { shape: [side], data }: Tensor,
  linearThreshold?: number,
): Grid & { low: number; high: number } {
  const [low, high] = getMinMax(data);
  // The scale spans one to four decades: fewer would hide a shallow minimum, and log(0) is undefined.
  const threshold = linearThreshold || Math.max(Math.min(low, (high - low) / 10), (high - low) * 1e-4) || 1;
  const maxLogHeight = Math.log1p((high - low) / threshold) || 1;
  const toHeight = (loss: number) => Math.log1p(Math.max(0, loss - low) / threshold) / maxLogHeight;
  return { side, values: Float32Array.from(data, toHeight), low, high };
}

/** Draws filled contour bands of equal height, separated by isolines. */
export function drawContours(context: Context2D, box: Box, heightMap: Grid) {
  const { lossColormap: colormap, panelBackground } = getPalette();
  const { side, values } = upsampleGrid(heightMap, Math.round(Math.min(480, box.width)));
  const bandColors = Array.from(
    { length: BAND_COUNT },
    (_, band) => colormap.pixels[toColorIndex(band / (BAND_COUNT - 1))],
  );
  const pixels = new Uint32Array(values.length);
  for (let index = 0; index < values.length; index++)
    pixels[index] = bandColors[Math.max(0, Math.min(BAND_COUNT - 1, Math.floor(values[index] * BAND_COUNT)))];
  drawSampleGrid(context, box, createBitmap(pixels, side));
  const isolineGrid = upsampleGrid(heightMap, 120);
  for (let band = 1; band < BAND_COUNT; band++)
    drawIsolines(context, box, isolineGrid, band / BAND_COUNT, `${panelBackground}90`, 0.9);
}
