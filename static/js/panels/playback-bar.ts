import type { Run, RunStage, Setup } from "../api/types.ts";
import { createElement, queryRequired, setText } from "../lib/dom.ts";
import { t } from "../lib/i18n.ts";
import { registerShortcuts } from "../lib/shortcuts.ts";
import type { Actions } from "../run/actions.ts";
import { hasUsedEpochBudget } from "../run/actions.ts";
import { createSpeedMeter } from "../run/speed-meter.ts";
import { SPEEDS } from "../run/speeds.ts";
import type { TimeLabels } from "../state/shared-state.ts";
import type { Store } from "../state/store.ts";

/** Mounts the play, step, reset, speed and timeline controls, for any run kind. */
export function mountPlaybackBar(root: HTMLElement, store: Store, actions: Actions) {
  const speedControl = bindSpeedMenu(root, store, actions);
  /** Binds a button to `command`, and returns a function that clicks it. */
  function bindButton(name: string, command: () => void) {
    const element = queryRequired(root, `[data-action=${name}]`);
    element.onclick = () => command();
    return () => element.click();
  }
  registerShortcuts({
    " ": bindButton("play", actions.toggle),
    s: bindButton("epoch", () => actions.step("epoch")),
    b: bindButton("batch", () => actions.step("batch")),
    r: bindButton("reset", actions.reset),
    "+": speedControl.increaseSpeed,
    "=": speedControl.increaseSpeed,
    "-": speedControl.decreaseSpeed,
    "?": () => queryRequired(root, "#shortcuts").togglePopover(),
  });
  mountTimeline(queryRequired(root, ".timeline"), store, actions);

  const playButton = queryRequired(root, "[data-action=play]");
  const epochElement = queryRequired(root, "[data-testid=epoch]");
  const statusElement = queryRequired(root, ".status");
  const measureSpeed = createSpeedMeter(1);
  store.watch(["run", "timeLabels"], (run: Run, timeLabels) => {
    if (root.dataset.state !== run.state) {
      root.dataset.state = run.state;
      playButton.ariaLabel = run.state === "playing" ? t("Pause") : t("Play");
    }
    setText(epochElement, String(run.epoch));
    setText(statusElement, describeStatus(store, run, measureSpeed(run) ?? 0, timeLabels));
  });
  store.watch(["timeLabels"], (timeLabels) => applyTimeLabels(root, timeLabels));
  // A command sent while disconnected would reach the server during the replay that restores the run.
  store.watch(["connection"], (connection) => {
    queryRequired(root, "fieldset", HTMLFieldSetElement).disabled = connection === "lost";
  });
}

function applyTimeLabels(
  root: HTMLElement,
  { name, about, stepTooltip, stepLabel, timelineTooltip, hasBatches }: TimeLabels,
) {
  setText(queryRequired(root, ".count .note"), name);
  setText(queryRequired(root, "#shortcuts .step-label"), stepLabel);
  queryRequired(root, ".count").dataset.tip = about;
  queryRequired(root, "[data-action=epoch]").dataset.tip = stepTooltip;
  queryRequired(root, ".timeline input").dataset.tip = timelineTooltip;
  for (const element of root.querySelectorAll("[data-action=batch], .batch"))
    element.toggleAttribute("hidden", !hasBatches);
}

function describeStatus(
  store: Store,
  { state, step, at, end, progress, best_epoch }: Run,
  epochsPerSecond: number,
  timeLabels: TimeLabels,
) {
  if (progress != null) return t("Replaying the run…");
  if (state === "diverged") return t("Diverged. Lower the learning rate, then press Reset.");
  if (store.get("setup")?.facts.training_examples === 0) return t("Draw some points, then press Play.");
  if (state === "finished" && best_epoch != null && !store.get("spec").target?.metric)
    return t("Best weights: epoch {epoch}", { epoch: best_epoch });
  if (state === "finished" && hasUsedEpochBudget(store)) return t("Finished. Play starts a new attempt.");
  if (state === "finished") return t("Finished at update {step}.", { step });
  if (state === "paused" && at < end)
    return t("Viewing an earlier state. Training or editing continues from here.");
  if (state === "paused" && step === 0) return timeLabels.startHint;
  const updateText = t("Update {step}", { step });
  return epochsPerSecond >= 10
    ? `${updateText} · ${timeLabels.formatSpeed(Math.round(epochsPerSecond))}`
    : updateText;
}

