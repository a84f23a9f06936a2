/** Draws the `points` visualization: the dataset's examples. */

import type { Visualization } from "../api/types.ts";
import type { Box } from "../lib/geometry.ts";
import { createScale } from "./axes.ts";
import type { Context2D } from "./canvas.ts";
import { createDiscs, drawLabel, fillPath, truncateText, withClip } from "./canvas.ts";
import { getPalette, toColorIndex } from "./colors.ts";
import { getPlotExtent, isClassification } from "./model-output.ts";

type PlottedPoint = { center: number[]; target: number; test: boolean; validation: boolean };

/**
 * Draws training points as discs, test points as rings, and validation points as rings with a dot.
 * @param visibleSplits `test` also covers the validation points
 */
export function drawPoints(
  context: Context2D,
  box: Box,
  points: Visualization,
  visibleSplits: { train: boolean; test: boolean },
) {
  const { classes, strong, panelBackground, borderStrong, foreground } = getPalette();
  const { dimensions, range } = points.info;
  const allPoints = toPlottedPoints(box, points);
  const visiblePoints = allPoints.filter(({ test, validation }) =>
    test || validation ? visibleSplits.test : visibleSplits.train,
  );
  const radius = Math.max(
    1.2,
    Math.min(5, (box.width / 100) * Math.min(1.4, (500 / allPoints.length) ** 0.25)),
  );
  const isColoredByValue = !isClassification(points) && dimensions > 1;

  function getColor(target: number) {
    if (isColoredByValue)
      return strong.signed.colors[toColorIndex((target - range[0]) / (range[1] - range[0] || 1))];
    return classes[isClassification(points) ? target % classes.length : 1];
  }

  withClip(context, box, () => {
    // Draw all outlines first, or they would cover nearby points. Mid-range values are pale, so they need a
    // dark outline.
    for (const { center } of visiblePoints)
      fillPath(
        context,
        createDiscs([center], radius + 0.7),
        isColoredByValue ? borderStrong : panelBackground,
      );
    for (const { center, target, test, validation } of visiblePoints) {
      fillPath(context, createDiscs([center], radius), getColor(target));
      if (test || validation) fillPath(context, createDiscs([center], radius * 0.56), panelBackground);
      if (validation) fillPath(context, createDiscs([center], radius * 0.3), foreground);
    }
    const { labels } = points.info;
    const canFitLabels = box.width > 180 || labels.every((name: string) => name.length <= 2);
    if (labels.length > 2 && labels.length <= 20 && canFitLabels)
      drawClassLabels(context, visiblePoints, labels);
  });
}

export function toPlottedPoints(box: Box, points: Visualization): PlottedPoint[] {
  const { x, y, test, validation } = points.arrays;
  const toPixels = createScale(box, getPlotExtent(points));
  // In 1-D, a multiclass point is plotted at y = 1, the target value of its class's probability curve.
  const isMulticlass = isClassification(points) && points.info.classes > 2;
  return Array.from(y.data, (target, index) => ({
    center:
      points.info.dimensions === 1
        ? toPixels(x.data[index], isMulticlass ? 1 : target)
        : toPixels(x.data[2 * index], x.data[2 * index + 1]),
    target,
    test: test.data[index] > 0,
    validation: validation?.data[index] > 0,
  }));
}

/** Labels one point of each class, because color alone cannot distinguish many classes. */
function drawClassLabels(context: Context2D, visiblePoints: PlottedPoint[], labels: string[]) {
  for (const classIndex of new Set(visiblePoints.map(({ target }) => target))) {
    const centers = visiblePoints.filter(({ target }) => target === classIndex).map(({ center }) => center);
    const centroid = [0, 1].map(
      (axis) => centers.reduce((sum, center) => sum + center[axis], 0) / centers.length,
    );
    const getDistance = ([x, y]: number[]) => Math.hypot(x - centroid[0], y - centroid[1]);
    // Use the point one third of the way through the distance order: for a ring-shaped class, the point
    // nearest the centroid lies on the inner edge.
    const [x, y] = centers.sort((a, b) => getDistance(a) - getDistance(b))[Math.floor(centers.length / 3)];
    if (labels[classIndex].length <= 2)
      fillPath(context, createDiscs([[x, y]], 7.5), getPalette().panelBackground);
    drawLabel(context, truncateText(labels[classIndex], 80), x, y + 0.5, { halo: true });
  }
}
