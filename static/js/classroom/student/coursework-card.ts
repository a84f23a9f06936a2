import { runWithErrorDisplay } from "../../controls/form-submit.ts";
import { createElement, setText } from "../../lib/dom.ts";
import { t } from "../../lib/i18n.ts";
import { describeGrading, describeTask, formatEarnedPoints } from "../assignment-summary.ts";
import { createAttemptRow, createFlag } from "../grade-views.ts";
import type { CourseworkItem } from "../types.ts";
import { createStatusBadge, describeSchedule, getWorkUrl, isPending, renderTask } from "./coursework.ts";

/** One assignment on the student's page. Its details load when they are expanded. */
export function createCourseworkCard(initialItem: CourseworkItem, studentId: string) {
  let item = initialItem;
  const heading = createElement("h2");
  const statusElement = createElement("div", { class: "line" });
  const [scheduleElement, termsElement, feedbackElement] = ["note", "note", "staff-feedback"].map(
    (className) => createElement("p", { class: className }),
  );
  const errorElement = createElement("p", { class: "error-message", role: "alert" });
  const taskElement = createElement("div", { class: "task" });
  const attemptList = createElement("ol", { class: "attempts" });
  const summary = createElement("summary");
  const details = createElement(
    "details",
    { ontoggle: loadDetails },
    summary,
    termsElement,
    taskElement,
    attemptList,
  );
  const openButton = createElement("button", { type: "button", onclick: openAssignment });
  const element = createElement(
    "article",
    { class: "panel coursework-card" },
    createElement("header", {}, heading, statusElement, openButton),
    scheduleElement,
    feedbackElement,
    details,
    errorElement,
  );

  function openAssignment() {
    runWithErrorDisplay(async () => location.assign(await getWorkUrl(item, studentId)), errorElement);
  }

  function loadDetails() {
    if (!details.open) return;
    runWithErrorDisplay(async () => {
      const { submissions } = await renderTask(taskElement, item, studentId);
      attemptList.replaceChildren(
        ...submissions.map((submission) => createAttemptRow(submission, item.assignment.goal, item.result)),
      );
    }, errorElement);
  }

  /** @param now the server's time */
  function update(newItem: CourseworkItem, now: number) {
    item = newItem;
    const { assignment, result, due_at, comment } = item;
    const isOverdue = isPending(item) && due_at != null && now > due_at;
    const badges = [
      assignment.closed && createFlag(t("Closed")),
      result.late ? createFlag(t("Late"), true) : isOverdue && createFlag(t("Overdue"), true),
      result.needs_marking && createFlag(t("Awaiting marking")),
      createStatusBadge(item),
    ];
    setText(heading, assignment.title);
    statusElement.replaceChildren(
      ...badges.map((badge) => badge || ""),
      createElement("b", {}, formatEarnedPoints(assignment, result)),
    );
    Object.assign(openButton, { textContent: t("Open"), className: isPending(item) ? "chip main" : "chip" });
    setText(scheduleElement, describeSchedule(item));
    setText(termsElement, `${describeTask(assignment)} ${describeGrading(assignment)}`);
    setText(
      summary,
      assignment.written_answer ? t("Instructions, answer and attempts") : t("Instructions and attempts"),
    );
    const markText =
      result.answer_points != null &&
      t("Written answer: {points} of {max}.", {
        points: result.answer_points,
        max: assignment.answer_points,
      });
    setText(
      feedbackElement,
      [markText, comment && t("Feedback: {comment}", { comment })].filter(Boolean).join("\n"),
    );
    loadDetails();
  }

  return { element, update };
}
