import type { Setting } from "../api/types.ts";
import { createSection, getKindSettings, mountForm } from "../controls/form.ts";
import { createSpecControls } from "../controls/spec-binding.ts";
import { t } from "../lib/i18n.ts";
import type { Actions } from "../run/actions.ts";
import type { Store } from "../state/store.ts";

/**
 * Shows the training hyperparameters: the optimizer first, and the less common ones in collapsible sections.
 */
export function mountTrainingSettings(root: HTMLElement, store: Store, actions: Actions) {
  mountForm(root, store, (catalog) => {
    const settings = getKindSettings(catalog, "network");
    return [
      ...createTrainingControls(store, actions, settings),
      ...createLossControls(store, actions, settings),
    ];
  });
}

/** Creates the controls that all network kinds share. */
export function createTrainingControls(store: Store, actions: Actions, settings: Record<string, Setting>) {
  const { createField, createChoice } = createSpecControls(store, actions);
  const isLearningRate = ({ name }: Setting) => name === "learning_rate";

  const optimizer = createChoice(
    "optimizers",
    "optimizer",
    {
      label: t("Optimizer"),
      about: t("The update rule that turns the gradient into a change of the weights."),
    },
    ["learning_rate"],
  );
  const schedule = createChoice("schedules", "schedule", {
    label: t("Learning-rate schedule"),
    about: t("How the learning rate changes over the epochs."),
  });
  const init = createChoice("inits", "init", {
    label: t("Initialization"),
    about: t("How the initial weights are sampled. Changing this restarts the run."),
  });

  return [
    optimizer.menu,
    optimizer.createFormulaControl(),
    optimizer.createSettingControls(isLearningRate),
    createField(settings.batch_size),
    createSection(
      t("Advanced"),
      t("The learning-rate schedule, and the optimizer's other hyperparameters."),
      [
        schedule.menu,
        schedule.createSettingControls(),
        optimizer.createSettingControls((setting) => !isLearningRate(setting)),
        createField(settings.shuffle),
      ],
    ),
    createSection(
      t("Initialization and seed"),
      t("The initial weights, and the seed of everything random."),
      [init.menu, init.createSettingControls(), createField(settings.seed)],
    ),
  ];
}

function createLossControls(store: Store, actions: Actions, settings: Record<string, Setting>) {
  const { createField } = createSpecControls(store, actions);
  // Cross-entropy needs a probability output. If a selection would violate that, the other field is reset
  // too.
  const isProbabilityOutput = (output: string) => ["sigmoid", "softmax"].includes(output);
  const output = createField(settings.output, "output", (output: string) =>
    actions.edit(isProbabilityOutput(output) ? { output } : { output, loss: "squared" }),
  );
  const loss = createField(settings.loss, "loss", (loss) =>
    actions.edit(loss === "cross_entropy" ? { loss, output: undefined } : { loss }),
  );

  return [
    createSection(
      t("Regularization"),
      t("L1 and L2 penalties keep the weights small, which reduces overfitting."),
      [createField(settings["penalty.l1"]), createField(settings["penalty.l2"])],
    ),
    createSection(t("Output and loss"), t("The output activation and the loss function."), [
      output,
      loss,
      createField(settings.dtype),
    ]),
  ];
}
