import type { Spec } from "../api/types.ts";
import { mountEngineIndicator } from "../panels/engine-indicator.ts";
import { mountExport } from "../panels/export.ts";
import { mountNotifications } from "../panels/notifications.ts";
import { mountPlaybackBar } from "../panels/playback-bar.ts";
import { mountShare } from "../panels/share.ts";
import { mountStopCondition } from "../panels/stop-condition.ts";
import type { View } from "../run/actions.ts";
import { createRun } from "../run/actions.ts";
import { createActiveRun } from "../run/active-run.ts";
import type { PanelsByVisualization } from "../run/panel-visibility.ts";
import { observeVisibility } from "../run/panel-visibility.ts";
import { enableRestoreOnReload } from "../run/restore.ts";
import { syncRunWithUrl } from "../run/url-sync.ts";
import type { SharedState } from "../state/shared-state.ts";
import { registerActiveRun } from "./lab-interface.ts";
import { createFatalErrorHandler, fetchIntoStore, initPage, mountViews } from "./page.ts";

/**
 * Initializes a page with one run, whose spec is stored in the URL. The page's template must include
 * partials/playback-bar.html.
 */
export function initLab<State extends SharedState>({
  kind,
  completeSpec = (fields) => ({ ...fields, kind }),
  visualizations,
  panels = {},
  views,
}: {
  kind: string;
  /** Builds a spec from the URL's fields. The default only adds `kind`. */
  completeSpec?: (fields: Spec) => Spec;
  visualizations: string[];
  /**
   * The visualizations that are needed only while one of their panels is on screen. Omit those that the
   * teacher's dashboard shows: the lab's thumbnail and `health`.
   */
  panels?: PanelsByVisualization;
  /** Keyed by the id of each view's root element. */
  views: Record<string, View<State>>;
}) {
  const store = initPage<State>();
  const run = createRun(store, visualizations);
  const activeRun = createActiveRun({ store, actions: run.actions });
  enableRestoreOnReload(activeRun, store);

  syncRunWithUrl(completeSpec, store, run).catch(createFatalErrorHandler(store));
  fetchIntoStore(store, "catalog", "/catalog");
  mountViews(
    {
      notices: mountNotifications,
      transport: mountPlaybackBar,
      engine: mountEngineIndicator,
      target: mountStopCondition,
      share: mountShare,
      export: mountExport,
    },
    activeRun.store,
    activeRun.actions,
  );
  registerActiveRun(activeRun);
  mountViews(views, store, run.actions);
  observeVisibility(panels, run.setVisibility);
  return { store, actions: run.actions, activeRun };
}
