import { formatMetric } from "../api/lab-catalog.ts";
import type { Run, Visualization } from "../api/types.ts";
import { bindToggle } from "../controls/toggles.ts";
import { queryRequired, setText } from "../lib/dom.ts";
import type { Box } from "../lib/geometry.ts";
import { t } from "../lib/i18n.ts";
import { formatShort } from "../lib/number-format.ts";
import { computeAxisMargin, createScale, drawAxes, drawGridlines } from "../plot/axes.ts";
import type { Context2D, DrawFunction } from "../plot/canvas.ts";
import {
  cacheDrawing,
  createCanvasRenderer,
  fitSquare,
  insetBox,
  strokePath,
  withClip,
} from "../plot/canvas.ts";
import { getPalette } from "../plot/colors.ts";
import type { LegendItem } from "../plot/legend.ts";
import { createColorbar, createLegendRenderer } from "../plot/legend.ts";
import {
  drawPrediction,
  drawUnit,
  getAxisLimit,
  getPlotExtent,
  isClassification,
} from "../plot/model-output.ts";
import { drawPoints, toPlottedPoints } from "../plot/points.ts";
import type { SharedState } from "../state/shared-state.ts";
import type { Store } from "../state/store.ts";
import { bindBackpropLinks } from "./backprop-link.ts";

const MAX_LEGEND_CLASSES = 10;

type PlotContent = { title: string; about: string; keys: LegendItem[]; draw: DrawFunction };

/**
 * Plots the network's prediction behind the data, or a unit's output while the store has a `unit`, and shows
 * the metrics.
 */
export function mountDecisionBoundary(
  root: HTMLElement,
  store: Store<SharedState & { unit?: Visualization }>,
) {
  const canvas = queryRequired(root, "canvas", HTMLCanvasElement);
  const title = queryRequired(root, "h2");
  const render = createCanvasRenderer(canvas, 0.6);
  const showLegend = createLegendRenderer(queryRequired(root, ".legend"));
  /** Draws the points and axes, which are cached because they rarely change. */
  let drawData: DrawFunction;

  bindToggle(root, store, "showTrain");
  bindToggle(root, store, "showTest");
  bindBackpropLinks(canvas, store, () => {
    const box = { x: 0, y: 0, width: canvas.clientWidth, height: canvas.clientHeight };
    return toPlottedPoints(getPlotArea(box, store.get("points")), store.get("points"));
  });

  store.watch(["points", "showTrain", "showTest", "theme"], (points, train, test) => {
    drawData = cacheDrawing((context, box) => {
      const [plot, extent] = [getPlotArea(box, points), getPlotExtent(points)];
      if (points.info.dimensions === 1) drawGridlines(context, plot, extent[2], extent[3]);
      drawPoints(context, plot, points, { train, test });
      drawAxes(context, plot, extent, getAxisNames(points), points.info.levels);
    });
  });

  // `unit` is usually undefined, so it cannot be watched. It changes only with a frame, so watching `run`
  // covers it.
  store.watch(["boundary", "points", "run", "showTrain", "showTest", "theme"], (prediction, points) => {
    const unit = store.get("unit");
    const content = unit
      ? buildUnitContent(unit, points, drawData, store.get("inputs"))
      : buildPredictionContent(prediction, points, drawData, getSliceRow(store));
    render(content.draw);
    showLegend(content.keys);
    setText(title, content.title);
    canvas.ariaLabel = content.about;
  });

  const metricElements = [...root.querySelectorAll("dd")];
  store.watch(["run"], ({ metrics, progress }: Run) => {
    root.classList.toggle("is-empty", progress == null && !store.get("points"));
    queryRequired(root, ".scores .validation").hidden = metrics.validation_loss == null;
    for (const metricElement of metricElements) {
      const name = String(metricElement.dataset.metric);
      setText(metricElement, formatMetric(name, metrics[name]));
    }
  });
  store.watch(["points"], (points) => root.classList.toggle("regression", !isClassification(points)));
}

function buildPredictionContent(
  prediction: Visualization,
  points: Visualization,
  drawData: DrawFunction,
  sliceRow?: number[],
): PlotContent {
  return {
    ...describePlot(points),
    draw(context, box) {
      // Draw a 1-D curve over the points, which would otherwise hide it.
      if (points.info.dimensions === 1) drawData(context, box);
      drawPrediction(context, getPlotArea(box, points), prediction.arrays[""], points);
      if (points.info.dimensions > 1) drawData(context, box);
      if (sliceRow && points.info.dimensions > 1)
        drawSliceMarker(context, getPlotArea(box, points), points, sliceRow);
    },
  };
}

