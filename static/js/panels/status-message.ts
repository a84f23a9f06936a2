import type { Run } from "../api/types.ts";
import { queryRequired, setText } from "../lib/dom.ts";
import { t } from "../lib/i18n.ts";
import type { Store } from "../state/store.ts";

export type StatusMessage = { level: "good" | "alarm" | ""; title: string; text: string };

/**
 * Shows a status message. Sets `aria-busy` during playback, so that a screen reader does not announce every
 * step.
 */
export function showStatus(root: HTMLElement, run: Run, { level, title, text }: StatusMessage) {
  const element = queryRequired(root, ".status-message");
  element.ariaBusy = String(run.state === "playing");
  element.dataset.level = level;
  setText(queryRequired(element, "strong"), title);
  setText(queryRequired(element, "span"), text);
}

export function showRejectedEdit(store: Store, text: string) {
  store.set({ error: { title: t("That change was not made."), text, isWarning: true } });
}
