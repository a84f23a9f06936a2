/** Unit thumbnails: heatmaps for 2-D inputs, or curves for 1-D inputs. */

import type { Tensor } from "../../api/types.ts";
import type { Box } from "../../lib/geometry.ts";
import { createScale } from "../../plot/axes.ts";
import type { Context2D } from "../../plot/canvas.ts";
import { drawLabel, fillPath, insetBox, strokePath, withClip } from "../../plot/canvas.ts";
import type { Colormap } from "../../plot/colors.ts";
import { getPalette, toColorIndex } from "../../plot/colors.ts";
import { applyColormap, drawSampleGrid } from "../../plot/heatmap.ts";
import { createCurve } from "../../plot/model-output.ts";

/** `colormaps` has one colormap per heatmap. A curve is scaled to `range`, with its baseline at `zero`. */
export type TileStyle = { colormaps?: Colormap[]; range?: number[]; zero?: number };

/**
 * Tiles narrower than this many pixels have square corners and no outline, because they are numerous and
 * neither detail would be visible.
 */
export const SMALL_TILE_WIDTH = 20;

/** Draws one unit's map or curve in each tile. The tensor's shape is (unit, side, side) or (unit, side). */
export function drawTiles(context: Context2D, tiles: Box[], { shape, data }: Tensor, style: TileStyle = {}) {
  const { colormaps = [createBoostedColormap()], range = [0, 255], zero = 128 } = style;
  const [count, sideLength] = shape;
  // Put all maps in one image, because creating an image costs more than drawing it.
  const images =
    shape.length === 3
      ? colormaps.slice(0, count).map((colormap) => applyColormap(data, sideLength, colormap))
      : null;
  for (const [unit, tile] of tiles.slice(0, count).entries()) {
    context.save();
    if (tile.width >= SMALL_TILE_WIDTH) context.clip(createTilePath(tile));
    if (images) drawSampleGrid(context, tile, images[unit % images.length], unit * sideLength);
    else drawCurve(context, tile, data.subarray(unit * sideLength, (unit + 1) * sideLength), range, zero);
    context.restore();
  }
}

/**
 * Returns the signed colormap with higher contrast near zero. Activation maps are normalized by their
 * maximum, which leaves most of a ReLU or ELU map pale.
 */
function createBoostedColormap(): Colormap {
  const { colors, pixels } = getPalette().strong.signed;
  const boostLevel = (_: unknown, byte: number) =>
    toColorIndex(0.5 + Math.tanh((2.4 * (byte - 128)) / 127) / 2);
  const levels = Array.from(pixels, boostLevel);
  return {
    colors: levels.map((index) => colors[index]),
    pixels: Uint32Array.from(levels, (index) => pixels[index]),
  };
}

/**
 * Draws placeholders for units that have no activation map.
 * @param firstNumber if given, tiles are numbered from this value
 */
export function drawEmptyTiles(context: Context2D, tiles: Box[], firstNumber?: number) {
  for (const [unit, tile] of tiles.entries()) {
    fillPath(
      context,
      createTilePath(tile),
      tile.width < SMALL_TILE_WIDTH ? getPalette().border : getPalette().neutral,
    );
    if (firstNumber === undefined || tile.width < SMALL_TILE_WIDTH) continue;
    drawLabel(context, String(firstNumber + unit), tile.x + tile.width / 2, tile.y + tile.height / 2 + 1);
  }
}

function createTilePath({ x, y, width, height }: Box) {
  const path = new Path2D();
  path.roundRect(x, y, width, height, width < SMALL_TILE_WIDTH ? 0 : 6);
  return path;
}

/** Fills the area under the curve like the heatmaps: blue above zero and orange below. */
function drawCurve(
  context: Context2D,
  tile: Box,
  values: Tensor["data"],
  [low, high]: number[],
  zero: number,
) {
  const { pale, foreground } = getPalette();
  const plot = insetBox(tile, { top: tile.height / 10, bottom: tile.height / 10 });
  const line = createCurve(plot, values, low, high);
  const [, baselineY] = createScale(plot, [0, 1, low, high])(0, Math.max(low, Math.min(high, zero)));
  const area = new Path2D(line);
  area.lineTo(tile.x + tile.width, baselineY);
  area.lineTo(tile.x, baselineY);

  drawEmptyTiles(context, [tile]);
  fillPath(context, area, pale.signed.colors[0]);
  withClip(context, { ...tile, height: baselineY - tile.y }, () =>
    fillPath(context, area, pale.signed.colors[255]),
  );
  strokePath(context, line, foreground, tile.width < SMALL_TILE_WIDTH ? 1 : 1.4);
}
