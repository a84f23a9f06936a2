import { openProgressRepository } from "../features/lessons/progress.ts";
import { queryRequired } from "../lib/dom.ts";
import { t } from "../lib/i18n.ts";
import { initPage } from "../shell/page.ts";

const STATE_LABELS = {
  new: "",
  begun: t("Started"),
  explained: t("Challenge still open"),
  solved: t("Challenge solved"),
};

function getLessonState(id: string) {
  const { choice, explained, solved } = progressRepository.read(id);
  if (solved) return "solved";
  if (explained) return "explained";
  return choice == null ? "new" : "begun";
}

function renderProgress() {
  const links = [...document.querySelectorAll("a")].filter((link) => link.dataset.lesson);
  for (const link of links) {
    const state = getLessonState(link.dataset.lesson ?? "");
    link.dataset.state = state;
    link.querySelector(".state")?.replaceChildren(STATE_LABELS[state]);
  }
  const cards = links.filter((link) => link.matches(".card"));
  const unsolvedCards = cards.filter((card) => card.dataset.state !== "solved");
  const solvedCount = cards.length - unsolvedCards.length;
  queryRequired(document, "progress", HTMLProgressElement).value = solvedCount;
  queryRequired(document, "#progress-summary").textContent = t("{solved} of {count} challenges solved", {
    solved: solvedCount,
    count: cards.length,
  });

  // A class may start mid-course, so continue from the last lesson that was started.
  const lastStartedIndex = cards.findLastIndex((card) => card.dataset.state !== "new");
  const nextLessonCard =
    unsolvedCards.find((card) => cards.indexOf(card) >= lastStartedIndex) ?? unsolvedCards[0];
  const continueLink = queryRequired(document, "#continue-link", HTMLAnchorElement);
  continueLink.hidden = !nextLessonCard;
  if (!nextLessonCard || lastStartedIndex < 0) return;
  continueLink.href = nextLessonCard.href;
  continueLink.textContent = t("Continue: {title}", {
    title: queryRequired(nextLessonCard, "h3").textContent,
  });
}

initPage();
const progressRepository = await openProgressRepository(renderProgress);
renderProgress();
