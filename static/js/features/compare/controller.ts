import { getErrorMessage } from "../../api/client.ts";
import type { Replay, Setup, Spec } from "../../api/types.ts";
import { createRequestTracker } from "../../lib/async.ts";
import { t } from "../../lib/i18n.ts";
import { createRun } from "../../run/actions.ts";
import type { createActiveRun, RunHandle } from "../../run/active-run.ts";
import { checkReplay, toTimeline } from "../../run/replay.ts";
import { createStore } from "../../state/store.ts";
import { encodeFragment, isComparisonLink, isJsonEqual } from "../../state/url-codec.ts";
import { pushHistoryEntry, replaceUrl } from "../../state/url-state.ts";
import { loadLabModules } from "../lab-modules.ts";
import { groupRuns } from "./grouping.ts";
import { createMembersRequest } from "./member-grid.ts";
import type { ComparisonState } from "./state.ts";

/** Store keys that are cleared between comparisons. */
const PER_COMPARISON_KEYS = "run setup spec history grouping members backdrops paths positions".split(" ");

/**
 * Makes one comparison at a time the active run and writes it to the URL, while the main run is paused.
 * The store's `open` is true while a comparison is displayed.
 */
export function createComparisonController(
  mainRun: RunHandle,
  activeRun: ReturnType<typeof createActiveRun>,
) {
  const store = createStore<ComparisonState>();
  let currentRun: ReturnType<typeof createRun> | null = null;
  const requestTracker = createRequestTracker();
  let isReplay = false;

  store.set({ open: false });
  for (const key of ["theme", "catalog"] as const)
    mainRun.store.watch([key], (value) => store.set({ [key]: value }));

  store.watch(["setup", "catalog"], ({ spec }: Setup, catalog) => {
    if (!currentRun) return;
    // A replay link stays in the URL, so that reloading restores it.
    if (!isReplay) updateUrl(encodeFragment(spec));
    if (isJsonEqual(spec.runs, store.get("grouping")?.runs)) return;
    const grouping = groupRuns(catalog, spec.runs);
    store.set({ grouping, hoveredIndex: 0 });
    if (grouping.view === "race")
      for (const type of ["paths", "positions"]) currentRun.actions.watch({ type });
  });

  /**
   * The active run is unchanged if the server rejects `spec`.
   * @returns whether the comparison opened
   */
  async function open(
    spec: Spec,
    {
      replay,
      play = false,
      formatError = getErrorMessage,
    }: { replay?: Replay; play?: boolean; formatError?: (error: unknown) => string },
  ): Promise<boolean> {
    const isLatest = requestTracker.startRequest();
    let run: ReturnType<typeof createRun>;
    try {
      // A link may hold runs of another kind than the page's, whose labs provide the cell thumbnails.
      await loadLabModules((lab) => spec.runs.some((member: Spec) => member.kind === lab.kind));
      const speed = activeRun.store.get("speed");
      run = createRun(store, [createMembersRequest(), "backdrops"]);
      store.set({ speed });
      await run.open(replay ? toTimeline(spec, replay) : spec);
    } catch (error) {
      activeRun.store.set({
        error: { title: t("This comparison cannot be run."), text: formatError(error) },
      });
      return false;
    }
    if (!isLatest()) {
      run.close();
      return false;
    }
    if (mainRun.store.get("run").state === "playing") mainRun.actions.pause();
    replaceRun(run);
    isReplay = Boolean(replay);
    if (replay) {
      updateUrl(encodeFragment({ ...spec, replay }));
      checkReplay(store, replay);
    }
    if (play) run.actions.play();
    return true;
  }

  function replaceRun(run: typeof currentRun) {
    currentRun?.close();
    currentRun = run;
    store.set({
      ...Object.fromEntries(PER_COMPARISON_KEYS.map((key) => [key, undefined])),
      open: Boolean(run),
    });
    mainRun.store.set({ error: null });
    activeRun.show(run ? { store, actions: run.actions } : mainRun);
  }

  /** Closes the comparison and cancels any pending one. */
  function discardComparison() {
    requestTracker.invalidateRequests();
    if (currentRun) replaceRun(null);
  }

  /** Discards the comparison and restores the main run's URL. */
  function close() {
    discardComparison();
    pushHistoryEntry("visited", getMainRunHash());
  }

  /** Uses one history entry per comparison, so that Back leaves it in one step. */
  function updateUrl(link: string) {
    if (isComparisonLink(location.hash)) return replaceUrl("visited", `#${link}`);
    replaceUrl("visited", getMainRunHash()); // Otherwise Back could return to a replay link.
    pushHistoryEntry("visited", `#${link}`);
  }

  function getMainRunHash() {
    return `#${encodeFragment(mainRun.store.get("setup").spec)}`;
  }

  return { store, open, discardComparison, close };
}
