import assert from "node:assert/strict";
import { test } from "node:test";
import { chooseEngine, type EngineConditions } from "../../static/js/run/engine-rules.ts";
import { createSpeedMeter } from "../../static/js/run/speed-meter.ts";

const SLOW_SERVER: EngineConditions = {
  current: "server",
  choice: "auto",
  roomPolicy: "auto",
  isGraded: false,
  hasEngineFailed: false,
  isWatched: false,
  isPlaying: true,
  isServerBusy: true,
  requestedSpeed: 60,
  measuredSpeed: 10,
  estimatedSpeeds: { server: 1000, browser: 200 },
  efficiencies: { server: 0.01, browser: 1 },
};

const CASES: [string, Partial<EngineConditions>, string, string | null][] = [
  ["a run that falls behind on a busy server moves", {}, "browser", null],
  ["a run at the requested speed stays", { measuredSpeed: 58 }, "server", null],
  ["an unmeasured run stays", { measuredSpeed: null }, "server", null],
  ["a lone run stays", { isServerBusy: false }, "server", null],
  [
    "a run that the browser would train no faster stays",
    { estimatedSpeeds: { server: 400, browser: 11 } },
    "server",
    null,
  ],
  [
    "a browser that proved slow is not tried again",
    { efficiencies: { server: 0.01, browser: 0.02 } },
    "server",
    null,
  ],
  [
    "a run at Max stays in the browser while the server was slower",
    { current: "browser", requestedSpeed: Infinity, measuredSpeed: 200 },
    "browser",
    null,
  ],
  ["a run that has become too large returns", { current: "browser", measuredSpeed: 2 }, "server", null],
  ["the user's choice overrides the speed", { choice: "server" }, "server", null],
  [
    "grading overrides the user and the room",
    { isGraded: true, choice: "browser", roomPolicy: "browser" },
    "server",
    "graded",
  ],
  ["the room overrides the user", { roomPolicy: "server", choice: "browser" }, "server", "policy"],
  ["the room's policy moves a playing run", { roomPolicy: "browser", choice: "server" }, "browser", "policy"],
  ["the room's policy leaves a paused run", { roomPolicy: "browser", isPlaying: false }, "server", "policy"],
  [
    "an unsupported run stays",
    { choice: "browser", estimatedSpeeds: { server: 1, browser: null } },
    "server",
    "unsupported",
  ],
  ["a failed engine is not used", { choice: "browser", hasEngineFailed: true }, "server", "failed"],
  ["a watched run stays", { choice: "browser", isWatched: true }, "server", "watched"],
];

for (const [name, changes, engine, restriction] of CASES)
  test(name, () => assert.deepEqual(chooseEngine({ ...SLOW_SERVER, ...changes }), { engine, restriction }));

test("the speed meter skips restarts and hidden intervals, and forgets its value on pause", () => {
  const measureSpeed = createSpeedMeter(2);
  const frames = [
    [0, 0],
    [1, 30],
    [1.5, 0],
    [20, 5],
    [21, 35],
  ];
  const speeds = frames.map(([time, at]) => measureSpeed({ state: "playing", at }, time));
  assert.deepEqual(speeds, [null, null, null, null, 30]);
  assert.equal(measureSpeed({ state: "paused", at: 35 }, 22), null);
});
