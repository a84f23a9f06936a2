import type { Catalog, CatalogEntry } from "../../api/types.ts";
import type { Control } from "../../controls/field.ts";
import { createInput } from "../../controls/field.ts";
import { createFormula } from "../../controls/formula.ts";
import { createSpecControls } from "../../controls/spec-binding.ts";
import { createElement, markSelected, queryRequired, setText } from "../../lib/dom.ts";
import { t } from "../../lib/i18n.ts";
import { getPalette, toColorIndex } from "../../plot/colors.ts";
import { upsampleGrid } from "../../plot/grid.ts";
import { applyColormap } from "../../plot/heatmap.ts";
import type { Actions } from "../../run/actions.ts";
import { scaleToFit } from "./fit-text.ts";
import { createFormulaInput } from "./formula-input.ts";
import { toHeightMap } from "./height-scale.ts";
import { createComparisonEdits, getStartPoint } from "./spec-builders.ts";
import type { OptimizersStore } from "./state.ts";

const THUMBNAIL_SIZE = 96;
const COLOR_BAND_COUNT = 7;

/** Shows the surface thumbnails, the selected surface's settings and the start point. */
export function mountSurfacePicker(root: HTMLElement, store: OptimizersStore, actions: Actions) {
  const container = queryRequired(root, ".thumbnails");
  const edits = createComparisonEdits(store, actions);
  const { createField, createEntryControls } = createSpecControls(store, actions);
  const formulaInput = createFormulaInput(queryRequired(root, "form", HTMLFormElement), store, (text) =>
    edits.editSurface({ text }),
  );
  let surfaceControls: Control;

  function createThumbnail(entry: CatalogEntry) {
    const { name, label, about, chart } = entry;
    const canvas = createElement("canvas", {
      width: THUMBNAIL_SIZE,
      height: THUMBNAIL_SIZE,
      "aria-hidden": "true",
    });
    store.watch(["theme"], () => drawThumbnail(canvas, chart?.thumbnail ?? []));
    const onclick = () => edits.selectSurface(entry);
    return createElement(
      "button",
      { type: "button", value: name, "data-tip": `${label}\n${about}`, onclick },
      name === "formula" ? createElement("i", { "aria-hidden": "true" }, "f(x, y)") : canvas,
      createElement("span", {}, label),
    );
  }

  function createSurfaceControls(entry: CatalogEntry): Control[] {
    const descriptionElements = [
      createElement("h3", {}, entry.label),
      createElement("p", { class: "note" }, entry.about),
    ];
    if (entry.name !== "formula") descriptionElements.push(createFormula("surfaces", entry));
    return [
      ...descriptionElements.map((element) => ({ element, show() {} })),
      ...(entry.name === "formula" ? [formulaInput] : []),
      ...entry.settings
        .filter(({ name }) => name !== "text")
        .map((setting) =>
          createField(setting, `surface.${setting.name}`, (value) =>
            edits.editSurface({ [setting.name]: value }),
          ),
        ),
    ];
  }

  store.watch(["catalog"], ({ surfaces }: Catalog) => {
    container.append(...surfaces.map(createThumbnail));
    surfaceControls = createEntryControls(surfaces, "surface.name", createSurfaceControls);
    container.after(surfaceControls.element);
  });
  store.watch(["spec", "selectedIndex", "catalog"], () => {
    const run = edits.getSelectedRun();
    surfaceControls.show(run);
    const formulaElement = root.querySelector("div.formula");
    if (formulaElement instanceof HTMLElement) scaleToFit(formulaElement);
    markSelected(container.querySelectorAll("button"), run.surface.name);
  });
  mountStartInputs(queryRequired(root, ".start"), store, actions);
}

/**
 * Draws a surface's losses as COLOR_BAND_COUNT color bands, because contour lines are too dense at thumbnail
 * size.
 */
function drawThumbnail(canvas: HTMLCanvasElement, losses: number[][]) {
  const heightMap = toHeightMap({ shape: [losses.length], data: Float32Array.from(losses.flat()) });
  const levels = Uint8Array.from(upsampleGrid(heightMap, THUMBNAIL_SIZE).values, (height) =>
    toColorIndex(Math.floor(height * COLOR_BAND_COUNT) / COLOR_BAND_COUNT),
  );
  canvas.getContext("2d")?.drawImage(applyColormap(levels, THUMBNAIL_SIZE, getPalette().lossColormap), 0, 0);
}

function mountStartInputs(root: HTMLElement, store: OptimizersStore, actions: Actions) {
  const { getSelectedRun, moveStart } = createComparisonEdits(store, actions);
  const about = t("The initial point of every optimizer. You can also drag the ring on the contour plot.");
  const inputs = [0, 1].map((axis) =>
    createInput(
      { name: "start", label: t("Start {axis}", { axis: "xy"[axis] }), about, type: "number", default: 0 },
      (value: number) => moveStart((getStartPoint(getSelectedRun()) ?? [0, 0]).with(axis, value)),
    ),
  );
  root.append(...inputs.map(({ element }) => element));
  store.watch(["spec", "selectedIndex", "lossSurface"], (_spec, _selected, { axes }) => {
    for (const [axis, { element, show }] of inputs.entries()) {
      setText(queryRequired(element, "label"), t("Start {axis}", { axis: axes[axis] }));
      show(getStartPoint(getSelectedRun())?.[axis]);
    }
  });
}
