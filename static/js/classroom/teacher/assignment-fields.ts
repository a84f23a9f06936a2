/** The assignment form's fields that stay editable after creation, other than the goal. */

import { requestJson } from "../../api/client.ts";
import { runWithErrorDisplay } from "../../controls/form-submit.ts";
import { queryRequired } from "../../lib/dom.ts";
import { parseDateInputValue, toDateInputValue } from "../due-dates.ts";
import { renderInstructions } from "../instructions.ts";
import type { Assignment } from "../types.ts";

export function bindAssignmentFields(form: HTMLFormElement) {
  const getInput = (name: string) => queryRequired(form, `[name=${name}]`, HTMLInputElement);
  const instructionsInput = queryRequired(form, "textarea", HTMLTextAreaElement);
  const [previewButton, preview] = [
    queryRequired(form, "[name=preview]"),
    queryRequired(form, ".instructions"),
  ];
  let original: Assignment | null = null;

  const updateAnswerPoints = () => {
    getInput("answer_points").disabled = !getInput("written_answer").checked;
  };
  getInput("written_answer").onchange = updateAnswerPoints;
  instructionsInput.oninput = () => preview.replaceChildren();
  previewButton.onclick = () =>
    runWithErrorDisplay(
      async () => {
        const { html } = await requestJson("POST", "/instructions/preview", {
          instructions: instructionsInput.value,
        });
        renderInstructions(preview, html);
      },
      queryRequired(form, ".error-message"),
    );

  return {
    /** @param assignment null for the defaults of a new one */
    write(assignment: Assignment | null) {
      original = assignment;
      form.reset();
      preview.replaceChildren();
      if (assignment) {
        const { title, points, max_attempts, answer_points, due_at, late_penalty } = assignment;
        const values = {
          heading: title,
          points,
          max_attempts,
          answer_points,
          due_at: toDateInputValue(due_at),
          late_penalty: Number((100 * late_penalty).toPrecision(12)),
        };
        for (const [name, value] of Object.entries(values)) getInput(name).value = String(value ?? "");
        instructionsInput.value = assignment.instructions;
        for (const name of ["written_answer", "leaderboard", "hidden_test"] as const)
          getInput(name).checked = assignment[name];
      }
      updateAnswerPoints();
    },
    read() {
      const dueDate = getInput("due_at").value;
      const isDueDateUnchanged = original && dueDate === toDateInputValue(original.due_at);
      return {
        title: getInput("heading").value,
        instructions: instructionsInput.value,
        points: getInput("points").valueAsNumber,
        due_at: isDueDateUnchanged ? original?.due_at : parseDateInputValue(dueDate),
        late_penalty: Number(getInput("late_penalty").value) / 100,
        written_answer: getInput("written_answer").checked,
        answer_points: Number(getInput("answer_points").value),
      };
    },
  };
}
