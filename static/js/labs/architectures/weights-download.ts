import { requestJson } from "../../api/client.ts";
import type { Spec } from "../../api/types.ts";
import { queryRequired } from "../../lib/dom.ts";
import { createFatalErrorHandler } from "../../shell/page.ts";
import type { ArchitecturesStore } from "./state.ts";

const FETCHING_POLL_INTERVAL_MS = 300;
// Polling continues, because another user may download or copy the weights.
const MISSING_POLL_INTERVAL_MS = 3000;

/** Shows the download instructions and progress, until the server has the weights. */
export function mountWeightsDownload(root: HTMLElement, store: ArchitecturesStore) {
  const button = queryRequired(root, "button", HTMLButtonElement);
  const progressBar = queryRequired(root, "progress", HTMLProgressElement);
  let timer = 0;

  async function requestStatus(method: "GET" | "POST", body?: Spec) {
    try {
      const status = await requestJson(method, "/resnet18/weights", body);
      store.set({ status });
      clearTimeout(timer);
      const intervalMs = status.state === "fetching" ? FETCHING_POLL_INTERVAL_MS : MISSING_POLL_INTERVAL_MS;
      if (status.state !== "ready") timer = setTimeout(() => requestStatus("GET"), intervalMs);
    } catch (error) {
      createFatalErrorHandler(store)(error);
    }
  }

  button.onclick = () => requestStatus("POST", { model: store.get("status").model });
  store.watch(["status"], ({ state, progress, source, place: path }) => {
    root.hidden = state === "ready";
    button.disabled = state === "fetching";
    Object.assign(progressBar, { hidden: state !== "fetching", value: progress });
    queryRequired(root, ".error").hidden = state !== "failed";
    queryRequired(root, "[data-testid=source]").textContent = source;
    queryRequired(root, "[data-testid=weights-path]").textContent = path;
  });
  requestStatus("GET");
}
