/** Run thumbnails, drawn from the visualizations already computed for the student's page. */

import { getMemberVisualizations } from "../../api/frame-decoder.ts";
import type { Visualization } from "../../api/types.ts";
import { listLoadedLabModules } from "../../features/lab-modules.ts";
import type { DrawFunction } from "../../plot/canvas.ts";
import { insetBox } from "../../plot/canvas.ts";
import { drawPredictions } from "../../plot/image-grid.ts";
import { drawPrediction } from "../../plot/model-output.ts";
import { toPlottedPoints } from "../../plot/points.ts";
import type { Thumbnail } from "../../plot/thumbnail.ts";
import { createLossThumbnail, drawDotsByClass, selectDrawing } from "../../plot/thumbnail.ts";

const MAX_POINT_COUNT = 150;
const MAX_MEMBER_COUNT = 4;

/** Lists the thumbnails in priority order. The first one whose visualizations are all available is drawn. */
function listThumbnails(): Thumbnail[] {
  return [
    { visualizationTypes: ["boundary", "points"], createDrawing: createBoundaryThumbnail },
    {
      visualizationTypes: ["guesses"],
      createDrawing: (predictions) => (context, box) => drawPredictions(context, box, predictions),
    },
    { visualizationTypes: ["members", "backdrops"], createDrawing: createComparisonThumbnail },
    ...listLoadedLabModules().flatMap((labModule) => labModule.thumbnails ?? []),
    { visualizationTypes: ["history"], createDrawing: createLossThumbnail },
  ];
}

export function listThumbnailVisualizationTypes(): string[] {
  return [...new Set(listThumbnails().flatMap(({ visualizationTypes }) => visualizationTypes))];
}

export function createThumbnail(visualizations: Record<string, Visualization>): DrawFunction | undefined {
  return selectDrawing(listThumbnails(), visualizations);
}

function createBoundaryThumbnail(boundary: Visualization, points: Visualization): DrawFunction {
  return (context, box) => {
    drawPrediction(context, box, boundary.arrays[""], points);
    const dots = toPlottedPoints(box, points);
    const sampledDots = dots.filter((_, index) => index % Math.ceil(dots.length / MAX_POINT_COUNT) === 0);
    if (points.info.task === "classification") drawDotsByClass(context, box, sampledDots);
    else if (points.info.dimensions === 1)
      drawDotsByClass(
        context,
        box,
        sampledDots.map(({ center }) => ({ center, target: 1 })),
      );
  };
}

function createComparisonThumbnail(members: Visualization, memberDatasets: Visualization): DrawFunction {
  return (context, box) => {
    const [width, height] = [box.width / 2, box.height / 2];
    for (let index = 0; index < MAX_MEMBER_COUNT; index++) {
      const [{ boundary }, { points }] = [
        getMemberVisualizations(members, index),
        getMemberVisualizations(memberDatasets, index),
      ];
      const cell = { x: box.x + (index % 2) * width, y: box.y + (index >> 1) * height, width, height };
      if (boundary && points)
        createBoundaryThumbnail(boundary, points)(context, insetBox(cell, { right: 1, bottom: 1 }));
    }
  };
}
