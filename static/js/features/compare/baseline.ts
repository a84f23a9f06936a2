import type { Spec } from "../../api/types.ts";
import { requireValue } from "../../lib/assertions.ts";
import { queryRequired, setText } from "../../lib/dom.ts";
import { t } from "../../lib/i18n.ts";
import { findDifferences, formatDifference } from "./spec-diff.ts";
import type { ComparisonStore } from "./state.ts";

/**
 * Stores a run as the `pinned` baseline, and lists the settings changed since then.
 * @param store the store of the page's main run
 * @returns a function that pins the run's current state
 */
export function mountBaseline(
  bar: HTMLElement,
  button: HTMLElement,
  store: ComparisonStore,
  onCompare: (runs: Spec[]) => void,
): () => void {
  const compareButton = queryRequired(bar, ".both", HTMLButtonElement);
  store.set({ pinned: null });
  compareButton.onclick = () => onCompare([requireValue(store.get("pinned")).spec, store.get("setup").spec]);
  queryRequired(bar, ".unpin").onclick = () => {
    store.set({ pinned: null });
    button.focus();
  };

  store.watch(["pinned", "setup", "catalog"], (baseline, setup, catalog) => {
    bar.hidden = !baseline;
    if (!baseline) return;
    const specs = [baseline.spec, setup.spec].map((spec) => ({ ...spec, target: null }));
    const changes = findDifferences(catalog, specs).map(formatDifference);
    compareButton.disabled = !changes.length;
    const text = changes.length
      ? t("Changed since then: {changes}", { changes: changes.join(t("; ")) })
      : t("Now change one thing, such as the learning rate or the layers.");
    setText(queryRequired(bar, "[role=status]"), text);
  });

  return () => {
    const { spec, facts: metadata } = store.get("setup");
    store.set({ pinned: { spec, facts: metadata, history: store.get("history"), run: store.get("run") } });
  };
}
