/** Plots the perceptron's points, decision boundary and next update. */

import { toRows } from "../../api/frame-decoder.ts";
import type { Visualization } from "../../api/types.ts";
import { bindTabs } from "../../controls/toggles.ts";
import { queryRequired } from "../../lib/dom.ts";
import type { Box } from "../../lib/geometry.ts";
import { t } from "../../lib/i18n.ts";
import { addArrowKeyListener, clamp, roundToDecimals, toDataCoordinates } from "../../lib/pointer.ts";
import { bindEmptyState } from "../../panels/empty-state.ts";
import { createArrow } from "../../plot/arrow.ts";
import type { PixelScale } from "../../plot/axes.ts";
import { createScale, drawAxes } from "../../plot/axes.ts";
import type { Context2D } from "../../plot/canvas.ts";
import {
  createCanvasRenderer,
  createDiscs,
  createPolyline,
  drawLabel,
  fillPath,
  fitSquare,
  strokePath,
  withClip,
} from "../../plot/canvas.ts";
import { getPalette } from "../../plot/colors.ts";
import { createLegendRenderer } from "../../plot/legend.ts";
import type { Actions } from "../../run/actions.ts";
import { computeHalfPlanes, drawHalfPlanes } from "./hyperplane.ts";
import { drawPoint, getPlotBox } from "./plot-helpers.ts";
import type { NeuronsStore, PerceptronUpdate } from "./state.ts";

const TRANSITION_MS = 180; // Duration of the decision boundary's animation.
const REDUCED_MOTION = matchMedia("(prefers-reduced-motion: reduce)");

const toPlane = ([bias, ...weights]: number[]) => ({ weights, bias });
const getExtent = ({ info: { reach: axisLimit } }: Visualization) => [
  -axisLimit,
  axisLimit,
  -axisLimit,
  axisLimit,
];

export function mountPerceptronPlot(root: HTMLElement, store: NeuronsStore, actions: Actions) {
  const canvas = queryRequired(root, "canvas", HTMLCanvasElement);
  const render = createCanvasRenderer(canvas, 0.5);
  const showLegend = createLegendRenderer(queryRequired(root, ".legend"));
  let box = { x: 0, y: 0, width: 1, height: 1 };

  bindTabs(root, store, "brush");
  bindPointEditing(canvas, store, actions, () => box);
  animateWeights(store);

  bindEmptyState(root, store, "separation");
  store.watch(
    ["separation", "correction", "animatedWeights", "cursor", "theme"],
    (separation, correction, w, cursor) => {
      const { foreground, error: errorColor, classes } = getPalette();
      showLegend([
        { name: "w·x = 0", shape: "line", fill: foreground },
        { name: t("after the next update"), shape: "dashes", fill: classes[2] },
        { name: t("misclassified"), shape: "ring", fill: errorColor },
        t("Click to add or remove a point."),
      ]);
      render((context, bounds) => {
        const extent = getExtent(separation);
        box = fitSquare(getPlotBox(bounds));
        const toPixels = createScale(box, extent);
        withClip(context, box, () => {
          drawHalfPlanes(context, toPixels, extent, toPlane(w));
          if (!separation.info.separable) drawOverlappingHulls(context, toPixels, separation);
          drawUpdate(context, toPixels, extent, w, correction.info.next);
        });
        drawAxes(context, box, extent, ["x₁", "x₂"]);
        drawPoints(context, toPixels, separation, correction, box.width);
        const { meeting: hullIntersection } = separation.info;
        if (hullIntersection)
          fillPath(context, createDiscs([toPixels(hullIntersection[0], hullIntersection[1])], 4), foreground);
        const labelScale = 0.6 * Math.min(1, extent[1] / Math.hypot(w[1], w[2])); // w may extend beyond the plot.
        const [x, y] = toPixels(labelScale * w[1], labelScale * w[2]);
        if (w[1] || w[2]) drawLabel(context, "w", x, y, { halo: true, size: 15 });
        if (cursor) strokePath(context, createDiscs([toPixels(cursor[0], cursor[1])], 6), foreground, 2);
      });
    },
  );
}

/** Interpolates the displayed weights in the store from the previous weights to the current ones. */
function animateWeights(store: NeuronsStore) {
  let frameId = 0;
  store.watch(["correction"], ({ info: { w } }: Visualization) => {
    const [from, startTime] = [store.get("animatedWeights") ?? w, performance.now()];
    const skipAnimation =
      REDUCED_MOTION.matches || (store.get("run").state === "playing" && (store.get("speed") ?? 60) > 5);
    function updateFrame() {
      const progress = skipAnimation ? 1 : Math.min(1, (performance.now() - startTime) / TRANSITION_MS);
      store.set({
        animatedWeights: w.map((to: number, index: number) => to + (from[index] - to) * (1 - progress) ** 2),
      });
      if (progress < 1) frameId = requestAnimationFrame(updateFrame);
    }
    cancelAnimationFrame(frameId);
    updateFrame();
  });
}

