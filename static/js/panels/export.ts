import { getErrorMessage, sendRequest } from "../api/client.ts";
import { queryRequired } from "../lib/dom.ts";
import { copyToClipboard, downloadBlob } from "../lib/download.ts";
import { t } from "../lib/i18n.ts";
import type { Store } from "../state/store.ts";
import { toCurlCommand, toPythonScript } from "./export-code.ts";

const DEFAULT_EPOCHS = 100;

/** Exports the run as files, and its spec as code. */
export function mountExport(root: HTMLElement, store: Store) {
  const textarea = queryRequired(root, "textarea", HTMLTextAreaElement);
  const statusElement = queryRequired(root, "[role=status]");

  for (const button of root.querySelectorAll("button")) {
    const { file, kinds } = button.dataset;
    if (file) button.onclick = () => downloadFile(button.value, file);
    if (kinds) store.watch(["spec"], ({ kind }) => button.toggleAttribute("hidden", !kinds.includes(kind)));
    if (button.name === "code")
      button.onclick = () => showSnippet(button.value === "curl" ? toCurlCommand : toPythonScript);
  }
  queryRequired(root, "[popover]").ontoggle = () => {
    textarea.hidden = true;
    statusElement.textContent = "";
  };

  async function downloadFile(format: string, name: string) {
    statusElement.textContent = t("Preparing {name}…", { name });
    try {
      downloadBlob(
        await (await sendRequest("GET", `/runs/${store.get("id")}/export/${format}`)).blob(),
        name,
      );
      statusElement.textContent = t("Saved as {name}.", { name });
    } catch (error) {
      statusElement.textContent = getErrorMessage(error);
    }
  }

  async function showSnippet(buildSnippet: typeof toCurlCommand) {
    textarea.hidden = false;
    textarea.value = buildSnippet({
      origin: location.origin,
      spec: store.get("setup").spec,
      epochs: Math.ceil(store.get("run").epoch) || DEFAULT_EPOCHS,
      needsKey: "needsKey" in root.dataset,
    });
    statusElement.textContent = await copyToClipboard(textarea);
    textarea.scrollTop = 0;
  }
}
