import { getErrorMessage, requestJson } from "../../api/client.ts";
import type { ResponseBody } from "../../api/routes.ts";
import { bindSubmitHandler } from "../../controls/form-submit.ts";
import { requireValue } from "../../lib/assertions.ts";
import { createElement, queryRequired } from "../../lib/dom.ts";
import { t } from "../../lib/i18n.ts";
import type { ClassroomStore } from "../state.ts";
import type { TeacherController } from "../types.ts";

type RosterPreview = ResponseBody<"POST", "/rooms/{id}/roster/preview">;

/** The dialog that previews what a roster file would change, and then imports it. */
export function mountRosterImport(root: HTMLElement, store: ClassroomStore, controller: TeacherController) {
  const dialog = root as HTMLDialogElement;
  const form = queryRequired(root, "form", HTMLFormElement);
  const fileInput = queryRequired(form, "input", HTMLInputElement);
  const sheetSelect = queryRequired(form, "select", HTMLSelectElement);
  const importButton = queryRequired(form, ".main", HTMLButtonElement);
  const [sheetLabel, previewElement, errorElement] = [".sheet", ".preview", ".error-message"].map(
    (selector) => queryRequired(form, selector),
  );
  const getPath = () => `/rooms/${requireValue(store.get("room")).id}/roster` as const;
  const getQuery = () =>
    `?${new URLSearchParams(sheetSelect.value ? { sheet: sheetSelect.value } : {})}` as const;
  let previewRequest = new AbortController();

  function resetPreview() {
    previewRequest.abort();
    previewRequest = new AbortController();
    importButton.disabled = true;
    previewElement.textContent = errorElement.textContent = "";
  }

  function showSheets(sheets: string[], selectedSheet: string | null) {
    sheetLabel.hidden = sheets.length < 2;
    sheetSelect.replaceChildren(
      ...sheets.map((value) => createElement("option", { value, selected: value === selectedSheet }, value)),
    );
  }

  async function loadPreview() {
    resetPreview();
    const [file, { signal }] = [fileInput.files?.[0], previewRequest];
    if (!file) return;
    previewElement.textContent = t("Reading the file…");
    try {
      const preview = await requestJson("POST", `${getPath()}/preview${getQuery()}`, file, signal);
      showSheets(preview.sheets, preview.sheet);
      previewElement.replaceChildren(...createPreviewElements(preview));
      importButton.disabled = false;
    } catch (error) {
      if (signal.aborted) return;
      previewElement.textContent = t("Nothing was imported.");
      errorElement.textContent = getErrorMessage(error);
    }
  }

  function clearFile() {
    fileInput.value = "";
    showSheets([], null);
    resetPreview();
  }

  bindSubmitHandler(form, async () => {
    await controller.sendRequest("POST", `${getPath()}${getQuery()}`, fileInput.files?.[0]);
    dialog.close();
  });
  // Without this, choosing a corrected file of the same name fires no change event.
  fileInput.onclick = clearFile;
  fileInput.onchange = () => {
    showSheets([], null);
    loadPreview();
  };
  sheetSelect.onchange = loadPreview;
  queryRequired(form, "[name=cancel]").onclick = () => dialog.close();
  queryRequired(document, "#import-roster").onclick = () => {
    clearFile();
    dialog.showModal();
  };
}

function createPreviewElements(preview: RosterPreview) {
  const groups: [string, string[]][] = [
    [t("New students"), preview.added],
    [t("Already joined, and matched to a row"), preview.linked],
    [t("Details updated"), preview.updated],
    [t("Unchanged"), preview.unchanged],
    [t("In the room but not in the file (kept)"), preview.unlisted],
    [t("Rows skipped"), preview.skipped.map((skippedRow) => t("Row {row}: {text}", skippedRow))],
  ];
  return [
    createElement("p", {}, t("Columns read: {headings}", { headings: preview.headings.join(", ") })),
    ...groups
      .filter(([, items]) => items.length)
      .map(([label, items]) =>
        createElement(
          "details",
          { open: items !== preview.unchanged },
          createElement("summary", {}, `${label}: ${items.length}`),
          createElement("ul", { tabindex: 0 }, ...items.map((item) => createElement("li", {}, item))),
        ),
      ),
  ];
}
