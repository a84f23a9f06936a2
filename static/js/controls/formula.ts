import { getErrorMessage, requestJson } from "../api/client.ts";
import type { CatalogEntry } from "../api/types.ts";
import { createElement, parseTrustedHtml } from "../lib/dom.ts";
import { t } from "../lib/i18n.ts";

/**
 * Renders an entry's formula (only the last line of a long one), with a button that opens the full formula
 * and its source code.
 * @param family a catalog key, such as "optimizers"
 */
export function createFormula(family: string, entry: CatalogEntry) {
  const tooltip = t("Read the Python source beside the full formula.");
  const onclick = () => showSourceDialog(family, entry);
  const lines = entry.formula.length > 2 ? entry.formula.slice(-1) : entry.formula;
  return createElement(
    "div",
    { class: "formula" },
    ...parseTrustedHtml(lines.join("")),
    createElement(
      "button",
      { type: "button", class: "link", "data-tip": tooltip, onclick },
      t("Show the code"),
    ),
  );
}

export async function showSourceDialog(family: string, entry: CatalogEntry) {
  const code = createElement("code", {}, t("Loading…"));
  const closeButton = createElement("button", { type: "button", class: "chip" }, t("Close"));
  const dialog = createElement(
    "dialog",
    { class: "source", "aria-label": entry.label, closedby: "any" },
    createElement("header", {}, createElement("h2", {}, entry.label), closeButton),
    createElement("p", {}, entry.about),
    entry.formula.length > 0 &&
      createElement("div", { class: "formula" }, ...parseTrustedHtml(entry.formula.join(""))),
    createElement("p", { class: "note" }, t("This is the code that runs on the server.")),
    createElement("pre", { tabindex: 0 }, code),
  );
  closeButton.onclick = () => dialog.close();
  dialog.onclose = () => dialog.remove();
  document.body.append(dialog);
  dialog.showModal();
  try {
    const { html } = await requestJson("GET", `/catalog/${family}/${entry.name}`);
    code.replaceChildren(...parseTrustedHtml(html));
  } catch (error) {
    code.textContent = getErrorMessage(error);
  }
}
