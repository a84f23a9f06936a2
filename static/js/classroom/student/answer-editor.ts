import { requestJson } from "../../api/client.ts";
import { bindSubmitHandler, runWithErrorDisplay } from "../../controls/form-submit.ts";
import { createTaskQueue } from "../../lib/async.ts";
import { createElement } from "../../lib/dom.ts";
import { t } from "../../lib/i18n.ts";
import { formatDateTime } from "../due-dates.ts";
import type { StudentWork } from "../types.ts";

const AUTOSAVE_DELAY_MS = 600;
const MAX_ANSWER_LENGTH = 20_000;

/** The form for a written answer. Its draft is saved on the server, so it follows the student to any device. */
export function createAnswerEditor(assignmentId: string, studentId: string, answer: StudentWork["answer"]) {
  const workPath = `/assignments/${assignmentId}/students/${studentId}` as const;
  // Text that the server does not have yet, so that a reload loses no keystroke.
  const storageKey = `answer ${studentId} ${assignmentId}`;
  const enqueueTask = createTaskQueue();
  const textarea = createElement("textarea", { rows: 6, maxlength: MAX_ANSWER_LENGTH, required: true });
  const statusElement = createElement("span", { class: "note", role: "status" });
  const errorElement = createElement("p", { class: "error-message", role: "alert" });
  const submitButton = createElement("button", { class: "chip main" }, t("Submit answer"));
  const form = createElement(
    "form",
    { class: "answer-editor" },
    createElement("label", {}, t("Your written answer"), textarea),
    createElement("div", { class: "line" }, submitButton, statusElement),
    errorElement,
  );
  let submittedAnswer = answer;
  let autosaveTimer = 0;

  function renderStatus() {
    const { text, submitted_at } = submittedAnswer;
    if (textarea.value !== text) statusElement.textContent = t("Draft saved. It is not submitted yet.");
    else
      statusElement.textContent = submitted_at
        ? t("Submitted {date}.", { date: formatDateTime(submitted_at) })
        : "";
  }

  function sendText(send: (text: string) => Promise<unknown>) {
    clearTimeout(autosaveTimer);
    const text = textarea.value;
    return enqueueTask(async () => {
      await send(text);
      if (textarea.value !== text) return;
      sessionStorage.removeItem(storageKey);
      renderStatus();
    });
  }

  function saveDraft() {
    if (sessionStorage.getItem(storageKey) === null) return;
    runWithErrorDisplay(
      () => sendText((text) => requestJson("PUT", `${workPath}/draft`, { text })),
      errorElement,
    );
  }

  textarea.value = sessionStorage.getItem(storageKey) ?? answer.draft ?? answer.text;
  textarea.onblur = saveDraft;
  textarea.oninput = () => {
    sessionStorage.setItem(storageKey, textarea.value);
    statusElement.textContent = t("Saving…");
    clearTimeout(autosaveTimer);
    autosaveTimer = window.setTimeout(saveDraft, AUTOSAVE_DELAY_MS);
  };
  bindSubmitHandler(form, () =>
    sendText(async (text) => {
      submittedAnswer = await requestJson("PUT", `${workPath}/answer`, { text });
      dispatchEvent(new CustomEvent("roomchange"));
    }),
  );
  renderStatus();
  saveDraft();
  return form;
}
