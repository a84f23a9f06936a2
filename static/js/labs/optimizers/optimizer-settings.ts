import type { Catalog } from "../../api/types.ts";
import type { Control } from "../../controls/field.ts";
import { createSpecControls, groupControls } from "../../controls/spec-binding.ts";
import { t } from "../../lib/i18n.ts";
import type { Actions } from "../../run/actions.ts";
import { createComparisonEdits, getSurfaceInfo } from "./spec-builders.ts";
import type { OptimizersStore } from "./state.ts";

/** The settings of the selected member. */
export function mountOptimizerSettings(root: HTMLElement, store: OptimizersStore, actions: Actions) {
  const { getSelectedRun, editSelectedRun } = createComparisonEdits(store, actions);
  // Reuse the standard controls by presenting the selected run as the whole spec.
  const { createChoice, createField, createEntryControls } = createSpecControls(
    { ...store, get: (key) => (key === "spec" ? getSelectedRun() : store.get(key)) } as OptimizersStore,
    { ...actions, edit: editSelectedRun },
  );
  let form: Control;

  store.watch(["catalog"], ({ surfaces, kinds }: Catalog) => {
    const about = t(
      "The update rule that turns the gradient into a step. Changing it selects a learning rate that suits the surface.",
    );
    const optimizer = createChoice("optimizers", "optimizer", { label: t("Optimizer"), about });
    const { settings = [] } = kinds.find(({ name }) => name === "surface") ?? {};
    const batchSizeControl = createEntryControls(surfaces, "surface.name", ({ chart }) => {
      const datasetSize = chart?.size ?? 0;
      const range = { default: datasetSize, slider: { min: 1, max: datasetSize, log: false } };
      return settings
        .filter(({ name }) => name === "batch_size" && datasetSize)
        .map((setting) => createField({ ...setting, ...range }));
    });
    form = groupControls([optimizer.menu, optimizer.createSettingControls(), batchSizeControl]);
    root.append(form.element);
  });
  store.watch(["spec", "selectedIndex", "catalog"], () => {
    // A batch size above the dataset size means full batch.
    const datasetSize = getSurfaceInfo(store.get("catalog"), getSelectedRun()).size;
    form.show({
      ...getSelectedRun(),
      batch_size: Math.min(getSelectedRun().batch_size ?? Infinity, datasetSize),
    });
  });
}
