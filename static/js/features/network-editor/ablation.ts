import type { Run } from "../../api/types.ts";
import { requireValue } from "../../lib/assertions.ts";
import { queryRequired } from "../../lib/dom.ts";
import { t } from "../../lib/i18n.ts";
import { formatNumber } from "../../lib/number-format.ts";
import type { Actions } from "../../run/actions.ts";
import type { Unit } from "./diagram-model.ts";
import { isSameUnit } from "./diagram-model.ts";
import type { NetworkEditorStore } from "./state.ts";

/** Ablates and restores hidden units, and reports the change in training loss. */
export function mountAblation(root: HTMLElement, store: NetworkEditorStore, actions: Actions) {
  const button = queryRequired(root, "button[name=silence]");
  const restoreAllButton = queryRequired(root, "button[name=restore]");
  const [inspectorStatus, footerStatus] = [
    queryRequired(root, ".ablation .ablation-result"),
    queryRequired(root, "footer .ablation-result"),
  ];
  /** The loss before the last edit, and the edit's revision once the server has applied it. */
  let lastEdit: { before: number | null; revision?: number } | null = null;

  const getAblatedUnits = (): Unit[] => store.get("spec").silenced ?? [];
  const isAblated = (unit: Unit) => getAblatedUnits().some((ablatedUnit) => isSameUnit(ablatedUnit, unit));

  function showStatus(text: string) {
    inspectorStatus.textContent = footerStatus.textContent = text;
  }

  function setAblatedUnits(units: Unit[]) {
    lastEdit = { before: store.get("run").metrics.train_loss };
    actions.edit({ silenced: units });
  }

  button.onclick = () => {
    const { layer, unit } = requireValue(store.get("inspected"));
    const otherUnits = getAblatedUnits().filter((ablatedUnit) => !isSameUnit(ablatedUnit, { layer, unit }));
    setAblatedUnits(isAblated({ layer, unit }) ? otherUnits : [...otherUnits, { layer, unit }]);
  };
  restoreAllButton.onclick = () => setAblatedUnits([]);

  store.watch(["spec", "inspected"], (_, inspectedUnit) => {
    if (inspectedUnit)
      button.textContent = isAblated(inspectedUnit) ? t("Restore this unit") : t("Ablate this unit");
    restoreAllButton.hidden = getAblatedUnits().length === 0;
    restoreAllButton.textContent = t("Restore all ({count})", { count: getAblatedUnits().length });
  });
  store.watch(["inspected"], () => inspectorStatus.replaceChildren());
  store.watch(["run", "isSynced"], ({ revision, metrics }: Run, isSynced) => {
    if (!lastEdit || !isSynced || lastEdit.revision === revision) return;
    if (lastEdit.revision === undefined) {
      lastEdit.revision = revision;
      const losses = { before: formatNumber(lastEdit.before), after: formatNumber(metrics.train_loss) };
      showStatus(t("Training loss {before} → {after}", losses));
    } else {
      lastEdit = null; // A later edit or a reset makes the comparison stale.
      showStatus("");
    }
  });
}
