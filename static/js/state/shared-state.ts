/** The store keys that the shell, the run client and the shared panels use on any page. */

import type { Catalog, Engine, Run, RunHistory, Setup, Spec, Visualization } from "../api/types.ts";

/** A notification. `reload` adds a reload button, and `isWarning` styles it as information instead of an error. */
export type ErrorNotification = { title?: string; text: string; reload?: boolean; isWarning?: boolean };
/** Why the user cannot choose a run's engine. */
export type EngineRestriction = "graded" | "policy" | "unsupported" | "failed" | "watched";
/** The viewing angles of a 3-D surface. */
export type Camera = { azimuth: number; elevation: number };
/** The interface text for a run's unit of time, such as the epoch. */
export type TimeLabels = Record<
  "name" | "about" | "stepTooltip" | "startHint" | "stepLabel" | "stopAtLabel" | "timelineTooltip",
  string
> &
  Record<
    "formatSpeed" | "formatTotal" | "formatTime" | "describeEdit" | "describeLink",
    (value: number) => string
  > & {
    hasBatches: boolean;
  };

type PageState = {
  theme: string;
  catalog: Catalog;
  error: ErrorNotification | null;
  connection: "starting" | "live" | "lost";
};

type RunState<LabSpec> = {
  id: string;
  /** Includes edits that the server has not confirmed yet, unlike `setup.spec`. */
  spec: LabSpec;
  setup: Setup<LabSpec>;
  run: Run;
  history: RunHistory;
  /** Whether the latest frame reflects every command sent. */
  isSynced: boolean;
  /** Whether the latest change of spec came from a seek, and so adds no browser history entry. */
  isChangeFromSeek: boolean;
  /** Epochs per second, or `null` for no limit. */
  speed: number | null;
  fps: number;
  timeLabels: TimeLabels;
  epochBudget: number | null;
  engine: Engine;
  engineRestriction: EngineRestriction | null;
};

type PanelState = {
  /** The baseline run of the learning curves. */
  pinned: { spec: Spec; facts: Setup["facts"]; history: RunHistory; run: Run } | null;
  /** The 2-D slice through a table's input space: the plotted columns, and the values of all columns. */
  slicePlane: { axes?: number[]; at?: unknown[] };
  /** Setting a new object opens the upload dialog, for the dataset `data` if it is given. */
  uploadRequest: { data?: Spec };
  camera: Camera;
} & Record<"logScale" | "is3d" | "showTrain" | "showTest", boolean> &
  Record<"measure" | "diagnosticsView", string>;

/**
 * The store keys that all pages share. A lab with one kind of spec passes its `ValidatedSpec` as `LabSpec`.
 */
export type SharedState<LabSpec = Spec> = PageState &
  RunState<LabSpec> &
  PanelState &
  Record<
    "points" | "inputs" | "boundary" | "columns" | "health" | "landscape" | "paths" | "position",
    Visualization
  >;
