/** Formats an assignment's goal, editable settings and budgets for the teacher and student pages. */

import { findLab, getMetric, isPercentMetric, listLabs } from "../api/lab-catalog.ts";
import { language, t } from "../lib/i18n.ts";
import { formatNumber, formatPercent, formatShort } from "../lib/number-format.ts";
import type { Assignment, AssignmentOutline, Goal, Result } from "./types.ts";

export function formatScore(goal: Goal | null | undefined, score: number | null) {
  if (goal && isPercentMetric(goal.metric)) return formatPercent(score);
  return Number.isInteger(score) ? String(score) : formatNumber(score);
}

/** Like `describeTask`, but reports a configuration that is no longer valid. */
export function describeAssignment(assignment: Assignment) {
  return assignment.spec || assignment.lesson
    ? describeTask(assignment)
    : t("This assignment's configuration is no longer valid. Its submissions are kept.");
}

/** Describes how submissions are scored. */
export function describeGrading({
  hidden_test,
  deferred_scores,
  late_penalty,
  due_at,
  seed_per_student,
}: AssignmentOutline) {
  return [
    hidden_test && t("The goal is measured on a hidden test set."),
    deferred_scores &&
      t("The last submission counts, and students see its score when the assignment is closed."),
    seed_per_student && t("Each student has a different seed."),
    due_at != null &&
      late_penalty > 0 &&
      t("Late work loses {percent}% of its points.", { percent: formatShort(100 * late_penalty, 4) }),
  ]
    .filter(Boolean)
    .join(" ");
}

export function formatEarnedPoints(
  { points, written_answer, answer_points }: AssignmentOutline,
  result: Result,
) {
  const round = (value: number) => Number(value.toFixed(2));
  return t("{points} / {max} points", {
    points: result.points == null ? "–" : round(result.points),
    max: round(points + (written_answer ? answer_points : 0)),
  });
}

/** Describes the goal, the editable settings and the budgets. */
export function describeTask({
  page: labPath,
  lesson,
  goal,
  open: editablePaths,
  budget: { epochs, parameters },
}: AssignmentOutline) {
  if (lesson) return t("Solve the lesson's challenge.");
  // An assignment created through the API can unlock a setting that its own lab does not list.
  const editableSettings = [findLab(labPath), ...listLabs()].flatMap((lab) => lab?.editable_settings ?? []);
  const labels = editablePaths.flatMap((path) => {
    const setting = editableSettings.find(({ paths }) => paths.includes(path));
    return setting?.label ?? path;
  });
  const settings = new Intl.ListFormat(language, { style: "narrow" }).format(new Set(labels));
  return [
    goal && describeGoal(goal),
    settings ? t("You may change: {settings}.", { settings }) : t("Every setting is fixed."),
    epochs && t("At most {epochs} epochs.", { epochs }),
    parameters && t("At most {parameters} parameters.", { parameters }),
  ]
    .filter(Boolean)
    .join(" ");
}

function describeGoal({ metric, at_least, at_most }: Goal) {
  const formatBound = (bound: number) =>
    isPercentMetric(metric) ? `${formatShort(100 * bound, 4)}%` : formatShort(bound, 4);
  const bounds = [
    at_least != null && `≥ ${formatBound(at_least)}`,
    at_most != null && `≤ ${formatBound(at_most)}`,
  ];
  return t("Goal: {metric} {bounds}.", {
    metric: getMetric(metric).label,
    bounds: bounds.filter(Boolean).join(", "),
  });
}

/** @param seconds Unix timestamp */
export function formatTimestamp(seconds: number) {
  const date = new Date(1000 * seconds);
  const isToday = date.toDateString() === new Date().toDateString();
  return date.toLocaleString(language, isToday ? { timeStyle: "short" } : { dateStyle: "medium" });
}
