import { toRows } from "../../api/frame-decoder.ts";
import type { Visualization } from "../../api/types.ts";
import { createScale } from "../../plot/axes.ts";
import type { DrawFunction } from "../../plot/canvas.ts";
import { createPolyline, strokePath } from "../../plot/canvas.ts";
import { getPalette } from "../../plot/colors.ts";
import { drawDotsByClass } from "../../plot/thumbnail.ts";

/** Draws a perceptron's points and decision boundary. */
export function createPerceptronThumbnail(
  { arrays: { x, y }, info: { reach: axisLimit } }: Visualization,
  { info: { w } }: Visualization,
): DrawFunction {
  return (context, box) => {
    const toPixels = createScale(box, [-axisLimit, axisLimit, -axisLimit, axisLimit]);
    const endpoints = [-axisLimit, axisLimit].map((coordinate) =>
      Math.abs(w[2]) > Math.abs(w[1])
        ? toPixels(coordinate, -(w[0] + w[1] * coordinate) / w[2])
        : toPixels(-(w[0] + w[2] * coordinate) / w[1], coordinate),
    );
    strokePath(context, createPolyline(endpoints), getPalette().foreground, 1.5);
    drawDotsByClass(
      context,
      box,
      toRows(x).map(([x1, x2], index) => ({ center: toPixels(x1, x2), target: y.data[index] })),
    );
  };
}
