import type { Tensor } from "../../api/types.ts";
import { bindTabs } from "../../controls/toggles.ts";
import { createElement, queryRequired, setText } from "../../lib/dom.ts";
import { t } from "../../lib/i18n.ts";
import { formatPercent, formatShort } from "../../lib/number-format.ts";
import { addArrowKeyListener, addDragListener } from "../../lib/pointer.ts";
import { createScale } from "../../plot/axes.ts";
import { cacheDrawing, createCanvasRenderer } from "../../plot/canvas.ts";
import { getPalette } from "../../plot/colors.ts";
import { drawImage } from "../../plot/image-grid.ts";
import type { LegendItem } from "../../plot/legend.ts";
import { createLegendRenderer } from "../../plot/legend.ts";
import { toPixelPoints } from "../../plot/reconstructions.ts";
import type { Actions } from "../../run/actions.ts";
import { drawDecoded, drawInterpolation } from "./decoded-samples.ts";
import {
  drawDecodedGrid,
  drawInterpolationPath,
  drawMarker,
  drawScatter,
  findNearestPoint,
  getScatterArea,
} from "./scatter.ts";
import type { AutoencoderStore } from "./state.ts";

const VIEWS = ["decoded", "blend", "atlas"];
const ARROW_KEY_STEP = 0.04;

/**
 * Plots the latent vectors, colored by class. In the store, `latentView` is the accompanying visualization
 * type, `decodePosition` is the [x, y] to decode (from 0 to 1, y pointing up), and `endpoints` holds the indices of
 * the two examples to interpolate.
 */
export function mountLatentSpace(root: HTMLElement, store: AutoencoderStore, actions: Actions) {
  const canvas = queryRequired(root, ".scatter", HTMLCanvasElement);
  const [, , decodedGridTab] = bindTabs(root, store, "latentView");
  store.set({ decodePosition: [0.5, 0.5], endpoints: [null, null] });

  store.watch(["latentView"], (view) => {
    root.dataset.view = view;
    queryRequired(root, ".decoder-preview").hidden = view !== "decoded";
    queryRequired(root, ".interpolation").hidden = view !== "blend";
    queryRequired(root, ".classes").hidden = view === "atlas";
    for (const other of VIEWS) if (other !== view) actions.unwatch(other);
  });
  store.watch(["latentView", "decodePosition", "endpoints"], (type, [x, y], [first, second]) => {
    const options = { decoded: { x, y }, blend: { first, second } };
    actions.watch({ type, ...Reflect.get(options, type) });
  });
  store.watch(["code"], ({ arrays, info }) => {
    root.classList.toggle("has-point-data", "x" in arrays);
    decodedGridTab.hidden = "x" in arrays || info.units < 2;
    if (decodedGridTab.hidden && store.get("latentView") === "atlas") store.set({ latentView: "decoded" });
    setText(queryRequired(root, "#latent-axes"), describeAxes(info));
  });

  mountScatterPlot(root, canvas, store);
  bindPointerInput(canvas, store);
  mountDecodedView(queryRequired(root, ".decoder-preview"), store);
  mountInterpolationView(queryRequired(root, ".interpolation"), store);
}

function mountScatterPlot(root: HTMLElement, canvas: HTMLCanvasElement, store: AutoencoderStore) {
  const render = createCanvasRenderer(canvas, 0.4);
  const showLegend = createLegendRenderer(queryRequired(root, ".classes"));
  let drawCachedScatter = cacheDrawing(() => {});

  store.watch(["code", "theme"], (latent) => {
    drawCachedScatter = cacheDrawing((context, box) => drawScatter(context, getScatterArea(box), latent));
    showLegend(buildClassLegend(latent.info.names));
  });
  store.watch(["code", "decodePosition", "latentView", "theme"], (_, [x, y], view) => {
    if (view !== "decoded") return;
    render((context, box) => {
      drawCachedScatter(context, box);
      drawMarker(context, createScale(getScatterArea(box), [0, 1, 0, 1])(x, y));
    });
  });
  store.watch(["code", "blend", "theme"], (latent, interpolation) =>
    render((context, box) => {
      drawCachedScatter(context, box);
      drawInterpolationPath(
        context,
        toPixelPoints(getScatterArea(box), interpolation.arrays.ends, latent.info.extent),
      );
    }),
  );
  store.watch(["atlas", "theme"], (atlas) =>
    render((context, box) => drawDecodedGrid(context, getScatterArea(box), atlas)),
  );
}

