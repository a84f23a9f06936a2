import { mountArithmeticPanel } from "../labs/convolution/arithmetic-panel.ts";
import { mountInputPanel, mountKernelPanel, mountOutputPanel } from "../labs/convolution/grid-panels.ts";
import { mountOutputSize } from "../labs/convolution/output-size.ts";
import { mountPhotoPreview } from "../labs/convolution/photo-preview.ts";
import { DEFAULTS } from "../labs/convolution/presets.ts";
import { mountInputSettings, mountWindowSettings } from "../labs/convolution/settings.ts";
import type { ConvolutionState } from "../labs/convolution/state.ts";
import { mountWindowAnimation } from "../labs/convolution/window-animation.ts";
import { initStatelessLab } from "../shell/stateless-page.ts";

export const { store, actions } = initStatelessLab<ConvolutionState>({
  route: "/convolve",
  defaults: DEFAULTS,
  views: {
    source: mountInputSettings,
    settings: mountWindowSettings,
    sliding: mountWindowAnimation,
    input: mountInputPanel,
    kernel: mountKernelPanel,
    output: mountOutputPanel,
    working: mountArithmeticPanel,
    size: mountOutputSize,
    sample: mountPhotoPreview,
  },
});
