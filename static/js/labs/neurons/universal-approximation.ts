/** Panels that compare a network constructed from towers with a trained network. */

import { toRows } from "../../api/frame-decoder.ts";
import type { Visualization } from "../../api/types.ts";
import { queryRequired, setText } from "../../lib/dom.ts";
import type { Box } from "../../lib/geometry.ts";
import { t } from "../../lib/i18n.ts";
import { formatNumber, getMinMax } from "../../lib/number-format.ts";
import {
  addArrowKeyListener,
  addDragListener,
  clamp,
  roundToDecimals,
  toDataCoordinates,
} from "../../lib/pointer.ts";
import { bindEmptyState } from "../../panels/empty-state.ts";
import { createScale, drawAxes, drawGridline } from "../../plot/axes.ts";
import type { Context2D } from "../../plot/canvas.ts";
import { createCanvasRenderer, drawLabel, fillPath, strokePath, withClip } from "../../plot/canvas.ts";
import { getPalette } from "../../plot/colors.ts";
import { createLegendRenderer } from "../../plot/legend.ts";
import { createChartRenderer } from "../../plot/line-chart.ts";
import { createCurve } from "../../plot/model-output.ts";
import type { Actions } from "../../run/actions.ts";
import { encodeFragment } from "../../state/url-codec.ts";
import { formatRounded, formatWeightedSum } from "./notation.ts";
import { getPlotBox } from "./plot-helpers.ts";
import type { NeuronsStore } from "./state.ts";

const EXTENT = [-6, 6, -1.25, 1.25];
const KNOT_COUNT = 49;

const createCurvePath = (box: Box, values: ArrayLike<number>) =>
  createCurve(box, Float32Array.from(values), EXTENT[2], EXTENT[3]);

/** Returns the index of the tower that contains `cursorX`. */
const findTowerIndex = (edges: number[], cursorX: number) =>
  clamp(
    edges.findLastIndex((edge) => edge <= cursorX),
    0,
    edges.length - 2,
  );

function drawPlotAxes(context: Context2D, box: Box) {
  drawGridline(context, box, createScale(box, EXTENT)(0, 0)[1]);
  drawAxes(context, box, EXTENT, ["x", "y"]);
}

function drawTower(context: Context2D, box: Box, values: number[], color: string) {
  const shape = createCurvePath(box, values);
  const baselineY = createScale(box, EXTENT)(0, 0)[1];
  shape.lineTo(box.x + box.width, baselineY);
  shape.lineTo(box.x, baselineY);
  fillPath(context, shape, color);
}

function drawCurveWithTarget(
  context: Context2D,
  box: Box,
  { arrays }: Visualization,
  values: ArrayLike<number>,
  color: string,
) {
  withClip(context, box, () => {
    strokePath(context, createCurvePath(box, arrays.target.data), getPalette().foreground, 2);
    strokePath(context, createCurvePath(box, values), color, 2.5);
  });
}

/** Shows the towers under the target curve, which the user can redraw. */
export function mountConstructedNetwork(root: HTMLElement, store: NeuronsStore, actions: Actions) {
  const canvas = queryRequired(root, "canvas", HTMLCanvasElement);
  const render = createCanvasRenderer(canvas, 0.5);
  const showLegend = createLegendRenderer(queryRequired(root, ".legend"));
  let box = { x: 0, y: 0, width: 1, height: 1 };
  bindCurveDrawing(canvas, store, actions, () => box);

  bindEmptyState(root, store, "towers");
  store.watch(["towers", "probeX", "theme"], (towers, cursorX) => {
    const { classes, foreground } = getPalette();
    const selectedIndex = findTowerIndex(towers.info.edges, cursorX);
    setText(queryRequired(root, ".note"), t("loss {loss}", { loss: formatNumber(towers.info.loss) }));
    showLegend([
      { name: t("target function"), shape: "line", fill: foreground },
      { name: t("sum of the towers"), shape: "line", fill: classes[1] },
      t("Drag to draw."),
    ]);
    render((context, bounds) => {
      box = getPlotBox(bounds);
      drawPlotAxes(context, box);
      for (const [index, towerValues] of toRows(towers.arrays.parts).entries())
        drawTower(
          context,
          box,
          towerValues,
          index === selectedIndex ? `${classes[0]}90` : `${classes[1]}${index % 2 ? "26" : "44"}`,
        );
      drawCurveWithTarget(context, box, towers, towers.arrays.built.data, classes[1]);
    });
  });
  store.watch(["towers"], ({ info }) => {
    const { data, layers, seed } = store.get("setup").spec;
    const { "0.weight": W1, "2.weight": W2, ...biases } = info.weights;
    const weights = { "0.weight": W1.map((w: number) => [w]), "2.weight": [W2], ...biases };
    queryRequired(root, "a", HTMLAnchorElement).hash = encodeFragment({ data, layers, seed, weights });
  });
}

