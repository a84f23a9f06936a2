import { getErrorMessage } from "../api/client.ts";
import { createElement, queryRequired } from "../lib/dom.ts";
import { t } from "../lib/i18n.ts";

/**
 * Submits `form` through `send`, one request at a time, and shows errors in `errorElement`. The submit button
 * may start disabled, to prevent a native submit before this script loads.
 */
export function bindSubmitHandler(
  form: HTMLFormElement,
  send: (fields: Record<string, string>) => Promise<unknown>,
  errorElement: HTMLElement = queryRequired(form, ".error-message"),
) {
  form.querySelector("button:not([type])")?.removeAttribute("disabled");
  form.onsubmit = async (event) => {
    event.preventDefault();
    if (form.ariaBusy === "true") return;
    form.ariaBusy = "true";
    const fields = Object.fromEntries(new FormData(form)) as Record<string, string>;
    await runWithErrorDisplay(() => send(fields), errorElement);
    form.ariaBusy = "false";
  };
}

/** Runs `task`, and shows its error message in `errorElement` if it throws. */
export async function runWithErrorDisplay(task: () => Promise<unknown>, errorElement: HTMLElement) {
  errorElement.textContent = "";
  try {
    await task();
  } catch (error) {
    errorElement.textContent = getErrorMessage(error);
  }
}

/**
 * Asks the user to confirm an irreversible action in a modal dialog.
 * @param requiredText text that the user must type to enable the confirm button
 */
export function requestConfirmation(
  question: string,
  consequence: string,
  confirmLabel: string,
  requiredText?: string,
): Promise<boolean> {
  const confirmButton = createElement(
    "button",
    { class: "chip danger", value: "yes", disabled: Boolean(requiredText) },
    confirmLabel,
  );
  const input = createElement("input", { type: "text", autocomplete: "off", autofocus: true });
  input.oninput = () => {
    confirmButton.disabled =
      input.value.trim().localeCompare(requiredText ?? "", "en", { sensitivity: "base" }) !== 0;
  };
  const dialog = createElement(
    "dialog",
    { class: "confirm", "aria-label": question },
    createElement("h2", {}, question),
    createElement("p", {}, consequence),
    requiredText &&
      createElement("label", {}, t("To confirm, type “{text}”.", { text: requiredText }), input),
    createElement(
      "form",
      { method: "dialog", class: "line" },
      createElement("button", { class: "chip", autofocus: true }, t("Cancel")),
      confirmButton,
    ),
  );
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      dialog.remove();
      resolve(dialog.returnValue === "yes");
    };
  });
}

/** Creates the × button at the end of a row. */
export function createRemoveButton(label: string, onclick: () => unknown) {
  return createElement(
    "button",
    { type: "button", class: "remove-button", "aria-label": label, "data-tip": label, onclick },
    "×",
  );
}
