import { createSection, getKindSettings, mountForm } from "../../controls/form.ts";
import { createSpecControls } from "../../controls/spec-binding.ts";
import { t } from "../../lib/i18n.ts";
import { createTrainingControls } from "../../panels/training-settings.ts";
import type { Actions } from "../../run/actions.ts";
import type { AutoencoderStore } from "./state.ts";

/**
 * Shows the playground's training settings, except the output activation and L2, which are in other panels.
 */
export function mountAutoencoderTraining(root: HTMLElement, store: AutoencoderStore, actions: Actions) {
  mountForm(root, store, (catalog) => {
    const { createField } = createSpecControls(store, actions);
    const settings = getKindSettings(catalog, "autoencoder");
    const loss = createField(settings.loss, "loss", (loss) =>
      actions.edit(loss === "cross_entropy" ? { loss, output: "sigmoid" } : { loss }),
    );
    return [
      ...createTrainingControls(store, actions, settings),
      createSection(
        t("Loss, L1 and precision"),
        t("The loss function: how a prediction's error is measured."),
        [loss, createField(settings["penalty.l1"]), createField(settings.dtype)],
      ),
    ];
  });
}
