/** Computes the positions of a layered network's units, in CSS pixels. */

import type { Box } from "../../lib/geometry.ts";

/**
 * A column's bounding box, and tiles for as many of its first units as fit legibly. A wide layer is a grid,
 * filled row by row.
 */
export type ColumnLayout = Box & { tiles: Box[]; tilesPerRow: number };

// Distance from the left edge to the center of the first column, including space for its labels.
const LEFT_MARGIN = 62;
const RIGHT_MARGIN = 34;
const MIN_END_GAP = 48; // Minimum distance from the first or last column to its neighbor.
const MIN_COLUMN_SPACING = { single: 28, grid: 72 };
const MIN_TILE_SPACING = { single: 22, grid: 10 };
const MAX_TILE_SPACING = 56;
const MAX_TILE_COUNT = 256;
const MORE_BUTTON_HEIGHT = 22; // Height reserved below a grid that omits units.

/**
 * Computes the layout of every column. The result is wider than `width` if the network is too deep to fit.
 * Its `headerWidth` is the width available to a hidden column's header.
 * @param unitCounts units per column, from the inputs to the outputs
 * @param maxLabelLength characters in the longest input label
 */
export function computeLayout(unitCounts: number[], width: number, height: number, maxLabelLength: number) {
  const hasLabels = unitCounts[0] * MIN_TILE_SPACING.single <= height;
  const left = LEFT_MARGIN + (hasLabels ? Math.max(0, Math.min(5.5 * (maxLabelLength - 6), width / 6)) : 0);
  const gapCount = unitCounts.length - 1;
  const hasWideLayer = unitCounts.some((count) => count * MIN_TILE_SPACING.single > height);
  const minColumnSpacing = hasWideLayer ? MIN_COLUMN_SPACING.grid : MIN_COLUMN_SPACING.single;
  const minEndGap = Math.max(MIN_END_GAP, minColumnSpacing);
  const totalSpan = Math.max(width - left - RIGHT_MARGIN, 2 * minEndGap + (gapCount - 2) * minColumnSpacing);
  const endGap = Math.max(minEndGap, totalSpan / gapCount);
  const columnSpacing = gapCount > 2 ? (totalSpan - 2 * endGap) / (gapCount - 2) : endGap;
  const tileSpacing = Math.min(MAX_TILE_SPACING, height / 8, columnSpacing * 0.6);

  const columnLayouts = unitCounts.map((count, index) => {
    if (index === 0)
      return computeColumnLayout(
        count,
        left,
        2 * RIGHT_MARGIN,
        height,
        Math.min(44, height / 8, endGap * 0.62),
      );
    if (index < gapCount)
      return computeColumnLayout(
        count,
        left + endGap + (index - 1) * columnSpacing,
        columnSpacing * 0.68,
        height,
        tileSpacing,
      );
    return computeColumnLayout(
      count,
      left + totalSpan,
      2 * RIGHT_MARGIN,
      height,
      Math.min(count > 1 ? 60 : 76, endGap * 0.8),
    );
  });
  return {
    columnLayouts,
    width: left + totalSpan + RIGHT_MARGIN,
    headerWidth: Math.min(columnSpacing, 2 * (endGap - RIGHT_MARGIN) + 8),
  };
}

function computeColumnLayout(
  count: number,
  centerX: number,
  maxWidth: number,
  height: number,
  maxTileSpacing: number,
): ColumnLayout {
  const isSingleColumn = count * MIN_TILE_SPACING.single <= height;
  const { tilesPerRow, tileSpacing, tileCount } = isSingleColumn
    ? { tilesPerRow: 1, tileSpacing: Math.min(maxTileSpacing, height / count), tileCount: count }
    : computeTileGrid(count, maxWidth, height);
  // Spread small tiles vertically, so that their edges stay distinguishable.
  const rowSpacing = isSingleColumn
    ? Math.max(tileSpacing, Math.min(height / 8, height / count, MAX_TILE_SPACING))
    : tileSpacing;
  const tileSize = isSingleColumn ? Math.round(tileSpacing * 0.85) : tileSpacing - (tileSpacing > 16 ? 2 : 1);
  const rowCount = Math.ceil(tileCount / tilesPerRow);
  const box = {
    width: (tilesPerRow - 1) * tileSpacing + tileSize,
    height: Math.round((rowCount - 1) * rowSpacing) + tileSize,
  };
  const x = Math.round(centerX - box.width / 2);
  const y = Math.round((height - (tileCount < count ? MORE_BUTTON_HEIGHT : 0) - box.height) / 2);
  const tiles = Array.from({ length: tileCount }, (_, unit) => ({
    x: x + (unit % tilesPerRow) * tileSpacing,
    y: Math.round(y + Math.floor(unit / tilesPerRow) * rowSpacing),
    width: tileSize,
    height: tileSize,
  }));
  return { x, y, ...box, tiles, tilesPerRow };
}

/** Finds the largest tiles that fit every unit, or else uses the smallest legible tiles. */
function computeTileGrid(count: number, maxWidth: number, height: number) {
  const requestedCount = Math.min(count, MAX_TILE_COUNT);
  const countFittingTiles = (tileSpacing: number, gridHeight: number) =>
    Math.floor(maxWidth / tileSpacing) * Math.floor(gridHeight / tileSpacing);
  const gridHeight =
    requestedCount === count && countFittingTiles(MIN_TILE_SPACING.grid, height) >= count
      ? height
      : height - MORE_BUTTON_HEIGHT;
  let tileSpacing = 32;
  while (tileSpacing > MIN_TILE_SPACING.grid && countFittingTiles(tileSpacing, gridHeight) < requestedCount)
    tileSpacing--;
  const tileCount = Math.min(requestedCount, countFittingTiles(tileSpacing, gridHeight));
  return { tileSpacing, tileCount, tilesPerRow: Math.ceil(tileCount / Math.floor(gridHeight / tileSpacing)) };
}
