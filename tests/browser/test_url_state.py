"""URL state, share links and reconnection."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from playwright.sync_api import expect

from tests.browser.page_helpers import (
    assert_no_error,
    click_button,
    fill_field,
    get_history,
    get_run,
    get_spec,
    get_visualization,
    open_lab,
    seek_to_epoch,
    train_to_epoch,
    wait_for_chart,
)
from tests.helpers.server import find_free_port, wait_until

pytestmark = pytest.mark.slow


def train_with_edits(page):
    """Train with two edits: the learning rate, then a weight in the middle of an epoch."""
    click_button(page, "Step", times=2)
    fill_field(page, "Learning rate", "0.03")
    click_button(page, "One batch", times=2)
    click_button(page, "Layer 1, unit 2")
    fill_field(page, "x₁", "-1.5")
    page.keyboard.press("Escape")
    assert get_visualization(page, "weights").arrays["0.W"][1, 0] == -1.5
    click_button(page, "Step", times=2)


def get_share_link(page):
    click_button(page, "Share")
    textbox = page.get_by_label("Link", exact=True)
    expect(textbox).to_have_value(re.compile("replay="))
    return textbox.input_value()


def get_plotted_history(page):
    """Return the history, once the training curve shows all of it."""
    history = get_history(page)
    wait_for_chart(page, f"String(data[0].x) === String({history['epoch']})")
    assert wait_for_chart(page)["data"][0]["y"] == history["train_loss"]
    return history


def get_current_state(page):
    run = get_run(page)
    return run["step"], run["metrics"], get_spec(page)


def get_run_snapshot(page):
    return get_current_state(page), get_plotted_history(page)


def test_url_encodes_spec_and_back_undoes_edit(playground, new_page):
    page = playground
    click_button(page, "Step")
    fill_field(page, "Batch size", "50")
    expect(page).to_have_url(re.compile("batch_size=50"))
    assert get_spec(open_lab(new_page(), page.url)) == get_spec(page)

    page.go_back()
    expect(page.get_by_role("textbox", name="Batch size")).to_have_value("25")
    assert get_run(page)["epoch"] == 1
    page.go_forward()
    expect(page.get_by_role("textbox", name="Batch size")).to_have_value("50")


def test_changed_url_starts_new_run(playground):
    click_button(playground, "Step")
    playground.goto("/#data=(name:xor)&optimizer=(type:sgd)")
    expect(playground.get_by_label("Optimizer", exact=True)).to_have_value("sgd")
    assert (
        get_spec(playground)["data"]["name"],
        get_run(playground)["step"],
    ) == ("xor", 0)


@pytest.mark.parametrize(("link", "reason"), [("data=(name:sp", "incomplete"), ("layers=5", "Layers")])
def test_invalid_link_shows_error_and_keeps_page_working(page, page_errors, link, reason):
    open_lab(page, f"/#{link}")
    expect(page.get_by_role("alert")).to_contain_text(reason)
    page_errors[:] = [error for error in page_errors if "422" not in error and "/api/runs?" not in error]
    click_button(page, "Close")
    click_button(page, "Step")

    valid_url = page.url
    page.goto(f"/#{link}")
    expect(page.get_by_role("alert")).to_contain_text(reason)
    expect(page).to_have_url(valid_url)
    assert get_run(page)["epoch"] == 1


def test_truncated_link_keeps_page_working(playground, page_errors):
    playground.wait_for_url("**/#*")
    fragment = playground.url.partition("#")[2]

    @settings(derandomize=True, deadline=None, database=None, max_examples=30)
    @given(st.integers(1, len(fragment) - 1), st.sampled_from(["", "%", "&x", ")", "&replay=1"]))
    def check_example(length, suffix):
        playground.goto("about:blank")
        click_button(open_lab(playground, f"/#{fragment[:length]}{suffix}"), "Step")
        assert get_run(playground)["epoch"] == 1

    check_example()
    page_errors[:] = [error for error in page_errors if "422" not in error and "/api/runs?" not in error]


def test_share_link_restores_run_state_and_warns_on_loss_mismatch(playground, new_page):
    train_with_edits(playground)
    link = get_share_link(playground)
    other_page = open_lab(new_page(), link)
    assert get_run_snapshot(other_page) == get_run_snapshot(playground)
    assert_no_error(other_page)
    assert other_page.url == link

    other_page.goto(re.sub(r"loss:[\d.]+", "loss:0.123", link))
    expect(other_page.get_by_role("alert")).to_contain_text("loss at epoch 4 was 0.123")


def test_link_created_after_seek_opens_at_that_epoch(playground, new_page):
    train_with_edits(playground)
    seek_to_epoch(playground, 1)
    other_page = open_lab(new_page(), get_share_link(playground))
    assert get_current_state(other_page) == get_current_state(playground)
    assert other_page.get_by_test_id("epoch").inner_text() == "1"


def test_long_replay_shows_progress_and_can_be_stopped(page):
    page.goto("/#replay=(epoch:500000,step:5000000,loss:0.1,edits:[])")
    expect(page.get_by_role("progressbar", name="Replaying")).to_have_attribute("value", re.compile(r"0\.\d"))
    page.get_by_role("button", name="Stop here").click()
    assert 0 < get_run(page)["epoch"] < 500_000
    assert_no_error(page)


def test_link_is_copied_over_plain_http_and_opens_on_another_server(start_server, new_page, server):
    port = find_free_port()
    public_url = f"http://classroom.test:{port}"
    start_server("--public-url", public_url, "--open-to-all", port=port)
    page = open_lab(new_page(), public_url)
    assert page.evaluate("() => navigator.clipboard") is None
    train_with_edits(page)
    link = get_share_link(page)
    click_button(page, "Copy")
    expect(page.get_by_text("Copied.")).to_be_visible()
    page.keyboard.press("Escape")
    textbox = page.get_by_role("textbox", name="Batch size")
    textbox.clear()
    textbox.press("ControlOrMeta+v")
    assert textbox.input_value() == link

    assert get_run_snapshot(open_lab(new_page(), link.replace(public_url, server.url))) == get_run_snapshot(
        page
    )


def test_run_continues_after_socket_reconnect_with_complete_history(page):
    page.add_init_script("""WebSocket = class extends WebSocket {
      constructor(url) { window.socket = super(url); }
    }""")
    click_button(open_lab(page), "Play")
    # Closing the socket on the Enter key makes the page send the edit while it is disconnected.
    page.evaluate("""() => {
      window.closedSocket = socket;
      addEventListener("keydown", () => closedSocket.close(), { capture: true, once: true });
    }""")
    fill_field(page, "Batch size", "50")
    assert page.evaluate("() => socket !== closedSocket")
    reconnect_epoch = get_run(page)["epoch"]
    wait_until(lambda: get_run(page)["epoch"] > reconnect_epoch)
    click_button(page, "Pause")
    click_button(page, "Step")  # ends the current epoch, so that the curve has no extra point
    epochs = get_plotted_history(page)["epoch"]
    assert epochs == list(range(len(epochs)))
    assert get_spec(page)["batch_size"] == 50


def test_page_restores_run_after_server_restart(start_server, page, page_errors):
    first_server = start_server()
    open_lab(page, first_server.url)
    train_with_edits(page)
    snapshot_before = get_run_snapshot(page)

    first_server.stop()
    expect(page.get_by_text("Reconnecting to the server")).to_be_visible()
    expect(page.get_by_role("button", name="Play")).to_be_disabled()
    start_server(port=first_server.port)
    assert get_run_snapshot(page) == snapshot_before
    train_to_epoch(page, 10)
    assert get_run(page)["epoch"] == 10
    page_errors[:] = [error for error in page_errors if "WebSocket connection" not in error]