/** Draws a cross at the position of the table row that the 2-D slice passes through. */
function drawSliceMarker(context: Context2D, plot: Box, points: Visualization, sliceRow: number[]) {
  const [x, y] = createScale(plot, getPlotExtent(points))(
    sliceRow[points.info.axes[0]],
    sliceRow[points.info.axes[1]],
  );
  const cross = new Path2D(`M${x - 7} ${y}h14M${x} ${y - 7}v14`);
  withClip(context, plot, () => {
    strokePath(context, cross, getPalette().panelBackground, 5);
    strokePath(context, cross, getPalette().foreground, 2);
  });
}

function describePlot(points: Visualization): Omit<PlotContent, "draw"> {
  const { classes, strong } = getPalette();
  const { dimensions, range, labels, is_slice, target } = points.info;
  if (isClassification(points)) {
    const classItems: LegendItem[] = Array.from(
      { length: Math.min(points.info.classes, MAX_LEGEND_CLASSES) },
      (_, index) => ({
        name: labels[index].slice(0, 24),
        shape: "dot",
        fill: classes[index % classes.length],
      }),
    );
    const hint = labels.join("").length <= 4 && dimensions > 1 ? [t("fainter is less confident")] : [];
    return {
      title: is_slice ? t("Boundary (2-D slice)") : t("Decision boundary"),
      about: t("The predicted class over the input space, behind the data points."),
      keys: [t("Class"), ...classItems, ...(labels.length > MAX_LEGEND_CLASSES ? ["…"] : hint)],
    };
  }
  const about = t("The predicted value over the input space, with the data points.");
  if (dimensions > 1) {
    const keys = [
      target === "y" ? t("Value") : target,
      ...createColorbar(formatShort(range[0]), strong.signed, formatShort(range[1])),
    ];
    return { title: is_slice ? t("Fit (slice)") : t("Fitted surface"), about, keys };
  }
  const keys: LegendItem[] = [
    { name: t("data"), shape: "dot", fill: classes[1] },
    { name: t("prediction"), shape: "line", fill: classes[0] },
  ];
  return { title: t("Fitted curve"), about, keys };
}

function buildUnitContent(
  unit: Visualization,
  points: Visualization,
  drawData: DrawFunction,
  inputs?: Visualization,
): PlotContent {
  const { layer, unit: index, peak } = unit.info;
  const isHeatmap = points.info.dimensions > 1;
  const [left, right] = points.info.extent;
  return {
    title:
      layer < 0
        ? t("Input {name}", { name: inputs?.info.labels[index] })
        : t("Layer {layer}, unit {unit}", { layer: layer + 1, unit: index + 1 }),
    about: t("This unit's output over the input space."),
    keys: [
      t("Unit output"),
      ...(isHeatmap ? createColorbar(formatShort(-peak), getPalette().pale.signed, formatShort(peak)) : []),
    ],
    draw(context, box) {
      const plot = getPlotArea(box, points);
      drawUnit(context, plot, unit);
      // A unit's curve has its own y scale, which does not apply to the data points.
      if (isHeatmap) drawData(context, box);
      else
        drawAxes(
          context,
          plot,
          [left, right, -getAxisLimit(peak), getAxisLimit(peak)],
          [points.info.names[0], ""],
        );
    },
  };
}

/** Returns `box` minus the axis margins. The area of a 2-D plot is square. */
export function getPlotArea(box: Box, points: Visualization) {
  const [, , low, high] = getPlotExtent(points);
  const area = insetBox(box, {
    left: computeAxisMargin(low, high, points.info.levels[1]),
    right: 6,
    top: 5,
    bottom: 17,
  });
  return points.info.dimensions > 1 ? fitSquare(area) : area;
}

function getAxisNames(points: Visualization) {
  const { names, target } = points.info;
  return [names[0], names[1] ?? (isClassification(points) ? t("probability") : target)];
}

/**
 * Returns the table row that the 2-D slice passes through. A value that the user has not entered defaults to
 * its column's typical value.
 */
function getSliceRow(store: Store): number[] | undefined {
  const enteredValues = store.get("slicePlane")?.at;
  return store
    .get("columns")
    ?.info.usual.map((defaultValue: number, index: number) => enteredValues?.[index] ?? defaultValue);
}
