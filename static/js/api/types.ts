/** Types of the REST API and the run socket. */

import type { components } from "../../generated/requests.ts";
import type { ResponseBody } from "./routes.ts";

export type NestedNumbers = number | NestedNumbers[];
export type Tensor = { shape: number[]; data: Uint8Array | Float32Array | Float64Array };

/** `arrays[""]` is the main array. The others are keyed by their suffix, such as "x" or "0.W". */
export type Visualization = { arrays: Record<string, Tensor>; info: any };
export type VisualizationRequest = { type: string; [option: string]: unknown };

type RunReport = ResponseBody<"GET", "/runs/{id}">;

/** A spec of one kind that the server has validated, with every default filled in. */
export type ValidatedSpec<Kind extends RunReport["spec"]["kind"]> = Required<
  Extract<RunReport["spec"], { kind: Kind }>
>;
/** A spec of any kind, or part of one. It may come from a URL and not be validated yet. */
export type Spec = Record<string, any>;
export type Timeline = { spec: Spec; edits: { step: number }[]; step?: number; diverged?: boolean };
/** What a shared link adds to the initial spec: the edits up to a step, and the loss at that step. */
export type Replay = {
  edits: Timeline["edits"];
  step: number;
  epoch: number;
  loss: number | null;
  diverged?: boolean;
};

export type Engine = "server" | "browser";
export type EngineChoice = Engine | "auto";
/** Estimated epochs per second with no other load, or `null` if the engine does not support the spec. */
export type EngineSpeeds = { server: number; browser: number | null };

/** The status in a frame: the REST report without `id` and `spec`, and what only a socket's client needs. */
export type Run = Omit<RunReport, "id" | "spec"> & {
  /** The number of messages handled so far. */
  handled: number;
  engine_policy?: Engine;
  server_busy?: boolean;
  watched?: boolean;
};
export type Setup<LabSpec = Spec> = {
  spec: LabSpec;
  timeline: Timeline;
  marks: number[];
  columns: string[];
  facts: Record<string, any>;
  has_test_leak: boolean;
  browser_trained: boolean;
  engine_speeds: EngineSpeeds;
};
/**
 * A training stage, from `facts.stages`. It ends where the next stage begins, and its display name is
 * `t(label, values)`.
 */
export type RunStage = { epoch: number; label: string; values: Record<string, unknown> };
export type RunHistory = { columns: string[]; rows: number[][] };

export type Frame = {
  run: Run;
  setup?: Setup;
  history?: { from: number; rows: number[][] };
  visualizations: Record<string, Visualization>;
  /** The visualization types that the run no longer supports. */
  gone: string[];
};

type Override<Base, Fields> = Omit<Base, keyof Fields> & Fields;

type GeneratedMessage = components["schemas"]["RunMessage"];
type MessageOf<Type> = Extract<GeneratedMessage, { type: Type }>;
/** A client message on the run socket. Specs and visualization options are left to the server to validate. */
export type RunMessage =
  | Exclude<GeneratedMessage, { type: "edit" | "watch" }>
  | Override<MessageOf<"edit">, { spec: Spec }>
  | Override<MessageOf<"watch">, { pictures: VisualizationRequest[] }>;

/** Removes `null` from each field's type, because the catalog omits the fields whose value is `None`. */
type WithoutNull<Fields> = { [Name in keyof Fields]: Exclude<Fields[Name], null> };
type GeneratedEntry = WithoutNull<ResponseBody<"GET", "/catalog">[string][number]>;

export type SettingValue = string | number | boolean;
/** A catalog setting. The types of `default` and of each choice depend on `type`. */
export type Setting = Override<
  WithoutNull<GeneratedEntry["settings"][number]>,
  { default: SettingValue | undefined; choices?: SettingValue[] }
>;
export type CatalogEntry = Override<
  GeneratedEntry,
  {
    settings: Setting[];
    /** Present only for a loss surface: see docs/surfaces.md. */
    chart?: { size: number; rates: Record<string, number>; thumbnail: number[][] };
  }
>;
export type Catalog = Record<string, CatalogEntry[]>;
