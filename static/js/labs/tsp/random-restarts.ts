/** Solves the same cities from many seeds, as one comparison that runs to completion and is then deleted. */

import { getErrorMessage, requestJson } from "../../api/client.ts";
import type { Spec } from "../../api/types.ts";
import { requireValue } from "../../lib/assertions.ts";
import { createElement, queryRequired, setText } from "../../lib/dom.ts";
import { t } from "../../lib/i18n.ts";
import { formatNumber } from "../../lib/number-format.ts";
import type { Actions } from "../../run/actions.ts";
import type { TspStore } from "./state.ts";
import { formatExcess } from "./tour-drawing.ts";

const RESTART_COUNT = 20;
const MAX_EPOCH_COUNT = 5000;

type Metrics = Record<string, number | null>;

const getCacheKey = ({ seed, target, ...rest }: Spec) => JSON.stringify(rest);

export function mountRandomRestarts(root: HTMLElement, store: TspStore, actions: Actions) {
  const button = queryRequired(root, "[name=run-restarts]");
  const [summary, container] = [queryRequired(root, ".note"), queryRequired(root, ".restarts")];
  let isBusy = false;
  store.set({ restarts: null });

  button.onclick = async () => {
    if (isBusy) return;
    const { spec } = store.get("setup");
    const runs = Array.from({ length: RESTART_COUNT }, (_, seed) => ({ ...spec, seed, target: null }));
    isBusy = true;
    setText(summary, t("Converging…"));
    try {
      const { id, members } = await requestJson("POST", `/runs?epochs=${MAX_EPOCH_COUNT}`, {
        kind: "comparison",
        runs,
      });
      const results = requireValue(members).map(({ metrics }) => metrics);
      store.set({ restarts: { cacheKey: getCacheKey(spec), results } });
      await requestJson("DELETE", `/runs/${id}`);
    } catch (error) {
      setText(summary, getErrorMessage(error));
    }
    isBusy = false;
  };

  const tiles = Array.from({ length: RESTART_COUNT }, (_, seed) => {
    function handleClick() {
      actions.edit({ seed }, { restart: true });
      actions.play();
    }
    return createElement("button", {
      type: "button",
      "data-tip": t("Watch the restart with seed {seed}.", { seed }),
      onclick: handleClick,
    });
  });
  container.append(...tiles);

  store.watch(["restarts", "setup"], (restarts, { spec }) => {
    const results: Metrics[] = restarts?.cacheKey === getCacheKey(spec) ? restarts.results : [];
    setText(
      summary,
      results.length
        ? summarizeResults(results)
        : t("Each restart has its own noise, and may end in another local minimum."),
    );
    for (const [seed, tile] of tiles.entries()) {
      const [level, text] = results[seed] ? describeResult(results[seed]) : ["", "?"];
      Object.assign(tile, { ariaPressed: String(seed === spec.seed), textContent: text }).dataset.level =
        level;
    }
  });
}

function describeResult({ valid, ratio, length }: Metrics) {
  if (!valid) return ["alarm", t("invalid")];
  if (ratio === 1) return ["good", t("optimal")];
  return ["", ratio == null ? formatNumber(length) : `+${formatExcess(ratio)}`];
}

function summarizeResults(results: Metrics[]) {
  const validCount = results.filter((result) => result.valid).length;
  const optimalCount = results.filter(({ ratio }) => ratio === 1).length;
  return results[0].best_length == null
    ? t("Valid tours: {valid} of {count}. The numbers are their lengths.", {
        valid: validCount,
        count: RESTART_COUNT,
      })
    : t("Valid tours: {valid} of {count}. Optimal: {best}.", {
        valid: validCount,
        best: optimalCount,
        count: RESTART_COUNT,
      });
}
