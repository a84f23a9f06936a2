/**
 * Replay links, which refer to one step of a run. They contain no weights: opening one retrains up to that
 * step.
 */

import type { Replay, Run, Spec, Timeline } from "../api/types.ts";
import { t } from "../lib/i18n.ts";
import type { Store } from "../state/store.ts";
import { encodeFragment } from "../state/url-codec.ts";

const LOSS_SIGNIFICANT_DIGITS = 6;

/** Returns the URL fragment that replays the run to its current step. */
export function buildReplayLink(run: Run, timeline: Timeline) {
  return encodeFragment(getReplayFields(run, timeline));
}

export function getReplayFields(run: Run, { spec, edits }: Timeline): Spec {
  const { epoch, step, state } = run;
  const pastEdits = edits.filter((edit) => edit.step <= step);
  const diverged = state === "diverged" || undefined;
  return { ...spec, replay: { epoch, step, loss: getRoundedLoss(run), edits: pastEdits, diverged } };
}

/** Returns the timeline that the server needs to replay a link. */
export function toTimeline(spec: Spec, { edits, step, diverged }: Replay): Timeline {
  return { spec, edits, step, diverged };
}

/**
 * Waits for a replay to finish, and shows a notification if its loss differs from the link's.
 * @returns the final spec
 */
export function checkReplay(store: Store, expected: Replay): Promise<Spec> {
  return new Promise((resolve) => {
    const unsubscribe = store.watch(["run", "setup"], (run, setup) => {
      if (run.progress != null) return;
      unsubscribe();
      resolve(setup.spec);
      const stoppedByUser = run.step < expected.step && run.state === "paused";
      if (stoppedByUser || expected.loss == null || expected.loss === getRoundedLoss(run)) return;
      const text = t(
        "The link's loss at epoch {epoch} was {promised}; here it is {loss}. Floating-point rounding differs between computers, and training amplifies the difference. The configuration and the edits are the same.",
        { epoch: expected.epoch, promised: expected.loss, loss: getRoundedLoss(run) ?? "∞" },
      );
      store.set({ error: { title: t("This replay differs from the original."), text, isWarning: true } });
    });
  });
}

function getRoundedLoss({ metrics }: Run) {
  const loss = metrics.train_loss ?? metrics.loss;
  return loss == null ? null : Number(loss.toPrecision(LOSS_SIGNIFICANT_DIGITS));
}
