import { getByName } from "../../api/catalog.ts";
import type { Catalog } from "../../api/types.ts";
import { createElement, markSelected, queryRequired } from "../../lib/dom.ts";
import { t } from "../../lib/i18n.ts";
import { createCanvasRenderer } from "../../plot/canvas.ts";
import type { Actions } from "../../run/actions.ts";
import type { LayerSlot } from "./layer-boxes.ts";
import { computeSlots, drawBoxes, fitScale, getMinWidth } from "./layer-boxes.ts";
import type { ArchitecturesStore } from "./state.ts";
import type { ArchitectureSummary } from "./summary.ts";

/** Shows the architecture selector, and draws the selected architectures at the same scale. */
export function mountArchitectureDiagram(root: HTMLElement, store: ArchitecturesStore, actions: Actions) {
  const choices = queryRequired(root, ".choices");
  const comparisonSelect = queryRequired(root, "select", HTMLSelectElement);
  const figures = [createFigure(store), createFigure(store)];
  queryRequired(root, ".diagrams").append(...figures.map(({ element }) => element));
  comparisonSelect.onchange = () => actions.edit({ beside: comparisonSelect.value || null });

  store.watch(["catalog"], ({ architectures }) => {
    for (const { name, label, about } of architectures) {
      const onclick = () => actions.edit({ name });
      choices.append(
        createElement(
          "button",
          { type: "button", class: "chip", value: name, "data-tip": about, onclick },
          label,
        ),
      );
    }
    comparisonSelect.append(
      new Option(t("none"), ""),
      ...architectures.map(({ name, label }) => new Option(label, name)),
    );
  });

  store.watch(["spec", "catalog"], (spec) => {
    markSelected(choices.querySelectorAll("button"), spec.name);
    comparisonSelect.value = spec.beside ?? "";
  });

  store.watch(
    ["response", "catalog", "hoveredIndex", "theme"],
    (summaries: ArchitectureSummary[], catalog: Catalog) => {
      for (const [index, { element, show }] of figures.entries()) {
        const summary = summaries[index];
        element.hidden = !summary;
        element.style.minWidth = `${getMinWidth(summaries)}px`;
        if (summary) show(summary, summaries, getByName(catalog.architectures, summary.name).label);
      }
    },
  );
}

function createFigure(store: ArchitecturesStore) {
  const [canvas, caption] = [createElement("canvas", { role: "img" }), createElement("figcaption")];
  const render = createCanvasRenderer(canvas);
  let slots: LayerSlot[] = [];
  canvas.onpointermove = ({ offsetX }) =>
    store.set({ hoveredIndex: slots.find((slot) => offsetX < slot.right)?.row ?? null });
  canvas.onpointerleave = () => store.set({ hoveredIndex: null });

  function show(summary: ArchitectureSummary, summaries: ArchitectureSummary[], name: string) {
    caption.textContent = name;
    const shapes = [summary.input, ...summary.layers.map((row) => row.shape)].map((shape) => shape.join("×"));
    canvas.ariaLabel = `${name}: ${shapes.join(" → ")}`;
    render((context, box) => {
      const scale = fitScale(summaries, box);
      slots = computeSlots(summary, scale);
      drawBoxes(context, box, slots, scale, store.get("hoveredIndex"));
    });
  }
  return { element: createElement("figure", {}, canvas, caption), show };
}
