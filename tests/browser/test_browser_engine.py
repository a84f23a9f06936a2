"""The browser engine in Chromium, over plain HTTP. Each test loads the runtime, so each covers a journey."""

import csv
import io
from contextlib import ExitStack
from itertools import pairwise

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.browser.classroom_helpers import COUNT_COLORS_SCRIPT, join_room, open_assignment, sign_in
from tests.browser.page_helpers import (
    assert_no_error,
    build_url_fragment,
    click_button,
    open_lab,
    seek_to_epoch,
    train_to_epoch,
    wait_until_synced,
)
from tests.helpers.api_client import SMALL_SPEC
from tests.helpers.classroom_client import ApiClient, Room
from tests.helpers.server import TEACHER_KEY, find_free_port, run_server

ENGINE_TIMEOUT_MS = 150_000  # The runtime starts slowly while other tests use both cores.
SMALL_FRAGMENT = build_url_fragment(**SMALL_SPEC)
# Records each displayed epoch together with the engine that trained it.
RECORD_EPOCHS_SCRIPT = """() => {
  const [counter, indicator] = ["epoch", "engine"].map((id) => document.querySelector(`[data-testid=${id}]`));
  window.displayedEpochs = [];
  new MutationObserver(() => displayedEpochs.push([Number(counter.textContent), indicator.dataset.engine]))
    .observe(counter, { childList: true, characterData: true, subtree: true });
}"""

pytestmark = pytest.mark.slow


def run_classroom_server(port, **options):
    return run_server("--public-url", f"http://classroom.test:{port}", port=port, **options)


@pytest.fixture(scope="module")
def classroom_server():
    with run_classroom_server(find_free_port()) as server:
        yield server


@pytest.fixture
def room(classroom_server):
    return Room(classroom_server)


def open_student_page(new_page, room):
    return join_room(new_page(base_url=f"http://classroom.test:{room.server.port}"), room.code, "Ada")


def expect_engine(scope, engine):
    expect(scope.get_by_test_id("engine")).to_have_attribute("data-engine", engine, timeout=ENGINE_TIMEOUT_MS)
    return wait_until_synced(scope)


def choose_engine(page, name):
    page.get_by_test_id("engine").click()
    page.locator(f"#engine-menu input[value={name}]").click()
    page.keyboard.press("Escape")


def get_epoch(scope):
    return int(scope.get_by_test_id("epoch").inner_text())


def wait_for_progress(page, epochs=10):
    page.wait_for_function(
        "epoch => Number(document.querySelector('[data-testid=epoch]').textContent) >= epoch",
        arg=get_epoch(page) + epochs,
    )


def get_run_path(page):
    return f"/api/runs/{wait_until_synced(page).locator('#transport').get_attribute('data-run')}"


def download_history(page):
    click_button(page, "Export")
    with page.expect_download() as download:
        page.get_by_role("button", name="history.csv").click()
    page.keyboard.press("Escape")
    return list(csv.DictReader(io.StringIO(download.value.path().read_text("utf-8-sig"))))


def test_run_is_edited_rewound_exported_reloaded_and_moved_back(room, new_page):
    page = open_student_page(new_page, room)
    expect_engine(open_lab(page, f"/?engine=browser{SMALL_FRAGMENT}"), "browser")
    train_to_epoch(page, 40)
    page.get_by_label("Optimizer", exact=True).select_option("sgd")
    train_to_epoch(page, 60)
    seek_to_epoch(page, 50)
    history = download_history(page)
    assert [float(row["epoch"]) for row in history] == list(range(51))

    # The server's own replay of the timeline agrees with what the browser trained.
    api = room.teacher
    weights, timeline = (api.get(get_run_path(page) + path) for path in ("/weights", "/timeline"))
    for name, values in api.get(f"/api/runs/{api.create_run(timeline)}/weights").items():
        np.testing.assert_allclose(weights[name], values, atol=1e-3)

    # After a reload and a move, the weights have the browser's bits.
    choose_engine(page, "server")
    assert download_history(expect_engine(page, "server")) == history
    page.reload()
    assert api.get(f"{get_run_path(page)}/weights") == weights
    assert (get_epoch(page), page.get_by_test_id("engine").get_attribute("data-engine")) == (50, "server")
    assert_no_error(page)


def test_comparison_and_optimizer_lab_train_in_the_browser_until_an_edit_needs_the_server(room, new_page):
    page = open_student_page(new_page, room)
    expect_engine(open_lab(page, "/optimizers?engine=browser"), "browser")
    click_button(page, "Play")
    wait_for_progress(page)

    upload = room.teacher.upload()
    room.teacher.send_request("PUT", f"{room.path}/datasets/{upload['id']}").raise_for_status()
    expect_engine(open_lab(page, f"/?engine=browser{SMALL_FRAGMENT}"), "browser")
    click_button(page, "Seeds")
    wait_for_progress(expect_engine(page, "browser"))
    assert len(room.teacher.get(get_run_path(page))["members"]) > 1
    page.go_back()
    expect(page.locator("#transport")).to_have_attribute("data-kind", "network")

    page.evaluate(
        "fragment => location.hash = fragment",
        build_url_fragment(data={"name": "upload", "id": upload["id"]}),
    )
    expect_engine(page, "server")
    assert room.teacher.get(get_run_path(page))["spec"]["data"]["name"] == "upload"
    assert_no_error(page)


