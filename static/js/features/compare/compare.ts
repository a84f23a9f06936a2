import { ClientError, getErrorMessage } from "../../api/client.ts";
import type { Catalog, Run, Spec } from "../../api/types.ts";
import { queryRequired } from "../../lib/dom.ts";
import { t } from "../../lib/i18n.ts";
import type { createActiveRun, RunHandle } from "../../run/active-run.ts";
import { trackRunReplacement } from "../../shell/lab-interface.ts";
import { createFatalErrorHandler } from "../../shell/page.ts";
import { decodeFragment, withLinkVersion } from "../../state/url-codec.ts";
import { loadLabModules } from "../lab-modules.ts";
import { mountBaseline } from "./baseline.ts";
import { createComparisonController } from "./controller.ts";
import { mountComparisonCurves } from "./curves.ts";
import { groupRuns } from "./grouping.ts";
import { mountComparisonHeading } from "./heading.ts";
import { mountMemberGrid } from "./member-grid.ts";
import type { ComparisonOptions } from "./options.ts";
import { buildRunSpecs, createOptionFields, getDefaultOptions, inferOptions } from "./options.ts";
import { mountRanking } from "./ranking.ts";
import { buildComparisonSpec } from "./spec-builders.ts";
import type { ComparisonStore } from "./state.ts";
import { mountComparisonTrajectories } from "./trajectories.ts";

/**
 * Mounts the comparison toolbar and panels. The first argument is the result of `initLab`.
 * @param mainView the element that a comparison replaces
 * @param getRequestedHash returns the URL fragment that the user last navigated to
 * @returns the store of the displayed comparison
 */
export function mountComparison(
  { activeRun, ...mainRun }: RunHandle & { activeRun: ReturnType<typeof createActiveRun> },
  mainView: HTMLElement,
  getRequestedHash: () => string,
): ComparisonStore {
  const root = queryRequired(document, "#comparison");
  const toolbar = queryRequired(document, "#compare", HTMLFieldSetElement);
  const controller = createComparisonController(mainRun, activeRun);
  const { store } = controller;

  async function openComparison(options: ComparisonOptions) {
    const catalog = store.get("catalog");
    const runs = buildRunSpecs(options, catalog);
    const formatError = (error: unknown) => describeComparisonError(error, catalog, runs);
    const isOpened = await controller.open(buildComparisonSpec(runs), { play: true, formatError });
    // Rejected options stay in the form, so that the user can correct them.
    if (isOpened || store.get("open")) store.set({ choice: options });
  }

  function closeComparison() {
    getToolButton(store.get("choice")?.tool ?? "pair").focus();
    controller.close();
  }

  /** Makes one member the page's main run, trained to the epoch that its cell shows. */
  function openMemberAsMainRun(index: number) {
    const { runs, target } = store.get("setup").spec;
    const { at: currentEpoch, members = [] }: Run = store.get("run");
    const mainTarget = mainRun.store.get("spec").target;
    const epoch = target?.epoch ?? mainTarget?.epoch;
    const hasMetric = members[index].metrics[mainTarget?.metric] != null;
    const stopCondition = hasMetric ? { ...mainTarget, epoch } : epoch && { epoch };
    const run = runs[index];
    closeComparison();
    mainRun.actions.edit(
      { ...run, target: run.target ? { ...run.target, epoch } : stopCondition || undefined },
      { restart: true },
    );
    mainRun.actions.seek(currentEpoch, { trainIfNeeded: true, pastTarget: !run.target });
  }

  function getToolButton(name: string) {
    return queryRequired(toolbar, `[value=${name}]`);
  }

  const pinBaseline = mountBaseline(
    queryRequired(document, "#pinned"),
    getToolButton("pair"),
    mainRun.store,
    (runs) => openComparison({ tool: "pair", base: runs[0], runs, seedCount: 1 }),
  );
  getToolButton("pair").onclick = () => {
    if (store.get("open")) controller.close();
    pinBaseline();
  };
  for (const name of ["race", "sweep", "seeds"] as const)
    getToolButton(name).onclick = () =>
      openComparison(getDefaultOptions(name, store.get("catalog"), mainRun.store.get("setup").spec));
  queryRequired(root, ".close").onclick = closeComparison;

  store.watch(["open"], (isOpen) => {
    root.hidden = !isOpen;
    mainView.hidden = isOpen;
    if (isOpen) root.focus({ preventScroll: true });
  });
  store.watch(["connection"], (connection) => {
    root.ariaBusy = String(connection === "starting");
  });
  store.watch(["open", "choice"], (isOpen, options) => {
    for (const button of toolbar.querySelectorAll("button"))
      button.ariaCurrent = isOpen && button.value === options?.tool ? "true" : null;
  });
  store.watch(["grouping", "catalog"], (grouping, catalog) => {
    if (!store.get("choice")) store.set({ choice: inferOptions(grouping, catalog) });
  });
  store.watch(["choice", "catalog"], (options, catalog) => {
    if (options)
      replaceFields(queryRequired(root, ".options"), createOptionFields(options, catalog, openComparison));
  });

  mountComparisonHeading(root, store);
  mountMemberGrid(queryRequired(root, "#members"), store, openMemberAsMainRun);
  mountComparisonCurves(queryRequired(root, "#rival-curves"), store);
  mountRanking(queryRequired(root, "#ranking"), store);
  mountComparisonTrajectories(queryRequired(root, "#paths"), store);

  async function loadFromHash(hash: string) {
    const { runs, replay, own: _own, ...rest } = tryParseLink(hash);
    if (!Array.isArray(runs)) return controller.discardComparison();
    const { kind } = mainRun.store.get("setup").spec;
    const members = runs.map((run) => ({ kind, ...run }));
    const spec = withLinkVersion({ ...rest, kind: "comparison", runs: members });
    if (await trackRunReplacement(controller.open(spec, { replay }))) store.set({ choice: null });
  }

  function enableTools() {
    toolbar.disabled = false;
    addEventListener("hashchange", () => loadFromHash(location.hash));
    loadFromHash(getRequestedHash());
  }

  const unsubscribe = mainRun.store.watch(["isSynced", "setup", "catalog"], (isSynced) => {
    if (!isSynced) return;
    unsubscribe();
    // Load the lab modules after the first frame, so that their downloads do not delay it.
    const { kind } = mainRun.store.get("setup").spec;
    loadLabModules((lab) => lab.kind === kind).then(enableTools, createFatalErrorHandler(mainRun.store));
  });
  return store;
}

/** Returns {} for a malformed link, which the main run already reports. */
function tryParseLink(hash: string): Spec {
  try {
    return decodeFragment(hash.slice(1));
  } catch {
    return {};
  }
}

/** The server identifies a run by index; replace that with a title that lists the run's settings. */
function describeComparisonError(error: unknown, catalog: Catalog, runs: Spec[]) {
  const reason = getErrorMessage(error);
  const [, index] = (error instanceof ClientError && error.detail.match(/^runs\.(\d+)/)) || [];
  if (!index) return reason;
  const runTitle = groupRuns(catalog, runs).members[Number(index)].title;
  return t("“{run}” is invalid. {reason} Remove that value, or vary another setting.", {
    run: runTitle,
    reason,
  });
}

/** Replaces a form's fields, and restores the focus to the field with the same name. */
function replaceFields(form: HTMLElement, fields: HTMLElement[]) {
  const name = form.querySelector(":focus")?.getAttribute("name");
  form.replaceChildren(...fields);
  if (name) (form.querySelector(`[name="${CSS.escape(name)}"]`) as HTMLElement | null)?.focus();
}
