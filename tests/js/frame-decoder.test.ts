import assert from "node:assert/strict";
import { test } from "node:test";
import { decodeFrame, getMemberVisualizations } from "../../static/js/api/frame-decoder.ts";

/** A safetensors message of float32 arrays, whose metadata values are JSON strings. */
function encodeFrame(metadata: object, arrays: Record<string, { shape: number[]; values: number[] }> = {}) {
  const encodedMetadata = Object.entries(metadata).map(([key, value]) => [key, JSON.stringify(value)]);
  const header: Record<string, unknown> = { __metadata__: Object.fromEntries(encodedMetadata) };
  const data: number[] = [];
  for (const [name, { shape, values }] of Object.entries(arrays)) {
    header[name] = { dtype: "F32", shape, data_offsets: [4 * data.length, 4 * data.push(...values)] };
  }
  const headerBytes = new TextEncoder().encode(JSON.stringify(header));
  return new Blob([
    BigUint64Array.of(BigInt(headerBytes.length)),
    headerBytes,
    Float32Array.from(data),
  ]).arrayBuffer();
}

test("a frame without arrays has a status and no visualizations", async () => {
  const frame = decodeFrame(await encodeFrame({ run: { step: 3 } }));
  assert.deepEqual(frame, { run: { step: 3 }, setup: undefined, visualizations: {}, gone: [] });
});

test("the history array is decoded into rows", async () => {
  const message = await encodeFrame(
    { history_from: 5 },
    { history: { shape: [2, 2], values: [1, 2, 3, 4] } },
  );
  assert.deepEqual(decodeFrame(message).history, {
    from: 5,
    rows: [
      [1, 2],
      [3, 4],
    ],
  });
});

test("a comparison member gets only its own arrays and info", async () => {
  const message = await encodeFrame(
    { info: { members: [{ weights: "first" }, { weights: "second" }] } },
    {
      "members.0.weights.0.W": { shape: [1], values: [1] },
      "members.1.weights.0.W": { shape: [1], values: [2] },
    },
  );
  assert.deepEqual(getMemberVisualizations(decodeFrame(message).visualizations.members, 1), {
    weights: { info: "second", arrays: { "0.W": { shape: [1], data: Float32Array.of(2) } } },
  });
});
