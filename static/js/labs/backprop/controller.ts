import { getErrorMessage, requestJson } from "../../api/client.ts";
import type { Spec } from "../../api/types.ts";
import { createTaskQueue } from "../../lib/async.ts";
import { t } from "../../lib/i18n.ts";
import { encodeFragment } from "../../state/url-codec.ts";
import {
  createGestureTracker,
  createUrlWriter,
  pushHistoryEntry,
  readUrlFragment,
  replaceUrl,
  subscribeToUrl,
} from "../../state/url-state.ts";
import type { BackpropStore } from "./state.ts";
import { buildWalkthrough } from "./steps.ts";
import type { Trace, Walkthrough, WeightIndex } from "./types.ts";

/**
 * Keeps the URL, the server's trace and the walkthrough in sync.
 *
 * Store keys: `trace`, `walkthrough`, `navigation` (by, step, practice), `losses` (since the last edit), `path` (the
 * highlighted path's index) and `focus` (whether the diagram highlights the "walk" or the "chain").
 */
export function createBackpropController(store: BackpropStore) {
  /** The URL's fields other than the walkthrough position: only those that differ from the preset. */
  let urlSpec: Spec = {};
  let solvedCount = 0;
  const isSameGesture = createGestureTracker();
  const urlWriter = createUrlWriter(() => replaceUrl(null, buildFragment()));
  /** Serializes requests, so that each edit applies to the previous response. */
  const enqueueTask = createTaskQueue();

  function enqueue(task: () => Promise<unknown>, title?: string) {
    enqueueTask(task).catch((error) => {
      const trace = store.get("trace");
      // Replacing the trace with a copy resets the controls to the last accepted values.
      store.set({ error: { title, text: getErrorMessage(error) }, trace: trace && { ...trace } });
    });
  }

  /**
   * Requests the trace for `setup` and stores it. `previousLosses` precede its loss in the store's `losses`.
   */
  async function loadTrace(setup: Spec, previousLosses: number[] = []): Promise<Trace> {
    // The OpenAPI document types parts of a trace only as dictionaries.
    const trace = (await requestJson("POST", "/backprop", setup)) as unknown as Trace;
    const { by, step, practice, ...rest } = setup;
    urlSpec = rest;
    store.set({ trace, losses: [...previousLosses, trace.loss], path: 0, error: null });
    return trace;
  }

  /** Applies `changes` (`by`, `step` or `practice`) to the walkthrough position. */
  function updatePosition(changes: Spec = {}, newSolvedCount: number = 0) {
    const position = { ...store.get("navigation"), ...changes };
    solvedCount = newSolvedCount;
    store.set({
      navigation: position,
      walkthrough: buildWalkthrough(store.get("trace"), position, solvedCount),
    });
  }

  function buildFragment() {
    const { by, step, practice } = store.get("navigation");
    return `#${encodeFragment({ ...urlSpec, by: by === "unit" ? null : by, step, practice: practice || null })}`;
  }

  function loadFromUrl() {
    urlWriter.cancelWrite();
    const { hash } = location;
    enqueue(async () => {
      try {
        await openSpec(readUrlFragment(hash));
      } catch (error) {
        if (!store.get("trace")) await openSpec({});
        throw error;
      }
    }, t("This link cannot be opened."));
  }

  async function openSpec(setup: Spec) {
    const { by, step, practice } = (await loadTrace(setup)).setup;
    updatePosition({ by, step, practice });
    store.set({ focus: step === null ? "chain" : "walk", playing: false });
  }

  function applyChanges(getChanges: (trace: Trace) => Spec, getPreviousLosses?: () => number[]) {
    enqueue(async () => {
      const changes = getChanges(store.get("trace"));
      // The default of `update_biases` depends on whether the network still matches the Mazur preset, so send
      // the current value.
      const { update_biases } = store.get("trace").setup;
      await loadTrace(
        "preset" in changes ? changes : { ...urlSpec, update_biases, ...changes },
        getPreviousLosses?.(),
      );
      updatePosition({}, changes.weight ? solvedCount : 0);
      if (isSameGesture(String(Object.keys(changes)))) urlWriter.scheduleWrite();
      else pushHistoryEntry(null, buildFragment());
    });
  }

  const getPastLosses = () => store.get("losses").slice(0, -1);

  /** Like `updatePosition`, but also highlights the current step and updates the URL. */
  function navigate(changes: Spec) {
    updatePosition(changes);
    store.set({ focus: "walk" });
    urlWriter.scheduleWrite();
  }

  subscribeToUrl(loadFromUrl);

  return {
    navigate,
    /** Edits the spec. A change with `preset` replaces the spec, and any other change is merged into it. */
    edit: (getChanges: (trace: Trace) => Spec) => applyChanges(getChanges),
    /** Changes the next update's settings, and keeps the loss history. */
    editUpdateSettings: (changes: Spec) => applyChanges(() => changes, getPastLosses),
    selectWeight(weight: WeightIndex) {
      applyChanges(() => ({ weight }), getPastLosses);
      store.set({ focus: "chain" });
    },
    applyUpdate() {
      const getLosses = () => store.get("losses");
      applyChanges(({ update }) => ({ weights: update.weights }), getLosses);
    },
    /** Advances to the next equation in practice mode, and otherwise to the next step. */
    next() {
      const { steps, stepIndex: currentIndex, pendingEquation }: Walkthrough = store.get("walkthrough");
      if (pendingEquation && pendingEquation !== steps[currentIndex].equations.at(-1))
        updatePosition({}, solvedCount + 1);
      else navigate({ step: currentIndex + 1 < steps.length ? currentIndex + 1 : null });
    },
  };
}
