/** The interface through which a lesson or the classroom controls a lab page, which may be in an iframe. */

import type { RunHandle } from "../run/active-run.ts";
import { getCurrentLink, getGradableRunId, setEpochBudget, setGraded } from "../run/restore.ts";

/** The status of the displayed run, as of the latest render. */
type RunStatus = { id?: string; kind?: string; isSynced: boolean };
type LabHandlers = { setTheme?: (theme: string) => void; hidePreview?: () => void };

const READY_EVENT = "labready";

const handlers: LabHandlers = {};
let activeRun: RunHandle | undefined;
let runStatus: RunStatus = { isSynced: false };
let pendingReplacementCount = 0;
/** One-time listeners, called at the next change of `runStatus`. */
const statusListeners: (() => void)[] = [];

const labInterface = {
  getCurrentLink,
  getGradableRunId,
  setEpochBudget,
  setGraded,
  setTheme: (theme: string) => handlers.setTheme?.(theme),
  /**
   * Whether the page has a run. The result is valid as soon as the page has loaded, even before the run is
   * created.
   */
  hasRun: () => Boolean(getPlaybackBar()),
  getRunStatus: () => runStatus,
  waitForRunStatus,
  setSpeed: (speed: number | null) => activeRun?.actions.setSpeed(speed),
  play: () => activeRun?.actions.play(),

  /** Hides the preview of future steps, if the lab has one. */
  async hidePreview() {
    if (!handlers.hidePreview) return;
    await waitForRunStatus(({ id }) => Boolean(id));
    handlers.hidePreview();
  },

  /** Pauses the run and loads the URL fragment `link`, even if it equals the current one. */
  openLink(link: string) {
    if (activeRun?.store.get("run")?.state === "playing") activeRun.actions.pause();
    setRunStatus({ ...runStatus, isSynced: false });
    history.replaceState(null, "", `#${link}`);
    dispatchEvent(new Event("hashchange"));
  },
};

export type LabInterface = typeof labInterface;

/**
 * Publishes the interface on `window`. Call it after the page's entry point has mounted its views, which
 * register their handlers.
 */
export function exposeLabInterface() {
  Object.assign(window, { labInterface });
  dispatchEvent(new Event(READY_EVENT));
}

/** Returns the interface of `labWindow`, or `undefined` until its scripts have run. */
export function getLabInterface(labWindow: Window | null | undefined): LabInterface | undefined {
  return labWindow ? Reflect.get(labWindow, "labInterface") : undefined;
}

/**
 * Resolves once `labWindow` exposes its interface. A lab's scripts await the translations, so they may run
 * after the window's `load` event.
 */
export async function waitForLabInterface(labWindow: Window) {
  if (getLabInterface(labWindow)) return;
  await new Promise((resolve) => labWindow.addEventListener(READY_EVENT, resolve, { once: true }));
}

/** Lets a view implement the commands that change its own state. */
export function registerLabHandlers(newHandlers: LabHandlers) {
  Object.assign(handlers, newHandlers);
}

/** Makes the interface control `run` and report its status. */
export function registerActiveRun(run: RunHandle) {
  activeRun = run;
  // The status waits for the catalog, because the settings panels are empty without it.
  run.store.watch(
    ["id", "setup", "isSynced", "connection", "catalog"],
    (id, { spec }, isSynced, connectionState) =>
      setRunStatus({
        id,
        kind: spec.kind,
        isSynced: isSynced && connectionState === "live" && !pendingReplacementCount,
      }),
  );
}

/** Reports the lab as out of sync until `replacement`, which opens a run in place of the active one, settles. */
export function trackRunReplacement<Result>(replacement: Promise<Result>) {
  pendingReplacementCount++;
  return replacement.finally(() => pendingReplacementCount--);
}

function getPlaybackBar() {
  return document.querySelector<HTMLElement>("#transport:not(.step-bar)");
}

function setRunStatus(status: RunStatus) {
  runStatus = status;
  // Browser tests read the status from these attributes.
  const playbackBar = getPlaybackBar();
  if (playbackBar && status.id)
    Object.assign(playbackBar.dataset, { run: status.id, kind: status.kind, settled: status.isSynced });
  for (const listener of statusListeners.splice(0)) listener();
}

async function waitForRunStatus(predicate: (status: RunStatus) => boolean) {
  while (!predicate(runStatus)) await new Promise<void>((resolve) => statusListeners.push(resolve));
}
