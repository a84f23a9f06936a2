/** Buttons for display options. They write to a store key and do not affect the run. */

import { markSelected, queryRequired } from "../lib/dom.ts";
import type { KeyOfType, Store } from "../state/store.ts";

/** Binds the button in `root` whose name is `key` to a boolean in the store. */
export function bindToggle<State>(root: HTMLElement, store: Store<State>, key: KeyOfType<State, boolean>) {
  const button = queryRequired(root, `button[name=${key}]`);
  button.onclick = () => store.set({ [key]: !store.get(key) } as Partial<State>);
  store.set({ [key]: button.ariaPressed === "true" } as Partial<State>);
  store.watch([key], (isPressed) => {
    button.ariaPressed = String(isPressed);
  });
  return button;
}

/** Binds the buttons in `root` whose name is `key` to the store, as mutually exclusive options. */
export function bindTabs<State>(root: HTMLElement, store: Store<State>, key: KeyOfType<State, string>) {
  const buttons = [...root.querySelectorAll("button")].filter(({ name }) => name === key);
  for (const button of buttons) button.onclick = () => store.set({ [key]: button.value } as Partial<State>);
  store.set({ [key]: buttons[0].value } as Partial<State>);
  store.watch([key], (selected) => {
    markSelected(buttons, selected);
  });
  return buttons;
}
