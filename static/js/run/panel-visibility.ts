/** Tracks which panels are on screen, so that the server does not render what nobody can see. */

import { queryRequired } from "../lib/dom.ts";

/** "offscreen" is scrolled out of view. "hidden" has no layout box, as when a lesson omits the panel. */
export type Visibility = "visible" | "offscreen" | "hidden";

/** Maps a visualization's type to the ids of the panels that display it. */
export type PanelsByVisualization = Record<string, string[]>;

/** A panel this close to the viewport counts as visible, so that it is current when it scrolls into view. */
const VIEWPORT_MARGIN = "100px";

/** Returns the visibility of a visualization, which is that of its most visible panel. */
function combineVisibility(panels: Visibility[]): Visibility {
  return (["visible", "offscreen"] as const).find((visibility) => panels.includes(visibility)) ?? "hidden";
}

/** Calls `onChange` with each visualization's visibility, after the first layout and whenever it may differ. */
export function observeVisibility(
  panelsByVisualization: PanelsByVisualization,
  onChange: (visibilityByType: Map<string, Visibility>) => void,
) {
  const offscreenPanels: Set<Element> = new Set();

  function getPanelVisibility(id: string): Visibility {
    const panel = queryRequired(document, `#${id}`);
    if (!panel.getClientRects().length) return "hidden";
    return offscreenPanels.has(panel) ? "offscreen" : "visible";
  }

  function reportVisibility() {
    const entries = Object.entries(panelsByVisualization);
    onChange(new Map(entries.map(([type, ids]) => [type, combineVisibility(ids.map(getPanelVisibility))])));
  }

  const intersectionObserver = new IntersectionObserver(
    (entries) => {
      for (const { target, isIntersecting } of entries)
        if (isIntersecting) offscreenPanels.delete(target);
        else offscreenPanels.add(target);
      reportVisibility();
    },
    { root: document, rootMargin: VIEWPORT_MARGIN },
  );
  // Showing or hiding a panel outside the viewport changes its size, but not its intersection.
  const resizeObserver = new ResizeObserver(reportVisibility);
  for (const id of new Set(Object.values(panelsByVisualization).flat()))
    for (const observer of [intersectionObserver, resizeObserver])
      observer.observe(queryRequired(document, `#${id}`));
}
