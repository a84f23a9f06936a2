import { requestJson } from "../api/client.ts";
import {
  bindSubmitHandler,
  createRemoveButton,
  requestConfirmation,
  runWithErrorDisplay,
} from "../controls/form-submit.ts";
import { createElement, queryRequired } from "../lib/dom.ts";
import { t } from "../lib/i18n.ts";
import { getCurrentLink } from "../run/restore.ts";
import { formatTimestamp } from "./assignment-summary.ts";
import { readDraft } from "./student/drafts.ts";
import { saveWorkAndNavigate } from "./student/leave-room.ts";

/**
 * Lists and saves named experiments. Each is stored as a share link, which every lab can parse.
 * @returns a function that reloads the list from the server
 */
export function mountExperiments(root: HTMLElement, errorElement: HTMLElement): () => Promise<void> {
  const form = queryRequired(root, "form", HTMLFormElement);
  // Lessons store their own progress, and the list of assignments has no run.
  form.hidden = /^\/(lessons|assignments)/.test(location.pathname);

  async function refresh() {
    queryRequired(root, "ul").replaceChildren(...(await requestJson("GET", "/experiments")).map(createRow));
  }

  function createRow({
    id,
    name,
    page: labPath,
    saved: savedAt,
  }: {
    id: string;
    name: string;
    page: string;
    saved: number;
  }) {
    async function openExperiment() {
      const { setup: config } = await requestJson("GET", `/experiments/${id}`);
      if (typeof config.link !== "string")
        throw new Error(t("This experiment was saved through the API. Open it through the API."));
      const { assignment, link } = config as { assignment?: string; link: string };
      if (!assignment) return saveWorkAndNavigate(`${labPath}#${link}`);
      // Editing the saved version overwrites the assignment's draft, which may be newer.
      const baseUrl = `${labPath}?${new URLSearchParams({ assignment })}`;
      const draft = readDraft(assignment, queryRequired(document, "#classroom-menu").dataset.person ?? "");
      const overwritesDraft = draft && draft !== link && !location.search.includes(assignment);
      const replacedWork = overwritesDraft
        ? [{ title: t("Assignment"), address: `${baseUrl}#${draft}`, epoch: 0 }]
        : [];
      return saveWorkAndNavigate(`${baseUrl}#${link}`, replacedWork);
    }
    async function deleteExperiment() {
      if (
        !(await requestConfirmation(t("Delete {name}?", { name }), t("This cannot be undone."), t("Delete")))
      )
        return;
      await requestJson("DELETE", `/experiments/${id}`);
      await refresh();
    }
    return createElement(
      "li",
      {},
      createElement(
        "button",
        { type: "button", class: "entry", onclick: () => runWithErrorDisplay(openExperiment, errorElement) },
        createElement("strong", {}, name),
      ),
      createElement("small", {}, formatTimestamp(savedAt)),
      createRemoveButton(t("Delete {name}", { name }), () =>
        runWithErrorDisplay(deleteExperiment, errorElement),
      ),
    );
  }

  async function saveExperiment({ title }: Record<string, string>) {
    const name = title.trim().replace(/\s+/g, " ");
    const assignment = new URLSearchParams(location.search).get("assignment") ?? undefined;
    const config = { link: getCurrentLink(), assignment };
    const existingExperiments: { name: string }[] = await requestJson("GET", "/experiments");
    if (existingExperiments.some((experiment) => experiment.name === name)) {
      const warning = t(
        "The experiment that has this name will be lost. To keep both, cancel and use another name.",
      );
      const isConfirmed = await requestConfirmation(t("Replace {name}?", { name }), warning, t("Replace"));
      queryRequired(document, "#classroom-menu").togglePopover(true); // Opening the dialog closed the popover.
      if (!isConfirmed) return;
    }
    await requestJson("POST", "/experiments", { name, page: location.pathname, setup: config });
    form.reset();
    await refresh();
  }

  bindSubmitHandler(form, saveExperiment, errorElement);
  return refresh;
}
