import { createElement, queryRequired } from "../../lib/dom.ts";
import { t } from "../../lib/i18n.ts";
import { formatPercent } from "../../lib/number-format.ts";
import { parseEngineChoice } from "../../run/engine-state.ts";
import type { ClassroomStore } from "../state.ts";
import type { TeacherController } from "../types.ts";

const MEGABYTE = 2 ** 20;

/** Server load gauges, the room's engine policy and the sign-out button. */
export function mountServerStatus(root: HTMLElement, store: ClassroomStore, controller: TeacherController) {
  queryRequired(root, "[name=sign-out]").onclick = () => controller.trySendRequest("DELETE", "/session");
  const engineSelect = queryRequired(root, "[name=engine]", HTMLSelectElement);
  engineSelect.onchange = () =>
    controller.trySendRequest("PATCH", `/rooms/${store.get("room")?.id}`, {
      engine: parseEngineChoice(engineSelect.value),
    });
  store.watch(["room"], (room) => {
    engineSelect.value = room?.engine ?? "auto";
  });
  store.watch(
    ["load"],
    ({
      busy: cpuUsage,
      strained: isOverloaded,
      runs: runCount,
      most_runs: maxRuns,
      bytes: usedBytes,
      most_bytes: maxBytes,
    }) => {
      queryRequired(root, ".overloaded").hidden = !isOverloaded;
      queryRequired(root, ".gauges").replaceChildren(
        createGauge(t("CPU"), cpuUsage, formatPercent(cpuUsage, 0)),
        createGauge(t("Open runs"), runCount / maxRuns, String(runCount)),
        createGauge(t("Run memory"), usedBytes / maxBytes, `${Math.round(usedBytes / MEGABYTE)} MB`),
      );
    },
  );
}

function createGauge(label: string, fraction: number, valueText: string) {
  return createElement(
    "label",
    {},
    label,
    createElement("meter", { value: fraction, high: 0.85 }),
    createElement("span", {}, valueText),
  );
}