/** Makes a drag move the marker, or the nearer endpoint of the interpolation. */
function bindPointerInput(canvas: HTMLCanvasElement, store: AutoencoderStore) {
  const getCanvasPlotArea = () =>
    getScatterArea({ x: 0, y: 0, width: canvas.clientWidth, height: canvas.clientHeight });
  const setMarker = (fractions: number[]) =>
    store.set({ decodePosition: fractions.map((fraction) => Math.max(0, Math.min(1, fraction))) });
  let draggedEndpoint = 0;

  function handleDrag({ type, offsetX, offsetY }: PointerEvent) {
    const [latent, interpolation, box] = [store.get("code"), store.get("blend"), getCanvasPlotArea()];
    if (store.get("latentView") === "decoded")
      setMarker([(offsetX - box.x) / box.width, 1 - (offsetY - box.y) / box.height]);
    if (!latent || !interpolation) return;
    const findIndexAtPointer = (rows: Tensor) =>
      findNearestPoint(toPixelPoints(box, rows, latent.info.extent), [offsetX, offsetY]);
    if (type === "pointerdown") draggedEndpoint = findIndexAtPointer(interpolation.arrays.ends);
    setEndpoint(store, draggedEndpoint, latent.info.examples[findIndexAtPointer(latent.arrays[""])]);
  }

  addDragListener(canvas, handleDrag);
  addArrowKeyListener(canvas, (dx, dy) => {
    const [x, y] = store.get("decodePosition");
    store.set({ latentView: "decoded" });
    setMarker([x + dx * ARROW_KEY_STEP, y + dy * ARROW_KEY_STEP]);
  });
}

function mountDecodedView(root: HTMLElement, store: AutoencoderStore) {
  const [renderDecoded, renderNearest] = [...root.querySelectorAll("canvas")].map((canvas) =>
    createCanvasRenderer(canvas),
  );
  store.watch(["decoded", "code", "theme"], ({ arrays, info }, latent) => {
    renderDecoded((context, box) => drawDecoded(context, box, arrays[""], latent));
    if (arrays[""].shape.length === 3)
      renderNearest((context, box) => drawImage(context, box, arrays.nearest));
    const coordinates = info.place
      .slice(0, latent.info.units)
      .map((coordinate: number) => formatShort(coordinate));
    const name = latent.info.names[info.label];
    const nearestText = name === undefined ? "" : t("Nearest class: {name}", { name: t(name) });
    setText(queryRequired(root, "strong"), `(${coordinates.join(", ")})\n${nearestText}`);
  });
}

function mountInterpolationView(root: HTMLElement, store: AutoencoderStore) {
  const render = createCanvasRenderer(queryRequired(root, "canvas", HTMLCanvasElement));
  const menus = [...root.querySelectorAll("select")];
  let renderedClasses = "";

  for (const [endpoint, menu] of menus.entries()) {
    menu.onchange = () => {
      const { examples, labels } = store.get("code").info;
      // Search from opposite ends, so that two different examples of one class can be interpolated.
      const index = endpoint ? labels.lastIndexOf(Number(menu.value)) : labels.indexOf(Number(menu.value));
      setEndpoint(store, endpoint, examples[index]);
    };
  }
  store.watch(["blend", "code", "theme"], (interpolation, latent) => {
    render((context, box) => drawInterpolation(context, box, interpolation, latent));
    const availableClasses = [...latent.info.names.entries()].filter(([value]) =>
      latent.info.labels.includes(value),
    );
    for (const [endpoint, menu] of menus.entries()) {
      if (renderedClasses !== String(availableClasses))
        menu.replaceChildren(
          ...availableClasses.map(([value, name]) => createElement("option", { value }, t(name))),
        );
      menu.hidden = !availableClasses.length;
      if (store.get("isSynced")) menu.value = String(interpolation.info.labels[endpoint]);
    }
    renderedClasses = String(availableClasses);
  });
}

/** Sets an interpolation endpoint to the example at index `example`. `endpoint` is 0 for A and 1 for B. */
function setEndpoint(store: AutoencoderStore, endpoint: number, example: number) {
  if (store.get("endpoints")[endpoint] !== example)
    store.set({ endpoints: store.get("endpoints").with(endpoint, example) });
}

function buildClassLegend(names: string[]): LegendItem[] {
  const { classes } = getPalette();
  // Longer names appear only as labels in the scatter plot.
  if (!names.length || names.some((name) => name.length > 2)) return [];
  const items: LegendItem[] = names.map((name, index) => ({
    name,
    shape: "dot",
    fill: classes[index % classes.length],
  }));
  return [t("Class"), ...items];
}

function describeAxes({ units, share }: { units: number; share: number | null }) {
  if (units === 1) return t("The latent space is 1-D. Each class has a row.");
  if (units === 2) return t("The whole latent space: unit 1 across, unit 2 up.");
  const values = { units, share: formatPercent(share, 0) };
  return t("A 2-D projection of {units} units, with {share} of their variance.", values);
}
