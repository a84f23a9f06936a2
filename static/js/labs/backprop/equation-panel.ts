import { createElement, queryRequired, setText } from "../../lib/dom.ts";
import { t } from "../../lib/i18n.ts";
import { parseNumber } from "../../lib/number-format.ts";
import { formatSignificant, renderMath, renderValue } from "./notation.ts";
import type { BackpropStore } from "./state.ts";
import type { BackpropActions, Equation, Walkthrough } from "./types.ts";

const RELATIVE_TOLERANCE = 0.01;
const PHASE_LABELS = {
  start: t("Given"),
  forward: t("Forward →"),
  loss: t("Loss"),
  backward: t("← Backward"),
};

/** Shows the current step's equations: in symbols, with values substituted, and the result. */
export function mountEquationPanel(root: HTMLElement, store: BackpropStore, actions: BackpropActions) {
  const list = queryRequired(root, ".lines");
  const feedbackElement = queryRequired(root, "[role=status]");
  let pendingFeedback = "";

  function createAnswerForm({ result }: Equation) {
    const answerInput = createElement("input", {
      type: "text",
      inputmode: "text",
      autocomplete: "off",
      "aria-label": result.name,
    });
    const answer = `${result.name} = ${formatSignificant(result.value)}`;
    function advance(text: string) {
      pendingFeedback = text;
      actions.next();
    }
    function handleSubmit(event: Event) {
      event.preventDefault();
      const isWithinTolerance = (value: number) =>
        Math.abs(value - result.value) <= RELATIVE_TOLERANCE * Math.abs(result.value) + 1e-12;
      const enteredValue = parseNumber(answerInput.value);
      if (isWithinTolerance(enteredValue)) return advance(t("Correct: {answer}", { answer }));
      answerInput.ariaInvalid = "true";
      setText(
        feedbackElement,
        isWithinTolerance(-enteredValue)
          ? t("Almost: check the sign.")
          : t("Not yet. Give three significant digits."),
      );
      answerInput.select();
    }
    const revealAttributes = {
      type: "button",
      class: "link",
      "data-tip": t("Reveal this value and continue."),
    };
    return createElement(
      "form",
      { onsubmit: handleSubmit },
      answerInput,
      createElement(
        "button",
        { class: "chip main", "data-tip": t("An answer within 1% is correct.") },
        t("Check"),
      ),
      createElement("button", { ...revealAttributes, onclick: () => advance(answer) }, t("Show answer")),
    );
  }

  store.watch(["walkthrough"], ({ steps, stepIndex: index, pendingEquation }: Walkthrough) => {
    const { phase, title, about, equations } = steps[index];
    root.dataset.phase = phase;
    setText(queryRequired(root, ".phase"), PHASE_LABELS[phase]);
    setText(queryRequired(root, "h2"), title);
    setText(queryRequired(root, ".explanation"), about);
    setText(feedbackElement, pendingFeedback);
    pendingFeedback = "";

    const visibleEquations = pendingEquation
      ? equations.slice(0, equations.indexOf(pendingEquation) + 1)
      : equations;
    list.replaceChildren(
      ...visibleEquations.flatMap((equation) =>
        renderEquation(equation, equation === pendingEquation && createAnswerForm(equation)),
      ),
    );
    // In a lesson, the student may be typing outside this iframe.
    const isTypingElsewhere = !document.hasFocus() || document.activeElement?.matches("input, select");
    if (!isTypingElsewhere) list.querySelector("input")?.focus();
  });
}

/** Renders an equation as a `dt` and a `dd`. If `answerForm` is given, it replaces the result. */
function renderEquation({ result, parts }: Equation, answerForm: HTMLElement | false) {
  const symbolicText = parts.map((part) => (typeof part === "string" ? part : part.name)).join("");
  const sides = [
    parts.some((part) => typeof part !== "string") &&
      symbolicText !== result.name &&
      renderMath(symbolicText),
    parts.length > 1 &&
      createElement("span", { class: "numbers" }, ...renderNumericParts(parts, answerForm ? 6 : 4)),
    answerForm ||
      (!(parts.length === 1 && Array.isArray(result.value)) &&
        createElement("strong", {}, renderValue(result.value))),
  ];
  const sideElements = sides.map((side) => side && createElement("span", { class: "equals" }, side));
  return [createElement("dt", {}, renderMath(result.name)), createElement("dd", {}, ...sideElements)];
}

/**
 * Renders the parts with their values, to `digitCount` significant digits. Practice mode needs more digits,
 * because terms may cancel.
 */
function renderNumericParts(parts: Equation["parts"], digitCount: number) {
  return parts.map((part, index) => {
    if (typeof part === "string") return part === "ᵀ" ? "" : part;
    const number = renderValue(part.value, digitCount, parts[index + 1] === "ᵀ");
    const canOmitParentheses =
      parts[index + 1] !== "²" && (index === 0 || String(parts[index - 1]).match(/(\(|, )$/));
    return !Array.isArray(part.value) && part.value < 0 && !canOmitParentheses
      ? createElement("span", {}, "(", number, ")")
      : number;
  });
}
