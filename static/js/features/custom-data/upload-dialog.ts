import { ClientError, getErrorMessage, requestJson } from "../../api/client.ts";
import type { Spec } from "../../api/types.ts";
import { createElement, queryRequired } from "../../lib/dom.ts";
import { t } from "../../lib/i18n.ts";
import { selectDataset } from "../../panels/dataset.ts";
import type { Actions } from "../../run/actions.ts";
import type { ParseOptions } from "./column-picker.ts";
import { createColumnPicker } from "./column-picker.ts";
import type { CustomDataStore } from "./state.ts";
import { isPlaygroundLink, openPlaygroundLink } from "./tf-playground-import.ts";
import { renderUploadList } from "./upload-list.ts";

const MAX_UPLOAD_MEGABYTES = 128;

/** Options that resolve a parsing ambiguity, keyed by the field named in the server's error. */
const AMBIGUITY_OPTIONS: Record<string, Record<string, string>> = {
  decimal: { point: t("A point: 1.5"), comma: t("A comma: 1,5") },
  words: { gaps: t("Missing values"), categories: t("Categories") },
  dates: { day_first: t("Day first"), month_first: t("Month first") },
};

/**
 * Dialog that imports a file or pasted cells as the run's dataset. It opens whenever the store's `uploadRequest` is
 * set.
 */
