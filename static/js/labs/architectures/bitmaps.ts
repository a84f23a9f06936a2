/** Decodes and draws the server's base64 image arrays. */

import type { Box } from "../../lib/geometry.ts";
import type { Context2D } from "../../plot/canvas.ts";
import { createBitmap, fitSquare } from "../../plot/canvas.ts";

type EncodedImages = { shape: number[]; bytes: string };
type Prediction = { name: string; probability: number; grad_cam: EncodedImages };
type Stage = { name: string; maps: EncodedImages; strongest: number };
export type InferenceResult = {
  photo: EncodedImages;
  top: Prediction[];
  filters: EncodedImages;
  stages: Stage[];
};

const MIN_BRIGHTNESS = 0.15;
const HIGHLIGHT_OPACITY = 0.25; // The highlight is additive, so that it is visible in dark regions too.

/**
 * Returns one bitmap for each image in the array.
 * @param channelCount 3 if the last axis is RGB
 */
export function decodeBitmaps({ shape, bytes }: EncodedImages, channelCount: 1 | 3) {
  const values = atob(bytes);
  const [height, width] = channelCount === 3 ? shape.slice(-3) : shape.slice(-2);
  const pixels = new Uint32Array(values.length / channelCount);
  const rgba = new Uint8Array(pixels.buffer).fill(255);
  for (let index = 0; index < pixels.length; index++) {
    for (let channel = 0; channel < 3; channel++)
      rgba[4 * index + channel] = values.charCodeAt(channelCount * index + (channel % channelCount));
  }
  const area = height * width;
  return Array.from({ length: pixels.length / area }, (_, k) =>
    createBitmap(pixels.slice(k * area, (k + 1) * area), width),
  );
}

/** Draws the photo. With a `heatmap`, regions of low activation are dimmed. */
export function drawPhoto(context: Context2D, box: Box, photo: OffscreenCanvas, heatmap?: OffscreenCanvas) {
  const { x, y, width } = fitSquare(box);
  context.drawImage(photo, x, y, width, width);
  if (!heatmap) return;
  Object.assign(context, { globalCompositeOperation: "multiply", globalAlpha: 1 - MIN_BRIGHTNESS });
  context.drawImage(heatmap, x, y, width, width);
  Object.assign(context, { globalCompositeOperation: "lighter", globalAlpha: HIGHLIGHT_OPACITY });
  context.drawImage(heatmap, x, y, width, width);
}

/** Returns the grid layout that fits `count` square tiles in `box` at the largest size. */
function computeTileLayout(box: Box, count: number) {
  const getTileSize = (columns: number) =>
    Math.floor(Math.min(box.width / columns, box.height / Math.ceil(count / columns)));
  let columns = 1;
  for (let candidate = 2; candidate <= count; candidate++)
    if (getTileSize(candidate) > getTileSize(columns)) columns = candidate;
  const side = getTileSize(columns);
  const left = Math.floor((box.width - columns * side) / 2);
  const cells = Array.from({ length: count }, (_, k) => [
    left + (k % columns) * side,
    Math.floor(k / columns) * side,
  ]);
  return { columns, side, cells };
}

export function drawTileGrid(context: Context2D, box: Box, tiles: OffscreenCanvas[]) {
  const layout = computeTileLayout(box, tiles.length);
  context.imageSmoothingEnabled = tiles[0].width > layout.side;
  for (const [k, [x, y]] of layout.cells.entries())
    context.drawImage(tiles[k], x, y, layout.side - 1, layout.side - 1);
  return layout;
}
