/** Serializes the displayed run as a link, so that it survives a reload and can be saved. */

import type { Run } from "../api/types.ts";
import type { Store } from "../state/store.ts";
import { encodeFragment } from "../state/url-codec.ts";
import type { Actions } from "./actions.ts";
import type { RunHandle } from "./active-run.ts";
import { engineStore } from "./engine-state.ts";
import { getReplayFields } from "./replay.ts";

const STORAGE_KEY = "moment";

let activeStore: Store | undefined;
/** The store of the page's own run, which is inactive while a comparison is shown. */
let pageStore: Store | undefined;
let activeActions: Actions | undefined;
/** Whether the URL already refers to a run other than the displayed one. */
let isLeaving = false;
let epochBudget: number | null = null;
const initialHash = location.hash;

/** Makes a reload restore the current step. Call it before anything reads the URL. */
export function enableRestoreOnReload({ store, actions }: RunHandle, ownStore: Store) {
  [activeStore, activeActions, pageStore] = [store, actions, ownStore];
  pageStore.set({ epochBudget });
  if (window !== top) return; // In an iframe, the lesson controls the lab.

  const { address: url, link } = JSON.parse(sessionStorage.getItem(STORAGE_KEY) ?? "{}");
  sessionStorage.removeItem(STORAGE_KEY);
  if (url === location.href && isReloadOrHistoryNavigation()) history.replaceState(null, "", `#${link}`);

  addEventListener("hashchange", () => {
    isLeaving = /[#&]replay=/.test(location.hash);
  });
  store.watch(["id"], () => {
    isLeaving = false;
  });
  addPageHideListener(() => {
    if (isLeaving || !hasProgress()) return sessionStorage.removeItem(STORAGE_KEY);
    sessionStorage.setItem(STORAGE_KEY, JSON.stringify({ address: location.href, link: getCurrentLink() }));
  });
}

/**
 * Returns the URL fragment for the current state. With no run, or during a replay, that is the existing
 * fragment.
 */
export function getCurrentLink() {
  const fields = activeStore && getCurrentReplayFields(activeStore);
  if (!fields) return location.hash.slice(1);
  const isComparing = pageStore && pageStore.get("id") !== activeStore?.get("id");
  return encodeFragment({
    ...fields,
    own: isComparing && pageStore ? getCurrentReplayFields(pageStore) : null,
  });
}

function getCurrentReplayFields(store: Store) {
  const run: Run | undefined = store.get("run");
  if (!run || run.progress != null) return null;
  // Only a paused run has an exact loss to verify the replay against.
  return getReplayFields(
    run.state === "playing" ? { ...run, metrics: {} } : run,
    store.get("setup").timeline,
  );
}

/** Whether the displayed run or the page's own run has steps or edits. */
function hasProgress() {
  return [activeStore, pageStore].some(
    (store) => store?.get("run")?.step || store?.get("setup")?.marks.length,
  );
}

/** Whether the user has trained or changed anything on this page. */
export function hasUserChanges() {
  return pageStore ? hasProgress() || pageStore.get("run")?.revision > 0 : location.hash !== initialHash;
}

/** Sets the number of epochs that the open challenge or assignment allows. */
export function setEpochBudget(epochs: number | null) {
  epochBudget = epochs;
  pageStore?.set({ epochBudget });
}

/** Keeps the page's runs on the server while `isGraded`. One that a browser has trained is trained again. */
export function setGraded(isGraded: boolean) {
  engineStore.set({ isGraded });
}

/** Pauses the displayed run, and resolves with its id once it can be graded. */
export function pauseAndGetRunId(): Promise<string> {
  activeActions?.pause();
  return getGradableRunId();
}

/** Resolves with the displayed run's id once the server has trained it and has handled all commands. */
export function getGradableRunId(): Promise<string> {
  setGraded(true);
  return new Promise((resolve) => {
    const unsubscribe = activeStore?.watch(
      ["isSynced", "connection", "id", "setup", "engine"],
      (isSynced, connection, id, setup, engine) => {
        if (!isSynced || connection !== "live" || setup.browser_trained || engine !== "server") return;
        unsubscribe?.();
        resolve(id);
      },
    );
  });
}

/** Loads `href` as a new page, even if only its fragment differs from the current URL. */
export function navigateTo(href: string) {
  const url = new URL(href, location.href);
  if (url.pathname + url.search !== location.pathname + location.search) return location.assign(url);
  isLeaving = true;
  if (hasProgress()) history.replaceState(null, "", `#${getCurrentLink()}`); // So that Back restores this step.
  history.pushState(null, "", url);
  location.reload();
}

/**
 * Calls `save` on `pagehide`, and also when the page becomes hidden, because a tablet may discard a hidden
 * page without firing `pagehide`.
 */
export function addPageHideListener(save: () => void) {
  addEventListener("pagehide", save);
  document.addEventListener("visibilitychange", () => document.hidden && save());
}

/** Returns false if the user followed a link, which takes precedence over the saved state. */
function isReloadOrHistoryNavigation() {
  const [navigationEntry] = performance.getEntriesByType("navigation") as PerformanceNavigationTiming[];
  return navigationEntry?.type !== "navigate";
}