export function mountUploadDialog(root: HTMLElement, store: CustomDataStore, actions: Actions) {
  const dialog = root as HTMLDialogElement;
  const [busyIndicator, alertElement, previewElement] = [".busy", "[role=alert]", ".table-preview"].map(
    (selector) => queryRequired(root, selector),
  );
  const fileInput = queryRequired(root, "[type=file]", HTMLInputElement);
  const uploadList = root.querySelector("ul");
  const showPreview = createColumnPicker(previewElement, (data) => {
    usedIds.add(data.id);
    selectDataset(store, actions, data);
    dialog.close();
  });
  let abortController = new AbortController();
  /** Reparse callbacks by upload id, available while the page holds the file. */
  const reparsers: Map<string, (parseOptions: ParseOptions) => void> = new Map();

  function showError(error: unknown, retry?: (parseOptions: ParseOptions) => void) {
    const [field] = error instanceof ClientError ? error.detail.split(":") : [""];
    const optionButtons = Object.entries(AMBIGUITY_OPTIONS[field] ?? {}).map(([value, label]) =>
      createElement(
        "button",
        { type: "button", class: "chip", onclick: () => retry?.({ [field]: value }) },
        label,
      ),
    );
    const sheetButtons = (error instanceof ClientError ? error.sheets : []).map((name) =>
      createElement(
        "button",
        { type: "button", class: "chip", onclick: () => retry?.({ sheet: name }) },
        t("Read the sheet “{name}”", { name }),
      ),
    );
    alertElement.replaceChildren(
      createElement("span", {}, getErrorMessage(error)),
      ...optionButtons,
      ...sheetButtons,
    );
    alertElement.hidden = false;
  }

  function resetDialog() {
    abortController.abort();
    alertElement.hidden = previewElement.hidden = true;
    if (!dialog.open) dialog.showModal();
  }

  async function openDataset(data: Spec) {
    resetDialog();
    await showPreview(
      await requestJson("GET", `/datasets/${data.id ?? data.name}`),
      data,
      reparsers.get(data.id),
    );
    previewElement.hidden = false;
  }

  const isInUse = (id: string) => JSON.stringify(store.get("setup").timeline).includes(id);
  /**
   * Ids of the uploads that a run has used. A reparse does not delete them, because links and history entries
   * may refer to them.
   */
  const usedIds: Set<string> = new Set();

  async function deleteUpload(id: string) {
    const wasInUse = isInUse(id);
    await requestJson("DELETE", `/datasets/${id}`);
    // Deleting the table closed the run, and it cannot be restarted.
    if (wasInUse) location.assign(location.pathname + location.search);
    else await refreshUploads();
  }

  async function refreshUploads() {
    if (!uploadList) return;
    await renderUploadList(uploadList, {
      open: (id) => openDataset({ name: "upload", id }).catch(showError),
      remove: (id) => deleteUpload(id).catch(showError),
      showError,
    });
  }

  /** @param previousId id of an earlier upload of `file`, which this one replaces */
  async function uploadFile(file: File, parseOptions: ParseOptions = {}, previousId?: string) {
    const focusLabel = document.activeElement?.ariaLabel;
    resetDialog();
    // The preview stays visible during a reparse, to preserve its scroll position.
    Object.assign(previewElement, { hidden: !previousId, inert: true });
    if (file.size > MAX_UPLOAD_MEGABYTES * 2 ** 20)
      return showError(
        t("A file may be at most {max} MB. Upload a subset of this one.", { max: MAX_UPLOAD_MEGABYTES }),
      );
    abortController = new AbortController();
    const { signal } = abortController;
    queryRequired(busyIndicator, "span").textContent = t("Reading {name}…", { name: file.name });
    busyIndicator.hidden = false;
    try {
      const { columns, ...otherOptions } = parseOptions;
      const query = new URLSearchParams({
        ...otherOptions,
        columns: JSON.stringify(columns ?? {}),
        name: file.name.slice(0, 60),
      });
      const preview = await requestJson("POST", `/datasets?${query}`, file, signal);
      if (previousId && !usedIds.has(previousId)) await requestJson("DELETE", `/datasets/${previousId}`);
      reparsers.set(preview.id, (overrides) =>
        uploadFile(file, mergeParseOptions(parseOptions, overrides), preview.id),
      );
      await showPreview(
        preview,
        { name: "upload", id: preview.id },
        reparsers.get(preview.id),
        Boolean(previousId),
      );
      previewElement.hidden = previewElement.inert = false;
      const elementToFocus =
        previousId && focusLabel && previewElement.querySelector(`[aria-label="${CSS.escape(focusLabel)}"]`);
      (elementToFocus instanceof HTMLElement
        ? elementToFocus
        : queryRequired(previewElement, "[name=use]")
      ).focus();
    } catch (error) {
      if (!signal.aborted)
        showError(error, (overrides) =>
          uploadFile(file, mergeParseOptions(parseOptions, overrides), previousId),
        );
    }
    if (signal === abortController.signal) [busyIndicator.hidden, previewElement.inert] = [true, false];
  }

  function importText(text: string) {
    if (isPlaygroundLink(text)) openPlaygroundLink(text);
    else uploadFile(new File([text], t("Pasted cells")));
  }

  queryRequired(root, "[name=choose]").onclick = () => fileInput.click();
  queryRequired(root, "[name=stop]").onclick = dialog.onclose = () => abortController.abort();
  fileInput.onchange = () => {
    if (fileInput.files?.[0]) uploadFile(fileInput.files[0]);
    fileInput.value = "";
  };
  // The whole page accepts a drop or a paste, unless the URL hides the dataset picker.
  const canImportData = () => queryRequired(document, ".thumbnails").checkVisibility();
  addEventListener(
    "dragover",
    (event) => event.dataTransfer?.types.includes("Files") && event.preventDefault(),
  );
  addEventListener("drop", (event) => {
    const file = event.dataTransfer?.files[0];
    if (file) event.preventDefault();
    if (file && canImportData()) uploadFile(file);
  });
  addEventListener("paste", (event) => {
    const text = event.clipboardData?.getData("text") ?? "";
    if (!dialog.open && (event.target as Element).matches("input, textarea")) return;
    if (!(dialog.open || isPlaygroundLink(text) || (canImportData() && /\t.*\n/.test(text)))) return;
    event.preventDefault();
    importText(text);
  });
  const textarea = queryRequired(root, "textarea", HTMLTextAreaElement);
  textarea.onchange = () => textarea.value.trim() && importText(textarea.value);

  store.watch(["uploadRequest"], ({ data }) => {
    resetDialog();
    (data ? openDataset(data) : refreshUploads()).catch(showError);
  });
}

/**
 * Merges `changes` into `parseOptions`. A new sheet discards all earlier options, and a new header discards
 * the column overrides, because the columns change.
 */
function mergeParseOptions(parseOptions: ParseOptions, changes: ParseOptions) {
  if ("sheet" in changes) return changes;
  const columns = "header" in changes ? {} : { ...parseOptions.columns };
  for (const [name, override] of Object.entries(changes.columns ?? {}))
    columns[name] = { ...columns[name], ...override };
  return { ...parseOptions, ...changes, columns };
}
