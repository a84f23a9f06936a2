import { getErrorMessage, requestJson } from "../../api/client.ts";
import type { ResponseItem } from "../../api/routes.ts";
import { createRequestTracker } from "../../lib/async.ts";
import { createElement, queryRequired } from "../../lib/dom.ts";
import { t } from "../../lib/i18n.ts";
import { formatPercent, formatWithSeparators } from "../../lib/number-format.ts";
import { getPalette } from "../../plot/colors.ts";
import type { CustomDataStore } from "./state.ts";

const MAX_DISPLAYED_CLASS_COUNT = 3;

type ParsedCell = ResponseItem<"POST", "/runs/{id}/row">;

/** An editable input row and the network's prediction for it. The 2-D slice passes through this row. */
export function mountPrediction(root: HTMLElement, store: CustomDataStore) {
  const fieldContainer = queryRequired(root, ".feature-inputs");
  const output = queryRequired(root, "output");
  const validationMessage = queryRequired(root, ".input-warnings");
  let fields: (HTMLInputElement | HTMLSelectElement)[] = [];
  let columnsKey = "";
  const requestTracker = createRequestTracker();

  /** The server parses the cells, because it knows the table's number and date formats. */
  async function submitRow() {
    const isLatest = requestTracker.startRequest();
    const body = { cells: fields.map(({ value }) => value) };
    const parsedCells: ParsedCell[] = await requestJson("POST", `/runs/${store.get("id")}/row`, body).catch(
      (error) => fields.map(() => ({ error: getErrorMessage(error) })),
    );
    if (!isLatest()) return;
    showValidation(parsedCells);
    const hasError = parsedCells.some(({ error }) => error);
    store.set({
      slicePlane: {
        ...store.get("slicePlane"),
        ...(!hasError && { at: parsedCells.map(({ value }) => value) }),
      },
    });
  }

  function showValidation(parsedCells: ParsedCell[]) {
    for (const [index, field] of fields.entries()) {
      field.ariaInvalid = String(Boolean(parsedCells[index]?.error));
      field.classList.toggle("outlier", Boolean(parsedCells[index]?.warning));
    }
    validationMessage.textContent =
      parsedCells.find(({ error }) => error)?.error ??
      parsedCells.find(({ warning }) => warning)?.warning ??
      "";
  }

  function resetFields() {
    const {
      names,
      levels,
      usual_cells: defaultCells,
    }: { names: string[]; levels: string[][]; usual_cells: (string | number)[] } = store.get("columns").info;
    requestTracker.invalidateRequests();
    fields = defaultCells.map((cell, index) => createField(cell, levels[index], submitRow));
    fieldContainer.replaceChildren(
      ...names.map((name, index) =>
        createElement("label", {}, createElement("span", { title: name }, name), fields[index]),
      ),
    );
    showValidation([]);
  }

  queryRequired(root, "header button").onclick = () => {
    resetFields();
    store.set({ slicePlane: { ...store.get("slicePlane"), at: store.get("columns").info.usual } });
  };

  store.watch(["columns"], ({ info }) => {
    const key = JSON.stringify([info.names, info.levels]);
    if (key !== columnsKey || !store.get("slicePlane")?.at) resetFields();
    columnsKey = key;
  });

  function renderPrediction() {
    const [values, { labels, target }] = [store.get("prediction").arrays[""].data, store.get("points").info];
    if (fieldContainer.querySelector("[aria-invalid=true]"))
      return output.replaceChildren(t("Correct the red box."));
    if (!labels.length)
      return output.replaceChildren(
        createElement(
          "span",
          {},
          `${target} ≈ `,
          createElement("strong", {}, formatWithSeparators(values[0])),
        ),
      );
    const topClassIndices = [...values.keys()]
      .sort((a, b) => values[b] - values[a])
      .slice(0, MAX_DISPLAYED_CLASS_COUNT);
    output.replaceChildren(
      ...topClassIndices.map((index, rank) =>
        createProbabilityLabel(labels[index], index, values[index], !rank),
      ),
    );
  }
  store.watch(["prediction", "points", "theme"], renderPrediction);
  store.watch(["prediction", "points", "slicePlane"], renderPrediction);
}

/** @param cell an index into `levels`, if the column is categorical */
function createField(cell: string | number, levels: string[], oninput: () => void) {
  if (!levels.length)
    return createElement("input", {
      type: "text",
      autocomplete: "off",
      maxlength: 200,
      value: cell,
      placeholder: t("missing"),
      oninput,
    });
  const options = levels.map((value, index) =>
    createElement("option", { value, selected: index === cell }, value || t("missing")),
  );
  return createElement("select", { oninput }, ...options);
}

function createProbabilityLabel(name: string, index: number, probability: number, isPredictedClass: boolean) {
  const dot = createElement("i", { class: "swatch" });
  dot.style.setProperty("--series-color", getPalette().classes[index % 10]);
  return createElement(
    "span",
    {},
    dot,
    createElement(isPredictedClass ? "strong" : "span", {}, `${name} ${formatPercent(probability, 0)}`),
  );
}
