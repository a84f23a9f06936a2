import { positionElement } from "../../lib/dom.ts";

const GAP = 10;

/** Opens `popover` beside `anchor`, over `panel` if possible, so that the plots stay visible. */
export function openPopoverBeside(popover: HTMLElement, anchor: Element, panel: HTMLElement) {
  popover.togglePopover(true);
  const { offsetWidth: width, offsetHeight: height } = popover;
  const anchorRect = anchor.getBoundingClientRect();
  const { clientWidth, clientHeight } = document.documentElement;
  let [x, y] = [anchorRect.right + GAP, anchorRect.top];
  if (x + width > panel.getBoundingClientRect().right) x = anchorRect.left - GAP - width;
  if (x < 0) {
    x = (clientWidth - width) / 2;
    y =
      anchorRect.bottom + GAP + height < clientHeight
        ? anchorRect.bottom + GAP
        : anchorRect.top - GAP - height;
  }
  y = Math.max(GAP, Math.min(y, clientHeight - height - GAP));
  positionElement(popover, { x, y });
  popover.style.maxHeight = `${clientHeight - y - GAP}px`;
}
