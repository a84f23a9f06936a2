/** Small images: examples, filters and feature maps. */

import type { Tensor, Visualization } from "../api/types.ts";
import type { Box } from "../lib/geometry.ts";
import type { Context2D } from "./canvas.ts";
import { createBitmap, drawLabel } from "./canvas.ts";
import { getPalette } from "./colors.ts";

/**
 * A colormap from black to white. It is the same in both themes, because the image datasets are
 * conventionally shown white on black.
 */
export const GRAYSCALE = Uint32Array.from({ length: 256 }, (_, level) => 0xff000000 + level * 0x010101);

/** Draws each image of an 8-bit (image, height, width) tensor in the box that `getBox` returns for it. */
export function drawTiles(
  context: Context2D,
  { shape: [count, height, width], data }: Tensor,
  colormap: Uint32Array,
  getBox: (index: number) => Box | undefined,
) {
  if (!count) return;
  const pixels = new Uint32Array(data.length);
  for (let offset = 0; offset < data.length; offset++) pixels[offset] = colormap[data[offset]];
  const spriteSheet = createBitmap(pixels, width);
  context.imageSmoothingEnabled = false;
  for (let index = 0; index < count; index++) {
    const box = getBox(index);
    if (box)
      context.drawImage(spriteSheet, 0, index * height, width, height, box.x, box.y, box.width, box.height);
  }
}

/** Draws the tensor's image at `index`, scaled to fill `box`. */
export function drawImage(
  context: Context2D,
  box: Box,
  { shape: [, height, width], data }: Tensor,
  index = 0,
) {
  const imageData = data.subarray(index * height * width, (index + 1) * height * width);
  drawTiles(context, { shape: [1, height, width], data: imageData }, GRAYSCALE, () => box);
}

/** Returns a function from an index to its square cell, in row-major order. */
export function createCellLayout({ x, y, width }: Box, columnCount: number, gap = 2): (index: number) => Box {
  const pitch = width / columnCount;
  return (index) => ({
    x: Math.round(x + (index % columnCount) * pitch),
    y: Math.round(y + Math.floor(index / columnCount) * pitch),
    width: Math.floor(pitch - gap),
    height: Math.floor(pitch - gap),
  });
}

/** Draws test images in a square grid. Misclassified ones get a border and a cross. */
export function drawPredictions(context: Context2D, box: Box, { arrays, info }: Visualization) {
  const getCell = createCellLayout(box, Math.ceil(Math.sqrt(info.labels.length)));
  drawTiles(context, arrays[""], GRAYSCALE, getCell);
  const color = getPalette().classes[0];
  for (const [index, prediction] of info.guesses.entries()) {
    if (prediction === info.labels[index]) continue;
    const { x, y, width, height } = getCell(index);
    Object.assign(context, { strokeStyle: color, lineWidth: 2 });
    context.strokeRect(x + 1, y + 1, width - 2, height - 2);
    drawLabel(context, "×", x + width - 7, y + 7, { color, size: 15 });
  }
}
