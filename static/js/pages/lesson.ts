import { requestJson } from "../api/client.ts";
import { readAttempt, studentId, updateAttempt } from "../features/lessons/attempt.ts";
import type { LessonProgress } from "../features/lessons/browser-progress.ts";
import { mountChallenge } from "../features/lessons/challenge.ts";
import type { OpenOptions } from "../features/lessons/lab-frame.ts";
import { createLabFrame } from "../features/lessons/lab-frame.ts";
import { openProgressRepository } from "../features/lessons/progress.ts";
import type { LessonState } from "../features/lessons/state.ts";
import { mountLessonSteps } from "../features/lessons/step-reveal.ts";
import { markSelected, queryRequired } from "../lib/dom.ts";
import { t } from "../lib/i18n.ts";
import { addPageHideListener } from "../run/restore.ts";
import { initPage } from "../shell/page.ts";

const root = queryRequired(document, "#lesson");
const lesson = JSON.parse(root.dataset.details ?? "");
const store = initPage<LessonState>();
const progressRepository = await openProgressRepository(showProgress);
const labFrame = createLabFrame(queryRequired(root, "#lab"), store, lesson);

const challengeEpochs =
  lesson.challenge.epochs ?? lesson.presets[lesson.challenge.preset].setup.target?.epoch ?? null;
const SAVE_INTERVAL_MS = 1000;
/** Name of the experiment preset that the lab shows, or null for the challenge. */
let activePreset: string | null = null;
let lastLink = "";

function showProgress() {
  store.set({ progress: progressRepository.read(lesson.id) });
}

/** Saves the current attempt as the previous one, which the student can restore. */
function startAttempt() {
  const { link, previousLink } = readAttempt(lesson.id);
  const changes = { link: undefined, previousLink: link ?? previousLink, isOpen: true };
  store.set({ attempt: updateAttempt(lesson.id, changes) });
}

/**
 * Saves the lab's current link to the attempt. It writes only when this tab's state changed, so that an idle
 * second tab overwrites nothing.
 */
function saveAttempt() {
  const link = labFrame.getCurrentLink();
  if (!link || link === lastLink) return;
  // A student can start the challenge from an experiment's result, without loading the challenge's
  // configuration.
  const isChallengeLab =
    lesson.presets[activePreset ?? ""]?.lab === lesson.presets[lesson.challenge.preset].lab;
  if (isChallengeLab && store.get("progress").explained && labFrame.wasUsed()) {
    activePreset = null;
    startAttempt();
  }
  const isUnchanged = !lastLink && !labFrame.wasUsed();
  lastLink = link;
  const changes = activePreset ? { experiment: { preset: activePreset, link } } : { link };
  if (!isUnchanged) store.set({ attempt: updateAttempt(lesson.id, { ...changes, isOpen: !activePreset }) });
}

/** @param presetName null for the challenge */
async function openPreset(presetName: string | null, options: OpenOptions) {
  [activePreset, lastLink] = [presetName, ""];
  await labFrame.open(lesson.presets[presetName ?? lesson.challenge.preset], options);
  saveAttempt();
}

/** @param savedLink if omitted, the challenge's initial configuration is opened */
function openChallenge(savedLink?: string) {
  const { epochs } = lesson.challenge;
  store.set({ preset: null });
  openPreset(null, { stopAt: epochs, savedLink, isGraded: true });
}

const actions = {
  recordProgress(changes: LessonProgress) {
    progressRepository.update(lesson.id, changes);
    showProgress();
  },
  runPreset(presetName: string) {
    saveAttempt();
    store.set({
      preset: presetName,
      visiblePane: "lab",
      attempt: updateAttempt(lesson.id, { isOpen: false, experiment: undefined }),
    });
    openPreset(presetName, { stopAt: lesson.presets[presetName].epochs, play: true });
  },
  load() {
    saveAttempt();
    startAttempt();
    store.set({ visiblePane: "lab" });
    openChallenge();
  },
  /** Restores the attempt that an experiment replaced, or else swaps the current and previous attempts. */
  resume() {
    saveAttempt();
    const { link, previousLink, isOpen } = readAttempt(lesson.id);
    const changes = isOpen || !link ? { link: previousLink, previousLink: link } : {};
    const attempt = updateAttempt(lesson.id, { ...changes, isOpen: true });
    store.set({ visiblePane: "lab", attempt });
    openChallenge(attempt.link);
  },
  saveAnswer: (answer: string) => void updateAttempt(lesson.id, { answer }),
  async submit(answer?: number) {
    const { submit: submissionType } = lesson.challenge;
    const submission =
      submissionType === "answer"
        ? answer
        : submissionType === "run"
          ? await labFrame.getGradableRunId()
          : labFrame.getConfig();
    if (submission === undefined)
      throw new Error(t("Load the configuration, and train it in the lab first."));
    const gradeResult = await requestJson("POST", `/lessons/${lesson.id}/submissions`, {
      [submissionType]: submission,
      student: studentId,
    });
    if (gradeResult.passed) actions.recordProgress({ solved: true });
    return gradeResult;
  },
};

// A narrow screen shows either the text or the lab.
const viewButtons = queryRequired(root, "#switch").querySelectorAll("button");
for (const button of viewButtons) button.onclick = () => store.set({ visiblePane: button.value });
store.watch(["visiblePane"], (visiblePane) => {
  root.dataset.showing = visiblePane;
  markSelected(viewButtons, visiblePane);
});

const attempt = readAttempt(lesson.id);
store.set({ attempt });
showProgress();
store.watch(["progress"], ({ explained }) => store.set({ epochBudget: explained ? challengeEpochs : null }));
setInterval(saveAttempt, SAVE_INTERVAL_MS);
addPageHideListener(saveAttempt);

mountLessonSteps(queryRequired(root, "#text"), store, actions);
mountChallenge(queryRequired(root, "#challenge"), store, actions);
const { isOpen, link, experiment } = attempt;
if (isOpen) openChallenge(link);
else if (experiment && lesson.presets[experiment.preset])
  openPreset(experiment.preset, { savedLink: experiment.link });
else openPreset(Object.keys(lesson.presets)[0], {});
