import { queryRequired, setText } from "../lib/dom.ts";
import { t } from "../lib/i18n.ts";
import { formatPercent } from "../lib/number-format.ts";
import { engineStore, parseEngineChoice, setEngineChoice } from "../run/engine-state.ts";
import type { EngineRestriction } from "../state/shared-state.ts";
import type { Store } from "../state/store.ts";

const RESTRICTION_MESSAGES: Record<EngineRestriction, string> = {
  graded: t("Assignments and challenges always train on the server."),
  policy: t("Your teacher has chosen the engine for this room."),
  unsupported: t("This run's data or network is not available in the browser engine."),
  failed: t("The browser engine failed, so the run continues on the server. Choose Browser to try again."),
  watched: t("A run trains on the server while someone else is watching it."),
};

/** Shows which engine trains the run, and lets the user choose one. */
export function mountEngineIndicator(root: HTMLElement, store: Store) {
  const button = queryRequired(root, "[data-testid=engine]");
  const progress = queryRequired(root, "progress", HTMLProgressElement);
  const options = [...root.querySelectorAll("input")];
  // Unlike `change`, `click` also fires for the selected option, which retries a failed engine.
  for (const option of options) option.onclick = () => setEngineChoice(parseEngineChoice(option.value));

  function render() {
    const [engine, restriction] = [store.get("engine"), store.get("engineRestriction")];
    const [isLoading, fraction] = [
      engineStore.get("runtimeStatus") === "loading",
      engineStore.get("downloadProgress"),
    ];
    const location =
      engine === "browser" ? t("This run trains in your browser.") : t("This run trains on the server.");
    const loadingText =
      fraction < 1
        ? t("Downloading the browser engine: {percent}. Choose Server to stop.", {
            percent: formatPercent(fraction, 0),
          })
        : t("Starting the browser engine…");
    const detail = restriction ? RESTRICTION_MESSAGES[restriction] : isLoading ? loadingText : "";

    Object.assign(button.dataset, {
      engine,
      tip: `${location}\n${detail || t("Click to choose where it trains.")}`,
    });
    setText(queryRequired(button, "span"), engine === "browser" ? t("Browser") : t("Server"));
    setText(queryRequired(root, "[role=status]"), `${location} ${detail}`);
    progress.hidden = !isLoading;
    if (fraction > 0 && fraction < 1) progress.value = fraction;
    else progress.removeAttribute("value");
    for (const option of options) {
      option.checked = option.value === engineStore.get("choice");
      option.disabled = restriction === "graded" || restriction === "policy";
    }
  }
  store.watch(["engine", "engineRestriction"], render);
  engineStore.watch(["choice", "runtimeStatus", "downloadProgress"], render);
}
