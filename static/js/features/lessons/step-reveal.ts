import { queryRequired } from "../../lib/dom.ts";
import type { LessonProgress } from "./browser-progress.ts";
import type { LessonStore } from "./state.ts";

/** Reveals a lesson step by step, so that the result stays hidden until the student has made a prediction. */
export function mountLessonSteps(
  root: HTMLElement,
  store: LessonStore,
  {
    recordProgress,
    runPreset,
  }: { recordProgress(changes: LessonProgress): void; runPreset(preset: string): void },
) {
  const query = (selector: string) => queryRequired(root, selector);
  const queryAll = (selector: string) => [...root.querySelectorAll(selector)] as HTMLElement[];
  const [choiceButtons, feedbackElements] = [queryAll(".choice"), queryAll(".feedback")];
  const [experimentButtons, blocks] = [
    queryAll("#experiment [data-preset]"),
    queryAll("#experiment > .prose > *"),
  ];

  async function advanceToSection(changes: LessonProgress, nextSection: HTMLElement) {
    recordProgress(changes);
    await store.waitForRender();
    nextSection.focus({ preventScroll: true });
    nextSection.scrollIntoView({ block: "start" });
  }

  for (const [choiceIndex, button] of choiceButtons.entries()) {
    button.onclick = () => advanceToSection({ choice: choiceIndex }, query("#experiment"));
  }
  for (const button of queryAll("[data-preset]")) {
    button.onclick = async () => {
      runPreset(button.dataset.preset ?? "");
      const experimentCount = experimentButtons.indexOf(button) + 1;
      if (experimentCount <= (store.get("progress").experiments ?? 0)) return;
      recordProgress({ experiments: experimentCount });
      await store.waitForRender();
      button.scrollIntoView({ block: "start" });
    };
  }
  query("[name=explain]").onclick = () => advanceToSection({ explained: true }, query("#outcome"));
  query("[name=reveal]").onclick = () => advanceToSection({ explained: true }, query("#question"));
  query("[name=restart]").onclick = () =>
    advanceToSection({ choice: null, experiments: 0, explained: false }, query("#question"));

  store.watch(
    ["progress"],
    ({ choice: choiceIndex, experiments: experimentCount = 0, explained = false }: LessonProgress) => {
      for (const [index, button] of choiceButtons.entries()) {
        button.ariaPressed = String(index === choiceIndex);
        button.toggleAttribute("disabled", explained || experimentCount > 0);
        feedbackElements[index].hidden = !explained || index !== choiceIndex;
      }
      const lastVisibleIndex = explained
        ? -1
        : blocks.findIndex((block) => block.contains(experimentButtons[experimentCount] ?? null));
      for (const [index, block] of blocks.entries())
        block.hidden = lastVisibleIndex >= 0 && index > lastVisibleIndex;
      query("#experiment").hidden = choiceIndex == null && !explained;
      query("[name=explain]").hidden = explained || experimentCount < experimentButtons.length;
      query("[name=reveal]").hidden = explained;
      for (const selector of ["#explanation", "#challenge", "[name=restart]"])
        query(selector).hidden = !explained;
      root.dataset.explained = String(explained);
    },
  );
  store.watch(["preset"], (preset) => {
    for (const button of queryAll("[data-preset]"))
      button.ariaCurrent = String(button.dataset.preset === preset);
  });
}
