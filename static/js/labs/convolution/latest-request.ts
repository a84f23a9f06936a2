import { getErrorMessage, requestJson } from "../../api/client.ts";
import type { Spec } from "../../api/types.ts";
import { coalesceRequests } from "../../lib/async.ts";
import { t } from "../../lib/i18n.ts";
import type { ConvolutionStore } from "./state.ts";

/**
 * Returns a function that posts to `route`, with at most one request in flight. The latest body is sent next.
 * @param key the store key for the response
 */
export function createCoalescedRequest(store: ConvolutionStore, route: string, key: "terms" | "sample") {
  return coalesceRequests(
    (body: Spec) => requestJson("POST", route, body),
    (result) => {
      if (result.status === "fulfilled") return store.set({ [key]: result.value });
      store.set({
        playing: false,
        error: { title: t("The window has stopped."), text: getErrorMessage(result.reason) },
      });
    },
  );
}
