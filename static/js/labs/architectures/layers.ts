import { getByName } from "../../api/catalog.ts";
import type { Spec } from "../../api/types.ts";
import { createElement, queryRequired } from "../../lib/dom.ts";
import { t } from "../../lib/i18n.ts";
import { formatPercent } from "../../lib/number-format.ts";
import type { ArchitecturesStore } from "./state.ts";
import type { ArchitectureEntry, ArchitectureSummary, LayerRow, Measure } from "./summary.ts";
import { createHoverAttributes, formatCompactCount, formatCount, highlightRow } from "./summary.ts";

/** Shows a table of each architecture's layers. */
export function mountLayerTables(root: HTMLElement, store: ArchitecturesStore) {
  const rowsByElement: Map<Element, LayerRow> = new Map();

  function createTable(
    summary: ArchitectureSummary,
    catalog: Record<string, ArchitectureEntry[]>,
    isOnlyTable: boolean,
  ) {
    function createCountCell(row: LayerRow, measure: Measure) {
      const text = row[measure] ? (isOnlyTable ? formatCount : formatCompactCount)(row[measure]) : "–";
      const cell = createElement("td", { class: "quantity" }, text);
      const maximum = Math.max(...summary.layers.map((other) => other[measure]));
      cell.style.setProperty("--fraction", formatPercent(row[measure] / maximum));
      return cell;
    }
    const body = summary.layers.map((row) => {
      const parts = formatLayers(row.parts, catalog.layers);
      const rowElement = createElement(
        "tr",
        createHoverAttributes(store, row),
        createElement("th", { scope: "row", "data-tip": parts }, row.name),
        isOnlyTable && createElement("td", { class: "parts" }, parts),
        createElement("td", {}, row.shape.join("×")),
        createCountCell(row, "parameters"),
        createCountCell(row, "multiply_adds"),
      );
      rowsByElement.set(rowElement, row);
      return rowElement;
    });
    const { label } = getByName(catalog.architectures, summary.name);
    const head = createElement(
      "tr",
      {},
      createElement("th", {}, label),
      isOnlyTable && createElement("th", {}, t("Layers")),
      createElement("th", {}, t("Output")),
      createElement("th", { class: "quantity" }, t("Parameters")),
      createElement("th", { class: "quantity" }, t("Multiply-adds")),
    );
    const table = createElement(
      "table",
      {},
      createElement("thead", {}, head),
      createElement("tbody", {}, ...body),
    );
    return createElement("div", { tabindex: 0, role: "group", "aria-label": label }, table);
  }

  store.watch(["response", "catalog"], (summaries: ArchitectureSummary[], catalog) => {
    rowsByElement.clear();
    queryRequired(root, ".tables").replaceChildren(
      ...summaries.map((summary) => createTable(summary, catalog, summaries.length < 2)),
    );
  });
  store.watch(["hoveredIndex"], (hoveredRow) => highlightRow(rowsByElement, hoveredRow));
}

/** Formats layers on one line, in the notation that papers use. */
function formatLayers(parts: Spec[], entries: ArchitectureEntry[]): string {
  /** Inside a block, lists only layers with a kernel size, so that its structure stays readable. */
  const formatSpatialLayers = (blockLayers: Spec[]) =>
    formatLayers(
      blockLayers.filter((part) => part.size),
      entries,
    );
  function formatLayer({ type, size, stride, filters, units, layers, shortcut, branches }: Spec) {
    const [kernelText, strideText] = [`${size}×${size}`, stride > 1 ? ` /${stride}` : ""];
    if (branches) return branches.map(formatSpatialLayers).map(toNonBreaking).join("  ‖  ");
    if (layers)
      return `(${formatSpatialLayers(layers)}) + ${shortcut?.length ? `(${formatSpatialLayers(shortcut)})` : "x"}`;
    if (filters) return `${kernelText}, ${filters}${strideText}`;
    return [getByName(entries, type).label, size ? kernelText + strideText : units].filter(Boolean).join(" ");
  }
  return parts.map(formatLayer).join(" → ");
}

const toNonBreaking = (text: string) => text.replaceAll(" ", "\u00a0");
