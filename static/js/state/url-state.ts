/** Helpers for pages that store their spec in the URL. */

import { ClientError, getErrorMessage } from "../api/client.ts";
import type { Spec } from "../api/types.ts";
import { t } from "../lib/i18n.ts";
import type { ErrorNotification } from "./shared-state.ts";
import { decodeFragment } from "./url-codec.ts";

/** The minimum interval between URL writes, because browsers rate-limit history updates. */
const URL_WRITE_INTERVAL_MS = 150;
const GESTURE_TIMEOUT_MS = 600;

/** Parses the URL fragment as a spec. Throws a ClientError if it is malformed. */
export function readUrlFragment(hash = location.hash): Spec {
  try {
    return decodeFragment(hash.slice(1));
  } catch {
    throw createMalformedLinkError();
  }
}

export const createMalformedLinkError = () =>
  new ClientError(t("It is incomplete or mistyped. Ask for the link again."));

export function createLinkErrorNotification(error: unknown): ErrorNotification {
  return { title: t("This link cannot be opened."), text: getErrorMessage(error) };
}

/** Calls `onChange` now, and whenever the user navigates to another fragment. */
export function subscribeToUrl(onChange: () => void) {
  addEventListener("hashchange", onChange);
  onChange();
}

/** Throttles `writeUrl`: all writes scheduled within one interval result in one call, at its end. */
export function createUrlWriter(writeUrl: () => void) {
  let timer: ReturnType<typeof setTimeout> | undefined;
  return {
    scheduleWrite() {
      timer ??= setTimeout(() => {
        timer = undefined;
        writeUrl();
      }, URL_WRITE_INTERVAL_MS);
    },
    cancelWrite() {
      clearTimeout(timer);
      timer = undefined;
    },
  };
}

export function replaceUrl(state: unknown, url: string) {
  history.replaceState(state, "", url);
}

/**
 * Adds a browser history entry. A lab embedded in a lesson replaces its entry instead, so that Back leaves
 * the lesson and does not undo the student's work.
 */
export function pushHistoryEntry(state: unknown, url: string) {
  history[window.frameElement ? "replaceState" : "pushState"](state, "", url);
}

/** Groups rapid changes to the same fields into one gesture, which Back undoes as a whole. */
export function createGestureTracker() {
  let lastChange = { fields: "", at: 0 };
  /** Returns whether a change to `fields` belongs to the previous gesture. */
  return (fields: string) => {
    const isSameGesture =
      fields === lastChange.fields && performance.now() - lastChange.at < GESTURE_TIMEOUT_MS;
    lastChange = { fields, at: performance.now() };
    return isSameGesture;
  };
}
