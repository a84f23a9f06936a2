import { getErrorMessage, requestJson } from "../../api/client.ts";
import { createElement } from "../../lib/dom.ts";
import { language, t } from "../../lib/i18n.ts";
import { encodeFragment } from "../../state/url-codec.ts";

/** Displays another user's run, read-only, in an iframe of its lab. */
export function createRunPreview(
  root: HTMLElement,
): (target: { run: string; lab: string } | null) => Promise<void> {
  let currentRunId: string | undefined;

  return async (target) => {
    if (target?.run === currentRunId) return;
    currentRunId = target?.run;
    root.replaceChildren();
    if (!target) return;
    const content = await createPreviewFrame(target).catch((error) =>
      createElement("p", { class: "notice" }, getErrorMessage(error)),
    );
    if (currentRunId === target.run) root.replaceChildren(content);
  };
}

async function createPreviewFrame({ run: runId, lab: labPath }: { run: string; lab: string }) {
  const { spec } = await requestJson("GET", `/runs/${runId}/timeline`);
  const query = new URLSearchParams({ watch: runId, kind: spec.kind, lang: language });
  return createElement("iframe", { src: `${labPath}?${query}#${encodeFragment(spec)}`, title: t("Lab") });
}
