/** The dialog for one cell of the gradebook: the student's work, and the override of its points. */

import { requestJson } from "../../api/client.ts";
import type { ResponseBody } from "../../api/routes.ts";
import { bindSubmitHandler, runWithErrorDisplay } from "../../controls/form-submit.ts";
import { createRequestTracker } from "../../lib/async.ts";
import { queryRequired, setText } from "../../lib/dom.ts";
import { t } from "../../lib/i18n.ts";
import { confirmLeavingWork, createStudentWorkView } from "../teacher/student-work.ts";
import { formatPoints } from "./cells.ts";
import type { GradebookColumn, GradebookRow } from "./types.ts";

type GradeDetails = ResponseBody<"GET", "/assignments/{id}/grades/{student}">;

/** @returns a function that opens the dialog */
export function createDetailsDialog(
  dialog: HTMLDialogElement,
  { onChange, onClose }: { onChange(): void; onClose(): void },
) {
  const form = queryRequired(dialog, "form.override", HTMLFormElement);
  const [pointsInput, reasonInput] = form.querySelectorAll("input");
  const removeButton = queryRequired(form, "[name=remove]");
  const resultElement = queryRequired(dialog, ":scope > .result");
  const errorElement = queryRequired(dialog, ":scope > .error-message");
  const requestTracker = createRequestTracker();
  let selection: { student: GradebookRow; assignment: GradebookColumn };

  const getOverridePath = () =>
    `/assignments/${selection.assignment.id}/overrides/${selection.student.id}` as const;

  async function loadGrade() {
    const [{ student, assignment }, isLatest] = [selection, requestTracker.startRequest()];
    const details = await requestJson("GET", `/assignments/${assignment.id}/grades/${student.id}`);
    if (!isLatest()) return;
    setText(resultElement, describeGrade(details, assignment));
    // As defaults, these values do not replace what the teacher has typed.
    pointsInput.defaultValue = String(details.override?.points ?? "");
    reasonInput.defaultValue = details.override?.reason ?? "";
    removeButton.hidden = !details.override;
  }

  async function handleChange() {
    onChange();
    await loadGrade();
  }

  async function closeDialog() {
    if (await confirmLeavingWork(dialog)) dialog.close();
  }

  bindSubmitHandler(
    form,
    async ({ points, reason }) => {
      await requestJson("PUT", getOverridePath(), { points: Number(points), reason });
      await handleChange();
    },
    errorElement,
  );
  removeButton.onclick = () =>
    runWithErrorDisplay(async () => {
      await requestJson("DELETE", getOverridePath());
      await handleChange();
      form.reset();
      pointsInput.focus();
    }, errorElement);
  queryRequired(dialog, "[name=close]").onclick = closeDialog;
  dialog.oncancel = (event) => {
    event.preventDefault();
    closeDialog();
  };
  dialog.onclose = onClose;

  return (student: GradebookRow, assignment: GradebookColumn) => {
    selection = { student, assignment };
    setText(queryRequired(dialog, "h2"), `${student.name} #${student.seat} · ${assignment.title}`);
    resultElement.replaceChildren();
    pointsInput.defaultValue = reasonInput.defaultValue = "";
    form.reset();
    removeButton.hidden = true;
    queryRequired(dialog, ".content").replaceChildren(
      createStudentWorkView(assignment.id, student.id, () => runWithErrorDisplay(handleChange, errorElement)),
    );
    dialog.showModal();
    runWithErrorDisplay(loadGrade, errorElement);
  };
}

function describeGrade({ result, override }: GradeDetails, assignment: GradebookColumn) {
  if (result.points == null) return t("No points yet.");
  const [points, maximum] = [formatPoints(result.points), formatPoints(assignment.max_points)];
  if (!override) return t("Points: {points} of {maximum}.", { points, maximum });
  const computed = formatPoints(result.computed_points);
  const reason = override.reason && t("Reason: {reason}", { reason: override.reason });
  return `${t("Points: {points} of {maximum}, by an override. Computed points: {computed}.", { points, maximum, computed })} ${reason}`;
}
