/** Types of the server's architecture summary, and helpers that its views share. */

import type { Spec } from "../../api/types.ts";
import { language } from "../../lib/i18n.ts";
import type { ArchitecturesStore } from "./state.ts";

export type Measure = "parameters" | "multiply_adds";
export type LayerRow = { name: string; type: string; parts: Spec[]; shape: number[] } & Record<
  Measure,
  number
>;
export type ArchitectureSummary = {
  name: string;
  year: number;
  input: number[];
  depth: number;
  layers: LayerRow[];
  small: Spec;
} & Record<Measure, number>;
export type ArchitectureEntry = { name: string; label: string; about: string };

export const formatCount = new Intl.NumberFormat(language).format;
export const formatCompactCount = new Intl.NumberFormat(language, {
  notation: "compact",
  maximumSignificantDigits: 3,
}).format;

/** Returns attributes that link an element to `row`, so that hovering it highlights the row in every view. */
export function createHoverAttributes(store: ArchitecturesStore, row: LayerRow) {
  return {
    "data-kind": row.type,
    onpointerenter: () => store.set({ hoveredIndex: row }),
    onpointerleave: () => store.set({ hoveredIndex: null }),
  };
}

export function highlightRow(elements: Map<Element, LayerRow>, hoveredRow: LayerRow | null) {
  for (const [element, row] of elements) element.classList.toggle("hovered", row === hoveredRow);
}
