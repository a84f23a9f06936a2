/** Panels of the sigmoid neuron page: the parameters w and b, the fitted curve, and the error surface. */

import { getByName } from "../../api/catalog.ts";
import { toRows } from "../../api/frame-decoder.ts";
import type { RunHistory, Tensor, Visualization } from "../../api/types.ts";
import { createInput } from "../../controls/field.ts";
import { createFormula } from "../../controls/formula.ts";
import { createSpecControls, groupControls } from "../../controls/spec-binding.ts";
import { bindToggle } from "../../controls/toggles.ts";
import { queryRequired, setText } from "../../lib/dom.ts";
import type { Box } from "../../lib/geometry.ts";
import { t } from "../../lib/i18n.ts";
import { formatNumber, formatShort } from "../../lib/number-format.ts";
import {
  addArrowKeyListener,
  addDragListener,
  clamp,
  roundToDecimals,
  toDataCoordinates,
} from "../../lib/pointer.ts";
import { createArrow } from "../../plot/arrow.ts";
import type { PixelScale } from "../../plot/axes.ts";
import { createScale, drawAxes, drawGridlines } from "../../plot/axes.ts";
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
import { createColorbar, createLegendRenderer } from "../../plot/legend.ts";
import { createCurve } from "../../plot/model-output.ts";
import { bindOrbitControls } from "../../plot/surface-3d.ts";
import { createTrajectoryPlot } from "../../plot/trajectories.ts";
import type { Actions } from "../../run/actions.ts";
import { getCatalogEntry } from "./dataset-picker.ts";
import { formatRounded, formatWeightedSum } from "./notation.ts";
import { getPlotBox } from "./plot-helpers.ts";
import type { NeuronsStore } from "./state.ts";

const PARAMETER_LABELS = [
  { label: t("Weight w"), about: t("How steep the curve is. A negative weight makes it fall.") },
  { label: t("Bias b"), about: t("Shifts the curve sideways. It crosses one half at x = −b/w.") },
];

/** Returns (w, b): the dragged values until the server is in sync, otherwise the run's. */
function getCurrentPoint(store: NeuronsStore): number[] {
  const { x, y } = store.get("run").metrics;
  const draggedPoint = store.get("draggedPoint");
  return draggedPoint && !store.get("isSynced") ? draggedPoint : ([x, y] as number[]);
}

/** Restarts the run at `point`. */
function restartAt(store: NeuronsStore, actions: Actions, point: number[]) {
  const start = point.map((value) => roundToDecimals(value, 2));
  store.set({ draggedPoint: start });
  if (store.get("run").state === "playing") actions.pause();
  actions.edit({ start, weights: undefined }, { restart: true });
}

export function mountSigmoidParameters(root: HTMLElement, store: NeuronsStore, actions: Actions) {
  const sliders = PARAMETER_LABELS.map((labels, axis) => {
    const slider = createInput(
      { ...labels, name: "start", type: "number", default: 0, slider: { min: -5, max: 5, log: false } },
      (value: number) => restartAt(store, actions, getCurrentPoint(store).with(axis, value)),
    );
    slider.element.dataset.control = `start.${axis}`;
    queryRequired(root, ".fields").append(slider.element);
    return slider;
  });

  store.watch(["catalog"], () => {
    const learningRateSetting = getByName(
      getCatalogEntry(store, "optimizers", "sgd").settings,
      "learning_rate",
    );
    const form = groupControls([
      createSpecControls(store, actions).createField(learningRateSetting, "optimizer.learning_rate"),
    ]);
    queryRequired(root, ".model").append(
      createFormula("surfaces", getCatalogEntry(store, "surfaces", "sigmoid_neuron")),
    );
    queryRequired(root, ".descent").append(form.element);
    store.watch(["spec"], form.show);
  });
  store.watch(["run", "isSynced"], (_, isSynced) => {
    if (isSynced) store.set({ draggedPoint: null });
    for (const [axis, value] of getCurrentPoint(store).entries())
      sliders[axis].show(roundToDecimals(value, 2));
  });
  store.watch(["update"], ({ info: { point, gradient, step } }) => {
    for (const [name, values] of Object.entries({ point, gradient, step }))
      for (const [axis, cell] of root.querySelectorAll(`.${name} td`).entries())
        setText(cell, formatNumber(values[axis]));
  });
}

/** Plots the curve and the examples. Dragging horizontally shifts the curve, and dragging up increases w. */
export function mountSigmoidFit(root: HTMLElement, store: NeuronsStore, actions: Actions) {
  const canvas = queryRequired(root, "canvas", HTMLCanvasElement);
  const render = createCanvasRenderer(canvas, 0.5);
  let box = { x: 0, y: 0, width: 1, height: 1 };
  let dragStart = { at: [0, 0], point: [0, 0] };

  addDragListener(canvas, (event, isStart) => {
    const pointer = toDataCoordinates(event, box, store.get("fit").info.extent);
    if (isStart) dragStart = { at: pointer, point: getCurrentPoint(store) };
    const [w, b] = dragStart.point;
    const newWeight = clamp(w + 8 * (pointer[1] - dragStart.at[1]), -6, 6);
    // The curve pivots about the point where the drag started, and that point follows the pointer.
    if (!isStart)
      restartAt(store, actions, [newWeight, clamp(w * dragStart.at[0] + b - newWeight * pointer[0], -6, 6)]);
  });
  store.watch(["fit", "run", "theme"], (visualization, { metrics }) => {
    setText(
      queryRequired(root, ".note"),
      `ŷ = σ(${formatWeightedSum([metrics.x as number], metrics.y as number, ["x"])})`,
    );
    setText(queryRequired(root, "[data-metric=train_loss]"), formatNumber(metrics.train_loss));
    setText(queryRequired(root, "[data-metric=slope]"), formatNumber(metrics.slope));
    render((context, bounds) => {
      box = getPlotBox(bounds);
      drawFit(context, box, visualization);
    });
  });
}

