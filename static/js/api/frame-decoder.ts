import type { Frame, Tensor, Visualization } from "./types.ts";

const ARRAY_TYPES = { U8: Uint8Array, F32: Float32Array, F64: Float64Array };

type ArrayHeader = { dtype: keyof typeof ARRAY_TYPES; shape: number[]; data_offsets: [number, number] };

/** Decodes one binary socket message. docs/socket.md specifies the format. */
export function decodeFrame(buffer: ArrayBuffer): Frame {
  const dataOffset = 8 + new DataView(buffer).getUint32(0, true);
  const { __metadata__: rawMetadata, ...headers } = JSON.parse(
    new TextDecoder().decode(buffer.slice(8, dataOffset)),
  );
  const metadata = Object.fromEntries(
    Object.entries<string>(rawMetadata).map(([key, text]) => [key, JSON.parse(text)]),
  );

  const frame: Frame = {
    run: metadata.run,
    setup: metadata.setup,
    visualizations: {},
    gone: metadata.gone ?? [],
  };
  for (const [name, info] of Object.entries(metadata.info ?? {}))
    frame.visualizations[name] = { arrays: {}, info };

  for (const [key, header] of Object.entries<ArrayHeader>(headers)) {
    const tensor = readTensor(buffer, dataOffset, header);
    if (key === "history") {
      frame.history = { from: metadata.history_from, rows: toRows(tensor) };
    } else {
      const [name = "", ...suffix] = key.split(".");
      frame.visualizations[name] ??= { arrays: {}, info: {} };
      frame.visualizations[name].arrays[suffix.join(".")] = tensor;
    }
  }
  return frame;
}

function readTensor(
  buffer: ArrayBuffer,
  dataOffset: number,
  { dtype, shape, data_offsets: [startOffset, endOffset] }: ArrayHeader,
): Tensor {
  return {
    shape,
    data: new ARRAY_TYPES[dtype](buffer.slice(dataOffset + startOffset, dataOffset + endOffset)),
  };
}

export function toRows({ shape: [length = 0, width = 0], data }: Tensor) {
  return Array.from({ length }, (_, row) => [...data.subarray(row * width, (row + 1) * width)]);
}

/** Groups arrays with keys such as "points.x" by visualization name. */
export function groupByVisualization(
  arrays: Record<string, Tensor>,
  infoByName: Record<string, unknown>,
  prefix = "",
): Record<string, Visualization> {
  const getArrayEntries = (name: string) =>
    Object.entries(arrays)
      .filter(([key]) => `${key}.`.startsWith(`${prefix}${name}.`))
      .map(([key, array]) => [key.slice(prefix.length + name.length + 1), array]);
  return Object.fromEntries(
    Object.entries(infoByName).map(([name, info]) => [
      name,
      { info, arrays: Object.fromEntries(getArrayEntries(name)) },
    ]),
  );
}

/** Extracts the visualizations of the member at `index` from a comparison's visualization. */
export function getMemberVisualizations({ arrays, info }: Visualization, index: number) {
  return groupByVisualization(arrays, info[index] ?? {}, `${index}.`);
}
