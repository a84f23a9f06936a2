/**
 * Hides controls and panels by name. It uses CSS rules, which also match controls that a lab creates later.
 */

/**
 * Matches controls that also display data. `hideControls` keeps them visible and only disables their pointer
 * events.
 */
export const DISPLAY_CONTROL_SELECTOR = ".hidden-headers, .nodes *, .interactive-area, table";

/** Returns a selector for the controls at or below the spec paths in `names`. */
export function buildControlSelector(names: string[]) {
  const escapedPaths = names.map(CSS.escape);
  return `:is(${escapedPaths.map((path) => `[data-control=${path}], [data-control^=${path}\\.]`)})`;
}

export function getHiddenNamesFromUrl() {
  return (new URLSearchParams(location.search).get("hide") ?? "").split(",").filter(Boolean);
}

/** Hides the controls and panels in `names`, which holds spec paths, panel ids or `data-part` values. */
export function hideControls(names: string[]) {
  if (!names.length) return;
  const controlSelector = buildControlSelector(names);
  const partSelectors = names.map(CSS.escape).map((name) => `[data-part=${name}], .panel#${name}`);
  const stylesheet = new CSSStyleSheet();
  stylesheet.replaceSync(`${controlSelector}:not(${DISPLAY_CONTROL_SELECTOR}), ${partSelectors},
      details:has(${controlSelector}):not(:has([data-control]:not(${controlSelector}))) { display: none !important; }
    :is(${DISPLAY_CONTROL_SELECTOR})${controlSelector} { &, * { pointer-events: none !important; } }
    .hidden-headers${controlSelector} .round { visibility: hidden; }`);
  document.adoptedStyleSheets.push(stylesheet);
}
