/** The engine settings that all runs of a page share, and the page's one browser engine. */

import type { EngineChoice } from "../api/types.ts";
import type { BrowserEngine } from "../engine/browser-engine.ts";
import { createStore } from "../state/store.ts";

const STORAGE_KEY = "engine";
const ENGINE_CHOICES: EngineChoice[] = ["auto", "server", "browser"];

type EngineState = {
  choice: EngineChoice;
  /** Whether the page shows an assignment or a challenge, whose runs only the server may train. */
  isGraded: boolean;
  runtimeStatus: "absent" | "loading" | "ready" | "failed";
  /** The downloaded fraction of the runtime. */
  downloadProgress: number;
};

export const engineStore = createStore<EngineState>();

export const parseEngineChoice = (text: string | null) =>
  ENGINE_CHOICES.find((choice) => choice === text) ?? "auto";

const requestedChoice =
  new URLSearchParams(location.search).get("engine") ?? sessionStorage.getItem(STORAGE_KEY);
engineStore.set({
  choice: parseEngineChoice(requestedChoice),
  isGraded: false,
  runtimeStatus: "absent",
  downloadProgress: 0,
});

let browserEngine: BrowserEngine | undefined;
let loading = new AbortController();

/** Applies the user's choice to this tab. Choosing again also allows a failed engine to be loaded again. */
export function setEngineChoice(choice: EngineChoice) {
  sessionStorage.setItem(STORAGE_KEY, choice);
  const url = new URL(location.href);
  url.searchParams.delete("engine"); // Otherwise a reload would undo the choice.
  history.replaceState(history.state, "", url);

  const status = engineStore.get("runtimeStatus");
  const shouldStopLoading = status === "loading" && choice === "server";
  if (shouldStopLoading) loading.abort();
  if (shouldStopLoading || status === "failed") engineStore.set({ runtimeStatus: "absent" });
  engineStore.set({ choice });
}

/** Returns the browser engine if it is ready. Otherwise starts to load it in the background. */
export function requestBrowserEngine() {
  if (engineStore.get("runtimeStatus") === "absent") loadBrowserEngine();
  return browserEngine;
}

async function loadBrowserEngine() {
  loading = new AbortController();
  const { signal } = loading;
  engineStore.set({ runtimeStatus: "loading", downloadProgress: 0 });
  try {
    const { startBrowserEngine } = await import("../engine/browser-engine.ts");
    browserEngine = await startBrowserEngine(
      (fraction) => engineStore.set({ downloadProgress: fraction }),
      signal,
    );
    engineStore.set({ runtimeStatus: "ready" });
    await browserEngine.crash;
  } catch (error) {
    if (signal.aborted) return;
    console.warn("The browser engine failed.", error);
    browserEngine = undefined;
    engineStore.set({ runtimeStatus: "failed" });
  }
}
