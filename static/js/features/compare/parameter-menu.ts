import type { Catalog, CatalogEntry, Spec } from "../../api/types.ts";
import { t } from "../../lib/i18n.ts";
import { listLoadedLabModules } from "../lab-modules.ts";
import { createDenseParameters } from "./layer-parameters.ts";
import type { SweepParameter } from "./parameters.ts";
import { createFamilyParameters, createSettingParameter } from "./parameters.ts";

const DATA_SETTINGS = ["size", "noise", "test_share", "validation_share", "standardize", "inputs"];

/**
 * Lists the parameters that can be swept for specs of one kind, grouped into menu sections. Only fields that
 * all `specs` have are included.
 * @param specs with all defaults applied
 */
export function listParameterSections(
  catalog: Catalog,
  specs: Spec[],
): { heading: string; parameters: SweepParameter[] }[] {
  const hasField = (field: string) => specs.every((spec) => spec[field]);
  const listFamilyParameters = (
    name: string,
    path: string,
    label: string,
    about: string,
    preservedSettings?: string[],
  ) =>
    hasField(path.split(".")[0])
      ? createFamilyParameters({ label, about }, catalog[name], specs, path, preservedSettings)
      : [];

  const optimizerDescription = t("The update rule that turns the gradient into a change of the weights.");
  const trainingParameters = [
    ...listFamilyParameters("optimizers", "optimizer.type", t("Optimizer"), optimizerDescription, [
      "learning_rate",
    ]),
    ...listFamilyParameters(
      "schedules",
      "schedule.type",
      t("Learning-rate schedule"),
      t("How the learning rate changes over the epochs."),
    ),
    ...listFamilyParameters(
      "inits",
      "init.type",
      t("Initialization"),
      t("How the weights are sampled before training."),
      ["bias"],
    ),
    ...(catalog.kinds.find(({ name }) => name === specs[0].kind)?.settings ?? []).map((setting) =>
      createSettingParameter(setting),
    ),
  ];
  const dataParameters = listFamilyParameters(
    "datasets",
    "data.name",
    t("Dataset"),
    t("What the network learns from."),
    DATA_SETTINGS,
  );
  return [
    {
      heading: t("Network"),
      parameters: hasField("layers") ? createLayerParameters(catalog.layers, specs) : [],
    },
    { heading: t("Training"), parameters: trainingParameters },
    { heading: t("Data"), parameters: dataParameters },
  ];
}

function createLayerParameters(entries: CatalogEntry[], specs: Spec[]): SweepParameter[] {
  const candidates = listLoadedLabModules().map((labModule) =>
    labModule.listLayerParameters?.(entries, specs),
  );
  return candidates.find(Boolean) ?? createDenseParameters(entries, specs);
}

export function listSweepParameters(catalog: Catalog, specs: Spec[]) {
  return listParameterSections(catalog, specs).flatMap(({ parameters }) => parameters);
}
