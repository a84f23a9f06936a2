/** The input, kernel and output panels, with the sliding window overlaid. */

import { replaceAtPath } from "../../controls/spec-binding.ts";
import { createElement, queryRequired } from "../../lib/dom.ts";
import { t } from "../../lib/i18n.ts";
import { addArrowKeyListener } from "../../lib/pointer.ts";
import type { Actions } from "../../run/actions.ts";
import { createNumberGrid } from "./number-grid.ts";
import type { Axis, Plane } from "./presets.ts";
import {
  expandToRank,
  getInputPlanes,
  getKernels,
  isOneDimensional,
  withKernels,
  withPlanes,
} from "./presets.ts";
import type { ConvolutionStore } from "./state.ts";

type NumberGrid = ReturnType<typeof createNumberGrid>;

const SINGLE_ROW_AXIS = { input: 1, window: 1, padding: 0, stride: 1, room: 0, output: 1, unread: 0 };

/** Returns [row axis, column axis]. A 1-D input gets SINGLE_ROW_AXIS as its row axis. */
const getAxes = ({ axes }: { axes: Axis[] }): Axis[] => [SINGLE_ROW_AXIS, ...axes].slice(-2);

/**
 * Returns a renderer for a row of grids. They are rebuilt only when their shape or options change, so that a
 * cell being edited keeps the focus.
 */
function createGridListRenderer(root: HTMLElement) {
  let current = { layoutKey: "", grids: [] as NumberGrid[] };
  return (planes: Plane[], options: unknown[], createGrid: (plane: Plane, index: number) => NumberGrid) => {
    const shape = [planes.length, planes[0].length, planes[0][0].length];
    const layoutKey = JSON.stringify([shape, options]);
    if (layoutKey === current.layoutKey)
      for (const [index, grid] of current.grids.entries()) grid.show(planes[index]);
    else {
      current = { layoutKey, grids: planes.map(createGrid) };
      queryRequired(root, ".number-grids").replaceChildren(
        ...current.grids.map(({ container }) => container),
      );
    }
    return current.grids;
  };
}

function showShape(root: HTMLElement, sizes: number[]) {
  queryRequired(root, ".note").textContent = sizes.slice(sizes.findIndex((size) => size > 1)).join(" × ");
}

/** Returns a grid's overlay element, which is reused between renders so that its CSS transition can run. */
const getOverlay = ({ element }: NumberGrid, className: string) =>
  (element.querySelector(`.${className}`) as HTMLElement) ?? createElement("i", { class: className });

export function mountInputPanel(root: HTMLElement, store: ConvolutionStore, actions: Actions) {
  const renderGrids = createGridListRenderer(root);
  let grids: NumberGrid[] = [];

  store.watch(["response", "requestedSpec", "theme"], (result, requestedSpec) => {
    const [rowAxis, columnAxis] = getAxes(result);
    const options = {
      margin: [rowAxis.padding, columnAxis.padding],
      padValue: requestedSpec.operation === "max_pool" ? null : 0,
      asImage: Boolean(result.photo),
    };
    grids = renderGrids(result.input, [options], (plane, channel) =>
      createNumberGrid(plane, {
        ...options,
        label: t("Input channel {number}", { number: channel + 1 }),
        onChange(row, column, value) {
          const spec = store.get("spec");
          actions.edit(
            withPlanes(spec, replaceAtPath(getInputPlanes(spec), [channel, row, column].map(String), value)),
          );
        },
      }),
    );
    const [rows, columns] = [rowAxis, columnAxis].map((axis) => axis.input + 2 * axis.padding);
    const [row, column] = [rows - rowAxis.unread, columns - columnAxis.unread];
    for (const grid of grids) {
      grid.positionOverlay(getOverlay(grid, "unread-rows"), {
        row,
        column: 0,
        rows: rowAxis.unread,
        columns: column,
      });
      grid.positionOverlay(getOverlay(grid, "unread-columns"), {
        row: 0,
        column,
        rows,
        columns: columnAxis.unread,
      });
    }
    root.parentElement?.classList.toggle("one-row", isOneDimensional(requestedSpec));
    // The output uses the input's scale, so that the size reduction is visible.
    root.parentElement?.style.setProperty("--scale-rows", String(rows));
    root.parentElement?.style.setProperty("--scale-columns", String(columns));
    showShape(root, [grids.length, rowAxis.input, columnAxis.input]);
    queryRequired(root, ".credit").textContent = result.photo ? t(result.photo.credit) : "";
  });

  store.watch(
    ["outputPosition", "response", "requestedSpec"],
    ([channel, row, column], result, { operation }) => {
      const [rowAxis, columnAxis] = getAxes(result);
      const corner = { row: row * rowAxis.stride, column: column * columnAxis.stride };
      for (const [index, grid] of grids.entries()) {
        const windowOverlay = getOverlay(grid, "window");
        windowOverlay.hidden = operation !== "conv" && index !== channel;
        grid.positionOverlay(windowOverlay, { ...corner, rows: rowAxis.window, columns: columnAxis.window });
      }
    },
  );
}

