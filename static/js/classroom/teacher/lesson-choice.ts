/** The assignment form's menu that assigns a lesson instead of a run. */

import { requestJson } from "../../api/client.ts";
import { createElement, queryRequired } from "../../lib/dom.ts";

export function bindLessonChoice(form: HTMLFormElement, onChange: () => void) {
  const select = queryRequired(form, "[name=lesson]", HTMLSelectElement);
  const lessonGroup = queryRequired(select, "optgroup");
  const titleInput = queryRequired(form, "[name=heading]", HTMLInputElement);
  let suggestedTitle = "";

  select.onchange = () => {
    const lessonTitle = select.selectedOptions[0].dataset.title ?? "";
    if (["", suggestedTitle].includes(titleInput.value)) titleInput.value = lessonTitle;
    suggestedTitle = lessonTitle;
    onChange();
  };
  return {
    getLessonId: () => select.value,
    async loadLessons() {
      if (lessonGroup.hasChildNodes()) return;
      const lessons = await requestJson("GET", "/lessons");
      lessonGroup.replaceChildren(
        ...lessons.map(({ id, title }, index) =>
          createElement("option", { value: id, "data-title": title }, `${index + 1}. ${title}`),
        ),
      );
    },
  };
}
