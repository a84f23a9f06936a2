/** One student's work on one assignment, with the staff's forms for a mark and an extension. */

import { requestJson } from "../../api/client.ts";
import { bindSubmitHandler, requestConfirmation, runWithErrorDisplay } from "../../controls/form-submit.ts";
import { createElement, queryRequired, setText } from "../../lib/dom.ts";
import { t } from "../../lib/i18n.ts";
import { encodeFragment } from "../../state/url-codec.ts";
import { formatDateTime, parseDateInputValue, toDateInputValue } from "../due-dates.ts";
import { createAttemptRow, createFlag } from "../grade-views.ts";
import type { Assignment, StudentWork, Submission } from "../types.ts";

/**
 * Returns a new view, which loads its content.
 * @param onChange called after a mark or an extension is saved
 */
export function createStudentWorkView(assignmentId: string, studentId: string, onChange: () => unknown) {
  const template = queryRequired(document, "#student-work-template", HTMLTemplateElement);
  const root = queryRequired(document.importNode(template.content, true), ".student-work");
  const [markForm, extensionForm] = root.querySelectorAll("form");
  const pointsInput = queryRequired(markForm, "input", HTMLInputElement);
  const commentInput = queryRequired(markForm, "textarea", HTMLTextAreaElement);
  const dateInput = queryRequired(extensionForm, "input", HTMLInputElement);
  const errorElement = queryRequired(root, ".error-message");
  const statusElement = queryRequired(root, "[role=status]");
  const workPath = `/assignments/${assignmentId}/students/${studentId}` as const;
  let answer: StudentWork["answer"];

  async function load() {
    const [assignment, work, { result }] = await Promise.all([
      requestJson("GET", `/assignments/${assignmentId}`),
      requestJson("GET", workPath),
      requestJson("GET", `/assignments/${assignmentId}/grades/${studentId}`),
    ]);
    answer = work.answer;
    const rows = work.submissions.map((submission) => {
      const names = work.identical[submission.id];
      const onclick = () => runWithErrorDisplay(() => openReplay(assignment, submission), errorElement);
      const tooltip = t("Open this run in a new tab, with every change that the student made.");
      return createAttemptRow(
        submission,
        assignment.goal,
        result,
        names && createFlag(t("Same timeline as {names}", { names: names.join(", ") }), true),
        // A lesson's submission has no run if its challenge asks for a number or a configuration.
        (!assignment.lesson || submission.epoch > 0) &&
          createElement(
            "button",
            { type: "button", class: "chip", "data-tip": tooltip, onclick },
            t("Replay"),
          ),
      );
    });
    queryRequired(root, ".attempts").replaceChildren(...rows);
    for (const element of root.querySelectorAll<HTMLElement>("[data-written-answer]"))
      element.hidden = !assignment.written_answer;
    setText(queryRequired(root, ".answer-text"), answer.text);
    setText(
      queryRequired(root, ".answer-date"),
      answer.submitted_at
        ? t("Submitted {date}.", { date: formatDateTime(answer.submitted_at) })
        : t("No answer yet."),
    );
    setText(queryRequired(markForm, ".maximum"), `/ ${assignment.answer_points}`);
    // As defaults, these values do not replace what has been typed.
    Object.assign(pointsInput, {
      defaultValue: answer.points ?? "",
      max: assignment.answer_points,
      disabled: !assignment.written_answer,
    });
    commentInput.defaultValue = answer.comment;
    dateInput.defaultValue = toDateInputValue(result.extension);
    extensionForm.hidden = assignment.due_at == null;
    root.hidden = false;
  }

  async function save(form: HTMLFormElement, request: Promise<unknown>) {
    statusElement.textContent = "";
    await request.finally(load); // A refused mark also reloads, to show the changed answer.
    form.reset();
    statusElement.textContent = t("Saved.");
    onChange();
  }

  bindSubmitHandler(
    markForm,
    ({ points, comment }) => {
      const mark = { points: points ? Number(points) : null, comment, submitted_at: answer.submitted_at };
      return save(markForm, requestJson("PUT", `${workPath}/mark`, mark));
    },
    errorElement,
  );
  bindSubmitHandler(
    extensionForm,
    ({ date }) =>
      save(extensionForm, requestJson("PUT", `${workPath}/extension`, { due_at: parseDateInputValue(date) })),
    errorElement,
  );
  const loadError = createElement("p", { class: "error-message", role: "alert" });
  runWithErrorDisplay(load, loadError);
  return createElement("div", {}, loadError, root);
}

/** Whether a view in `container` has a mark or a comment that is not saved. */
function hasUnsavedMark(container: HTMLElement) {
  const inputs = container.querySelectorAll<HTMLInputElement>(".mark :is(input, textarea)");
  return [...inputs].some(({ value, defaultValue }) => value !== defaultValue);
}

/** Returns whether the view in `container` may be closed. It asks first if that would discard a mark. */
export async function confirmLeavingWork(container: HTMLElement) {
  const warning = t("Your mark and comment are not saved.");
  return (
    !hasUnsavedMark(container) || (await requestConfirmation(t("Leave this work?"), warning, t("Leave")))
  );
}

async function getLabPath({ page, lesson }: Assignment) {
  if (!lesson) return page;
  const { presets, challenge } = await requestJson("GET", `/lessons/${lesson}`);
  return presets[challenge.preset].lab;
}

async function openReplay(assignment: Assignment, { id, epoch }: Submission) {
  const tab = open(); // Open the tab synchronously, because popup blockers allow it only during the click.
  try {
    const { spec, ...timeline } = await requestJson("GET", `/submissions/${id}/timeline`);
    const link = encodeFragment({ ...spec, replay: { epoch, loss: null, ...timeline } });
    (tab ?? window).location.href = `${location.origin}${await getLabPath(assignment)}#${link}`;
  } catch (error) {
    tab?.close();
    throw error;
  }
}
