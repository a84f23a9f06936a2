"""Measures a lab page from its socket and its clicks, without access to the page's internal state."""

import json
from typing import Any
from urllib.parse import quote

from playwright.sync_api import Page

from tests.helpers.server import Server

# The page renders the socket's frames in the next animation frame. This listener is added after the page's,
# so its callback runs after that render. Frames that share an animation frame count as one render.
INSTRUMENTATION_SCRIPT = """({ countedKey, targetAccuracy }) => {
  let unrenderedFrames = [];
  window.renderCount = 0;

  function recordRender() {
    window.renderedRun = JSON.parse(unrenderedFrames.at(-1).__metadata__.run);
    const isCounted = (header) => Object.keys(header).some((key) => key.split(".")[0] === countedKey);
    if (unrenderedFrames.some(isCounted)) window.renderCount++;
    if (window.renderedRun.metrics.test_accuracy >= targetAccuracy) window.solvedTime ??= performance.now();
    unrenderedFrames = [];
  }

  function recordFrame({ data }) {
    if (!(data instanceof ArrayBuffer)) return;
    const headerBytes = new Uint8Array(data, 8, new DataView(data).getUint32(0, true));
    unrenderedFrames.push(JSON.parse(new TextDecoder().decode(headerBytes)));
    if (unrenderedFrames.length === 1) requestAnimationFrame(recordRender);
  }

  window.WebSocket = class extends WebSocket {
    constructor(...parameters) {
      super(...parameters);
      if (this.url.includes("/runs/")) queueMicrotask(() => this.addEventListener("message", recordFrame));
    }
  };
  // The browser engine's frames arrive on a message port.
  window.MessageChannel = class extends MessageChannel {
    constructor() {
      super();
      queueMicrotask(() => this.port1.addEventListener("message", recordFrame));
    }
  };
  addEventListener("click", () => { window.clickTime = performance.now(); }, true);
}"""


def instrument_page(page: Page, visualization: str | None = None, target_accuracy: float = 1) -> None:
    """Make every document that `page` loads maintain these globals:

    - `renderedRun`: the run's status in the latest rendered frame.
    - `renderCount`: the number of renders of a new `visualization`, or of any frame if it is None.
    - `clickTime`, `solvedTime`: the times of the last click, and of the first render at `target_accuracy`.
    """
    options = {"countedKey": visualization or "__metadata__", "targetAccuracy": target_accuracy}
    page.add_init_script(f"({INSTRUMENTATION_SCRIPT})({json.dumps(options)})")


def encode_fragment(spec: dict[str, Any]) -> str:
    return "&".join(f"{name}={quote(json.dumps(value))}" for name, value in spec.items())


def open_spec(page: Page, server: Server, path: str, spec: dict[str, Any]) -> None:
    """Load the lab at `path` with `spec`, and wait until it is in sync with the server."""
    # Use the validated spec, because a lab fills the fields that a link omits with its own defaults.
    run_report = server.api.post("/api/runs", json=spec).raise_for_status().json()
    server.api.delete(f"/api/runs/{run_report['id']}")
    page.goto("about:blank")
    page.goto(f"{server.url}{path}#{encode_fragment(run_report['spec'])}")
    page.locator("#transport[data-settled=true]").wait_for()


def play_at_max(page: Page) -> None:
    page.get_by_label("Speed", exact=True).select_option(label="Max")
    page.get_by_role("button", name="Play", exact=True).click()
