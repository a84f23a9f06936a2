/** Draws one update, magnified. The server computes the vectors; this module places them head to tail. */

import type { Box } from "../../lib/geometry.ts";
import { t } from "../../lib/i18n.ts";
import { formatShort, getMinMax } from "../../lib/number-format.ts";
import { createArrow } from "../../plot/arrow.ts";
import type { Context2D } from "../../plot/canvas.ts";
import { createDiscs, createPolyline, drawLabel, fillPath, insetBox, strokePath } from "../../plot/canvas.ts";
import { getPalette } from "../../plot/colors.ts";
import type { LegendItem } from "../../plot/legend.ts";

type UpdateVectors = {
  step: number[];
  push: number[];
  velocity: number[] | null;
  ahead: number[] | null;
  scale: number[] | null;
};
/** Coordinates are relative to θ. */
type Arrow = {
  name: string;
  from: number[];
  delta: number[];
  color: string;
  shape: "line" | "dashes" | "dot";
};

const ORIGIN = [0, 0];

export function buildArrows(
  { step, push: gradientStep, velocity, ahead: lookahead, scale }: UpdateVectors,
  axes: string[],
): Arrow[] {
  const { foreground, borderStrong, classes } = getPalette();
  const arrows: Arrow[] = [];
  const addArrow = (
    name: string,
    from: number[],
    delta: number[],
    color: string,
    shape: Arrow["shape"] = "line",
  ) => arrows.push({ name, from, delta, color, shape });

  addArrow(t("update"), ORIGIN, step, foreground);
  if (velocity) addArrow(t("velocity"), ORIGIN, velocity, classes[1]);
  if (scale) {
    // Adaptive optimizers normalize the gradient's magnitude, so draw only its direction, scaled to the
    // update.
    const lengthRatio = (0.7 * Math.hypot(...step)) / Math.hypot(...gradientStep) || 0;
    addArrow(
      t("−gradient"),
      ORIGIN,
      gradientStep.map((component) => component * lengthRatio),
      classes[0],
    );
    const [xLabel, yLabel] = axes.map((axis, index) =>
      t("{axis} rate {rate}", { axis, rate: formatShort(scale[index]) }),
    );
    addArrow(xLabel, ORIGIN, [step[0], 0], borderStrong, "dashes");
    addArrow(yLabel, [step[0], 0], [0, step[1]], borderStrong, "dashes");
  } else {
    addArrow(t("−η × gradient"), velocity ?? ORIGIN, gradientStep, classes[0]);
  }
  if (lookahead && velocity) addArrow(t("look-ahead"), velocity, ORIGIN, classes[3], "dot");
  return arrows;
}

export const toLegendItems = (arrows: Arrow[]): LegendItem[] =>
  arrows.map(({ name, shape, color }) => ({ name, shape, fill: color }));

/**
 * Draws `arrows` scaled to fill `bounds`. They are normalized by the surface's extent, so that their
 * directions match the surface plot.
 */
export function drawArrows(
  context: Context2D,
  bounds: Box,
  arrows: Arrow[],
  [left, right, bottom, top]: number[],
) {
  const { foreground, panelBackground } = getPalette();
  const box = insetBox(bounds, { left: 16, right: 16, top: 14, bottom: 14 });
  const endpoints = arrows.map(({ from, delta }) =>
    [from, [from[0] + delta[0], from[1] + delta[1]]].map(([x, y]) => [
      x / (right - left),
      -y / (top - bottom),
    ]),
  );
  const [xRange, yRange] = [0, 1].map((axis) => getMinMax(endpoints.flat().map((point) => point[axis])));
  const zoom = Math.min(box.width / (xRange[1] - xRange[0]), box.height / (yRange[1] - yRange[0]));
  const [centerX, centerY] = [box.x + box.width / 2, box.y + box.height / 2];
  if (!Number.isFinite(zoom)) return drawLabel(context, t("stationary"), centerX, centerY);
  const toPixels = ([x, y]: number[]) => [
    centerX + (x - (xRange[0] + xRange[1]) / 2) * zoom,
    centerY + (y - (yRange[0] + yRange[1]) / 2) * zoom,
  ];

  for (const [index, { color, shape }] of arrows.entries()) {
    const [tail, tip] = endpoints[index].map(toPixels);
    context.setLineDash(shape === "dashes" ? [3, 4] : []);
    if (shape === "dot") strokePath(context, createDiscs([tip], 6), color, 2);
    else if (shape === "dashes") strokePath(context, createPolyline([tail, tip]), color, 1.25);
    // The update is the widest arrow, so that it stays visible under a parallel component.
    else strokePath(context, createArrow(tail, tip), color, index ? 2 : 4.5);
  }
  context.setLineDash([]);
  const [x, y] = toPixels(ORIGIN);
  fillPath(context, createDiscs([[x, y]], 8), foreground);
  drawLabel(context, "θ", x, y + 0.5, { color: panelBackground, size: 12 });
}
