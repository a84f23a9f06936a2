import { createElement } from "../lib/dom.ts";

const GAP = 8;
const DELAY_MS = 350;

/**
 * Shows a tooltip for any element with `data-tip`, on hover, keyboard focus or touch. `data-keycap` adds its
 * shortcut.
 */
export function initTooltips() {
  // The tooltip is a popover, so that it also appears above other popovers and dialogs.
  const tooltip = createElement("div", { id: "tooltip", role: "tooltip", popover: "manual" });
  document.body.append(tooltip);
  let currentAnchor: HTMLElement | null = null;
  let timer = 0;

  function hideTooltip() {
    clearTimeout(timer);
    tooltip.togglePopover(false);
    document.querySelector("[aria-describedby=tooltip]")?.removeAttribute("aria-describedby");
  }

  function showTooltip(target: EventTarget | null, delayMs: number) {
    hideTooltip();
    const anchor = findAnchor(target);
    currentAnchor = anchor;
    if (!anchor || !(target instanceof Element)) return;
    const { tip: text, keycap } = anchor.dataset;
    tooltip.replaceChildren(createElement("span", {}, text), keycap ? createElement("kbd", {}, keycap) : "");
    target.setAttribute("aria-describedby", tooltip.id);
    timer = setTimeout(() => positionTooltip(tooltip, anchor), delayMs);
  }

  addEventListener("pointerover", ({ target, buttons }) => {
    if (!buttons && findAnchor(target) !== currentAnchor) showTooltip(target, DELAY_MS);
  });
  addEventListener("focusin", ({ target }) => {
    if (target instanceof Element && target.matches(":focus-visible")) showTooltip(target, DELAY_MS);
  });
  // Touch has no hover, so tapping a control's label shows its tooltip.
  addEventListener("pointerup", ({ target, pointerType }) => {
    if (pointerType === "touch" && target instanceof Element && target.matches(".name"))
      showTooltip(target, 0);
  });
  for (const type of ["pointerdown", "focusout", "keydown", "scroll"])
    addEventListener(type, hideTooltip, true);
  document.documentElement.addEventListener("mouseleave", hideTooltip);
}

function findAnchor(target: EventTarget | null): HTMLElement | null {
  return target instanceof Element ? target.closest("[data-tip]") : null;
}

/**
 * Places the tooltip beside a sidebar, where it covers no control. Elsewhere it goes below the anchor, or
 * above if it does not fit.
 */
function positionTooltip(tooltip: HTMLElement, anchor: HTMLElement) {
  if (!anchor.isConnected) return;
  tooltip.togglePopover(true);
  const { offsetWidth: width, offsetHeight: height } = tooltip;
  const anchorBox = anchor.getBoundingClientRect();
  const sidebarBox = anchor.closest(".side")?.getBoundingClientRect();
  let left = anchorBox.left + (anchorBox.width - width) / 2;
  let top =
    anchorBox.bottom + GAP + height < innerHeight ? anchorBox.bottom + GAP : anchorBox.top - GAP - height;
  if (sidebarBox && sidebarBox.right + GAP + width < innerWidth)
    [left, top] = [sidebarBox.right + GAP, anchorBox.top];
  tooltip.style.left = `${Math.max(GAP, Math.min(left, innerWidth - width - GAP))}px`;
  tooltip.style.top = `${Math.max(GAP, Math.min(top, innerHeight - height - GAP))}px`;
}
