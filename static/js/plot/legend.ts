/** Plot legends. They are HTML, so they wrap and screen readers can read them. */

import { createElement } from "../lib/dom.ts";
import type { Colormap } from "./colors.ts";
import type { Line } from "./line-chart.ts";

/** Plain text, or a swatch with a name. */
export type LegendItem =
  string | { name: string; shape: "dot" | "ring" | "line" | "dashes" | "bar"; fill: string };

/** Returns the legend items of a color bar between the labels `low` and `high`. */
export function createColorbar(low: string, { colors }: Colormap, high: string): LegendItem[] {
  const stops = colors.filter((_, index) => index % 17 === 0);
  return [low, { name: high, shape: "bar", fill: `linear-gradient(90deg, ${stops})` }];
}

/** Returns a function that renders legend items into `element`, only when they have changed. */
export function createLegendRenderer(element: HTMLElement) {
  let renderedJson = "";
  return (items: LegendItem[]) => {
    const json = JSON.stringify(items);
    if (json !== renderedJson) element.replaceChildren(...items.map(renderItem));
    renderedJson = json;
  };
}

function renderItem(item: LegendItem) {
  if (typeof item === "string") return createElement("span", {}, item);
  const swatch = createElement("i", { class: `swatch ${item.shape}` });
  swatch.style.setProperty("--series-color", item.fill);
  return createElement("span", {}, swatch, item.name);
}

/** Returns the legend items for a chart's lines. */
export function buildLineLegend(lines: Line[]): LegendItem[] {
  return lines
    .filter(({ isFaded }) => !isFaded)
    .map(({ name, dash, color }) => ({ name, shape: dash ? "dashes" : "line", fill: color }));
}
