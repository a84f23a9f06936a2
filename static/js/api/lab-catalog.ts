/** The server's lab manifest and metric definitions. Await `loadLabCatalog` before listing the labs. */

import { formatNumber, formatPercent, isAccuracy } from "../lib/number-format.ts";
import { requestJson } from "./client.ts";
import type { ResponseBody, ResponseItem } from "./routes.ts";

export type LabEntry = ResponseItem<"GET", "/catalog/labs">;
export type MetricEntry = ResponseBody<"GET", "/catalog/metrics">[string];

let catalog: { labs: LabEntry[]; metrics: Record<string, MetricEntry> } | undefined;
let pendingRequest: Promise<void> | undefined;

/** Fetches the catalog once per page. After a failed request, the next call retries. */
export function loadLabCatalog(): Promise<void> {
  pendingRequest ??= Promise.all([
    requestJson("GET", "/catalog/labs"),
    requestJson("GET", "/catalog/metrics"),
  ]).then(
    ([labs, metrics]) => {
      catalog = { labs, metrics };
    },
    (error) => {
      pendingRequest = undefined;
      throw error;
    },
  );
  return pendingRequest;
}

function getCatalog() {
  if (!catalog) throw new Error("The lab catalog is not loaded. Await loadLabCatalog() first.");
  return catalog;
}

export function listLabs(): LabEntry[] {
  return getCatalog().labs;
}

export function findLab(path: string): LabEntry | undefined {
  return listLabs().find((lab) => lab.path === path);
}

/**
 * Returns a metric's definition. Before the catalog has loaded, or for a name that is not in it, such as
 * `random_test_accuracy`, the definition is derived from the suffix, as on the server.
 */
export function getMetric(name: string): MetricEntry {
  return (
    catalog?.metrics[name] ?? {
      label: name,
      is_higher_better: isAccuracy(name),
      format: isAccuracy(name) ? "percent" : "number",
      default_goal: null,
      available_with: null,
    }
  );
}

export function isPercentMetric(name: string): boolean {
  return getMetric(name).format === "percent";
}

export function formatMetric(name: string, value: number | null | undefined): string {
  return isPercentMetric(name) ? formatPercent(value) : formatNumber(value);
}
