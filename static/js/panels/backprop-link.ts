import { getErrorMessage, requestJson } from "../api/client.ts";
import { createElement } from "../lib/dom.ts";
import { t } from "../lib/i18n.ts";
import type { Store } from "../state/store.ts";
import { encodeFragment } from "../state/url-codec.ts";

const HIT_RADIUS = 10;

/**
 * Makes a click on a data point show a link that opens the point in the backprop lab, with the run's current
 * weights.
 * @param getPoints returns canvas pixel positions, in the order of the `points` visualization
 */
export function bindBackpropLinks(
  canvas: HTMLCanvasElement,
  store: Store,
  getPoints: () => { center: number[] }[],
) {
  const popover = createElement("div", { class: "popover", popover: "auto" });
  canvas.after(popover);

  /** Returns the index of the nearest example within HIT_RADIUS, or −1. */
  function findExampleAt({ offsetX, offsetY }: MouseEvent) {
    if (!store.get("points")) return -1;
    const distances = getPoints().map(({ center: [x, y] }) => Math.hypot(x - offsetX, y - offsetY));
    return distances.indexOf(Math.min(HIT_RADIUS, ...distances));
  }

  async function createLink(exampleIndex: number) {
    const { epoch } = store.get("run");
    const backpropSpec = await requestJson(
      "GET",
      `/runs/${store.get("id")}/backprop?example=${exampleIndex}`,
    );
    const text = t("Follow this point through the network at epoch {epoch}", { epoch });
    return createElement(
      "a",
      { class: "link", href: `/backprop#${encodeFragment(backpropSpec)}`, target: "_blank" },
      `${text} ↗`,
    );
  }

  canvas.addEventListener("pointermove", (event) => {
    const isNearPoint = findExampleAt(event) >= 0;
    canvas.style.cursor = isNearPoint ? "pointer" : "";
    canvas.title = isNearPoint ? t("Click a point to follow it through the network.") : "";
  });
  canvas.addEventListener("click", (event) => showPopover(findExampleAt(event)));

  // Enter shows the current point's link, and the arrow keys move between points.
  let currentExampleIndex = 0;
  canvas.tabIndex = 0;
  canvas.onkeydown = popover.onkeydown = (event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1, Enter: event.target === canvas ? 0 : undefined }[event.key];
    if (step === undefined || !store.get("points")) return;
    event.preventDefault();
    showPopover((currentExampleIndex + step + getPoints().length) % getPoints().length);
  };

  async function showPopover(exampleIndex: number) {
    if (exampleIndex < 0) return;
    currentExampleIndex = exampleIndex;
    const [{ x, y }, [pointX, pointY]] = [canvas.getBoundingClientRect(), getPoints()[exampleIndex].center];
    popover.replaceChildren(await createLink(exampleIndex).catch(getErrorMessage));
    popover.style.cssText = "margin: 0; padding: 6px 8px; max-width: 340px";
    popover.togglePopover(true);
    const left = Math.min(x + pointX - popover.offsetWidth / 2, innerWidth - popover.offsetWidth - 10);
    popover.style.inset = `${y + pointY + HIT_RADIUS}px auto auto ${Math.max(10, left)}px`;
    popover.querySelector("a")?.focus();
  }
}
