import type { Visualization } from "../../api/types.ts";
import { createInput, createSelect } from "../../controls/field.ts";
import { createElement, queryRequired } from "../../lib/dom.ts";
import { t } from "../../lib/i18n.ts";
import type { Actions } from "../../run/actions.ts";
import type { Diagram, Unit } from "./diagram-model.ts";
import { getSourceUnit } from "./diagram-model.ts";
import type { NetworkEditorStore } from "./state.ts";

/** A weight, or the bias if `column` is undefined. */
type Term = { row: number; column?: number; label: string };

const PAGE_SIZE = 12;
const MIN_SLIDER_LIMIT = 3;

/**
 * Paginated sliders for one unit's bias and incoming weights.
 * @param inspected the unit, with the `row` and `column` of the clicked edge, if any
 */
export function createWeightForm(
  store: NetworkEditorStore,
  actions: Actions,
  inspected: Unit & { row?: number; column?: number },
) {
  const { layer } = inspected;
  const terms = listTerms(store.get("diagram"), store.get("weights"), inspected);
  const clickedTerm = terms.find(({ row, column }) => row === inspected.row && column === inspected.column);
  const pages = Array.from({ length: Math.ceil(terms.length / PAGE_SIZE) }, (_, page) =>
    terms.slice(page * PAGE_SIZE, (page + 1) * PAGE_SIZE),
  );
  const list = createElement("div", { class: "terms" });
  let sliders: ReturnType<typeof createSlider>[] = [];

  function readValue({ row, column }: Term) {
    const { arrays } = store.get("weights");
    const { shape, data } = arrays[`${layer}.${column === undefined ? "b" : "W"}`] ?? {};
    return data?.[column === undefined ? row : row * shape[1] + column] ?? 0;
  }

  function createSlider(term: Term, limit: number) {
    const { row, column, label } = term;
    const layerName = store.get("weights").info.names[layer];
    const about =
      column === undefined
        ? t("Added to the unit's weighted sum. Drag or type to change it.")
        : t("The weight of this input in the unit's weighted sum. Drag or type to change it.");
    const range = { min: -limit, max: limit, log: false };
    const control = createInput(
      { name: "", label, about, type: "number", default: 0, slider: range },
      (value: number) => {
        if (column === undefined) actions.setWeight(`${layerName}.bias`, [row], value);
        else actions.setWeight(`${layerName}.weight`, [row, column], value);
      },
    );
    control.element.classList.toggle("selected-weight", term === clickedTerm);
    const valueInput = queryRequired(control.element, ".value");
    // Training must not overwrite a value while the user is typing it.
    let isTyping = false;
    valueInput.onbeforeinput = valueInput.onpointerdown = () => (isTyping = true);
    for (const type of ["change", "blur"]) valueInput.addEventListener(type, () => (isTyping = false));
    return {
      element: control.element,
      show() {
        const value = Number(readValue(term).toFixed(3));
        if (isTyping || control.element.matches(":active")) return;
        control.show(value);
        control.element.classList.toggle("negative", value < 0);
      },
    };
  }

  function show() {
    for (const slider of sliders) slider.show();
  }

  function showPage(page: number) {
    const limit = Math.ceil(Math.max(MIN_SLIDER_LIMIT, ...terms.map((term) => Math.abs(readValue(term)))));
    sliders = (pages[page] ?? []).map((term) => createSlider(term, limit));
    list.replaceChildren(...sliders.map(({ element }) => element));
    pageSelect.show(page);
    show();
  }

  const pageSelect = createSelect(
    { label: t("Showing"), about: t("This unit has many weights. Choose which to list.") },
    pages.map((page, name) => ({ name, label: `${page[0].label} – ${page[page.length - 1].label}` })),
    showPage,
  );
  showPage(clickedTerm ? Math.floor(terms.indexOf(clickedTerm) / PAGE_SIZE) : 0);
  const truncationNote = createElement(
    "p",
    { class: "note" },
    t("The page gets the weights of a layer's first 256 units only."),
  );
  return {
    element: createElement(
      "div",
      {},
      pages.length > 1 && pageSelect.element,
      terms.length ? list : truncationNote,
    ),
    show,
  };
}

function listTerms(diagram: Diagram, weights: Visualization, { layer, unit }: Unit): Term[] {
  const [rowCount, columnCount] = weights.arrays[`${layer}.W`].shape;
  const { pieces = 1 } = diagram.columns[layer + 1];
  const names = Array.from({ length: columnCount }, (_, column) => {
    const source = getSourceUnit(diagram, layer, column).unit;
    return diagram.columns[layer].labels?.[source] ?? t("Unit {unit}", { unit: source + 1 });
  });
  return Array.from({ length: pieces }, (_, piece) => {
    const row = unit * pieces + piece;
    const suffix = pieces > 1 ? ` (${piece + 1})` : "";
    const weightTerms = names.map((name, column) => ({ row, column, label: name + suffix }));
    return row < rowCount ? [{ row, label: t("Bias") + suffix }, ...weightTerms] : [];
  }).flat();
}
