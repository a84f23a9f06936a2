import { createInput } from "../../controls/field.ts";
import { createElement, positionElement, queryRequired } from "../../lib/dom.ts";
import { t } from "../../lib/i18n.ts";
import { formatPercent } from "../../lib/number-format.ts";
import type { Actions } from "../../run/actions.ts";
import type { Diagram } from "./diagram-model.ts";
import { createNetworkEdits, getLayerEntry } from "./edits.ts";
import type { Layer } from "./layer-blocks.ts";
import { getBlockWidth, splitIntoBlocks } from "./layer-blocks.ts";
import { getWidthSetting } from "./layer-form.ts";
import type { NetworkEditorStore } from "./state.ts";

/** The header of each column, and the buttons that add and remove layers. */
export function mountColumnHeaders(root: HTMLElement, store: NetworkEditorStore, actions: Actions) {
  const row = queryRequired(root, ".hidden-headers");
  const edits = createNetworkEdits(store, actions);
  const removeLayerButton = queryRequired(root, "button[name=remove-layer]", HTMLButtonElement);
  /** Reused between renders, so that a button keeps its pointer state and focus. */
  const headers: ReturnType<typeof createHeader>[] = [];

  removeLayerButton.onclick = () => edits.remove(-1);
  queryRequired(root, "button[name=add-layer]").onclick = () => edits.duplicate(-1);

  function createHeader(index: number) {
    const labelValues = { layer: index + 1 };
    const createStepButton = (sign: string, name: string, delta: number) =>
      createElement(
        "button",
        {
          type: "button",
          class: "round",
          "aria-label": name,
          "data-tip": name,
          onclick: () => edits.resize(index, (width) => width + delta),
        },
        sign,
      );
    const decrementButton = createStepButton("−", t("Remove a unit from layer {layer}", labelValues), -1);
    const incrementButton = createStepButton("+", t("Add a unit to layer {layer}", labelValues), 1);
    const setting = {
      ...getWidthSetting(store),
      label: t("Units in layer {layer}", labelValues),
      slider: undefined,
    };
    const widthInput = createInput(setting, (value: number) => edits.resize(index, () => value));
    queryRequired(widthInput.element, "input").inputMode = "numeric";
    const summary = createElement("button", {
      type: "button",
      class: "layer-summary",
      "aria-haspopup": "dialog",
      onclick: () => store.set({ editedLayer: index }),
    });
    return {
      element: createElement(
        "div",
        { class: "column-header" },
        createElement("div", { class: "width" }, decrementButton, widthInput.element, incrementButton),
        summary,
      ),
      show(block: Layer[]) {
        const text = summarizeLayers(store, block.slice(1)) || t("linear");
        widthInput.show(getBlockWidth(block));
        decrementButton.disabled = getBlockWidth(block) === 1;
        summary.textContent = text;
        summary.ariaLabel = `${t("Layer {layer}", labelValues)}: ${text}`;
        summary.dataset.tip = `${summary.ariaLabel}\n${t("Choose its activation, batch norm and dropout.")}`;
      },
    };
  }

  store.watch(["diagram", "setup", "spec", "catalog"], (diagram: Diagram, setup, spec) => {
    const hiddenColumns = diagram.columns.slice(1, -1);
    const { leadingLayers, blocks } = splitIntoBlocks(spec.layers);
    for (const removedHeader of headers.splice(hiddenColumns.length)) removedHeader.element.remove();
    for (const [index, { x, width }] of hiddenColumns.entries()) {
      headers[index] ??= createHeader(index);
      if (!headers[index].element.isConnected) row.append(headers[index].element);
      positionElement(headers[index].element, {
        x: x + (width - diagram.headerWidth) / 2,
        width: diagram.headerWidth,
      });
      if (blocks[index]) headers[index].show(blocks[index]);
    }
    removeLayerButton.disabled = blocks.length === 0;
    queryRequired(root, ".depth output").textContent = t("Hidden layers: {count}", { count: blocks.length });
    queryRequired(root, ".input-header .note").textContent = summarizeLayers(store, leadingLayers);
    queryRequired(root, ".output-header .note").textContent =
      setup.spec.output === "linear" ? t("linear") : setup.spec.output;
    queryRequired(root, "h2 + .note").textContent = t("{count} parameters", {
      count: setup.facts.parameters.toLocaleString("en"),
    });
  });
}

/** Returns the layers' short labels, in order. */
function summarizeLayers(store: NetworkEditorStore, layers: Layer[]) {
  const labels = layers.map(({ type, rate }) => {
    if (type === "batch_norm") return "BN";
    if (type === "dropout") return t("dropout {share}", { share: formatPercent(rate, 0) });
    return getLayerEntry(store, type).label;
  });
  return labels.join(" · ");
}
