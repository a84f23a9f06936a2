import { getByName } from "../../api/catalog.ts";
import { createElement, queryRequired } from "../../lib/dom.ts";
import { t } from "../../lib/i18n.ts";
import { formatPercent } from "../../lib/number-format.ts";
import { encodeFragment } from "../../state/url-codec.ts";
import type { ArchitecturesStore } from "./state.ts";
import type { ArchitectureEntry, ArchitectureSummary, LayerRow, Measure } from "./summary.ts";
import { createHoverAttributes, formatCompactCount, formatCount, highlightRow } from "./summary.ts";

/**
 * Shows each architecture's description and totals, with stacked bars that break the totals down by layer.
 */
export function mountCosts(root: HTMLElement, store: ArchitecturesStore) {
  const rowsBySegment: Map<Element, LayerRow> = new Map();

  function createStackedBar(summary: ArchitectureSummary, measure: Measure, title: string) {
    const total = summary[measure];
    const rows = summary.layers.filter((row) => row[measure]);
    const denseTotal = rows.reduce((sum, row) => sum + (row.type === "dense" ? row[measure] : 0), 0);
    const breakdown = t("{conv} convolution, {dense} dense", {
      conv: formatPercent(1 - denseTotal / total),
      dense: formatPercent(denseTotal / total),
    });
    const segments = rows.map((row) => {
      const fraction = row[measure] / total;
      const tooltip = `${row.name}: ${formatCompactCount(row[measure])}, ${formatPercent(fraction)}`;
      const segment = createElement(
        "span",
        { ...createHoverAttributes(store, row), "data-tip": tooltip },
        fraction > 0.12 && row.name,
      );
      segment.style.width = formatPercent(fraction, 3);
      rowsBySegment.set(segment, row);
      return segment;
    });
    const count = createElement("strong", { "data-testid": measure }, formatCount(total));
    return createElement(
      "div",
      {},
      createElement(
        "p",
        { class: "total" },
        createElement("span", {}, count, ` ${title}`),
        createElement("span", { class: "note" }, breakdown),
      ),
      createElement("div", { class: "stacked-bar", "aria-hidden": "true" }, ...segments),
    );
  }

  function createCard(summary: ArchitectureSummary, { label, about }: ArchitectureEntry) {
    const linkAttributes = {
      class: "chip",
      href: `/images#${encodeFragment(summary.small)}`,
      "data-control": "small",
      "data-tip": t("Open a network with the same idea that learns handwritten digits in seconds."),
    };
    return createElement(
      "article",
      {},
      createElement(
        "header",
        {},
        createElement("h3", {}, label),
        createElement("span", { class: "note" }, t("{year}, {depth} layers deep", summary)),
        createElement("a", linkAttributes, t("Train a small version")),
      ),
      createElement("p", {}, about),
      createStackedBar(summary, "parameters", t("parameters")),
      createStackedBar(summary, "multiply_adds", t("multiply-adds")),
    );
  }

  store.watch(["response", "catalog"], (summaries: ArchitectureSummary[], { architectures }) => {
    rowsBySegment.clear();
    const cards = summaries.map((summary) => createCard(summary, getByName(architectures, summary.name)));
    queryRequired(root, ".cost-breakdowns").replaceChildren(...cards);
  });
  store.watch(["hoveredIndex"], (hoveredRow) => highlightRow(rowsBySegment, hoveredRow));
}
