"""Helpers shared by the browser tests.

Tests act through the interface or the URL. They observe the DOM, the URL, the REST API, or the messages on
the run's socket, and never the page's internal state.
"""

import json
import re
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote
from weakref import WeakKeyDictionary

from playwright.sync_api import FrameLocator, Locator, expect

from tests.helpers.server import decode_frame, wait_until

# The page renders in animation frames, so the DOM is stale until the next one. A render can itself send a
# command, which the DOM reflects one frame later, so two consecutive frames must be in sync. `.waiting`
# matches the notice that is shown during a replay or a reconnection.
WAIT_UNTIL_SYNCED_SCRIPT = """async (requiresRun) => {
  if (!requiresRun && !document.querySelector("#transport:not(.step-bar)")) return true;
  const isSynced = () => document.querySelector("#transport[data-settled=true]")
    && !document.querySelector("#notices .waiting:not([hidden])");
  for (let syncedFrameCount = 0; syncedFrameCount < 2; ) {
    await new Promise(requestAnimationFrame);
    syncedFrameCount = isSynced() ? syncedFrameCount + 1 : 0;
  }
  return true;
}"""
SET_FRAGMENT_SCRIPT = """(fragment) => new Promise((resolve) => {
  addEventListener("hashchange", () => resolve(), { once: true });
  location.hash = fragment;
})"""


@dataclass
class Visualization:
    info: Any = None
    arrays: dict[str, Any] = field(default_factory=dict)


@dataclass
class RunRecording:
    """The state of one run, accumulated from the messages on its sockets as docs/socket.md specifies."""

    run: dict[str, Any] = field(default_factory=dict)
    setup: dict[str, Any] = field(default_factory=dict)
    history_rows: list[list[float]] = field(default_factory=list)
    visualizations: dict[str, Visualization] = field(default_factory=dict)
    visualization_requests: dict[str, Any] = field(default_factory=dict)

    def record_received_message(self, message):
        if isinstance(message, str):  # an error, which the page displays
            return
        frame = decode_frame(message)
        self.run, self.setup = frame.run, frame.metadata.get("setup", self.setup)
        if (rows := frame.arrays.pop("history", None)) is not None:
            self.history_rows = self.history_rows[: frame.metadata["history_from"]] + rows.tolist()

        updated = {name: Visualization(info) for name, info in frame.metadata.get("info", {}).items()}
        for key, array in frame.arrays.items():
            name, _, array_name = key.partition(".")
            updated.setdefault(name, Visualization()).arrays[array_name] = array
        for name in frame.metadata.get("gone", []):
            self.visualizations.pop(name, None)
        self.visualizations |= updated

    def record_sent_message(self, message):
        if (command := json.loads(message))["type"] == "watch":
            self.visualization_requests = {request["type"]: request for request in command["pictures"]}


RECORDINGS_BY_PAGE = WeakKeyDictionary()


def record_run_sockets(page):
    """Record every run socket that `page` opens, for `get_recording`. The `new_page` fixture calls this."""
    recordings = RECORDINGS_BY_PAGE[page] = {}

    def record_socket(socket):
        if match := re.search(r"/runs/([^/]+)/stream", socket.url):
            recording = recordings.setdefault(match[1], RunRecording())
            socket.on("framereceived", recording.record_received_message)
            socket.on("framesent", recording.record_sent_message)

    page.on("websocket", record_socket)


def get_frame(scope):
    """Return the page or frame of `scope`, which is a page, a locator or a frame locator."""
    if isinstance(scope, FrameLocator):
        return scope.owner.element_handle().content_frame()
    return scope.page if isinstance(scope, Locator) else scope


def wait_until_synced(scope, requires_run=True):
    """Wait until the server has handled every command and the page has rendered the result.

    If `requires_run` is false, a page that has no run counts as synced.
    """
    get_frame(scope).wait_for_function(WAIT_UNTIL_SYNCED_SCRIPT, arg=requires_run)
    return scope


def get_recording(page):
    """Return the recording of the run that the playback bar controls, once the page is in sync."""
    run_id = wait_until_synced(page).locator("#transport").get_attribute("data-run")
    return RECORDINGS_BY_PAGE[page][run_id]


