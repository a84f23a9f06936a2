import { createElement } from "./dom.ts";
import { t } from "./i18n.ts";

export function downloadBlob(content: Blob, filename: string) {
  const href = URL.createObjectURL(content);
  createElement("a", { href, download: filename }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/**
 * Copies a field's text and returns a status message. Falls back to `execCommand`, because the Clipboard API
 * is unavailable over plain HTTP.
 */
export async function copyToClipboard(field: HTMLInputElement | HTMLTextAreaElement) {
  field.select();
  try {
    await navigator.clipboard.writeText(field.value);
  } catch {
    if (!document.execCommand("copy")) return t("The text is selected. Copy it yourself.");
  }
  return t("Copied.");
}
