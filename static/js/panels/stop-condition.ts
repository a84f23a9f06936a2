import { createElement, queryRequired, setText } from "../lib/dom.ts";
import { t } from "../lib/i18n.ts";
import type { Actions } from "../run/actions.ts";
import type { TimeLabels } from "../state/shared-state.ts";
import type { Store } from "../state/store.ts";

type StopCondition = {
  epoch?: number;
  metric?: string;
  at_least?: number;
  at_most?: number;
  patience?: number;
  suspended?: boolean | "goal";
};

const ACCURACY_THRESHOLD_OPTIONS = {
  bound: "at_least" as const,
  sign: "≥",
  unit: "%",
  scale: 100,
  defaultValue: 95,
};
const LOSS_THRESHOLD_OPTIONS = {
  bound: "at_most" as const,
  sign: "≤",
  unit: "",
  scale: 1,
  defaultValue: 0.05,
};

const METRIC_OPTIONS: Record<
  string,
  { label: string } & (typeof ACCURACY_THRESHOLD_OPTIONS | typeof LOSS_THRESHOLD_OPTIONS)
> = {
  validation_accuracy: { label: t("validation accuracy"), ...ACCURACY_THRESHOLD_OPTIONS },
  validation_loss: { label: t("validation loss"), ...LOSS_THRESHOLD_OPTIONS },
  test_accuracy: { label: t("test accuracy"), ...ACCURACY_THRESHOLD_OPTIONS },
  train_accuracy: { label: t("training accuracy"), ...ACCURACY_THRESHOLD_OPTIONS },
  test_loss: { label: t("test loss"), ...LOSS_THRESHOLD_OPTIONS },
  train_loss: { label: t("training loss"), ...LOSS_THRESHOLD_OPTIONS },
  loss: { label: t("loss"), ...LOSS_THRESHOLD_OPTIONS },
};

/** Edits the stop condition: an epoch, a metric threshold, or whichever is reached first. */
export function mountStopCondition(root: HTMLElement, store: Store, actions: Actions) {
  const openButton = queryRequired(root, "[popovertarget]");
  const form = queryRequired(root, "form", HTMLFormElement);
  const epochInput = queryRequired(form, "[name=epoch]", HTMLInputElement);
  const metricSelect = queryRequired(form, "[name=metric]", HTMLSelectElement);
  const thresholdInput = queryRequired(form, "[name=level]", HTMLInputElement);
  const patienceInput = queryRequired(form, "[name=patience]", HTMLInputElement);

  function showThreshold(value: number | undefined) {
    const metricOption = METRIC_OPTIONS[metricSelect.value];
    thresholdInput.disabled = !metricOption;
    thresholdInput.value = metricOption ? String(value ?? metricOption.defaultValue) : "";
    thresholdInput.max = metricOption?.unit ? String(metricOption.scale) : "";
    queryRequired(form, ".unit").textContent = metricOption?.unit ?? "";
  }

  function applyCondition(target: StopCondition | undefined) {
    actions.edit({ target });
    form.hidePopover();
  }

  form.onbeforetoggle = () => {
    const { spec = {}, columns = [] } = store.get("setup") ?? {};
    const availableMetrics = Object.entries(METRIC_OPTIONS).filter(([name]) => columns.includes(name));
    metricSelect.replaceChildren(
      metricSelect.options[0],
      ...availableMetrics.map(([name, { label, sign }]) =>
        createElement("option", { value: name }, `${label} ${sign}`),
      ),
    );
    epochInput.value = spec.target?.epoch ?? "";
    patienceInput.value = spec.target?.patience ?? "";
    patienceInput.disabled = !columns.includes("validation_loss");
    queryRequired(form, ".early-stopping").hidden = !["network", "autoencoder"].includes(spec.kind);
    queryRequired(form, ".needs-validation").hidden = !patienceInput.disabled;
    metricSelect.value = spec.target?.metric ?? "";
    showThreshold(getThreshold(spec.target ?? {}));
  };
  metricSelect.onchange = () => showThreshold(undefined);
  queryRequired(form, ".clear-target").onclick = () => applyCondition(undefined);
  form.onsubmit = (event) => {
    event.preventDefault();
    const metricOption = METRIC_OPTIONS[metricSelect.value];
    const condition = {
      ...(epochInput.value && { epoch: epochInput.valueAsNumber }),
      ...(metricOption && {
        metric: metricSelect.value,
        [metricOption.bound]: thresholdInput.valueAsNumber / metricOption.scale,
      }),
      ...(patienceInput.value && { patience: patienceInput.valueAsNumber }),
    };
    applyCondition(Object.keys(condition).length ? condition : undefined);
  };

  store.watch(["spec", "timeLabels"], ({ target }, timeLabels) => {
    setText(queryRequired(form, "label span"), timeLabels.stopAtLabel);
    const activeCondition = target?.suspended === "goal" ? { epoch: target.epoch } : target;
    const values = { target: activeCondition && describeCondition(activeCondition, timeLabels) };
    const label = activeCondition?.suspended
      ? t("Stop at {target} (passed)", values)
      : t("Stop at {target}", values);
    openButton.textContent = target ? label : t("Stop at…");
    openButton.title = openButton.textContent; // The button may truncate its text.
    openButton.classList.toggle("set", Boolean(target));
  });
}

/** Returns the metric's threshold, in the units that the form displays. */
function getThreshold(condition: StopCondition) {
  const metricOption = METRIC_OPTIONS[condition.metric ?? ""];
  const threshold = metricOption && condition[metricOption.bound];
  return threshold == null ? undefined : Number((threshold * metricOption.scale).toPrecision(12));
}

function describeCondition(condition: StopCondition, timeLabels: TimeLabels) {
  const metricOption = METRIC_OPTIONS[condition.metric ?? ""];
  const threshold = getThreshold(condition);
  const metricText =
    threshold == null
      ? condition.metric
      : `${metricOption.label} ${metricOption.sign} ${threshold}${metricOption.unit}`;
  const parts = [
    condition.epoch != null && timeLabels.formatTime(condition.epoch),
    metricText,
    condition.patience && t("best validation loss"),
  ];
  return parts.filter(Boolean).join(t(" or "));
}