def get_run(page):
    return get_recording(page).run


def get_spec(page):
    return get_recording(page).setup["spec"]


def get_history(page):
    """Return the history as lists of values, keyed by column name."""
    recording = get_recording(page)
    columns = map(list, zip(*recording.history_rows, strict=True))
    return dict(zip(recording.setup["columns"], columns, strict=True))


def get_visualization(page, name):
    """Wait until the page has received the visualization `name`, and return its latest version."""
    return wait_until(lambda: get_recording(page).visualizations.get(name))


def get_visualization_request(page, name):
    """Return the options with which the page last requested the visualization `name`."""
    return get_recording(page).visualization_requests[name]


def get_catalog(page):
    return page.request.get("/api/catalog").json()


def assert_no_error(page):
    assert wait_until_synced(page).locator("#notices [role=alert]").all_inner_texts() == []


def wait_for_chart(page, condition="true", panel="curves"):
    """Wait until the JavaScript `condition` holds, and return Plotly's `data` and `layout`."""
    script = f"""() => {{
      const {{ data, layout }} = document.querySelector("#{panel} .js-plotly-plot") ?? {{}};
      return data && ({condition}) && {{ data, layout }};
    }}"""
    return page.wait_for_function(script).json_value()


def wait_for_route(page, pending_routes):
    """Return the first route that a handler has appended to `pending_routes`."""

    def get_first_route():
        page.evaluate("0")  # Playwright runs handlers only during a call
        return next(iter(pending_routes), None)

    return wait_until(get_first_route)


def build_url_fragment(**fields):
    """Build a URL fragment. Percent-encoded JSON is also valid link syntax."""
    return "#" + "&".join(f"{name}={quote(json.dumps(value))}" for name, value in fields.items())


def open_lab(page, url="/"):
    """Open a lab that has a run, and wait until its controls are enabled."""
    page.goto(url)
    expect(page.locator("#compare[disabled]")).to_have_count(0)
    return wait_until_synced(page)


def open_page(page, url):
    """Open any page, wait until it has rendered, and return the response."""
    response = page.goto(url, wait_until="networkidle")  # networkidle ignores WebSocket traffic
    if page.locator("#transport:not(.step-bar)").count():
        expect(page.locator("#compare[disabled]")).to_have_count(0)
        wait_until_synced(page)
    return response


def restart_with_changes(page, **changes):
    """Navigate to the current spec with `changes` applied.

    The output activation and the loss are reset to the dataset's defaults, unless `changes` sets them.
    """
    spec = get_spec(page) | {"output": None, "loss": None} | changes
    fields = {name: value for name, value in spec.items() if value is not None}
    page.evaluate(SET_FRAGMENT_SCRIPT, build_url_fragment(**fields))
    assert_no_error(page)


def locate_button(scope, name):
    return scope.get_by_role("button", name=name, exact=True)


def click_button(scope, name, times=1):
    """Click the button called `name`, and wait until the page's run, if it has one, is in sync."""
    for _ in range(times):
        locate_button(scope, name).click()
    wait_until_synced(scope, requires_run=False)


def fill_field(scope, name, text):
    """Type `text` into the textbox called `name`, and press Enter."""
    textbox = scope.get_by_role("textbox", name=name, exact=True)
    textbox.fill(text)
    textbox.press("Enter")
    wait_until_synced(scope, requires_run=False)


def seek_to_epoch(page, epoch):
    wait_until_synced(page).get_by_label("Timeline").fill(str(epoch))
    wait_until_synced(page)


def train_to_epoch(page, epoch):
    """Set "Stop at" to `epoch`, and play at maximum speed until the run finishes."""
    page.get_by_role("button", name="Stop at").click()
    page.get_by_label("At epoch").fill(str(epoch))
    click_button(page, "Set")
    page.get_by_label("Speed").select_option(label="Max")
    click_button(page, "Play")
    page.locator("#transport[data-state=finished]").wait_for()
    wait_until_synced(page)
