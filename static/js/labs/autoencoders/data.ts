import { selectByNames } from "../../api/catalog.ts";
import { createDatasetMenu } from "../../controls/data-menu.ts";
import { createSection, mountForm } from "../../controls/form.ts";
import { t } from "../../lib/i18n.ts";
import type { Actions } from "../../run/actions.ts";
import { adaptPresetToData, IMAGE_DATASETS, matchesAnyPreset } from "./presets.ts";
import type { AutoencoderStore } from "./state.ts";

/** Selects an image or point dataset. */
export function mountAutoencoderData(root: HTMLElement, store: AutoencoderStore, actions: Actions) {
  const [imagesTab, pointsTab] = root.querySelectorAll("button");

  /**
   * Restarts the run on dataset `name`. A custom architecture is kept, unless the data changes between images
   * and points.
   */
  function selectDataset(name: string) {
    const [spec, data] = [store.get("spec"), { name }];
    const shouldKeepLayers =
      IMAGE_DATASETS.includes(name) === IMAGE_DATASETS.includes(spec.data.name) && !matchesAnyPreset(spec);
    actions.edit(shouldKeepLayers ? { data, weights: undefined } : adaptPresetToData(spec, data), {
      restart: true,
    });
  }

  for (const tab of [imagesTab, pointsTab])
    tab.onclick = () => store.get("spec") && tab.ariaPressed !== "true" && selectDataset(tab.value);
  store.watch(["spec"], ({ data }) => {
    imagesTab.ariaPressed = String(IMAGE_DATASETS.includes(data.name));
    pointsTab.ariaPressed = String(!IMAGE_DATASETS.includes(data.name));
  });

  mountForm(root, store, ({ datasets }) => {
    const entries = [
      ...selectByNames(datasets, IMAGE_DATASETS),
      ...["strands", "classes"].flatMap((groupName) => datasets.filter(({ group }) => group === groupName)),
    ];
    const { menu, settings } = createDatasetMenu(store, actions, entries, selectDataset);
    return [menu, createSection(t("Size and split"), t("The total number of examples."), [settings])];
  });
}
