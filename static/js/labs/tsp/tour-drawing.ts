/** Draws cities and the tour edges between them. */

import { toRows } from "../../api/frame-decoder.ts";
import type { Tensor } from "../../api/types.ts";
import type { Box } from "../../lib/geometry.ts";
import { formatPercent, getMinMax } from "../../lib/number-format.ts";
import { createScale } from "../../plot/axes.ts";
import type { Context2D } from "../../plot/canvas.ts";
import { createDiscs, createPolyline, drawLabel, fillPath, strokePath } from "../../plot/canvas.ts";
import { getPalette } from "../../plot/colors.ts";

const MIN_EDGE_STRENGTH = 0.03;

export const getCityLetter = (city: number) => "ABCDEFGHIJKLMNOPQRSTUVWXYZabcd"[city];

/** Formats a tour's excess length as a percentage. `ratio` is its length divided by the optimal length. */
export const formatExcess = (ratio: number) => (ratio < 1.001 ? "<0.1%" : formatPercent(ratio - 1));

/** Returns 0 to 100 on both axes, or the cities' bounding square if they use another scale. */
export function getMapExtent(cities: number[][]) {
  const [low, high] = getMinMax(cities.flat());
  if (low >= 0 && high <= 100 && high > 10) return [0, 100, 0, 100];
  const [[left, right], [bottom, top]] = [0, 1].map((axis) => getMinMax(cities.map((city) => city[axis])));
  const side = Math.max(right - left, top - bottom) || 1;
  return [left + right - side, left + right + side, bottom + top - side, bottom + top + side].map(
    (x) => x / 2,
  );
}

export function toCityPixels(box: Box, cities: number[][], extent = getMapExtent(cities)): number[][] {
  const toPixels = createScale(box, extent);
  return cities.map(([x, y]) => toPixels(x, y));
}

/** Draws each edge with an opacity and width that grow with its strength in the network's output. */
export function drawTourEdges(
  context: Context2D,
  positions: number[][],
  edgeStrengths: Tensor,
  width: number,
) {
  for (const [from, row] of toRows(edgeStrengths).entries()) {
    for (const [to, strength] of row.slice(0, from).entries()) {
      if (strength < MIN_EDGE_STRENGTH) continue;
      context.globalAlpha = Math.min(1, strength);
      strokePath(
        context,
        createPolyline([positions[from], positions[to]]),
        getPalette().classes[1],
        width * (0.3 + 0.7 * context.globalAlpha),
      );
    }
  }
  context.globalAlpha = 1;
}

export function drawCities(
  context: Context2D,
  positions: number[][],
  radius: number,
  isInvalid: boolean[] = [],
) {
  const { foreground, panelBackground, error: errorColor } = getPalette();
  for (const [city, position] of positions.entries()) {
    fillPath(context, createDiscs([position], radius), isInvalid[city] ? errorColor : foreground);
    if (isInvalid[city]) strokePath(context, createDiscs([position], radius + 4), errorColor, 2);
    drawLabel(context, getCityLetter(city), position[0], position[1] + 0.5, {
      color: panelBackground,
      size: 1.2 * radius,
    });
  }
}
