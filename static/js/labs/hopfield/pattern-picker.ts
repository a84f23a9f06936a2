/** Controls for a Hopfield network's stored patterns, and for the corruption of the cue. */

import { createSelect } from "../../controls/field.ts";
import { mountKindSettings } from "../../controls/kind-settings.ts";
import { createSpecControls } from "../../controls/spec-binding.ts";
import { createElement, queryRequired } from "../../lib/dom.ts";
import { t } from "../../lib/i18n.ts";
import type { Actions } from "../../run/actions.ts";
import { drawPatternThumbnail, removePattern, storePattern } from "./patterns.ts";
import type { HopfieldStore } from "./state.ts";

const LEARNING_RULES = [
  { name: "hebb", label: t("Hebbian") },
  { name: "projection", label: t("Projection") },
];

export function mountPatternPicker(root: HTMLElement, store: HopfieldStore, actions: Actions) {
  const { createField } = createSpecControls(store, actions);
  const container = queryRequired(root, ".thumbnails");

  function createShapeButton(name: string, label: string) {
    function handleClick() {
      const index = store.get("spec").memories.indexOf(name);
      if (index < 0) storePattern(store, actions, name);
      else removePattern(store, actions, index);
    }
    return createElement(
      "button",
      { type: "button", name, "aria-label": label, "data-tip": label, onclick: handleClick },
      createElement("canvas", { "aria-hidden": "true" }),
    );
  }

  store.watch(["memories", "spec", "theme"], ({ info: { shapes } }, spec) => {
    if (!container.children.length)
      container.append(
        ...Object.entries<{ label: string }>(shapes).map(([name, { label }]) =>
          createShapeButton(name, t(label)),
        ),
      );
    for (const button of container.querySelectorAll("button")) {
      button.ariaPressed = String(spec.memories.includes(button.name));
      drawPatternThumbnail(
        queryRequired(button, "canvas", HTMLCanvasElement),
        Array.from(shapes[button.name].digits, Number),
      );
    }
  });

  /** Sets the number of random patterns, and resets the target pattern if its index is then out of range. */
  function setRandomCount(random: number) {
    const { memories, wanted: targetIndex } = store.get("spec");
    actions.edit({ random, wanted: targetIndex < memories.length + random ? targetIndex : 0 });
  }

  mountKindSettings(root, store, "hopfield", (getSetting, formula) => {
    const rule = createSelect(getSetting("rule"), LEARNING_RULES, (rule) => actions.edit({ rule }));
    rule.element.dataset.control = "rule";
    return [
      createField(getSetting("random"), "random", setRandomCount),
      { element: rule.element, show: (spec) => rule.show(spec.rule) },
      createField(getSetting("seed")),
      formula,
    ];
  });
}

/** Mounts the corruption controls. Each replaces a hand-drawn cue with the corrupted target pattern. */
export function mountCorruption(root: HTMLElement, store: HopfieldStore, actions: Actions) {
  const { createField } = createSpecControls(store, actions);
  queryRequired(root, "header button").onclick = () =>
    actions.edit({ attempt: store.get("spec").attempt + 1, cue: null });
  mountKindSettings(root, store, "hopfield", (getSetting) =>
    ["flip_share", "erase_share"].map((name) =>
      createField(getSetting(name), name, (fraction) => actions.edit({ [name]: fraction, cue: null })),
    ),
  );
}
