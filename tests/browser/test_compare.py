"""Comparisons in the playground: pinned runs, optimizers, sweeps and seeds."""

import re
from statistics import median

import pytest
from playwright.sync_api import expect

from glassnet.core import Run
from tests.browser.page_helpers import (
    click_button,
    fill_field,
    get_catalog,
    get_history,
    get_recording,
    get_run,
    get_spec,
    open_lab,
    seek_to_epoch,
    wait_for_route,
    wait_until_synced,
)
from tests.helpers.server import wait_until

SHORT_RUN_URL = "/#data=(name:circle,size:100)&target=(epoch:12)"

pytestmark = pytest.mark.slow


@pytest.fixture
def lab(page):
    """A playground whose comparisons end after a few epochs."""
    return open_lab(page, SHORT_RUN_URL)


def wait_for_comparison(page, member_count):
    """Wait until a comparison of `member_count` runs finishes, and return their specs."""

    def get_finished_member_specs():
        recording = get_recording(page)
        specs = recording.setup["spec"].get("runs", [])
        return specs if recording.run["state"] == "finished" and len(specs) == member_count else None

    specs = wait_until(get_finished_member_specs)
    wait_until_synced(page)  # the last frame may have been received but not yet rendered
    return specs


def get_run_snapshot(page):
    # `handled` also counts the messages that the page sends as panels are hidden and shown.
    return get_run(page) | {"handled": None}, get_recording(page).setup, get_history(page)


def train_single_run(spec):
    return Run(spec).train(epochs=12).metrics


def locate_menu(page, name):
    return page.locator("#comparison").get_by_role("combobox", name=name, exact=True)


def count_colors(canvas):
    return canvas.evaluate(
        """(canvas) => new Set(new Uint32Array(
          canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data.buffer)).size"""
    )


def test_pinned_run_is_compared_with_edited_run_and_difference_is_named(lab):
    click_button(lab, "Pin")
    expect(lab.get_by_role("button", name="Compare the two")).to_be_disabled()
    fill_field(lab, "Learning rate", "0.001")
    expect(lab.locator("#pinned")).to_contain_text("Learning rate: 0.01 → 0.001")
    expect(lab.locator("#curves .legend")).to_contain_text("pinned")
    click_button(lab, "Compare the two")
    member_specs = wait_for_comparison(lab, 2)
    expect(lab.locator(".difference")).to_contain_text("Learning rate: 0.01 → 0.001. All else is the same")
    expect(lab.locator(".cell .score")).to_have_text(
        [f"{train_single_run(member_spec)['test_accuracy']:.1%}" for member_spec in member_specs]
    )
    expect(lab.locator("#rival-curves .scatterlayer .trace")).to_have_count(2)
    assert all(count_colors(canvas) > 20 for canvas in lab.locator(".cell canvas").all())


def test_optimizer_comparison_trains_every_optimizer_from_same_start(lab):
    click_button(lab, "Optimizers")
    optimizers = get_catalog(lab)["optimizers"]
    member_specs = wait_for_comparison(lab, len(optimizers))
    assert [member_spec["optimizer"]["type"] for member_spec in member_specs] == [
        entry["name"] for entry in optimizers
    ]
    assert all(
        member_spec | {"optimizer": 0} == member_specs[0] | {"optimizer": 0} for member_spec in member_specs
    )
    assert len({member_spec["optimizer"]["learning_rate"] for member_spec in member_specs}) > 1
    expect(lab.locator("#paths .note").first).to_contain_text("plane explains")
    expect(lab.locator("#ranking tbody tr")).to_have_count(len(member_specs))

    locate_menu(lab, "Learning rate").select_option(label="All at 0.01")
    expect(lab.locator(".cell .caption").first).to_have_text("SGD")
    assert {
        member_spec["optimizer"]["learning_rate"]
        for member_spec in wait_for_comparison(lab, len(member_specs))
    } == {0.01}
    expect(lab.locator("#ranking tbody th").first).to_have_text(re.compile("Adam|RMSProp"))


def test_clicking_sweep_cell_applies_its_settings(lab):
    click_button(lab, "Sweep")
    locate_menu(lab, "Vary").select_option(label="Depth")
    wait_for_comparison(lab, 6)
    locate_menu(lab, "Against").select_option(label="Width")
    wait_for_comparison(lab, 24)
    expect(lab.locator(".cells .axis")).to_have_text(["Depth", "Width"])
    lab.get_by_role("button", name="Width: 3 · Depth: 2").click()
    expect(lab.locator("#comparison")).to_be_hidden()
    assert [layer.get("units") for layer in get_spec(lab)["layers"]] == [3, None, 3, None]


def test_seed_comparison_shows_median_and_range(lab):
    click_button(lab, "Seeds")
    losses = [train_single_run(member_spec)["train_loss"] for member_spec in wait_for_comparison(lab, 10)]
    score = lab.locator("#ranking .score")
    expect(score).to_contain_text(f"to {max(losses):.3f}")
    displayed_values = [float(number) for number in re.findall(r"[\d.]+", score.inner_text())]
    assert displayed_values == pytest.approx([median(losses), min(losses), max(losses)], abs=6e-4)
    expect(lab.locator("#rival-curves .js-fill")).to_have_count(1)
    # the first trace is drawn behind the lines
    expect(lab.locator("#rival-curves .trace").first.locator(".js-fill")).to_have_count(1)


