import { requestJson } from "../../api/client.ts";
import type { LabEntry } from "../../api/lab-catalog.ts";
import { findLab, getMetric, isPercentMetric } from "../../api/lab-catalog.ts";
import type { Spec } from "../../api/types.ts";
import { bindSubmitHandler, runWithErrorDisplay } from "../../controls/form-submit.ts";
import { getAtPath } from "../../controls/spec-binding.ts";
import { requireValue } from "../../lib/assertions.ts";
import { createRequestTracker } from "../../lib/async.ts";
import { createElement, queryRequired, setText } from "../../lib/dom.ts";
import { t } from "../../lib/i18n.ts";
import type { ClassroomStore } from "../state.ts";
import type { Assignment, TeacherController } from "../types.ts";
import { bindAssignmentFields } from "./assignment-fields.ts";
import { resolveAssignmentConfig } from "./assignment-spec.ts";
import { bindLessonChoice } from "./lesson-choice.ts";

const DEFAULT_EDITABLE_PATHS = ["layers", "optimizer.learning_rate"];

/** Form that edits an assignment, or creates one from a lab's URL. A lab passes its URL as `#from=…`. */
export function mountAssignmentForm(root: HTMLElement, store: ClassroomStore, controller: TeacherController) {
  const dialog = root as HTMLDialogElement;
  const form = queryRequired(root, "form", HTMLFormElement);
  const [linkInput, thresholdInput, hiddenTestInput, seedInput] = [
    "link",
    "bound",
    "hidden_test",
    "seed_per_student",
  ].map((name) => queryRequired(form, `[name=${name}]`, HTMLInputElement));
  const metricSelect = queryRequired(form, "[name=metric]", HTMLSelectElement);
  const assignButton = queryRequired(form, "footer .main", HTMLButtonElement);
  const [linkNote, errorElement] = [
    queryRequired(form, ".link-status"),
    queryRequired(form, ".error-message"),
  ];
  const commonFields = bindAssignmentFields(form);
  const lessonChoice = bindLessonChoice(form, updateTaskType);
  const hiddenTestTracker = createRequestTracker();
  let latestRequest: ReturnType<typeof resolveAssignmentConfig>;
  /** Null while the form creates an assignment. */
  let editedAssignment: Assignment | null = null;
  let hiddenTestCheck = Promise.resolve();
  let isGoalChanged = false;

  /** Disables the hidden test set where the server would refuse it, and shows the reason. */
  async function checkHiddenTest() {
    const isLatest = hiddenTestTracker.startRequest();
    const { spec } = await latestRequest;
    const { problem, deferred_scores } = await requestJson(
      "POST",
      `/rooms/${getRoomId()}/hidden-test-check`,
      {
        spec,
        open: getEditablePaths(),
        goal: { metric: metricSelect.value, at_least: 0 },
      },
    );
    if (!isLatest()) return;
    hiddenTestInput.checked = !problem && (hiddenTestInput.checked || hiddenTestInput.disabled);
    hiddenTestInput.disabled = Boolean(problem);
    const description = deferred_scores
      ? t("The last submission counts, and students see its score when the assignment is closed.")
      : t("Each network is scored on newly sampled examples, so students cannot tune to them.");
    setText(queryRequired(form, ".hidden-test-status"), problem ?? description);
  }

  function updateRunOptions() {
    if (editedAssignment || !metricSelect.value) return;
    hiddenTestCheck = runWithErrorDisplay(checkHiddenTest, errorElement);
    seedInput.disabled = !form.querySelector("[name=open][value=seed]:not(:checked)");
  }

  function getRoomId() {
    return requireValue(store.get("room")).id;
  }

  async function loadConfig() {
    const request = resolveAssignmentConfig(linkInput.value.trim());
    latestRequest = request;
    linkNote.textContent = "";
    updateAssignButton();
    await runWithErrorDisplay(async () => {
      const { lab, spec, metrics, hasMultipleRuns } = await request;
      if (latestRequest !== request || editedAssignment) return;
      if (hasMultipleRuns)
        linkNote.textContent = t("That link contains several runs. Students get the last one.");
      renderSettings(lab, spec);
      renderMetrics(metrics);
      updateRunOptions();
    }, errorElement);
    if (latestRequest === request && !editedAssignment) updateAssignButton();
  }

  /** Renders a checkbox for each editable setting. Checked settings stay checked when the link changes. */
  function renderSettings(lab: LabEntry, spec: Spec) {
    const checkedPaths = form.querySelector(".editable-fields input")
      ? getEditablePaths()
      : DEFAULT_EDITABLE_PATHS;
    const checkboxes = lab.editable_settings
      .filter(({ paths }) => getAtPath(spec, paths[0]) !== undefined)
      .map(({ paths, label }) => {
        const attributes = {
          type: "checkbox",
          name: "open",
          value: paths.join(),
          checked: checkedPaths.includes(paths[0]),
        };
        return createElement("label", { class: "line" }, createElement("input", attributes), label);
      });
    queryRequired(form, ".editable-fields div").replaceChildren(...checkboxes);
  }

  function renderMetrics(metricNames: string[]) {
    const previousMetric = metricSelect.value;
    metricSelect.replaceChildren(
      ...metricNames.map((name) =>
        createElement("option", { value: name, selected: name === previousMetric }, getMetric(name).label),
      ),
    );
    if (metricSelect.value !== previousMetric) setDefaultThreshold();
  }

  function setDefaultThreshold() {
    const { is_higher_better, default_goal } = getMetric(metricSelect.value);
    const isPercentage = isPercentMetric(metricSelect.value);
    setText(queryRequired(form, ".relation"), is_higher_better ? t("at least") : t("at most"));
    setText(queryRequired(form, ".unit"), isPercentage ? "%" : "");
    // Rounding removes the floating-point error of the scaling, as in 0.07 * 100.
    const value = default_goal === null ? "" : Number((default_goal * getThresholdScale()).toPrecision(12));
    Object.assign(thresholdInput, { value, max: isPercentage ? 100 : "" });
  }

  /**
   * Returns the ratio of the displayed threshold to the metric's value: 100 for a percentage, otherwise 1.
   */
  function getThresholdScale() {
    return isPercentMetric(metricSelect.value) ? 100 : 1;
  }

  function getEditablePaths() {
    return new FormData(form).getAll("open").flatMap((paths) => String(paths).split(","));
  }

  function readGoal() {
    const [metric, threshold] = [metricSelect.value, thresholdInput.valueAsNumber / getThresholdScale()];
    return getMetric(metric).is_higher_better
      ? { metric, at_least: threshold }
      : { metric, at_most: threshold };
  }

  function setVisible(selector: string, isVisible: boolean) {
    Object.assign(queryRequired(form, selector), { hidden: !isVisible, disabled: !isVisible });
  }

  function updateTaskType() {
    setVisible(".run-fields", !lessonChoice.getLessonId());
    errorElement.replaceChildren();
    updateAssignButton();
  }

  /** Disables the button while the goal's fields are empty. A lesson has no goal. */
  function updateAssignButton() {
    assignButton.disabled = !metricSelect.value && !lessonChoice.getLessonId();
  }

  /** Switches between creating and editing. Reopening the same form keeps what was typed in it. */
  function setMode(assignment: Assignment | null) {
    const isSameForm = assignment === editedAssignment;
    editedAssignment = assignment;
    if (!isSameForm) resetForm();
    setVisible(".lesson-choice", !assignment);
    setVisible(".creation-fields", !assignment);
    setVisible(".run-fields", assignment ? Boolean(assignment.spec) : !lessonChoice.getLessonId());
    setVisible(".goal-fields", !assignment || metricSelect.length > 0);
    queryRequired(form, ".regrading-note").hidden = !assignment;
    setText(assignButton, assignment ? t("Save") : t("Assign"));
    setText(
      queryRequired(form, "h2"),
      assignment ? t("Edit assignment") : t("New assignment for {name}", requireValue(store.get("room"))),
    );
    dialog.showModal();
  }

  function resetForm() {
    commonFields.write(editedAssignment);
    hiddenTestTracker.invalidateRequests();
    for (const element of [metricSelect, errorElement, queryRequired(form, ".hidden-test-status")])
      element.replaceChildren();
    isGoalChanged = hiddenTestInput.disabled = assignButton.disabled = false;
    if (!editedAssignment?.goal) return;
    const { metric, at_least, at_most } = editedAssignment.goal;
    renderMetrics([...new Set([metric, ...(findLab(editedAssignment.page)?.goal_metrics ?? [])])]);
    thresholdInput.value = String(Number(((at_least ?? at_most ?? 0) * getThresholdScale()).toPrecision(12)));
  }

  function openDialog(url: string) {
    setMode(null);
    linkInput.value = url;
    loadConfig();
    runWithErrorDisplay(lessonChoice.loadLessons, errorElement);
  }

  linkInput.onchange = loadConfig;
  linkInput.onpaste = () => setTimeout(() => linkInput.blur());
  linkInput.onfocus = () => linkInput.select();
  metricSelect.onchange = () => {
    setDefaultThreshold();
    updateRunOptions();
  };
  queryRequired(form, ".editable-fields").onchange = updateRunOptions;
  queryRequired(form, ".goal-fields").oninput = () => {
    isGoalChanged = true;
  };
  queryRequired(form, "[name=cancel]").onclick = () => dialog.close();
  queryRequired(document, "#new-assignment").onclick = () =>
    openDialog((!editedAssignment && linkInput.value) || `${location.origin}/`);

  function readRunFields({ max_attempts, leaderboard }: Record<string, string>) {
    return {
      max_attempts: Number(max_attempts) || null,
      leaderboard: Boolean(leaderboard),
      hidden_test: hiddenTestInput.checked,
    };
  }

  async function createAssignment(fields: Record<string, string>) {
    const lesson = lessonChoice.getLessonId();
    if (lesson)
      return await controller.sendRequest("POST", `/rooms/${getRoomId()}/assignments`, {
        ...commonFields.read(),
        lesson,
      });
    const { page, spec } = await latestRequest;
    await hiddenTestCheck;
    return await controller.sendRequest("POST", `/rooms/${getRoomId()}/assignments`, {
      ...commonFields.read(),
      ...readRunFields(fields),
      page,
      spec,
      open: getEditablePaths(),
      goal: readGoal(),
      budget: { epochs: Number(fields.epochs) || null, parameters: Number(fields.parameters) || null },
      seed_per_student: seedInput.checked && !seedInput.disabled,
    });
  }

  function updateAssignment({ id, spec }: Assignment, fields: Record<string, string>) {
    return controller.sendRequest("PATCH", `/assignments/${id}`, {
      ...commonFields.read(),
      ...(spec && readRunFields(fields)),
      // An untouched goal is not sent, because the form cannot show one with two bounds.
      goal: isGoalChanged ? readGoal() : null,
    });
  }

  bindSubmitHandler(form, async (fields) => {
    const { id } = await (editedAssignment
      ? updateAssignment(editedAssignment, fields)
      : createAssignment(fields));
    dialog.close();
    editedAssignment = null;
    resetForm();
    controller.select({ assignmentId: id });
  });

  resetForm();
  store.watch(["editedAssignment"], (assignment) => {
    if (!assignment) return;
    store.set({ editedAssignment: null });
    setMode(assignment);
  });
  store.watch(["room"], (room) => {
    const sourceUrl = new URLSearchParams(location.hash.slice(1)).get("from");
    if (!room || !sourceUrl) return;
    history.replaceState(null, "", location.pathname + location.search);
    store.set({ tab: "assignments" });
    openDialog(sourceUrl);
  });
}
