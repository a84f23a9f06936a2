import { queryRequired, setText } from "../../lib/dom.ts";
import { t } from "../../lib/i18n.ts";
import { registerShortcuts } from "../../lib/shortcuts.ts";
import type { BackpropStore } from "./state.ts";
import type { BackpropActions, Walkthrough } from "./types.ts";

const STEP_INTERVAL_MS = 1800; // Long enough to read a step.

/** Mounts the walkthrough's playback controls. */
export function mountStepBar(root: HTMLElement, store: BackpropStore, actions: BackpropActions) {
  const slider = queryRequired(root, "input", HTMLInputElement);
  const getButton = (name: string) => queryRequired(root, `[data-action=${name}]`, HTMLButtonElement);
  const getWalkthrough: () => Walkthrough = () => store.get("walkthrough");
  let timer = 0;

  /** Switches between unit and layer steps, and stays at the same layer of the same pass. */
  function setGranularity(by: string) {
    const { steps, stepIndex: currentIndex, done } = getWalkthrough();
    actions.navigate({ by, practice: false });
    const matchingStepIndex = getWalkthrough().steps.findIndex(
      (step) => step.phase === steps[currentIndex].phase && step.layer === steps[currentIndex].layer,
    );
    actions.navigate({ step: done ? null : matchingStepIndex });
  }

  function advancePlayback() {
    actions.next();
    if (getWalkthrough().done) store.set({ playing: false });
  }

  const commands: Record<string, () => void> = {
    start: () => actions.navigate({ step: 0 }),
    back: () => actions.navigate({ step: Math.max(0, getWalkthrough().stepIndex - 1) }),
    next: actions.next,
    unit: () => setGranularity("unit"),
    layer: () => setGranularity("layer"),
    practice() {
      const practice = !store.get("navigation").practice;
      actions.navigate({ practice, by: "unit", step: practice ? 1 : store.get("navigation").step });
    },
    play() {
      if (getWalkthrough().done) actions.navigate({ step: 0 });
      else if (!store.get("playing")) actions.next();
    },
  };

  function runCommand(name: string) {
    if (!getWalkthrough()) return;
    commands[name]();
    store.set({ playing: name === "play" && !store.get("playing") && !getWalkthrough().done });
  }

  for (const name of Object.keys(commands)) getButton(name).onclick = () => runCommand(name);
  slider.oninput = () => {
    store.set({ playing: false });
    actions.navigate({ step: slider.valueAsNumber });
  };
  // A focused slider handles the arrow keys itself.
  const stopSliderArrowKeys = (event: KeyboardEvent) => {
    if (event.key.startsWith("Arrow") && document.activeElement?.matches("[type=range]"))
      event.stopPropagation();
  };
  document.body.addEventListener("keydown", stopSliderArrowKeys);
  registerShortcuts({
    " ": () => runCommand("play"),
    arrowleft: () => runCommand("back"),
    arrowright: () => runCommand("next"),
    r: () => runCommand("start"),
    l: () => runCommand(store.get("navigation")?.by === "unit" ? "layer" : "unit"),
    p: () => runCommand("practice"),
  });

  store.watch(["playing"], (playing) => {
    clearInterval(timer);
    if (playing) timer = setInterval(advancePlayback, STEP_INTERVAL_MS);
    root.dataset.state = playing ? "playing" : "paused";
    getButton("play").ariaLabel = playing ? t("Pause") : t("Play");
  });
  store.watch(
    ["walkthrough", "navigation"],
    ({ steps, stepIndex: currentIndex }: Walkthrough, { by, practice }) => {
      const lastStepIndex = steps.length - 1;
      Object.assign(slider, {
        max: lastStepIndex,
        value: currentIndex,
        ariaValueText: steps[currentIndex].title,
      });
      slider.style.setProperty("--filled", String(currentIndex / lastStepIndex));
      setText(queryRequired(root, ".count strong"), `${currentIndex} / ${lastStepIndex}`);
      for (const name of ["unit", "layer"]) getButton(name).ariaPressed = String(by === name);
      getButton("practice").ariaPressed = String(practice);
    },
  );
}