def test_playback_bar_controls_comparison_and_leaving_restores_run(playground):
    page = playground
    click_button(page, "Step", times=3)
    seek_to_epoch(page, 2)
    snapshot_before, url = get_run_snapshot(page), page.url

    for leave_comparison in page.go_back, page.get_by_role("button", name="Back to my run").click:
        click_button(page, "Sweep")
        expect(page.locator("#transport")).to_have_attribute("data-kind", "comparison")
        wait_until(lambda: get_run(page)["epoch"] > 5)
        click_button(page, "Pause")
        assert get_run(page)["state"] == "paused"
        seek_to_epoch(page, 4)
        assert {member["epoch"] for member in get_run(page)["members"]} == {4}
        leave_comparison()
        expect(page.locator("#network")).to_be_visible()
        expect(page.get_by_test_id("epoch")).to_have_text("2")
        assert get_run_snapshot(page) == snapshot_before
        assert page.url == url


def test_share_link_restores_comparison_state(lab, new_page):
    click_button(lab, "Optimizers")
    wait_for_comparison(lab, 7)
    click_button(lab, "Share")
    link = lab.get_by_role("textbox", name="Link")
    expect(link).to_have_value(re.compile("runs=.*replay="))
    other_page = open_lab(new_page(), link.input_value())
    wait_for_comparison(other_page, 7)
    expect(other_page.locator("#paths")).to_be_visible()
    assert get_run(other_page)["members"] == get_run(lab)["members"]
    assert other_page.url == link.input_value()


def test_link_selects_comparison_view_from_its_runs(playground):
    runs_template = "(optimizer:(learning_rate:0.1){0}),(optimizer:(learning_rate:1){0})"
    views = {
        "(layers:[]),(layers:[(type:dense,units:2),(type:relu)])": ("Side by side", "Depth: 0 → 1"),
        "(),(silenced:[(layer:0,unit:1)])": ("Side by side", "Ablated units: none → "),
        "(),(data:(inputs:[x1_squared,x1_x2]))": ("Side by side", "Inputs: x₁ + x₂ → x₁² + x₁x₂"),
        "(seed:4),(seed:5),(seed:6)": ("Variance across seeds", "3 seeds"),
        f"{runs_template.format('')},{runs_template.format(',seed:1')}": (
            "Side by side",
            "Learning rate: 0.1 → 1",
        ),
        f"{runs_template.format('')},{runs_template.format(',batch_size:5')}": (
            "Sweep",
            "Learning rate; Batch size",
        ),
    }
    for encoded_runs, (title, difference) in views.items():
        playground.goto(f"/#runs=[{encoded_runs}]")
        expect(playground.locator(".difference")).to_contain_text(difference)
        expect(playground.locator("#comparison h2").first).to_have_text(title)
    expect(locate_menu(playground, "Against")).to_have_value("batch_size")


def test_invalid_sweep_error_names_member_and_fix(lab, page_errors):
    click_button(lab, "Sweep")
    locate_menu(lab, "Vary").select_option(label="Width")
    expect(lab.locator(".difference")).to_contain_text("Width")
    fill_field(lab, "Values of Width", "4, 5000")
    expect(lab.get_by_role("alert")).to_contain_text(re.compile("“Width: 5000”.*1,024.*Remove that value"))
    page_errors.clear()
    expect(lab.locator(".cell")).to_have_count(8)
    fill_field(lab, "Values of Width", "4, 5")
    wait_for_comparison(lab, 2)
    expect(lab.get_by_role("alert")).to_have_count(0)


def test_diverged_member_is_marked_and_ranked_last(page):
    encoded_runs = ",".join(f"(optimizer:(type:sgd,learning_rate:{rate}))" for rate in (1000, 0.01, 0.02))
    open_lab(page, f"/#each=(data:(name:sine))&runs=[{encoded_runs}]&target=(epoch:5)")
    expect(page.locator(".cell")).to_have_count(3)
    click_button(page, "Play")
    wait_for_comparison(page, 3)
    expect(page.locator(".cell .score").first).to_have_text("diverged")
    expect(page.locator("#ranking tbody tr").last).to_contain_text("1000diverged")


def test_every_listed_setting_can_be_swept(lab):
    click_button(lab, "Sweep")
    wait_for_comparison(lab, 8)
    for option_label in reversed(locate_menu(lab, "Vary").locator("option").all_inner_texts()):
        locate_menu(lab, "Vary").select_option(label=option_label)
        expect(lab.locator(".difference")).to_contain_text(option_label, ignore_case=True)


def test_link_pasted_while_comparison_module_loads_is_opened(page):
    pending_routes = []
    page.route("**/chunks/compare-*.js", lambda route: pending_routes.append(route))
    page.goto(SHORT_RUN_URL, wait_until="domcontentloaded")
    page.locator("#transport[data-settled=true]").wait_for()
    page.evaluate("location.hash = 'runs=[(seed:1),(seed:2)]'")
    wait_for_route(page, pending_routes).continue_()
    expect(page.locator("#members .cell")).to_have_count(2)


def test_comparison_module_load_failure_is_reported(page, page_errors):
    page.route("**/chunks/compare-*.js", lambda route: route.abort())
    page.goto(SHORT_RUN_URL)
    expect(page.locator("#notices")).to_contain_text("The server is not responding")
    page.close()
    page_errors.clear()