function drawFit(context: Context2D, box: Box, { arrays, info: { extent } }: Visualization) {
  const { classes, foreground, panelBackground } = getPalette();
  const toPixels = createScale(box, extent);
  drawGridlines(context, box, extent[2], extent[3]);
  drawAxes(context, box, extent, ["x", "y"]);
  withClip(context, box, () =>
    strokePath(context, createCurve(box, arrays[""].data, extent[2], extent[3]), classes[1], 3.5),
  );
  for (const [index, [x, y]] of toRows(arrays.points).entries()) {
    const prediction = arrays.predictions.data[index];
    const [position, predictedPosition] = [toPixels(x, y), toPixels(x, prediction)];
    strokePath(context, createPolyline([position, predictedPosition]), classes[0], 3);
    fillPath(context, createDiscs([predictedPosition], 4.5), classes[1]);
    fillPath(context, createDiscs([position], 8), panelBackground);
    fillPath(context, createDiscs([position], 6), foreground);
    drawLabel(context, `y = ${formatRounded(y)}`, position[0] - 13, position[1] - 6, {
      align: "right",
      halo: true,
      size: 12,
    });
    drawLabel(context, `ŷ = ${prediction.toFixed(3)}`, predictedPosition[0] + 10, predictedPosition[1] + 17, {
      align: "left",
      halo: true,
      size: 12,
      color: classes[1],
    });
  }
}

/** Shows the error surface with the descent trajectory and the negative gradient. */
export function mountErrorSurface(root: HTMLElement, store: NeuronsStore, actions: Actions) {
  const [contourCanvas, surfaceCanvas] = root.querySelectorAll("canvas");
  const [renderContours, renderSurface] = [
    createCanvasRenderer(contourCanvas, 0.5),
    createCanvasRenderer(surfaceCanvas, 0.3),
  ];
  const showLegend = createLegendRenderer(queryRequired(root, ".legend"));
  let box = { x: 0, y: 0, width: 1, height: 1 };
  let createDrawFunction: ReturnType<typeof createTrajectoryPlot>;

  bindToggle(root, store, "is3d");
  bindOrbitControls(surfaceCanvas, (camera) => store.set({ camera }));
  addDragListener(contourCanvas, (event) =>
    restartAt(store, actions, toDataCoordinates(event, box, store.get("heights").info.extent)),
  );
  addArrowKeyListener(contourCanvas, (dx, dy) =>
    restartAt(
      store,
      actions,
      getCurrentPoint(store).map((value, axis) => clamp(value + [dx, dy][axis] / 10, -6, 6)),
    ),
  );

  store.watch(["heights", "is3d", "camera", "theme"], ({ arrays, info }, is3d, camera) => {
    createDrawFunction = createTrajectoryPlot(toHeightMap(arrays[""], info.high), is3d ? camera : undefined);
    [contourCanvas.hidden, surfaceCanvas.hidden] = [is3d, !is3d];
    const colorbarItems = createColorbar(
      formatShort(roundToDecimals(info.low, 3)),
      getPalette().lossColormap,
      formatShort(info.high),
    );
    showLegend([t("Loss"), ...colorbarItems, is3d ? t("drag to rotate") : t("Drag the point.")]);
  });
  store.watch(
    ["heights", "update", "history", "is3d", "camera", "theme"],
    ({ info }, update, history, is3d) => {
      const toFractions = createScale({ x: 0, y: 1, width: 1, height: -1 }, info.extent);
      const { point, push: descentStep } = update.info;
      const points = [...getTrajectory(history, store.get("run").step), point].map(([w, b]) =>
        toFractions(w, b),
      );
      const drawTrajectory = createDrawFunction([{ points, color: getPalette().foreground }]);
      if (is3d) return renderSurface(drawTrajectory);
      renderContours((context, bounds) => {
        box = fitSquare(getPlotBox(bounds));
        withClip(context, box, () => drawTrajectory(context, box));
        drawAxes(context, box, info.extent, info.axes);
        withClip(context, box, () => drawHandle(context, createScale(box, info.extent), point, descentStep));
      });
    },
  );
}

/** Maps each loss to the height √(loss / maxLoss), so that both the plateaus and the valley are visible. */
function toHeightMap({ shape: [sideLength], data }: Tensor, maxLoss: number) {
  return { side: sideLength, values: Float32Array.from(data, (loss) => Math.sqrt(loss / maxLoss)) };
}

function getTrajectory({ columns, rows }: RunHistory, step: number) {
  return rows
    .filter((row) => row[0] < step)
    .map((row) => ["x", "y"].map((name) => row[columns.indexOf(name)]));
}

/**
 * Draws the draggable point and the negative gradient's direction. The arrow has a fixed length, because the
 * true step is too small to see on a plateau.
 */
function drawHandle(context: Context2D, toPixels: PixelScale, [w, b]: number[], descentStep: number[]) {
  const { classes, panelBackground } = getPalette();
  const [position, length] = [toPixels(w, b), Math.hypot(...descentStep)];
  if (length > 1e-7) {
    const tip = toPixels(w + (1.2 * descentStep[0]) / length, b + (1.2 * descentStep[1]) / length);
    strokePath(context, createArrow(position, tip, 10), panelBackground, 6);
    strokePath(context, createArrow(position, tip, 10), classes[0], 3);
    drawLabel(context, t("−gradient"), tip[0], tip[1] + (descentStep[1] > 0 ? -13 : 13), { halo: true });
  }
  fillPath(context, createDiscs([position], 10), panelBackground);
  fillPath(context, createDiscs([position], 7.5), classes[1]);
}
