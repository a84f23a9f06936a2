/**
 * Interface text for a run's time unit, stored under `timeLabels`. STEP_LABELS is for runs with one step per
 * epoch.
 */

import { t } from "../lib/i18n.ts";
import type { TimeLabels } from "../state/shared-state.ts";

export const EPOCH_LABELS: TimeLabels = {
  name: t("Epoch"),
  about: t("The number of complete passes over the training set."),
  stepTooltip: t("Train for one epoch: one pass over all the training data."),
  startHint: t("Press Play to train."),
  stepLabel: t("One epoch"),
  stopAtLabel: t("At epoch"),
  timelineTooltip: t("Drag back to see any earlier epoch. Orange marks are your edits."),
  hasBatches: true,
  formatSpeed: (speed: number) => (speed === 1 ? t("1 epoch/s") : t("{speed} epochs/s", { speed })),
  formatTotal: (end: number) => t("of {end} epochs", { end }),
  formatTime: (epoch: number) => t("epoch {epoch}", { epoch }),
  describeEdit: (epoch: number) => t("You made an edit in epoch {epoch}. Click to go back there.", { epoch }),
  describeLink: (epoch: number) =>
    t("The link opens this run at epoch {epoch}, including your edits.", { epoch }),
};

export const STEP_LABELS: TimeLabels = {
  name: t("Steps"),
  about: t("How many steps have been taken."),
  stepTooltip: t("Take one step."),
  startHint: EPOCH_LABELS.startHint,
  stepLabel: t("One step"),
  stopAtLabel: t("At step"),
  timelineTooltip: t("Drag back to see any earlier step. Orange marks are your edits."),
  hasBatches: false,
  formatSpeed: (speed) => (speed === 1 ? t("1 step/s") : t("{speed} steps/s", { speed })),
  formatTotal: (end) => t("of {end} steps", { end }),
  formatTime: (step) => t("step {step}", { step }),
  describeEdit: (step) => t("You made an edit at step {step}. Click to go back there.", { step }),
  describeLink: (step) => t("The link opens this run at step {step}, including your edits.", { step }),
};