function bindSpeedMenu(root: HTMLElement, store: Store, actions: Actions) {
  const menu = queryRequired(root, ".speed select", HTMLSelectElement);
  menu.append(...SPEEDS.map((speed) => createElement("option", { value: speed ?? "max" })));
  menu.onchange = () => actions.setSpeed(SPEEDS[menu.selectedIndex]);
  store.watch(["speed", "timeLabels"], (speed, timeLabels) => {
    for (const [index, optionSpeed] of SPEEDS.entries())
      setText(menu.options[index], formatSpeed(optionSpeed, timeLabels));
    menu.selectedIndex = SPEEDS.indexOf(speed);
  });

  function shiftSpeed(offset: number) {
    const speed = SPEEDS[SPEEDS.indexOf(store.get("speed")) + offset];
    if (speed !== undefined) actions.setSpeed(speed);
  }
  return { increaseSpeed: () => shiftSpeed(1), decreaseSpeed: () => shiftSpeed(-1) };
}

function formatSpeed(speed: number | null, timeLabels: TimeLabels) {
  if (speed === null) return t("Max");
  if (speed < 1) return t("Slow motion");
  return timeLabels.formatSpeed(speed);
}

function mountTimeline(root: HTMLElement, store: Store, actions: Actions) {
  const slider = queryRequired(root, "input", HTMLInputElement);
  const markerContainer = queryRequired(root, ".edit-markers");
  const endLabel = queryRequired(root, ".end");

  mountStageButtons(queryRequired(root, ".stages"), store, actions);

  slider.oninput = () => {
    slider.valueAsNumber = Math.min(slider.valueAsNumber, Math.floor(store.get("run").end));
    actions.seek(slider.valueAsNumber);
    root.style.setProperty("--position", slider.value);
  };
  // While the user drags or a seek is pending, stale frames must not move the slider back.
  store.watch(["run", "isSynced", "setup"], (run: Run, isSynced, setup) => {
    if (!isSynced || slider.matches(":active")) return;
    const end = Math.floor(run.end);
    const length = Math.max(end, getPlannedLength(setup.facts.stages));
    Object.assign(slider, { max: length, value: run.epoch, disabled: end === 0 });
    root.style.setProperty("--end", String(Math.max(length, 1)));
    root.style.setProperty("--position", slider.value);
    setText(endLabel, run.epoch < end ? store.get("timeLabels").formatTotal(end) : "");
  });
  store.watch(["setup", "timeLabels"], (setup: Setup, timeLabels) => {
    // Edits within one epoch share a marker, which seeks to the last of them.
    const lastEdits = new Map(setup.marks.map((editEpoch) => [Math.floor(editEpoch), editEpoch]));
    markerContainer.replaceChildren(
      ...[...lastEdits].map(([epoch, editEpoch]) => {
        const marker = createElement("i", {
          "data-tip": timeLabels.describeEdit(epoch),
          onclick: () => actions.seek(editEpoch),
        });
        marker.style.setProperty("--position", String(epoch));
        return marker;
      }),
    );
  });
}

/** Returns a timeline length that covers every stage, plus 30% for the last, which has no end. */
function getPlannedLength(stages: RunStage[] = []) {
  return Math.ceil(1.3 * (stages.at(-1)?.epoch ?? 0));
}

/** Shows a button under the timeline for each element of `facts.stages`. */
function mountStageButtons(root: HTMLElement, store: Store, actions: Actions) {
  let renderedJson = "";
  store.watch(["setup", "run"], ({ facts }: Setup, run: Run) => {
    const stages: RunStage[] = facts.stages ?? [];
    if (renderedJson !== JSON.stringify(stages)) {
      renderedJson = JSON.stringify(stages);
      root.hidden = !stages.length;
      root.replaceChildren(
        ...stages.map((stage, index) => createStageButton(stage, stages[index + 1], actions)),
      );
    }
    const currentIndex = stages.findLastIndex(({ epoch }) => epoch <= run.epoch);
    for (const [index, button] of [...root.children].entries())
      button.ariaCurrent = index === currentIndex ? "step" : null;
  });
}

function createStageButton(
  { epoch, label, values }: RunStage,
  nextStage: RunStage | undefined,
  actions: Actions,
) {
  const name = t(label, values);
  const button = createElement("button", {
    type: "button",
    "aria-label": name,
    "data-tip": t("{name} begins at epoch {epoch}. Click to go there.", { name, epoch }),
    onclick: () => actions.seek(epoch, { trainIfNeeded: true }),
  });
  button.append(createElement("span", {}, name), createElement("b", {}, String(values.number ?? name)));
  button.style.setProperty(
    "--epochs",
    nextStage ? String(nextStage.epoch - epoch) : `(var(--end, 1) - ${epoch})`,
  );
  return button;
}
