import { getByName } from "../../api/catalog.ts";
import type { Catalog, Tensor } from "../../api/types.ts";
import { createElement, queryRequired } from "../../lib/dom.ts";
import { t } from "../../lib/i18n.ts";
import { addArrowKeyListener } from "../../lib/pointer.ts";
import { createCanvasRenderer } from "../../plot/canvas.ts";
import { getPalette } from "../../plot/colors.ts";
import { createCellLayout, drawTiles } from "../../plot/image-grid.ts";
import { formatShape } from "./labels.ts";
import type { ImagesStore } from "./state.ts";

type ReceptiveField = { size: number; jump: number; start: number };
type LayerInfo = { name: string; type: string; shape: number[]; sight: ReceptiveField | null };
export type FeatureUnit = { layer: LayerInfo; map: number; row: number; column: number };

/** Fraction of main-thread time that all layer rows together may use. */
const CPU_SHARE = 0.25;

/**
 * Shows the first-layer filters and every layer's feature maps for one image. Hovering over a unit sets the
 * store's `unit`.
 */
export function mountFeatureMaps(root: HTMLElement, store: ImagesStore) {
  const filterCanvas = queryRequired(root, ".filters canvas", HTMLCanvasElement);
  const renderFilters = createCanvasRenderer(filterCanvas, 0.05);
  let layerRows: ReturnType<typeof createLayerRow>[] = [];
  let layersKey = "";

  store.set({ unit: null });
  store.watch(["filters", "theme"], ({ arrays: { "": tensor } }) => {
    // Filters taller than 7 pixels, such as a dense layer's image-sized weights, use large tiles.
    const columnCount = fitCanvasToTiles(filterCanvas, tensor, tensor.shape[1] > 7);
    renderFilters((context, box) =>
      drawTiles(context, tensor, getPalette().strong.signed.pixels, createCellLayout(box, columnCount)),
    );
  });
  store.watch(["features", "unit", "catalog", "theme"], ({ arrays, info }, unit, catalog: Catalog) => {
    const layers: LayerInfo[] = info.layers;
    if (layersKey !== JSON.stringify(layers)) {
      layersKey = JSON.stringify(layers);
      layerRows = layers.map((layer) =>
        createLayerRow(layer, getByName(catalog.layers, layer.type).label, CPU_SHARE / layers.length, store),
      );
      queryRequired(root, ".map-rows").replaceChildren(...layerRows.map(({ element }) => element));
      store.set({ unit: null });
    }
    for (const [index, { name }] of layers.entries())
      layerRows[index].show(arrays[name], unit?.layer.name === name && unit);
  });
}

/**
 * Sets the canvas's aspect ratio to fit a tensor's tiles.
 * @returns the number of tile columns
 */
function fitCanvasToTiles(
  canvas: HTMLElement,
  { shape: [count, height, width] }: Tensor,
  useLargeTiles = false,
): number {
  const columnCount = height * width === 1 ? (count > 32 ? 64 : 32) : count > 8 && !useLargeTiles ? 16 : 8;
  canvas.style.aspectRatio = `${columnCount} / ${Math.ceil(count / columnCount)}`;
  return columnCount;
}

function createLayerRow(layer: LayerInfo, label: string, cpuShare: number, store: ImagesStore) {
  const title = `${Number(layer.name) + 1} ${label}`;
  const canvas = createElement("canvas", {
    ...{ role: "img", tabindex: 0 },
    "aria-label": t("The activations after layer {layer}. The arrow keys choose a unit.", { layer: title }),
  });
  const render = createCanvasRenderer(canvas, cpuShare);
  const [, height = 1, width = 1] = layer.shape;
  let [columnCount, count] = [1, 0];

  const selectUnit = (mapIndex: number, row: number, column: number) =>
    store.set({ unit: mapIndex < count ? { layer, map: mapIndex, row, column } : null });
  canvas.onpointermove = canvas.onpointerdown = ({ offsetX, offsetY }) => {
    const [x, y] = [offsetX, offsetY].map(
      (offset) => (Math.max(0, offset) * columnCount) / canvas.clientWidth,
    );
    selectUnit(
      Math.floor(y) * columnCount + Math.floor(x),
      Math.floor((y % 1) * height),
      Math.floor((x % 1) * width),
    );
  };
  canvas.onpointerleave = ({ pointerType }) => pointerType === "touch" || store.set({ unit: null });
  canvas.onblur = () => store.set({ unit: null });
  addArrowKeyListener(canvas, (dx, dy) => {
    const { map: mapIndex = 0, row = height >> 1, column = width >> 1 } = store.get("unit") ?? {};
    const flatColumn = (mapIndex * width + column + dx + count * width) % (count * width);
    selectUnit(Math.floor(flatColumn / width), (row - dy + height) % height, flatColumn % width);
  });

  function show(tensor: Tensor, unit: FeatureUnit | false) {
    [columnCount, count] = [fitCanvasToTiles(canvas, tensor), tensor.shape[0]];
    render((context, box) => {
      const getTileBox = createCellLayout(box, columnCount, height * width > 1 ? 2 : 1);
      drawTiles(context, tensor, getPalette().strong.signed.pixels, getTileBox);
      if (!unit) return;
      const tile = getTileBox(unit.map);
      const [cellWidth, cellHeight] = [tile.width / width, tile.height / height];
      Object.assign(context, { strokeStyle: getPalette().foreground, lineWidth: 1.5 });
      context.strokeRect(
        tile.x + unit.column * cellWidth,
        tile.y + unit.row * cellHeight,
        cellWidth,
        cellHeight,
      );
    });
  }

  const caption = createElement("p", {}, title, createElement("small", {}, formatShape(layer.shape)));
  return { element: createElement("div", { class: "map-row" }, caption, canvas), show };
}
