/** Layout of the diagram's cards. They contain text, so all sizes are in ems. */

import type { ColumnLayout } from "../../features/network-editor/layout.ts";

const FULL_CARD = { width: 6.3, height: 5.5, rowPitch: 7.1, gap: 8.6 };
const COMPACT_CARD = { width: 5.7, height: 1.9, rowPitch: 2.4, gap: 4.4 };
// The card of an input or the loss, which shows one number.
const SCALAR_CARD = { width: 4.6, height: 3, gap: 1.6 };
const THIN_NETWORK_GAP = 2;
const MARGIN = 0.4;
const [MIN_FONT_SIZE, MAX_FONT_SIZE] = [11.5, 20];

/**
 * Lays out a column for each layer and one for the loss. The result may exceed `width` and `height`.
 * @param unitCounts the number of units in each layer, starting with the inputs
 */
export function computeCardLayout(unitCounts: number[], width: number, height: number) {
  const [layerCount, maxUnitCount] = [unitCounts.length - 1, Math.max(...unitCounts)];
  const compact = maxUnitCount * FULL_CARD.rowPitch * MIN_FONT_SIZE > Math.max(height, 320);
  const card = compact ? COMPACT_CARD : FULL_CARD;
  const minGap = maxUnitCount === 1 ? THIN_NETWORK_GAP : card.gap;
  const widthInEms = layerCount * (minGap + card.width) + 2 * (SCALAR_CARD.width + MARGIN) + SCALAR_CARD.gap;
  const fontSize = Math.max(
    MIN_FONT_SIZE,
    Math.min(MAX_FONT_SIZE, width / widthInEms, height / (maxUnitCount * card.rowPitch)),
  );
  const size = {
    width: Math.max(width, widthInEms * fontSize),
    height: Math.max(height, maxUnitCount * card.rowPitch * fontSize),
  };
  const gap = minGap * fontSize + (size.width - widthInEms * fontSize) / layerCount;
  const rowPitch = Math.min(size.height / maxUnitCount, 2 * card.rowPitch * fontSize);
  // Leave space for the bias labels below the cards.
  const centerY = (size.height - (compact ? 0 : 0.4 * fontSize)) / 2;

  let x = MARGIN * fontSize;
  const columns: ColumnLayout[] = [...unitCounts, 1].map((count, k) => {
    const cardSize = k === 0 || k > layerCount ? SCALAR_CARD : card;
    const tile = {
      x,
      width: cardSize.width * fontSize,
      height: Math.min(cardSize.height, card.height) * fontSize,
    };
    const columnHeight = (count - 1) * rowPitch + tile.height;
    const tiles = Array.from({ length: count }, (_, i) => ({
      ...tile,
      y: centerY - columnHeight / 2 + i * rowPitch,
    }));
    x += tile.width + (k < layerCount ? gap : SCALAR_CARD.gap * fontSize);
    return { ...tiles[0], height: columnHeight, tiles, tilesPerRow: 1 };
  });
  return { ...size, fontSize, compact, columns };
}
