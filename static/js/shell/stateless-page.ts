import { getErrorMessage, requestJson } from "../api/client.ts";
import type { Spec } from "../api/types.ts";
import { coalesceRequests } from "../lib/async.ts";
import { t } from "../lib/i18n.ts";
import { mountNotifications } from "../panels/notifications.ts";
import type { Actions, View } from "../run/actions.ts";
import type { SharedState } from "../state/shared-state.ts";
import type { Store } from "../state/store.ts";
import { encodeFragment } from "../state/url-codec.ts";
import { readUrlFragment, replaceUrl, subscribeToUrl } from "../state/url-state.ts";
import { initPage, mountViews } from "./page.ts";

type StatelessPageState = SharedState & { response: unknown; requestedSpec: Spec };

/**
 * Initializes a page that has no run. Its spec is stored in the URL and in the store's `spec`. Each change is
 * posted to `route`; the response is stored as `response`, and the spec that produced it as `requestedSpec`.
 */
export function initStatelessLab<State extends StatelessPageState>({
  route,
  defaults,
  views,
}: {
  route: string;
  /** Values for the fields that the URL omits. */
  defaults: Spec;
  /** Keyed by the id of each view's root element. */
  views: Record<string, View<State>>;
}) {
  const store = initPage<StatelessPageState>();
  /** A page without a run supports only the `edit` action. */
  const edit: Actions["edit"] = (changes) => void requestResult({ ...store.get("spec"), ...changes });
  const actions = { edit } as Actions;
  const submitSpec = coalesceRequests(
    (spec: Spec) => requestJson("POST", route, spec),
    (result, spec, isLatest): unknown => {
      if (!isLatest) return;
      // An invalid URL reverted the spec while this request was in flight.
      if (spec !== store.get("spec")) return void requestResult(store.get("spec"));
      if (result.status === "rejected") return revertSpec(spec, getErrorMessage(result.reason));
      store.set({ response: result.value, requestedSpec: spec, isSynced: true });
      replaceUrl(null, `#${encodeFragment(spec)}`);
    },
  );

  function requestResult(spec: Spec): Promise<void> {
    store.set({ spec, isSynced: false, error: null });
    return submitSpec(spec);
  }

  /** Reverts to the last spec that the server accepted, and shows the error. */
  async function revertSpec(spec: Spec | null, text: string) {
    const lastValidSpec = store.get("requestedSpec");
    if (lastValidSpec) store.set({ spec: lastValidSpec, isSynced: true });
    else if (spec !== defaults) await requestResult(defaults);
    const title = lastValidSpec ? t("That change was not made.") : t("This link cannot be opened.");
    store.set({ error: { title, text, reload: !store.get("response") } });
  }

  function loadFromUrl() {
    try {
      requestResult({ ...defaults, ...readUrlFragment() });
    } catch (error) {
      revertSpec(null, getErrorMessage(error));
    }
  }

  subscribeToUrl(loadFromUrl);
  const pageStore = store as Store<State>;
  mountViews({ notices: mountNotifications, ...views }, pageStore, actions);
  return { store: pageStore, actions };
}
