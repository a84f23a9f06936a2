import type { Control } from "../../controls/field.ts";
import { queryRequired } from "../../lib/dom.ts";
import type { OptimizersStore } from "./state.ts";

/**
 * Input for a custom loss formula. A rejected formula stays in the field, with the server's error below it.
 */
export function createFormulaInput(
  form: HTMLFormElement,
  store: OptimizersStore,
  onChange: (text: string) => void,
): Control {
  const textInput = queryRequired(form, "input", HTMLInputElement);
  const errorElement = queryRequired(form, ".error-message");
  let [acceptedText, isPending] = ["", false];

  function showError(text: string) {
    errorElement.textContent = text;
    errorElement.hidden = !text;
    textInput.ariaInvalid = String(Boolean(text));
  }

  function submitFormula(text: string) {
    textInput.value = text;
    isPending = true;
    showError("");
    onChange(text);
  }

  form.remove();
  form.hidden = false;
  form.onsubmit = (event) => {
    event.preventDefault();
    submitFormula(textInput.value);
  };
  for (const exampleButton of form.querySelectorAll(".examples button"))
    exampleButton.addEventListener("click", () => submitFormula(exampleButton.textContent));

  store.watch(["error", "isSynced"], (error, isSynced) => {
    if (isPending && error) {
      showError(error.text);
      store.set({ error: null });
    }
    if (isSynced) isPending = false;
  });

  return {
    element: form,
    show({ surface: { text = "" } }) {
      if (isPending || text === acceptedText) return;
      textInput.value = acceptedText = text;
      showError("");
    },
  };
}
