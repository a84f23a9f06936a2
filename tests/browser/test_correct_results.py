"""The page shows correct results, and keeps the user's stop condition, drawing and learning rates."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.page_helpers import click_button, fill_field, open_lab, wait_until_synced
from tests.helpers.api_client import expect_json

pytestmark = pytest.mark.slow
CIRCLE_FRAGMENT = "data=(name:circle,size:100)"


def play_until(page, state):
    page.get_by_label("Speed").select_option("max")
    click_button(page, "Play")
    expect(page.locator("#transport")).to_have_attribute("data-state", state)


def get_run_report(server, page):
    """Return the server's run report, after it has handled every command from the page."""
    return expect_json(
        server.api.get(f"/api/runs/{wait_until_synced(page).locator('#transport').get_attribute('data-run')}")
    )


def expect_finished_at(page, epoch):
    expect(page.locator("#transport")).to_have_attribute("data-state", "finished")
    expect(page.get_by_test_id("epoch")).to_have_text(str(epoch))


def test_play_after_finish_keeps_stop_condition_for_next_start(page):
    play_until(open_lab(page, f"/#{CIRCLE_FRAGMENT}&target=(epoch:20)"), "finished")
    play_until(page, "playing")
    expect(page.locator("#target > button")).to_have_text("Stop at epoch 20 (passed)")
    click_button(page, "Reset")
    expect(page.get_by_test_id("epoch")).to_have_text("0")
    click_button(page, "Play")
    expect_finished_at(page, 20)


def test_diagnostic_fix_and_new_data_keep_stop_condition(page, server):
    play_until(open_lab(page, f"/#{CIRCLE_FRAGMENT}&init=(type:zero)&target=(epoch:20)"), "finished")
    page.locator("[data-control=fix]").click()
    expect(page.locator("#health .status-message")).not_to_contain_text("symmetry")
    expect_finished_at(page, 20)
    click_button(page, "1-D regression")
    click_button(page, "Sine wave")
    assert get_run_report(server, page)["spec"]["target"]["epoch"] == 20


@pytest.mark.parametrize("extra_epochs", [0, 2])
def test_clicking_sweep_cell_opens_member_at_its_result(page, server, extra_epochs):
    page.goto(
        f"/#each=({CIRCLE_FRAGMENT.replace('=', ':')})&runs=[(seed:1),(seed:2),(seed:3)]&target=(epoch:20)"
    )
    page.locator("#transport[data-kind=comparison][data-settled=true]").wait_for()
    play_until(page, "finished")
    if extra_epochs:
        play_until(page, "playing")
        click_button(page, "Pause")
    member = get_run_report(server, page)["members"][1]
    page.locator(".cell").nth(1).click()
    expect(page.locator("#transport")).to_have_attribute("data-kind", "network")
    expect(page.get_by_test_id("epoch")).to_have_text(str(member["epoch"]))
    report = get_run_report(server, page)
    assert (report["metrics"], report["spec"]["target"]["epoch"]) == (member["metrics"], 20)


def test_marker_of_mid_epoch_edit_seeks_to_after_edit(page, server):
    edit = "(step:3,changes:(optimizer:(type:sgd)))"
    open_lab(page, f"/#{CIRCLE_FRAGMENT}&replay=(epoch:10,step:20,loss:null,edits:[{edit}])")
    expect(page.get_by_test_id("epoch")).to_have_text("10")
    page.locator(".timeline .edit-markers i").click()
    report = get_run_report(server, page)
    assert (report["step"], report["spec"]["optimizer"]["type"]) == (3, "sgd")


def test_shared_diverged_run_stays_diverged_and_suggested_fix_works(page, new_page, server):
    play_until(open_lab(page, "/#data=(name:plane)&optimizer=(type:sgd,learning_rate:1e9)"), "diverged")
    click_button(page, "Share")
    link = page.locator("#share input").first
    expect(link).to_have_value(re.compile("replay"))
    other_page = open_lab(new_page(), link.input_value())
    expect(other_page.locator("#transport .status")).to_contain_text(
        "Lower the learning rate, then press Reset"
    )
    fill_field(other_page, "Learning rate", "0.03")
    click_button(other_page, "Reset")
    play_until(other_page, "playing")
    expect(other_page.get_by_test_id("epoch")).to_have_text(re.compile(r"\d{2,}"))
    assert get_run_report(server, other_page)["metrics"]["test_loss"] < 0.01


