import { selectByNames } from "../../api/catalog.ts";
import { requestJson } from "../../api/client.ts";
import { createDatasetMenu } from "../../controls/data-menu.ts";
import { mountForm } from "../../controls/form.ts";
import type { Actions } from "../../run/actions.ts";
import { createSmallCnn } from "./presets.ts";
import type { ImagesStore } from "./state.ts";

const DATASET_NAMES = ["mnist", "fashion", "digits"];

/** Selects the image dataset. */
export function mountImageDataset(root: HTMLElement, store: ImagesStore, actions: Actions) {
  /**
   * Switches to the dataset `name`. The layers are kept if they are compatible with its image shape, and
   * otherwise replaced by the small CNN.
   */
  async function selectDataset(name: string) {
    const [data, { layers }] = [{ name }, store.get("spec")];
    const { misfit: shapeError } = await requestJson("POST", "/shapes", { data, layers }).catch(() => ({
      misfit: null,
    }));
    const resetFields = { weights: undefined, output: undefined, loss: undefined };
    actions.edit(
      { data, layers: shapeError ? createSmallCnn(data) : layers, ...resetFields },
      { restart: true },
    );
  }

  mountForm(root, store, ({ datasets }) => {
    const entries = selectByNames(datasets, DATASET_NAMES);
    const { menu, settings } = createDatasetMenu(store, actions, entries, selectDataset);
    return [menu, settings];
  });
}