/** Dragging or the up and down keys edit the curve. Hovering or the left and right keys select a tower. */
function bindCurveDrawing(
  canvas: HTMLCanvasElement,
  store: NeuronsStore,
  actions: Actions,
  getBox: () => Box,
) {
  let lastSample = [0, 0];
  const getKnotIndex = (x: number) => Math.round(((x + 6) / 12) * (KNOT_COUNT - 1));

  function getHeights(): number[] {
    const { heights } = store.get("spec").data;
    if (heights?.length === KNOT_COUNT) return heights;
    const { data } = store.get("towers").arrays.target;
    return Array.from(
      { length: KNOT_COUNT },
      (_, knot) => data[(knot * (data.length - 1)) / (KNOT_COUNT - 1)],
    );
  }

  function editHeights(transform: (height: number, knot: number) => number) {
    const { size, test_share, standardize } = store.get("spec").data;
    const heights = getHeights().map((height, knot) =>
      roundToDecimals(clamp(transform(height, knot), -1.2, 1.2), 2),
    );
    actions.edit({ data: { name: "drawn", size, test_share, standardize, heights } });
  }

  store.set({ probeX: -2.5 });
  canvas.onpointermove = (event) => store.set({ probeX: toDataCoordinates(event, getBox(), EXTENT)[0] });
  addDragListener(canvas, (event, isStart) => {
    const [x, y] = toDataCoordinates(event, getBox(), EXTENT);
    const [[from, startHeight], to] = [isStart ? [getKnotIndex(x), y] : lastSample, getKnotIndex(x)];
    lastSample = [to, y];
    store.set({ probeX: x });
    // A fast drag skips knots, so interpolate linearly between consecutive pointer positions.
    editHeights((height, knot) => {
      if (knot === to) return y;
      return (knot - from) * (knot - to) < 0
        ? startHeight + ((y - startHeight) * (knot - from)) / (to - from)
        : height;
    });
  });
  addArrowKeyListener(canvas, (dx, dy) => {
    const cursorX = clamp(store.get("probeX") + dx / 2, -6, 6);
    store.set({ probeX: cursorX });
    if (dy)
      editHeights(
        (height, knot) => height + (dy / 10) * Math.max(0, 1 - Math.abs(knot - getKnotIndex(cursorX)) / 4),
      );
  });
}

/** Plots the output of the run's network. */
export function mountTrainedNetwork(root: HTMLElement, store: NeuronsStore) {
  const render = createCanvasRenderer(queryRequired(root, "canvas", HTMLCanvasElement));
  const showLegend = createLegendRenderer(queryRequired(root, ".legend"));
  store.watch(["towers", "boundary", "run", "theme"], (towers, boundary, run) => {
    const { classes, foreground } = getPalette();
    setText(queryRequired(root, ".note"), t("loss {loss}", { loss: formatNumber(run.metrics.train_loss) }));
    showLegend([
      { name: t("target function"), shape: "line", fill: foreground },
      { name: t("the trained network"), shape: "line", fill: classes[2] },
    ]);
    render((context, bounds) => {
      const box = getPlotBox(bounds);
      drawPlotAxes(context, box);
      drawCurveWithTarget(context, box, towers, boundary.arrays[""].data, classes[2]);
      if (!run.step)
        drawLabel(context, t("Random weights so far. Press play."), box.x + box.width / 2, box.y + 8, {
          halo: true,
          size: 12,
        });
    });
  });
}

/** Shows the two hidden units of one tower and their scaled difference. */
export function mountTowerDetail(root: HTMLElement, store: NeuronsStore) {
  const renderers = [...root.querySelectorAll("canvas")].map((canvas) => createCanvasRenderer(canvas));
  const captions = root.querySelectorAll("figcaption");

  store.watch(["towers", "probeX", "theme"], ({ arrays, info: { edges, weights } }, cursorX) => {
    const { classes } = getPalette();
    const towerIndex = findTowerIndex(edges, cursorX);
    const units = [2 * towerIndex, 2 * towerIndex + 1];
    const sums = units.map((unit) =>
      formatWeightedSum([weights["0.weight"][unit]], weights["0.bias"][unit], ["x"]),
    );
    const texts = [
      `h₁ = σ(${sums[0]})`,
      `h₂ = σ(${sums[1]})`,
      `${formatRounded(weights["2.weight"][2 * towerIndex])} × (h₁ − h₂)`,
    ];
    const [sigmoids, towerCurves] = [toRows(arrays.units), toRows(arrays.parts)];
    setText(
      queryRequired(root, ".note"),
      t("{number} of {count}. Point at another above.", {
        number: towerIndex + 1,
        count: towerCurves.length,
      }),
    );
    for (const [index, values] of [
      ...units.map((unit) => sigmoids[unit]),
      towerCurves[towerIndex],
    ].entries()) {
      setText(captions[index], texts[index]);
      renderers[index]((context, bounds) => {
        const box = getPlotBox(bounds);
        drawPlotAxes(context, box);
        drawTower(context, box, values, `${classes[0]}${index === 2 ? "90" : "20"}`);
        strokePath(context, createCurvePath(box, values), classes[0], 2.5);
      });
    }
  });
}

/**
 * Plots the constructed network's loss against the tower count, with the trained network's loss as a point.
 */
export function mountLossBySize(root: HTMLElement, store: NeuronsStore) {
  const render = createChartRenderer(queryRequired(root, ".chart"));
  store.watch(["towers", "run", "theme"], ({ info }, { metrics }) => {
    const { classes } = getPalette();
    const [x, y] = [0, 1].map((component) => info.losses.map((pair: number[]) => pair[component]));
    const towerCount = info.edges.length - 1;
    const [low, high] = getMinMax([...y, metrics.train_loss].filter((loss) => loss > 0));
    render(() => ({
      lines: [
        { name: t("constructed"), x, y, color: classes[1] },
        { name: t("constructed"), x: [towerCount], y: [info.loss], color: classes[1] },
        { name: t("trained"), x: [towerCount], y: [metrics.train_loss], color: classes[2] },
      ],
      x: { title: t("Towers"), range: [0, 65] },
      y: {
        log: true,
        range: high > 0 ? [low / 2, high * 2] : undefined,
        format: ".1~g",
        hoverFormat: ".3~g",
      },
    }));
  });
}
