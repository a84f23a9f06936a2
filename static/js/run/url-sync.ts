import { ClientError } from "../api/client.ts";
import type { Replay, Spec } from "../api/types.ts";
import type { Store } from "../state/store.ts";
import {
  decodeFragment,
  encodeFragment,
  isComparisonLink,
  isJsonEqual,
  withLinkVersion,
} from "../state/url-codec.ts";
import {
  createGestureTracker,
  createLinkErrorNotification,
  createMalformedLinkError,
  createUrlWriter,
  pushHistoryEntry,
  replaceUrl,
} from "../state/url-state.ts";
import type { createRun } from "./actions.ts";
import { checkReplay, toTimeline } from "./replay.ts";

/**
 * Opens the run that the URL describes, and keeps the run and the URL in sync.
 * @param completeSpec adds the fields that the URL may omit, such as `kind`
 */
export async function syncRunWithUrl(
  completeSpec: (fields: Spec) => Spec,
  store: Store,
  { open, load }: ReturnType<typeof createRun>,
) {
  /** The spec of the current browser history entry. */
  let urlSpec: Spec | null = null;
  let isSameGesture = createGestureTracker();
  const urlWriter = createUrlWriter(writeUrl);

  /**
   * Whether a comparison is shown over the page's own run. That run's spec is then the link's `own` field, or
   * else the first member's spec.
   */
  const isComparisonOverlay = () => isComparisonLink(location.hash) && completeSpec({}).kind !== "comparison";

  function readUrl(): { spec: Spec; replay?: Replay } {
    try {
      const link = decodeFragment(location.hash.slice(1));
      const { replay, ...fields } = isComparisonOverlay() ? (link.own ?? link.runs[0]) : link;
      return { spec: withLinkVersion(completeSpec(fields)), replay };
    } catch {
      throw createMalformedLinkError();
    }
  }

  function writeUrl() {
    const { spec } = store.get("setup");
    const changedFields = String(
      Object.keys(spec).filter((name) => !isJsonEqual(spec[name], urlSpec?.[name])),
    );
    if (!changedFields) return;

    const isUndoable = !isSameGesture(changedFields) && urlSpec && !store.get("isChangeFromSeek");
    if (isUndoable) pushHistoryEntry("visited", `#${encodeFragment(spec)}`);
    else replaceUrl("visited", `#${encodeFragment(spec)}`);

    urlSpec = spec;
  }

  function showLinkError(error: unknown) {
    if (!(error instanceof ClientError)) throw error;
    store.set({ error: createLinkErrorNotification(error) });
  }

  function handleHashChange() {
    const isCurrentSpec =
      history.state === "visited" && location.hash === `#${encodeFragment(urlSpec ?? {})}`;
    if (isComparisonOverlay() || isCurrentSpec) return;
    urlWriter.cancelWrite();
    [urlSpec, isSameGesture] = [null, createGestureTracker()];
    try {
      const { spec, replay } = readUrl();
      if (replay) return location.reload();
      // Back keeps the weights if possible. A pasted link restarts the run, as it would in a new tab.
      load(spec, history.state !== "visited" || spec.data?.name !== store.get("spec")?.data?.name);
    } catch (error) {
      showLinkError(error);
      if (store.get("setup")) writeUrl();
    }
  }

  addEventListener("hashchange", handleHashChange);
  try {
    const { spec, replay } = readUrl();
    await open(replay ? toTimeline(spec, replay) : spec);
    // A shared link stays in the URL until the first edit, so that a reload shows the same step.
    if (replay) urlSpec = await checkReplay(store, replay);
  } catch (error) {
    showLinkError(error);
    await open(completeSpec({}));
  }
  store.watch(["setup", "isSynced"], (_, isSynced) => {
    if (!isSynced) return;
    if (urlSpec) urlWriter.scheduleWrite();
    else writeUrl();
  });
}