/** A click, or Enter at the keyboard cursor, removes the point at that position or adds one. */
function bindPointEditing(
  canvas: HTMLCanvasElement,
  store: NeuronsStore,
  actions: Actions,
  getBox: () => Box,
) {
  function togglePoint(position: number[]) {
    const { arrays, info } = store.get("separation");
    const { data } = store.get("spec");
    // Prefer the spec, which is newer than the visualization while the server processes the last click.
    const isInlineData = data.name === "inline" && !data.standardize;
    const x: number[][] = isInlineData
      ? data.x
      : toRows(arrays.x).map((point) => point.map((value) => roundToDecimals(value, 2)));
    const y = [...(isInlineData ? data.y : arrays.y.data)];
    const distances = x.map(([x1, x2]) => Math.hypot(x1 - position[0], x2 - position[1]));
    const nearestIndex = distances.indexOf(Math.min(...distances));
    const isHit = distances[nearestIndex] < info.reach / 30;
    if (isHit && x.length === 1) return;
    const points = isHit
      ? { x: x.toSpliced(nearestIndex, 1), y: y.toSpliced(nearestIndex, 1) }
      : {
          x: [...x, position.map((value) => roundToDecimals(value, 1))],
          y: [...y, Number(store.get("brush"))],
        };
    actions.edit({ data: { name: "inline", ...points } });
  }

  store.set({ cursor: null });
  canvas.onclick = (event) =>
    togglePoint(toDataCoordinates(event, getBox(), getExtent(store.get("separation"))));
  canvas.onblur = () => store.set({ cursor: null });
  canvas.onkeydown = ({ key }) => void (key === "Enter" && togglePoint(store.get("cursor") ?? [0, 0]));
  addArrowKeyListener(canvas, (dx, dy) => {
    const [{ reach: axisLimit }, from] = [store.get("separation").info, store.get("cursor") ?? [0, 0]];
    store.set({
      cursor: [dx, dy].map((step, axis) =>
        clamp(from[axis] + (step * axisLimit) / 30, -axisLimit, axisLimit),
      ),
    });
  });
}

/** Draws the overlapping convex hulls that prove that the classes are not linearly separable. */
function drawOverlappingHulls(context: Context2D, toPixels: PixelScale, { arrays, info }: Visualization) {
  const { classes } = getPalette();
  const points = toRows(arrays.x);
  for (const y of [0, 1]) {
    const classIndices = (info.witnesses as number[]).filter((index) => arrays.y.data[index] === y);
    const hull = createPolyline(classIndices.map((index) => toPixels(points[index][0], points[index][1])));
    hull.closePath();
    fillPath(context, hull, `${classes[y]}38`);
    strokePath(context, hull, classes[y], 2.5);
  }
}

function drawUpdate(
  context: Context2D,
  toPixels: PixelScale,
  extent: number[],
  w: number[],
  nextUpdate: PerceptronUpdate | null,
) {
  const { foreground, classes, borderStrong } = getPalette();
  const [origin, tip] = [toPixels(0, 0), toPixels(w[1], w[2])];
  strokePath(context, createPolyline([toPixels(extent[0], 0), toPixels(extent[1], 0)]), `${borderStrong}50`);
  strokePath(context, createPolyline([toPixels(0, extent[2]), toPixels(0, extent[3])]), `${borderStrong}50`);
  if (nextUpdate) {
    const [color, updatedTip] = [
      classes[Number(nextUpdate.sign > 0)],
      toPixels(nextUpdate.w[1], nextUpdate.w[2]),
    ];
    context.setLineDash([6, 6]);
    strokePath(context, computeHalfPlanes(toPixels, extent, toPlane(nextUpdate.w)).boundary, classes[2], 2);
    context.setLineDash([1, 5]);
    strokePath(context, createPolyline([origin, toPixels(nextUpdate.x[1], nextUpdate.x[2])]), color, 2);
    context.setLineDash([]);
    strokePath(context, createArrow(tip, updatedTip, 10), color, 2.5);
    strokePath(context, createArrow(origin, updatedTip, 10), classes[2], 2.5);
  }
  strokePath(context, createArrow(origin, tip, 11), foreground, 3);
}

function drawPoints(
  context: Context2D,
  toPixels: PixelScale,
  { arrays: { x, y } }: Visualization,
  { arrays: { wrong: misclassified }, info: { next: nextUpdate } }: Visualization,
  width: number,
) {
  const { error: errorColor, foreground } = getPalette();
  const positions = toRows(x).map(([x1, x2]) => toPixels(x1, x2));
  const radius = clamp((width + 200) / 17 / Math.sqrt(positions.length), 2, 11);
  for (const [index, position] of positions.entries()) drawPoint(context, position, radius, y.data[index]);
  strokePath(
    context,
    createDiscs(
      positions.filter((_, index) => misclassified.data[index]),
      radius * 1.35,
    ),
    errorColor,
    radius / 5,
  );
  const position = positions[nextUpdate?.point];
  if (!position) return;
  strokePath(context, createDiscs([position], radius + 7), foreground, 2.5);
  drawLabel(context, "x", position[0] + radius + 13, position[1] - radius - 6, { halo: true, size: 15 });
}
