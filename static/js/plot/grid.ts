/** Square sample grids, top row first. The outermost samples lie on the edges of the plot. */

export type Grid = { side: number; values: Float32Array };

/**
 * Resamples each row from `oldLength` to `newLength` by cubic interpolation. The result is transposed, so
 * that a second call resamples the columns.
 */
function resampleRowsAndTranspose(values: Float32Array, oldLength: number, newLength: number) {
  const rowCount = values.length / oldLength;
  const result = new Float32Array(rowCount * newLength);
  for (let column = 0; column < newLength; column++) {
    const position = (column * (oldLength - 1)) / (newLength - 1);
    const cell = Math.min(Math.floor(position), oldLength - 2);
    const t = position - cell;
    for (let row = 0; row < rowCount; row++) {
      const b = values[row * oldLength + cell];
      const c = values[row * oldLength + cell + 1];
      const a = cell > 0 ? values[row * oldLength + cell - 1] : 2 * b - c;
      const d = cell < oldLength - 2 ? values[row * oldLength + cell + 2] : 2 * c - b;
      const higherOrderTerms = 2 * a - 5 * b + 4 * c - d + t * (3 * (b - c) + d - a);
      result[column * rowCount + row] = b + 0.5 * t * (c - a + t * higherOrderTerms); // Catmull-Rom
    }
  }
  return result;
}

/** Upsamples `grid` to `side` × `side`, unless it is already that large. */
export function upsampleGrid(grid: Grid, side: number): Grid {
  if (grid.side >= side) return grid;
  return {
    side,
    values: resampleRowsAndTranspose(resampleRowsAndTranspose(grid.values, grid.side, side), grid.side, side),
  };
}

/**
 * Traces the isolines at `level` by marching squares. Returns polylines of [x, y] from 0 to 1, with y
 * pointing up.
 */
export function traceIsolines({ side, values }: Grid, level: number) {
  // Edge 2i runs right from sample i, and edge 2i + 1 runs down from it.
  const nextEdges: Map<number, number> = new Map();
  for (let row = 0; row < side - 1; row++) {
    for (let index = row * side; index < (row + 1) * side - 1; index++) {
      const a = values[index] > level;
      const b = values[index + 1] > level;
      const c = values[index + side + 1] > level;
      const d = values[index + side] > level;
      if (a === b && b === c && c === d) continue;
      const isAbove = [a, b, c, d, a];
      const edges = [2 * index, 2 * index + 3, 2 * (index + side), 2 * index + 1];
      for (let entrySide = 0; entrySide < 4; entrySide++) {
        if (isAbove[entrySide] || !isAbove[entrySide + 1]) continue;
        let exitSide = (entrySide + 1) % 4;
        while (isAbove[exitSide + 1]) exitSide = (exitSide + 1) % 4;
        nextEdges.set(edges[entrySide], edges[exitSide]);
      }
    }
  }

  function interpolateCrossing(edge: number) {
    const [index, isVertical] = [edge >> 1, edge & 1];
    const fraction = (level - values[index]) / (values[index + (isVertical ? side : 1)] - values[index]);
    const [column, row] = [
      (index % side) + (isVertical ? 0 : fraction),
      Math.floor(index / side) + (isVertical ? fraction : 0),
    ];
    return [column / (side - 1), 1 - row / (side - 1)];
  }

  // Trace lines that start at the grid's border first, so that none is split. The rest are closed loops.
  const reachedEdges = new Set(nextEdges.values());
  const startEdges = [...nextEdges.keys()].sort(
    (a, b) => Number(reachedEdges.has(a)) - Number(reachedEdges.has(b)),
  );
  return startEdges.flatMap((start) => {
    const line = [];
    for (let edge = start; nextEdges.has(edge);) {
      const nextEdge = nextEdges.get(edge) as number;
      nextEdges.delete(edge);
      if (edge === start) line.push(interpolateCrossing(edge));
      line.push(interpolateCrossing(nextEdge));
      edge = nextEdge;
    }
    return line.length ? [line] : [];
  });
}

/** Applies a moving average to remove the steps caused by quantized samples. The endpoints do not move. */
export function smoothPolyline(line: number[][]) {
  return line.map((_, index) => {
    const radius = Math.min(3, index, line.length - 1 - index, line.length >> 4);
    const neighbors = line.slice(index - radius, index + radius + 1);
    return [0, 1].map((axis) => neighbors.reduce((sum, point) => sum + point[axis], 0) / neighbors.length);
  });
}
