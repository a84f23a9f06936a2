import { toRows } from "../../api/frame-decoder.ts";
import type { Visualization } from "../../api/types.ts";
import { createElement, queryRequired, setText } from "../../lib/dom.ts";
import { t } from "../../lib/i18n.ts";
import type { Actions } from "../../run/actions.ts";
import { drawPatternThumbnail, getPatternName, removePattern } from "./patterns.ts";
import type { HopfieldStore } from "./state.ts";

const MAX_LARGE_CARD_COUNT = 4;

/** Shows a card for each stored pattern, with its overlap with the current state. */
export function mountStoredPatterns(root: HTMLElement, store: HopfieldStore, actions: Actions) {
  const cards = queryRequired(root, ".cards");
  const removeButton = queryRequired(root, "[name=remove-pattern]", HTMLButtonElement);
  removeButton.onclick = () => removePattern(store, actions, store.get("spec").wanted);

  function createCard(memories: Visualization, bits: number[], index: number) {
    const { wanted: targetIndex, stable } = memories.info;
    const onclick = () => actions.edit({ wanted: index, cue: null });
    const tooltip = t("This pattern is not a fixed point: started on it, the network would leave it.");
    return createElement(
      "button",
      { type: "button", "aria-pressed": String(index === targetIndex), onclick },
      drawPatternThumbnail(createElement("canvas", { "aria-hidden": "true" }), bits),
      createElement("span", {}, getPatternName(memories, index)),
      createElement("i"),
      createElement("b"),
      !stable[index] && createElement("em", { "data-tip": tooltip }, t("unstable")),
    );
  }

  store.watch(["memories", "theme"], (memories: Visualization) => {
    const { names, wanted: targetIndex, stable } = memories.info;
    const hadFocus = cards.contains(document.activeElement);
    const buttons = toRows(memories.arrays[""]).map((bits, index) => createCard(memories, bits, index));
    cards.replaceChildren(...buttons);
    cards.classList.toggle("large-cards", names.length <= MAX_LARGE_CARD_COUNT);
    if (hadFocus) buttons[targetIndex].focus();
    removeButton.disabled = names[targetIndex] === null;
    const counts = { stable: stable.filter(Boolean).length, count: names.length };
    setText(queryRequired(root, "header .note"), t("{stable} of {count} stable", counts));
  });
  store.watch(["recollection", "memories", "theme"], ({ arrays: { overlaps } }: Visualization) => {
    for (const [index, button] of cards.querySelectorAll("button").entries()) {
      const overlap = overlaps.data[index] ?? 0;
      button.style.setProperty("--overlap", String(overlap));
      setText(queryRequired(button, "b"), overlap.toFixed(2).replace("-", "−"));
    }
  });
}