def test_run_moves_by_itself_when_classmates_overload_the_server(room, new_page):
    page, runtime_requests = open_student_page(new_page, room), []
    page.on("request", lambda request: "runtime" in request.url and runtime_requests.append(request.url))
    open_lab(page, "/" + SMALL_FRAGMENT).evaluate(RECORD_EPOCHS_SCRIPT)
    page.get_by_label("Speed").select_option(label="Max")
    click_button(page, "Play")
    page.wait_for_timeout(3000)
    assert runtime_requests == []

    with ExitStack() as stack:
        for units in range(40, 80):  # A stop condition keeps a run training although nobody reads its frames.
            classmate = room.join(f"Classmate {units}")
            spec = {
                "kind": "network",
                "layers": [{"type": "dense", "units": units}],
                "target": {"epoch": 10**8},
            }
            run_id = classmate.create_run(spec)
            stack.callback(classmate.delete, f"/api/runs/{run_id}")
            stack.enter_context(classmate.subscribe(run_id)).send("play", speed=None)
        expect_engine(page, "browser")
    wait_for_progress(page)

    epochs, engines = zip(*page.evaluate("displayedEpochs"), strict=True)
    assert (engines[0], engines[-1]) == ("server", "browser")
    assert all(earlier <= later for earlier, later in pairwise(epochs))
    click_button(page, "Pause")
    assert [float(row["epoch"]) for row in download_history(page)[:500]] == list(range(500))


def test_teacher_sees_pauses_and_enlarges_a_browser_run(room, new_page):
    teacher = sign_in(new_page(base_url=f"http://classroom.test:{room.server.port}"))
    teacher.get_by_label("Train on").select_option("browser")
    page = open_student_page(new_page, room)
    click_button(page, "Play")
    wait_for_progress(expect_engine(page, "browser"))

    click_button(teacher, "Pause everyone")
    expect(page.locator("#transport")).to_have_attribute("data-state", "paused")
    tile = teacher.locator(".student-tile")
    expect(tile).to_contain_text(f"epoch {get_epoch(wait_until_synced(page))}")
    teacher.wait_for_function(
        f"() => ({COUNT_COLORS_SCRIPT})(document.querySelector('.student-tile canvas')) > 50"
    )
    click_button(teacher, "Resume the class")

    tile.click()
    enlarged_view = teacher.frame_locator("#student-run iframe")
    expect(enlarged_view.get_by_test_id("epoch")).to_have_text(str(get_epoch(page)))
    expect_engine(page, "server")
    click_button(teacher.locator("#student-run"), "Close")
    click_button(page, "Play")
    expect_engine(page, "browser")

    teacher.get_by_label("Train on").select_option("server")
    wait_for_progress(expect_engine(page, "server"))


def test_training_continues_through_a_server_outage_and_after_a_worker_crash(new_page, page_errors, tmp_path):
    port = find_free_port()
    with run_classroom_server(port, data_dir=tmp_path) as server:
        page = open_student_page(new_page, Room(server))
        expect_engine(open_lab(page, f"/?engine=browser{SMALL_FRAGMENT}"), "browser")
        click_button(page, "Play")
        old_path = get_run_path(page)
    wait_for_progress(page, epochs=60)
    page.get_by_label("Optimizer", exact=True).select_option("sgd")
    assert_no_error(page)

    with run_classroom_server(port, data_dir=tmp_path) as server:
        expect(page.locator("#transport")).not_to_have_attribute("data-run", old_path.split("/")[-1])
        page.evaluate(RECORD_EPOCHS_SCRIPT)
        [worker] = page.workers
        worker.evaluate("void setTimeout(() => self.close())")
        wait_for_progress(expect_engine(page, "server"))
        click_button(page, "Pause")
        assert ApiClient(server, TEACHER_KEY).get(get_run_path(page))["spec"]["optimizer"]["type"] == "sgd"
        assert page.evaluate("displayedEpochs")[0][0] < get_epoch(page)
        page.get_by_test_id("engine").click()
        expect(page.locator("#engine-menu")).to_contain_text("The browser engine failed")
        page.close()
    page_errors[:] = [
        error for error in page_errors if "ERR_CONNECTION" not in error and "WebSocket" not in error
    ]


def test_run_stays_on_the_server_if_the_runtime_cannot_be_loaded(room, new_page, page_errors):
    page = open_student_page(new_page, room)
    page.route("**/*.wasm", lambda route: route.abort())
    open_lab(page, "/?engine=browser").get_by_test_id("engine").click()
    expect(page.locator("#engine-menu")).to_contain_text(
        "The browser engine failed", timeout=ENGINE_TIMEOUT_MS
    )
    page.keyboard.press("Escape")
    click_button(page, "Play")
    wait_for_progress(expect_engine(page, "server"))
    page_errors[:] = [error for error in page_errors if "ERR_FAILED" not in error]


def test_lesson_experiment_trains_in_the_browser_but_graded_work_on_the_server(room, new_page):
    room.create_assignment()
    page = open_student_page(new_page, room)
    choose_engine(page, "browser")
    open_assignment(page, "Circle")
    page.get_by_test_id("engine").click()
    expect(page.locator("#engine-menu")).to_contain_text("always train on the server")

    page.goto("/lessons/overfitting")
    click_button(page, "Show all")
    page.locator("[data-preset]").first.click()
    lab = page.frame_locator("#lab iframe:not(.loading)")
    expect(lab.locator("#transport")).to_have_attribute("data-state", "finished")
    expect_engine(lab, "browser")
    click_button(lab, "Step")
    epoch = get_epoch(lab)
    click_button(page, "Check my work")  # The server trains the run again before it checks it.
    expect(page.locator("#challenge-result li").first).to_be_visible()
    assert get_epoch(expect_engine(lab, "server")) == epoch
