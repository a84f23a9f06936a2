/** Draws the `reconstructions` visualization: an autoencoder's inputs and outputs. */

import type { Tensor, Visualization } from "../api/types.ts";
import type { Box } from "../lib/geometry.ts";
import { t } from "../lib/i18n.ts";
import { createArrow } from "./arrow.ts";
import { createScale } from "./axes.ts";
import type { Context2D } from "./canvas.ts";
import { createDiscs, drawLabel, fillPath, fitSquare, strokePath, withClip } from "./canvas.ts";
import { getPalette } from "./colors.ts";
import { drawTiles, GRAYSCALE } from "./image-grid.ts";

const CAPTION_WIDTH = 54;
const GAP = 8;
/** Captions and arrowheads are drawn only above this width, in pixels. */
const MIN_DETAIL_WIDTH = 220;

/** Converts a (count, 2) tensor to [x, y] points in pixels. */
export function toPixelPoints(box: Box, { shape: [count], data }: Tensor, extent: number[]) {
  const toPixels = createScale(box, extent);
  return Array.from({ length: count }, (_, index) => toPixels(data[2 * index], data[2 * index + 1]));
}

export function drawDots(
  context: Context2D,
  centers: number[][],
  labels: number[],
  radius: number,
  opacity: number,
) {
  const { classes } = getPalette();
  context.globalAlpha = opacity;
  for (const [index, center] of centers.entries())
    fillPath(context, createDiscs([center], radius), classes[(labels[index] ?? 1) % classes.length]);
  context.globalAlpha = 1;
}

export function drawArrows(
  context: Context2D,
  tails: number[][],
  tips: number[][],
  color: string,
  headLength: number,
) {
  for (const [index, tail] of tails.entries())
    strokePath(context, createArrow(tail, tips[index], headLength), color);
}

export function drawReconstructions(context: Context2D, box: Box, visualization: Visualization) {
  if (visualization.info.plane) drawPointReconstructions(context, fitSquare(box), visualization);
  else drawImageReconstructions(context, box, visualization);
}

/** Draws an arrow from each input point to its reconstruction. */
export function drawPointReconstructions(context: Context2D, box: Box, { arrays, info }: Visualization) {
  const { muted, foreground } = getPalette();
  const [clean, corrupted, reconstructed] = ["input", "damaged", ""].map((name) =>
    toPixelPoints(box, arrays[name], info.plane),
  );
  const radius = Math.max(1, Math.min(3.2, box.width / 110));
  withClip(context, box, () => {
    drawArrows(context, corrupted, reconstructed, `${muted}90`, box.width > MIN_DETAIL_WIDTH ? 5 : 0);
    if (info.damaged) strokePath(context, createDiscs(corrupted, radius * 0.7), muted);
    drawDots(context, clean, info.labels ?? [], radius, 0.8);
    fillPath(context, createDiscs(reconstructed, radius * 0.6), foreground);
  });
}

/**
 * Draws each image above its reconstruction, wrapped into the number of bands that gives the largest tiles.
 */
function drawImageReconstructions(context: Context2D, box: Box, { arrays, info }: Visualization) {
  const rows = Object.entries({ input: t("input"), damaged: t("corrupted"), "": t("output") }).filter(
    ([name]) => name !== "damaged" || info.damaged,
  );
  const [count] = arrays[""].shape;
  const [captionWidth, gap] = box.width > MIN_DETAIL_WIDTH ? [CAPTION_WIDTH, GAP] : [0, GAP / 2];
  const targetCount = Math.min(count, captionWidth ? 10 : 4);
  const getTileSize = (bandCount: number) =>
    Math.floor(
      Math.min(
        (box.width - captionWidth) / Math.ceil(targetCount / bandCount),
        (box.height - gap * (bandCount - 1)) / (bandCount * rows.length),
      ),
    );
  const bandCount = [1, 2, 3].reduce((best, candidate) =>
    getTileSize(candidate) > getTileSize(best) ? candidate : best,
  );
  const tileSize = getTileSize(bandCount);
  const columnCount = Math.min(
    Math.ceil(count / bandCount),
    Math.floor((box.width - captionWidth) / tileSize),
  );
  const pitch = rows.length * tileSize + gap;
  const left = Math.round(box.x + (box.width + captionWidth - columnCount * tileSize) / 2);
  const top = Math.round(box.y + (box.height + gap - bandCount * pitch) / 2);

  for (const [row, [name, caption]] of rows.entries()) {
    const getRowY = (band: number) => top + band * pitch + row * tileSize;
    drawTiles(context, arrays[name], GRAYSCALE, (index) => {
      const [x, band] = [left + (index % columnCount) * tileSize, Math.floor(index / columnCount)];
      return band < bandCount
        ? { x, y: getRowY(band), width: tileSize - 1, height: tileSize - 1 }
        : undefined;
    });
    for (let band = 0; captionWidth && band < bandCount; band++)
      drawLabel(context, caption, left - 5, getRowY(band) + tileSize / 2, { align: "right" });
  }
}
