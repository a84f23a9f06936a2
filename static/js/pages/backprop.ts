import { mountChainRule } from "../labs/backprop/chain-rule.ts";
import { mountConfigForm } from "../labs/backprop/config-form.ts";
import { createBackpropController } from "../labs/backprop/controller.ts";
import { mountBackpropDiagram } from "../labs/backprop/diagram.ts";
import { mountEquationPanel } from "../labs/backprop/equation-panel.ts";
import type { BackpropState } from "../labs/backprop/state.ts";
import { mountStepBar } from "../labs/backprop/step-bar.ts";
import { mountUpdatePanel } from "../labs/backprop/update.ts";
import { mountNotifications } from "../panels/notifications.ts";
import { fetchIntoStore, initPage, mountViews } from "../shell/page.ts";

export const store = initPage<BackpropState>();
const actions = createBackpropController(store);

fetchIntoStore(store, "catalog", "/catalog");
mountViews(
  {
    notices: mountNotifications,
    transport: mountStepBar,
    setup: mountConfigForm,
    update: mountUpdatePanel,
    diagram: mountBackpropDiagram,
    working: mountEquationPanel,
    chain: mountChainRule,
  },
  store,
  actions,
);
