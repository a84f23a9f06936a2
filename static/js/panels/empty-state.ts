import type { Visualization } from "../api/types.ts";
import type { SharedState } from "../state/shared-state.ts";
import type { KeyOfType, Store } from "../state/store.ts";

/** Shows a panel's empty state while the run has no visualization of this type. */
export function bindEmptyState<State extends SharedState>(
  root: HTMLElement,
  store: Store<State>,
  visualizationType: KeyOfType<State, Visualization>,
) {
  store.watch(["run"], ({ progress }) => {
    // A hidden panel is unsubscribed, and one that has just been shown is still waiting for its result.
    const isExpected = root.getClientRects().length > 0 && store.get("isSynced");
    const isMissing = progress == null && !store.get(visualizationType);
    root.classList.toggle("is-empty", isMissing && (isExpected || root.classList.contains("is-empty")));
    // A hand-drawn dataset with no points has no visualizations either, but the empty state's text does not
    // apply to it.
    root.classList.toggle("no-data", store.get("setup")?.facts.training_examples === 0);
  });
}
