import { getErrorMessage } from "../../api/client.ts";
import { createElement, queryRequired } from "../../lib/dom.ts";
import { t } from "../../lib/i18n.ts";
import type { LessonStore } from "./state.ts";

type GradeResult = { passed: boolean; criteria: { met: boolean; text: string }[] };

/** The challenge's buttons and the server's grade result. */
export function mountChallenge(
  root: HTMLElement,
  store: LessonStore,
  {
    load,
    resume,
    saveAnswer,
    submit,
  }: {
    load(): void;
    resume(): void;
    saveAnswer(answer: string): void;
    submit(answer?: number): Promise<GradeResult>;
  },
) {
  const resultElement = queryRequired(root, "#challenge-result");
  const form = queryRequired(root, "form", HTMLFormElement);

  queryRequired(root, "[name=load]").onclick = () => {
    resultElement.replaceChildren();
    load();
  };
  const resumeButton = queryRequired(root, "[name=resume]");
  resumeButton.onclick = resume;
  store.watch(["attempt"], ({ link, previousLink, isOpen }) => {
    resumeButton.hidden = !previousLink && (isOpen || !link);
  });

  const answerInput = form.querySelector("input");
  if (answerInput) {
    answerInput.value = store.get("attempt").answer ?? "";
    answerInput.oninput = () => saveAnswer(answerInput.value);
  }

  form.onsubmit = async (event) => {
    event.preventDefault();
    resultElement.replaceChildren(createElement("p", { class: "note" }, t("Checking…")));
    try {
      resultElement.replaceChildren(createResultElement(await submit(answerInput?.valueAsNumber)));
    } catch (error) {
      resultElement.replaceChildren(createElement("p", { class: "status-message" }, getErrorMessage(error)));
    }
    resultElement.scrollIntoView({ block: "nearest" });
  };
  store.watch(["progress"], ({ solved, isUnverified }) => {
    if (!solved || resultElement.hasChildNodes()) return;
    resultElement.append(createResultElement({ passed: true, criteria: [] }));
    if (!isUnverified) return;
    const note = t("The server has no record of this solution. Check your work again, so that it counts.");
    resultElement.append(createElement("p", { class: "note" }, note));
  });
}

function createResultElement({ passed, criteria }: GradeResult) {
  const items = criteria.map(({ met, text }) => createElement("li", { class: met ? "met" : "unmet" }, text));
  return createElement(
    "div",
    { class: passed ? "status-message passed" : "status-message" },
    createElement("strong", {}, passed ? t("Challenge solved") : t("Not yet")),
    items.length > 0 && createElement("ul", {}, ...items),
  );
}
