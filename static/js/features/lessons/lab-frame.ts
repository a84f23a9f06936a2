/** Embeds a lab page in an iframe beside the lesson, and controls it through its `LabInterface`. */

import type { Spec } from "../../api/types.ts";
import { createRequestTracker } from "../../lib/async.ts";
import { createElement } from "../../lib/dom.ts";
import { language, t } from "../../lib/i18n.ts";
import { findNearestSpeed } from "../../run/speeds.ts";
import { getLabInterface, waitForLabInterface } from "../../shell/lab-interface.ts";
import { decodeFragment, encodeFragment } from "../../state/url-codec.ts";
import { applyLessonLayout } from "./lab-layout.ts";
import type { LessonStore } from "./state.ts";

type Preset = { lab: string; setup: Spec; epochs: number; speed: number | null };
export type OpenOptions = {
  stopAt?: number | null;
  play?: boolean;
  /** Link to open instead of the preset's configuration. */
  savedLink?: string;
  /** Whether the run is an attempt at the challenge, which only the server may train. */
  isGraded?: boolean;
};

// Labs fit on one screen from this width up. A slightly narrower iframe is laid out at this width and scaled
// down.
const MIN_LAYOUT_WIDTH = 1100;
const MIN_SCALE = 0.72;
const PLAYBACK_SECONDS = 4;

export function createLabFrame(
  root: HTMLElement,
  store: LessonStore,
  lesson: Parameters<typeof applyLessonLayout>[1],
) {
  let frame: HTMLIFrameElement | undefined;
  const engine = new URLSearchParams(location.search).get("engine");
  const labQuery = new URLSearchParams({ lang: language, ...(engine && { engine }) });
  let currentLayoutKey = "";
  const requestTracker = createRequestTracker();
  let isOpening = false;
  let wasUsed = false;
  // `contentDocument` is null for the browser's error page, whose window is cross-origin.
  const getLab = () => getLabInterface(frame?.contentDocument?.defaultView);

  new ResizeObserver(() => {
    const scale = root.clientWidth / MIN_LAYOUT_WIDTH;
    root.style.setProperty("--scale", String(scale < MIN_SCALE ? 1 : Math.min(1, scale - 0.001)));
  }).observe(root);
  store.watch(["theme"], (theme) => getLab()?.setTheme(theme));

  function applyEpochBudget() {
    getLab()?.setEpochBudget(store.get("epochBudget") ?? null);
  }
  store.watch(["epochBudget"], applyEpochBudget);

  /** Loads `src` in a new iframe, which replaces the old one once the lesson's layout is applied. */
  async function replaceFrame(src: string) {
    const newFrame = createElement("iframe", { src, title: t("Lab"), class: "loading" });
    frame = newFrame;
    await new Promise((resolve) => {
      newFrame.onload = resolve;
      root.append(newFrame);
    });
    for (const type of ["pointerdown", "keydown"])
      newFrame.contentWindow?.addEventListener(type, () => (wasUsed = true), true);
    if (newFrame.contentDocument) await applyLessonLayout(newFrame.contentDocument, lesson);
    const labWindow = newFrame.contentDocument?.defaultView;
    if (labWindow) await waitForLabInterface(labWindow);
    // A preview of the trajectories would reveal the result.
    if (frame === newFrame && !lesson.controls?.includes("preview")) await getLab()?.hidePreview();
    if (frame !== newFrame) return;
    for (const oldFrame of [...root.children]) if (oldFrame !== newFrame) oldFrame.remove();
    newFrame.className = "";
  }

  async function open(
    { lab: labPath, setup: config, epochs, speed }: Preset,
    { stopAt, play, savedLink, isGraded = false }: OpenOptions = {},
  ) {
    const isLatest = requestTracker.startRequest();
    [isOpening, wasUsed] = [true, false];
    const target = stopAt && config.kind ? { ...config.target, epoch: stopAt } : config.target;
    const link = savedLink ?? encodeFragment({ ...config, target });

    // Loading a page's charts is slow, so reuse the iframe while its layout is the same.
    const layoutKey = `${labPath} ${config.runs?.length}`;
    const isReady = !frame?.className && (!config.kind || getLab()?.getRunStatus().isSynced);
    const canReuseFrame = layoutKey === currentLayoutKey && isReady && !savedLink;
    currentLayoutKey = layoutKey;
    if (canReuseFrame) getLab()?.openLink(link);
    else await replaceFrame(`${labPath}?${labQuery}#${link}`);

    const labInterface = getLab();
    if (!labInterface?.hasRun() || !config.kind) {
      isOpening = !isLatest();
      return;
    }
    await labInterface.waitForRunStatus(
      ({ isSynced, kind }) => isSynced && (!config.runs || kind === "comparison"),
    );
    if (!isLatest()) return;
    isOpening = false;
    applyEpochBudget();
    labInterface.setGraded(isGraded);
    if (stopAt || epochs)
      labInterface.setSpeed(findNearestSpeed(speed ?? (stopAt || epochs) / PLAYBACK_SECONDS));
    if (play && epochs) labInterface.play();
  }

  return {
    open,
    /** Returns a replay link to the lab's current state, or null while the lab is opening. */
    getCurrentLink: (): string | null => (isOpening ? null : (getLab()?.getCurrentLink() ?? null)),
    /** Whether the student has used the lab since the last `open`. */
    wasUsed: () => wasUsed,
    /** Waits for a pending `open`, because that may replace the iframe and its run. */
    async getGradableRunId() {
      while (isOpening) await store.waitForRender();
      return getLab()?.getRunStatus().id ? getLab()?.getGradableRunId() : undefined;
    },
    getConfig: () => decodeFragment(frame?.contentDocument?.location.hash.slice(1) ?? ""),
  };
}
