/** The spread of the class's first predictions in one lesson. */

import { createElement, parseTrustedHtml, queryRequired, setText } from "../../lib/dom.ts";
import { t } from "../../lib/i18n.ts";
import type { LessonReport } from "./types.ts";

/** @returns a function that shows a room's reports */
export function createPredictionsView(root: HTMLElement) {
  const lessonSelect = queryRequired(root, "select", HTMLSelectElement);
  // The correct answer is hidden at first, so that the teacher can project the spread before the experiment.
  const revealCheckbox = queryRequired(root, "[name=reveal]", HTMLInputElement);
  let reports: LessonReport[] = [];

  function render() {
    const report = reports.find(({ id }) => id === lessonSelect.value);
    if (!report) return;
    const total = countPredictions(report);
    const items = report.choices.map(({ html, count, is_correct: isCorrect }) =>
      createElement(
        "li",
        {},
        createElement("div", {}, ...parseTrustedHtml(html)),
        isCorrect &&
          revealCheckbox.checked &&
          createElement("span", { class: "grade-badge passed" }, t("Correct")),
        createElement("span", { class: "bar", style: `--share: ${count / (total || 1)}` }),
        createElement("b", {}, total ? `${count} · ${Math.round((100 * count) / total)}%` : "0"),
      ),
    );
    queryRequired(root, ".question").replaceChildren(...parseTrustedHtml(report.question));
    queryRequired(root, ".choices").replaceChildren(...items);
    setText(
      queryRequired(root, ".summary"),
      t(
        "Started: {started}. Predicted: {total}. Solved the challenge: {solved}. Only a student’s first prediction counts.",
        {
          started: report.started_count,
          total,
          solved: report.solved_count,
        },
      ),
    );
  }

  revealCheckbox.onchange = render;
  lessonSelect.onchange = () => {
    revealCheckbox.checked = false;
    render();
  };
  return (value: LessonReport[]) => {
    reports = value;
    // Options are updated in place, because replacing them would close an open list.
    if (lessonSelect.length === 0) {
      const initialId = reports.findLast((report) => countPredictions(report) > 0)?.id;
      lessonSelect.append(
        ...reports.map(({ id }) => createElement("option", { value: id, selected: id === initialId })),
      );
    }
    for (const [index, report] of reports.entries()) {
      const option = lessonSelect.item(index);
      if (option) setText(option, `${index + 1}. ${report.title} (${countPredictions(report)})`);
    }
    render();
  };
}

function countPredictions({ choices }: LessonReport) {
  return choices.reduce((sum, { count }) => sum + count, 0);
}
