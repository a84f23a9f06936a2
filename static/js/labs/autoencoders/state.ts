import type { ValidatedSpec, Visualization } from "../../api/types.ts";
import type { SharedState } from "../../state/shared-state.ts";
import type { Store } from "../../state/store.ts";

export type AutoencoderState = SharedState<ValidatedSpec<"autoencoder">> & {
  decodePosition: number[];
  endpoints: (number | null)[];
  hasImageData: boolean;
  showFlow: boolean;
  latentView: string;
  unitsView: string;
  trial: string;
  lossView: string;
} & Record<
    | "code"
    | "blend"
    | "atlas"
    | "decoded"
    | "floor"
    | "pca"
    | "reconstructions"
    | "flow"
    | "responses"
    | "firing",
    Visualization
  >;
export type AutoencoderStore = Store<AutoencoderState>;
