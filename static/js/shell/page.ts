/** Page initialization and view mounting. */

import { getErrorMessage, requestJson } from "../api/client.ts";
import { queryRequired } from "../lib/dom.ts";
import type { SharedState } from "../state/shared-state.ts";
import type { Store } from "../state/store.ts";
import { createStore } from "../state/store.ts";
import { mountHeader } from "./header.ts";
import { initTooltips } from "./tooltips.ts";

/** Initializes the header and tooltips, and returns the page's store. */
export function initPage<State extends SharedState = SharedState>() {
  const store = createStore<State>();
  mountHeader(queryRequired(document, ".site-header"), store);
  initTooltips();
  return store;
}

/** Mounts each view on the element whose id is its key. */
export function mountViews<State, ViewActions>(
  views: Record<string, (root: HTMLElement, store: Store<NoInfer<State>>, actions: ViewActions) => unknown>,
  store: Store<State>,
  actions: ViewActions,
) {
  for (const [id, view] of Object.entries(views)) view(queryRequired(document, `#${id}`), store, actions);
}

/** Fetches a required resource into the store. On failure, shows the error with a reload button. */
export function fetchIntoStore<State extends SharedState>(
  store: Store<State>,
  key: keyof State,
  path: string,
) {
  requestJson("GET", path).then(
    (response) => store.set({ [key]: response } as Partial<State>),
    createFatalErrorHandler(store),
  );
}

export function createFatalErrorHandler(store: Store) {
  return (error: unknown) => store.set({ error: { text: getErrorMessage(error), reload: true } });
}
