import { getByName } from "../../api/catalog.ts";
import type { Catalog } from "../../api/types.ts";
import { createElement, queryRequired, setText } from "../../lib/dom.ts";
import { t } from "../../lib/i18n.ts";
import { formatShape } from "./labels.ts";
import type { LayerNode } from "./layer-tree.ts";
import { flattenLayers } from "./layer-tree.ts";
import type { ImagesStore } from "./state.ts";

type LayerSummary = { shape: number[]; parameters: number; field: number | null };

/** Lists the editor's draft, one layer per row. A click sets the store's `selectedLayer`. */
export function mountLayerTable(root: HTMLElement, store: ImagesStore) {
  const [body, errorElement, totalElement] = ["tbody", ".shape-error", "header .note"].map((selector) =>
    queryRequired(root, selector),
  );

  store.watch(
    ["draft", "selectedLayer", "catalog"],
    ({ layers, summary }, selectedPath, catalog: Catalog) => {
      const { misfit: shapeError, layers: layerSummaries } = summary;

      function createRow({ path, layer, depth, branch }: LayerNode) {
        const { label, about } = getByName(catalog.layers, layer.type);
        const button = createElement(
          "button",
          {
            ...{
              type: "button",
              value: path,
              "aria-pressed": String(path === selectedPath),
              "data-tip": about,
            },
            onclick: () => store.set({ selectedLayer: path === selectedPath ? "" : path }),
          },
          createElement("small", {}, depth ? formatBranchName(branch) : formatLayerNumber(path)),
          layer.size ? `${label} ${layer.size}×${layer.size}` : label,
        );
        button.style.setProperty("--depth", String(depth));
        const attributes = { class: path === shapeError?.path && "invalid-layer" };
        return createElement(
          "tr",
          attributes,
          createElement("th", { scope: "row" }, button),
          ...createCells(layerSummaries[path]),
        );
      }

      const focusedPath =
        body.contains(document.activeElement) && document.activeElement?.getAttribute("value");
      body.replaceChildren(
        createFixedRow(t("Image"), { shape: summary.input, parameters: 0, field: 1 }),
        ...flattenLayers(layers).map(createRow),
        createFixedRow(t("Output"), layerSummaries[layers.length]),
      );
      if (focusedPath) (body.querySelector(`[value="${focusedPath}"]`) as HTMLElement | null)?.focus();

      const topLevelPaths = Object.keys(layerSummaries).filter((path) => !path.includes("."));
      const parameterCount = topLevelPaths.reduce((sum, path) => sum + layerSummaries[path].parameters, 0);
      setText(
        totalElement,
        shapeError ? "" : t("{count} parameters", { count: parameterCount.toLocaleString("en") }),
      );
      errorElement.hidden = !shapeError;
      if (shapeError) setText(errorElement, describeShapeError(shapeError));
      body.querySelector("[aria-pressed=true]")?.scrollIntoView({ block: "nearest" });
    },
  );
}

function describeShapeError({
  path,
  message,
  values,
}: {
  path: string;
  message: string;
  values: Record<string, unknown>;
}) {
  return t("Layer {layer} is invalid. {reason} Until then, the run keeps its previous layers.", {
    layer: formatLayerNumber(path),
    reason: t(message, values),
  });
}

/** Returns the 1-based top-level layer number: "2.layers.0" is in layer 3. */
function formatLayerNumber(path: string) {
  return String(Number.parseInt(path, 10) + 1);
}

function formatBranchName(branch: string) {
  if (branch === "shortcut") return t("skip connection");
  return branch.startsWith("branches")
    ? t("branch {number}", { number: formatLayerNumber(branch.split(".")[1]) })
    : "";
}

function createFixedRow(name: string, layerSummary?: LayerSummary) {
  return createElement(
    "tr",
    { class: "fixed" },
    createElement("th", { scope: "row" }, name),
    ...createCells(layerSummary),
  );
}

function createCells(layerSummary?: LayerSummary) {
  if (!layerSummary) return ["?", "", ""].map((text) => createElement("td", {}, text));
  const { shape, parameters, field: receptiveFieldSize } = layerSummary;
  const receptiveFieldText = receptiveFieldSize
    ? formatShape([receptiveFieldSize, receptiveFieldSize])
    : t("all");
  return [formatShape(shape), parameters ? parameters.toLocaleString("en") : "", receptiveFieldText].map(
    (text) => createElement("td", {}, text),
  );
}