def test_different_losses_are_ranked_by_accuracy(page):
    encoded_runs = "[(loss:cross_entropy),(loss:squared,optimizer:(learning_rate:0.00001))]"
    page.goto(f"/#each=({CIRCLE_FRAGMENT.replace('=', ':')})&runs={encoded_runs}&target=(epoch:15)")
    page.locator("#transport[data-kind=comparison][data-settled=true]").wait_for()
    play_until(page, "finished")
    expect(page.locator("#ranking")).to_contain_text("ranked by accuracy")
    expect(page.locator("#ranking tbody tr").first).to_contain_text("Cross-entropy")


@pytest.mark.parametrize("name", ["drawn_points", "drawn_curve"])
def test_clear_removes_points_from_run(page, server, name):
    click_button(open_lab(page, f"/#data=(name:{name})"), "Clear")
    click_button(page, "Play")
    expect(page.locator("#transport .status")).to_have_text("Draw some points, then press Play.")
    report = get_run_report(server, page)
    assert (report["spec"]["data"]["points"], report["step"]) == ([], 0)
    page.wait_for_url(re.compile(r"points:\[\]"))
    page.reload()
    wait_until_synced(page).locator("canvas.drawing-canvas").click()
    play_until(page, "playing")
    assert len(get_run_report(server, page)["spec"]["data"]["points"]) == 1
    assert "Traceback" not in server.log.read_text()


def test_drawing_is_kept_when_reselected_or_after_switching_datasets(page, server):
    open_lab(page, "/#data=(name:drawn_points,points:[[1,1,0],[2,2,1]])")
    for names in ["Draw points"], ["Iris", "Draw points"]:
        for name in names:
            click_button(page, name)
        assert len(get_run_report(server, page)["spec"]["data"]["points"]) == 2


def test_storing_twice_stores_one_pattern(page, server):
    open_lab(page, "/memory").locator("canvas.pad").click(position={"x": 60, "y": 60})
    for _attempt in range(2):
        click_button(wait_until_synced(page), "Store")
    expect(page.locator("#notices")).to_contain_text("stored already")
    assert len(get_run_report(server, page)["spec"]["memories"]) == 5


def test_backprop_opens_with_mazurs_loss_after_update(page):
    page.goto("/backprop")
    expect(page.locator("#update")).to_contain_text("0.2910")


def test_editing_formula_keeps_custom_learning_rates(page, server):
    encoded_runs = "[(optimizer:(type:sgd,learning_rate:0.0123)),(optimizer:(type:momentum))]"
    open_lab(page, f"/optimizers#each=(surface:(name:formula))&runs={encoded_runs}")
    suggested_rate = get_run_report(server, page)["spec"]["runs"][1]["optimizer"]["learning_rate"]
    fill_field(page, "Formula in x and y", "500 * (x^2 + y^2)")
    rates = [
        member_spec["optimizer"]["learning_rate"]
        for member_spec in get_run_report(server, page)["spec"]["runs"]
    ]
    assert rates[0] == 0.0123 and rates[1] < suggested_rate


@pytest.mark.parametrize(
    ("url", "label"),
    [
        ("/#data=(inputs:[])&replay=(step:1,edits:[])", "Input features"),
        ("/optimizers#optimizer=(type:adam,eps:-1)", "Epsilon ε"),
        ("/backprop#x=[1e9,1]", "Input"),
    ],
)
def test_error_names_control_by_label(page, page_errors, url, label):
    page.goto(url)
    expect(page.locator("#notices [role=alert]")).to_contain_text(f"opened.{label}: ")
    page_errors.clear()


def test_edit_that_closes_socket_is_not_retried_indefinitely(page):
    def drop_on_edit(route):
        upstream = route.connect_to_server()
        route.on_message(lambda text: route.close() if '"edit"' in text else upstream.send(text))

    page.route_web_socket(re.compile("/stream"), drop_on_edit)
    fill_field(open_lab(page, "/"), "Batch size", "7")
    expect(page.locator("#notices")).to_contain_text("The connection closed each time")
    expect(page.get_by_role("textbox", name="Batch size", exact=True)).to_have_value("25")
