/**
 * Fits a lab page beside a lesson: hides the header, and shows only the panels and controls that the lesson
 * lists.
 */

import { buildControlSelector, DISPLAY_CONTROL_SELECTOR } from "../../controls/visibility.ts";
import { createElement } from "../../lib/dom.ts";
import { isComparisonLink } from "../../state/url-codec.ts";

/** Default grid rows by panel count. Each number is an index into the lesson's panel list. */
const DEFAULT_ROWS = [[], ["0"], ["0 0 0 1 1"], ["0 0 0 1 1", "0 0 0 2 2"], ["0 0 0 1 1", "2 2 2 3 3"]];

/**
 * Applies the lesson's `layout` and `controls` to `labDocument`. Resolves once the stylesheet has loaded or
 * failed to load.
 */
export function applyLessonLayout(
  labDocument: Document,
  { layout, controls }: { layout: string[][] | null; controls: string[] | null },
) {
  const stylesheet = createElement("link", { rel: "stylesheet", href: "/static/css/lesson-lab.css" });
  // Links open in a new tab, so that the iframe stays on the lab.
  labDocument.head.append(stylesheet, createElement("base", { target: "_blank" }));
  if (controls) labDocument.head.append(createElement("style", {}, buildControlFilterCss(controls)));
  if (layout) arrangePanels(labDocument, layout, Boolean(controls));
  return new Promise((resolve) => {
    stylesheet.onload = stylesheet.onerror = resolve;
  });
}

/**
 * Returns CSS that hides the controls not in `names`. CSS also covers the controls that the lab creates
 * later.
 */
function buildControlFilterCss(names: string[]) {
  const visibleSelector = buildControlSelector(names);
  const containerSelector = "[data-control], details:has([data-control])";
  return `:is(${containerSelector}):not(${visibleSelector}, :has(${visibleSelector}), ${DISPLAY_CONTROL_SELECTOR}) { display: none !important; }
    :is(${DISPLAY_CONTROL_SELECTOR})[data-control]:not(${visibleSelector}) { &, * { pointer-events: none !important; } }
    .hidden-headers:not(${visibleSelector}) .round { visibility: hidden; }
    .fields details::details-content { content-visibility: visible; } /* Keep sections expanded, because a lesson shows few controls. */
    .fields summary { list-style: none; }`;
}

/** The sidebar keeps its panels; the other panels become cells of one grid. */
function arrangePanels(labDocument: Document, layout: string[][], hasControlFilter: boolean) {
  const listedPanels = [...new Set(layout.flat())].flatMap((id) => labDocument.getElementById(id) ?? []);
  if (!listedPanels.length) return;
  // A comparison keeps its own layout, unless the lesson lists one of its panels.
  const comparison = isComparisonLink(labDocument.location.hash) && labDocument.getElementById("comparison");
  if (comparison && !listedPanels.some((panel) => comparison.contains(panel))) return;
  const sidebar = listedPanels.map((panel) => panel.closest(".side")).find(Boolean);
  const cells = listedPanels.filter((panel) => !sidebar?.contains(panel));
  const isSidebarHorizontal =
    hasControlFilter && layout[0].every((id) => sidebar?.contains(labDocument.getElementById(id)));
  sidebar?.classList.toggle("lesson-strip", isSidebarHorizontal);
  for (const panel of labDocument.querySelectorAll("main .panel")) {
    if (!listedPanels.some((listedPanel) => listedPanel.contains(panel) || panel.contains(listedPanel)))
      panel.classList.add("lesson-hidden");
  }
  const main = labDocument.querySelector("main");
  for (const [index, cell] of [...cells, ...(sidebar ? [sidebar] : [])].entries()) {
    cell.classList.add("lesson-cell");
    cell.setAttribute("style", `--area: ${cell === sidebar ? "side" : `cell${index}`}; --order: ${index}`);
    for (
      let ancestor = cell.parentElement;
      ancestor && ancestor !== main;
      ancestor = ancestor.parentElement
    ) {
      ancestor.classList.add("lesson-wrapper");
    }
  }
  main?.classList.add("lesson-arranged");
  main?.style.setProperty(
    "--template",
    buildGridTemplate(
      buildGridRows(layout, cells),
      Boolean(sidebar) && !isSidebarHorizontal,
      isSidebarHorizontal,
    ),
  );
}

function buildGridRows(layout: string[][], cells: Element[]): number[][] {
  if (layout.some((row) => row.length > 1)) {
    const indices = layout.map((row) => row.map((id) => cells.findIndex((cell) => cell.id === id)));
    return indices.map((row) => row.filter((index) => index >= 0)).filter((row) => row.length);
  }
  const [indices, halfCount] = [[...cells.keys()], Math.floor(cells.length / 2)];
  const defaultRows = DEFAULT_ROWS[cells.length]?.map((row) => row.split(" ").map(Number));
  return defaultRows ?? [indices.slice(0, halfCount), indices.slice(halfCount)];
}

/** Builds the CSS `grid-template`, with the playback bar in the first row. */
function buildGridTemplate(rows: number[][], hasVerticalSidebar: boolean, hasHorizontalSidebar: boolean) {
  const columnCount = [...new Set(rows.map((row) => row.length))].reduce((a, b) => a * b, 1);
  const rowTemplates = rows.map((row, rowIndex) => {
    const areas = row.map((index) => `cell${index} `.repeat(columnCount / row.length)).join("");
    return `"${hasVerticalSidebar ? "side " : ""}${areas}" minmax(0, ${rowIndex ? 2 : 3}fr)`;
  });
  const playbackRow = `"${"bar ".repeat(columnCount + Number(hasVerticalSidebar))}" auto`;
  const sidebarRow = hasHorizontalSidebar ? `"${"side ".repeat(columnCount)}" auto` : "";
  return `${playbackRow} ${sidebarRow} ${rowTemplates.join(" ")} / ${hasVerticalSidebar ? "236px" : ""} ${"minmax(0, 1fr) ".repeat(columnCount)}`;
}
