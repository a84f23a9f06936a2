import { requestJson } from "../../api/client.ts";
import type { LabEntry } from "../../api/lab-catalog.ts";
import { findLab, getMetric } from "../../api/lab-catalog.ts";
import type { Spec } from "../../api/types.ts";
import { listLoadedLabModules, loadLabModules } from "../../features/lab-modules.ts";
import { t } from "../../lib/i18n.ts";
import { toTimeline } from "../../run/replay.ts";
import { decodeFragment, withLinkVersion } from "../../state/url-codec.ts";

type AssignmentConfig = {
  page: string;
  lab: LabEntry;
  spec: Spec;
  metrics: string[];
  hasMultipleRuns: boolean;
};

/** Resolves a lab's URL to the students' initial spec. The server validates it and applies the defaults. */
export async function resolveAssignmentConfig(url: string): Promise<AssignmentConfig> {
  const { page: labPath, replay, fields } = parseLabUrl(url);
  await loadLabModules(({ path }) => path === labPath);
  const lab = findLab(labPath);
  if (!lab?.kind)
    throw new Error(t("That page has no run that can be graded. Use the playground or the optimizers lab."));
  const applyDefaults = getSpecCompleter(lab);
  const { kind } = applyDefaults({});
  const isComparison = fields.runs && kind !== "comparison";
  const spec = withLinkVersion(
    isComparison
      ? {
          ...fields,
          kind: "comparison",
          runs: fields.runs.map((run: Spec) => ({ ...run, kind })),
        }
      : applyDefaults(fields),
  );
  // A replay link holds the initial spec and the edits that produce the current one.
  const runSummary = await requestJson(
    "POST",
    "/runs",
    replay?.edits?.length ? toTimeline(spec, replay) : spec,
  );
  await requestJson("DELETE", `/runs/${runSummary.id}`);
  const runs = runSummary.spec.kind === "comparison" ? runSummary.spec.runs : undefined;
  const runCount = runs?.length ?? 1;
  const { metrics } = runSummary.members?.at(-1) ?? runSummary;
  return {
    page: labPath,
    lab,
    spec: { ...(runs?.at(-1) ?? runSummary.spec), target: null },
    metrics: lab.goal_metrics.filter((name) => isMetricAvailable(name, metrics)),
    hasMultipleRuns: runCount > 1,
  };
}

function getSpecCompleter({ path, kind, default_spec }: LabEntry): (fields: Spec) => Spec {
  const [completer] = listLoadedLabModules().flatMap(({ specCompleters }) => specCompleters?.[path] ?? []);
  return completer ?? ((fields) => ({ ...default_spec, ...fields, kind }));
}

/** Whether a run that starts with `initialValues` has a value for the metric, or can get one later. */
function isMetricAvailable(name: string, initialValues: Record<string, number | null>) {
  const { available_with } = getMetric(name);
  return initialValues[name] != null || (available_with !== null && available_with in initialValues);
}

function parseLabUrl(url: string) {
  try {
    const { pathname, hash } = new URL(/^(https?:)?\//.test(url) ? url : `//${url}`, location.href);
    const { replay, own: _own, ...fields } = decodeFragment(hash.slice(1));
    return { page: pathname, replay, fields };
  } catch {
    throw new Error(t("That link is incomplete or mistyped. Copy it again."));
  }
}