export function mountKernelPanel(root: HTMLElement, store: ConvolutionStore, actions: Actions) {
  const renderGrids = createGridListRenderer(root);

  store.watch(["requestedSpec", "theme"], (requestedSpec) => {
    root.classList.toggle("pooling", requestedSpec.operation !== "conv");
    queryRequired(root, ".pool").textContent =
      requestedSpec.operation === "max_pool" ? t("Maximum") : t("Mean");
    if (requestedSpec.operation !== "conv") return;
    const filters = getKernels(requestedSpec);
    const channelCount = filters[0].length;
    renderGrids(filters.flat(), [channelCount], (plane, index) => {
      const [filter, channel] = [Math.floor(index / channelCount), index % channelCount];
      return createNumberGrid(plane, {
        label: t("Filter {filter}, channel {channel}", { filter: filter + 1, channel: channel + 1 }),
        onChange(row, column, value) {
          const [spec, path] = [store.get("spec"), [filter, channel, row, column].map(String)];
          actions.edit(withKernels(spec, replaceAtPath(getKernels(spec), path, value)));
        },
      });
    });
    root.style.setProperty("--channels", String(channelCount));
    root.style.setProperty("--filters", String(filters.length));
    showShape(root, [filters.length, channelCount, filters[0][0].length, filters[0][0][0].length]);
  });
}

export function mountOutputPanel(root: HTMLElement, store: ConvolutionStore) {
  const renderGrids = createGridListRenderer(root);
  const windowOverlay = createElement("i", { class: "window" });
  let grids: NumberGrid[] = [];

  function createInteractiveGrid(plane: Plane, channel: number) {
    const label = t("Output channel {number}. The arrow keys move the window.", { number: channel + 1 });
    const grid = createNumberGrid(plane, { label, asImage: Boolean(store.get("response").photo) });
    const { element } = grid;
    const sizes = [plane.length, plane[0].length];
    function moveWindow(position: number[]) {
      const at = [
        channel,
        ...position.map((n, axis) => Math.max(0, Math.min(sizes[axis] - 1, Math.floor(n)))),
      ];
      if (String(at) !== String(store.get("outputPosition"))) store.set({ outputPosition: at });
    }
    element.tabIndex = 0;
    element.onpointermove = element.onpointerdown = ({ clientX, clientY }) => {
      const { x, y, width, height } = element.getBoundingClientRect();
      store.set({ isHovered: true });
      moveWindow([((clientY - y) / height) * sizes[0], ((clientX - x) / width) * sizes[1]]);
    };
    element.onpointerleave = () => store.set({ isHovered: false });
    element.onfocus = () => {
      store.set({ playing: false });
      moveWindow(store.get("outputPosition").slice(1));
    };
    addArrowKeyListener(element, (dx, dy) => {
      const [, row, column] = store.get("outputPosition");
      moveWindow([row - dy, column + dx]);
    });
    return grid;
  }

  store.watch(["response", "theme"], (result) => {
    grids = renderGrids(expandToRank(result.output, 3), [Boolean(result.photo)], createInteractiveGrid);
    showShape(root, [grids.length, ...getAxes(result).map((axis) => axis.output)]);
  });
  store.watch(["outputPosition", "response"], ([channel, row, column]) =>
    grids[channel]?.positionOverlay(windowOverlay, { row, column, rows: 1, columns: 1 }),
  );
}
