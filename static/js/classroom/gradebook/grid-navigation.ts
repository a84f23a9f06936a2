/** Keyboard navigation of a table with `role="grid"`: it is one tab stop, and the arrow keys move within it. */

const PAGE_ROW_COUNT = 10;

/**
 * @param onActivate called on a click, Enter or Space
 * @returns a function to call after rows have been replaced, which moves the tab stop to the new cell
 */
export function bindGridNavigation(
  table: HTMLTableElement,
  onActivate: (cell: HTMLTableCellElement) => void,
) {
  let [rowIndex, columnIndex] = [1, 0];
  let tabStop: HTMLTableCellElement | undefined;

  /** Indices outside the table are clamped, but not stored, so that they apply again once rows have loaded. */
  function moveTabStop(shouldFocus: boolean, options?: FocusOptions) {
    const clamp = (index: number, length: number) => Math.max(0, Math.min(index, length - 1));
    const cells = table.rows[clamp(rowIndex, table.rows.length)]?.cells;
    const [previous, next] = [tabStop, cells?.[clamp(columnIndex, cells.length)]];
    tabStop = next;
    next?.setAttribute("tabindex", "0");
    if (shouldFocus) next?.focus(options);
    if (previous !== next) previous?.removeAttribute("tabindex");
  }

  function selectEventCell({ target }: Event) {
    const cell = target instanceof Element ? target.closest("td, th") : null;
    if (!(cell instanceof HTMLTableCellElement && cell.parentElement instanceof HTMLTableRowElement))
      return null;
    [rowIndex, columnIndex] = [cell.parentElement.rowIndex, cell.cellIndex];
    return cell;
  }

  table.onclick = (event) => {
    const cell = selectEventCell(event);
    moveTabStop(true, { preventScroll: true });
    if (cell) onActivate(cell);
  };
  table.onkeydown = (event) => {
    const cell = selectEventCell(event);
    if (!cell || event.altKey || event.metaKey) return;
    const targets: Record<string, [number, number] | undefined> = {
      ArrowUp: [rowIndex - 1, columnIndex],
      ArrowDown: [rowIndex + 1, columnIndex],
      ArrowLeft: [rowIndex, columnIndex - 1],
      ArrowRight: [rowIndex, columnIndex + 1],
      PageUp: [rowIndex - PAGE_ROW_COUNT, columnIndex],
      PageDown: [rowIndex + PAGE_ROW_COUNT, columnIndex],
      Home: [event.ctrlKey ? 0 : rowIndex, 0],
      End: [event.ctrlKey ? Infinity : rowIndex, Infinity],
    };
    const target = targets[event.key];
    if (target) {
      [rowIndex, columnIndex] = target;
      moveTabStop(true, { preventScroll: true });
      tabStop?.scrollIntoView({ block: "nearest", inline: "nearest" });
    } else if (event.key === "Enter" || event.key === " ") onActivate(cell);
    else return;
    event.preventDefault();
  };
  return (shouldFocus: boolean) => moveTabStop(shouldFocus, { preventScroll: true });
}
