/** Tracks the page's location and user activity. On a lesson page, the lab is in an iframe. */

import { getLabInterface } from "../../shell/lab-interface.ts";

const POLL_INTERVAL_MS = 500;
const ACTIVITY_REPORT_INTERVAL_MS = 10_000;

export type PageLocation = { title: string; address: string; epoch: number };

const activity = { lastInputTime: 0, lastReportTime: 0 };

/** Forwards input events to the top window, whether the lab is that window or an iframe in it. */
export function trackActivity() {
  for (const type of ["pointerdown", "keydown", "wheel"])
    addEventListener(type, () => top?.dispatchEvent(new Event("used")), { capture: true, passive: true });
  addEventListener("used", () => {
    activity.lastInputTime = performance.now();
  });
}

export const hasUserInteracted = () => activity.lastInputTime > 0;

function getLabWindow(): Window {
  const frame = document.querySelector("#lesson iframe:last-child");
  return (frame instanceof HTMLIFrameElement && frame.contentWindow) || window;
}

const getPageTitle = (targetWindow: Window) =>
  targetWindow.document.title.replace(/ · glassnet$/, "").slice(0, 200);

export const getActiveRunId = () => getLabInterface(getLabWindow())?.getRunStatus().id ?? null;

/** Returns the title, epoch and URL that restore the state of `targetWindow`. */
export function getPageLocation(targetWindow: Window): PageLocation {
  const { pathname, search } = targetWindow.location;
  const link = getLabInterface(targetWindow)?.getCurrentLink() ?? "";
  const epoch = Number(link.match(/replay=\(epoch:(\d+)/)?.[1] ?? 0);
  return { title: getPageTitle(targetWindow), address: `${pathname}${search}${link && `#${link}`}`, epoch };
}

/** Returns the locations whose state would be lost by leaving this page. */
export function getOpenLocations() {
  const labWindow = getLabWindow();
  return labWindow !== window && getActiveRunId()
    ? [getPageLocation(window), getPageLocation(labWindow)]
    : [getPageLocation(window)];
}

/**
 * Sends a presence update to the room on every change.
 * @returns a function that resends the current state, for use after reconnecting
 */
export function startPresenceReporting(send: (message: object) => void): () => void {
  let lastMessageJson = "";

  function reportPresence() {
    const { pathname } = getLabWindow().location;
    const labPath = pathname.startsWith("/") ? pathname : "/"; // An iframe starts at about:blank.
    const presence = {
      type: "here",
      title: getPageTitle(window),
      lab: labPath,
      run: getActiveRunId(),
      visible: !document.hidden,
    };
    const hasNewActivity =
      activity.lastInputTime > activity.lastReportTime &&
      performance.now() > activity.lastReportTime + ACTIVITY_REPORT_INTERVAL_MS;
    if (!hasNewActivity && lastMessageJson === JSON.stringify(presence)) return;
    lastMessageJson = JSON.stringify(presence);
    if (hasNewActivity) activity.lastReportTime = performance.now();
    send({ ...presence, touched: hasNewActivity });
  }

  setInterval(reportPresence, POLL_INTERVAL_MS);
  document.addEventListener("visibilitychange", reportPresence);
  return () => {
    lastMessageJson = "";
    reportPresence();
  };
}
