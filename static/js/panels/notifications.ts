import { createElement } from "../lib/dom.ts";
import { t } from "../lib/i18n.ts";
import type { ErrorNotification } from "../state/shared-state.ts";
import type { Store } from "../state/store.ts";

/** Shows errors, and the progress of a reconnection or replay. */
export function mountNotifications(root: HTMLElement, store: Store, actions: object) {
  const errorContainer = createElement("div");
  const reconnectNotice = createElement(
    "p",
    { class: "notice waiting", hidden: true },
    createElement(
      "span",
      {},
      createElement("strong", {}, t("Reconnecting to the server…")),
      t("Your run will resume where it stopped."),
    ),
    createElement("progress"),
  );
  const progress = createElement("progress", { "aria-label": t("Replaying the run…") });
  const replayNotice = createElement(
    "p",
    { class: "notice waiting", hidden: true },
    createElement("strong", {}, t("Replaying the run…")),
    progress,
    createElement(
      "button",
      { type: "button", class: "chip", onclick: Reflect.get(actions, "pause") },
      t("Stop here"),
    ),
  );
  const testLeakNotice = createElement(
    "p",
    { class: "notice", hidden: true },
    createElement(
      "span",
      {},
      createElement("strong", {}, t("This run has no test metrics.")),
      t("An edit moved training examples into the test set. Reset the run, and train it again."),
    ),
  );
  root.append(errorContainer, reconnectNotice, replayNotice, testLeakNotice);
  store.watch(["setup"], (setup) => {
    testLeakNotice.hidden = !setup.has_test_leak;
  });

  function createAlert({ title, text, reload, isWarning }: ErrorNotification) {
    const onclick = () => (reload ? location.reload() : store.set({ error: null }));
    return createElement(
      "p",
      { class: isWarning ? "notice" : "notice error", role: "alert" },
      createElement("span", {}, title && createElement("strong", {}, title), text),
      createElement(
        "button",
        { type: "button", class: "chip", onclick },
        reload ? t("Try again") : t("Close"),
      ),
    );
  }

  store.watch(["error"], (error) => errorContainer.replaceChildren(error ? createAlert(error) : ""));
  store.watch(["connection", "run"], (connection, run) => {
    replayNotice.hidden = run.progress == null || connection === "lost";
    progress.value = run.progress ?? 0;
  });
  store.watch(["connection"], (connection) => {
    reconnectNotice.hidden = connection !== "lost";
  });
}
