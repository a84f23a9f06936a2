import re

import pytest
from playwright.sync_api import expect

from glassnet.core.run import Run
from tests.browser.page_helpers import (
    build_url_fragment,
    click_button,
    fill_field,
    get_history,
    get_run,
    get_spec,
    get_visualization,
    open_lab,
    wait_for_chart,
    wait_until_synced,
)

CANVAS_DATA_URL_SCRIPT = "(canvas) => canvas.toDataURL()"
FORMULA_VALUES_SCRIPT = (
    "(line) => [...line.querySelectorAll('munder')].map((term) => term.lastChild.textContent)"
)

pytestmark = pytest.mark.slow


def create_surface_spec(surface, optimizer_type, learning_rate=None, **fields):
    optimizer = {"type": optimizer_type} | ({} if learning_rate is None else {"learning_rate": learning_rate})
    return {"kind": "surface", "surface": {"name": surface}, "optimizer": optimizer, **fields}


def open_optimizers_lab(page, url_suffix=""):
    open_lab(page, f"/optimizers{url_suffix}").locator("#standings tbody tr").first.wait_for()
    get_visualization(page, "members")
    return wait_until_synced(page)


def get_member_specs(page):
    return get_spec(page)["runs"]


def locate_ranking_column(page, column_number):
    return page.locator(f"#standings tbody tr > :nth-child({column_number})")


def play_to_end(page):
    page.get_by_label("Speed").select_option(label="Max")
    click_button(page, "Play")
    page.locator("#transport[data-state=finished]").wait_for()


def test_lab_opens_paused_without_scrolling_and_preview_matches_training(page):
    open_optimizers_lab(page)
    expect(locate_ranking_column(page, 4)).to_have_text(["ready"] * 6)
    assert page.evaluate("() => document.documentElement.scrollHeight <= innerHeight")
    expect(page.locator("#losses .scatterlayer .js-line")).to_have_count(6)

    preview = get_visualization(page, "forecast")
    previewed_columns = dict(zip(preview.info["columns"], preview.arrays[""].T.tolist(), strict=True))
    plotted_lines = wait_for_chart(page, "data.some(({ x }) => x.length > 4)", panel="losses")["data"]
    click_button(page, "Step", times=3)
    history = get_history(page)
    for name, values in history.items():
        assert values[1:] == previewed_columns[name][:3], name  # the preview starts at step 1
    assert [line["y"][:4] for line in plotted_lines if len(line["y"]) > 1] == [
        history[f"{index}.train_loss"] for index in range(6)
    ]

    click_button(page, "Preview")
    wait_for_chart(page, "data.length === 6 && data.every(({ x }) => x.length === 4)", panel="losses")


def test_speed_unit_is_steps_unless_epoch_has_several_batches(page):
    open_optimizers_lab(page)
    speed = page.get_by_label("Speed").locator("option:checked")
    expect(speed).to_have_text("60 steps/s")
    expect(page.get_by_role("button", name="One batch")).to_be_hidden()
    expect(page.locator("#fitting")).to_be_hidden()

    click_button(page, "Batch sizes")
    expect(speed).to_have_text("1 epoch/s")
    expect(locate_ranking_column(page, 1)).to_have_text(["ABatch", "BMini-batch 8", "CStochastic"])
    expect(page.locator("#fitting canvas")).to_be_visible()
    click_button(page, "Step")
    assert [member["step"] for member in get_run(page)["members"]] == [1, 5, 40]


def test_ranking_shows_convergence_steps_and_divergence(page):
    member_specs = [
        create_surface_spec("bowl", "sgd", 0.9),
        create_surface_spec("bowl", "sgd", 3),
        create_surface_spec("bowl", "nesterov", 0.5),
    ]
    slow_steps, _, fast_steps = (Run(spec).train(steps=150).metrics["arrival"] for spec in member_specs)
    play_to_end(open_optimizers_lab(page, build_url_fragment(runs=member_specs, target={"epoch": 150})))

    assert 0 < fast_steps < slow_steps
    expect(locate_ranking_column(page, 4)).to_contain_text(
        [f"#2 at step {slow_steps:g}", "diverged", f"#1 at step {fast_steps:g}"]
    )
    locate_ranking_column(page, 1).nth(1).click()
    expect(page.get_by_text("This optimizer has diverged")).to_be_visible()


def test_start_point_follows_drag_and_arrow_keys(page):
    open_optimizers_lab(page, build_url_fragment(surface={"name": "sigmoid_neuron"}))
    click_button(page, "Step")
    area, start_marker = (
        page.locator(".interactive-area").bounding_box(),
        page.locator(".interactive-area button"),
    )
    start_marker.hover()
    page.mouse.down()
    page.mouse.move(area["x"] + 0.75 * area["width"], area["y"] + 0.25 * area["height"], steps=4)
    page.mouse.up()
    assert [member_spec["start"] for member_spec in get_member_specs(page)] == [
        pytest.approx([3, 3], abs=0.06)
    ] * 6
    assert get_run(page)["step"] == 0

    fill_field(page, "Start w", "1")
    fill_field(page, "Start b", "2")
    start_marker.press("ArrowRight")
    start_marker.press("Shift+ArrowDown")
    assert get_member_specs(page)[0]["start"] == [1.12, 0.8]


def test_optimizers_are_added_and_removed_with_independent_settings(page):
    open_optimizers_lab(page, build_url_fragment(**create_surface_spec("bowl", "momentum")))
    page.get_by_label("Add an optimizer").select_option("momentum")
    wait_until_synced(page)
    fill_field(page, "Momentum γ", "0.5")
    fill_field(page, "Condition number", "4")
    assert [
        (member_spec["optimizer"]["gamma"], member_spec["surface"]["stretch"])
        for member_spec in get_member_specs(page)
    ] == [
        (0.9, 4),
        (0.5, 4),
    ]

    page.get_by_label("Remove Momentum from the comparison").first.click()
    assert [member_spec["optimizer"]["gamma"] for member_spec in get_member_specs(page)] == [0.5]


def test_selecting_surface_applies_its_start_and_learning_rates(page, server):
    [chart] = [
        entry["chart"]
        for entry in server.api.get("/api/catalog").json()["surfaces"]
        if entry["name"] == "beale"
    ]
    open_optimizers_lab(page)
    click_button(page, "Add all")
    click_button(page, "Beale")
    assert {
        member_spec["optimizer"]["type"]: member_spec["optimizer"]["learning_rate"]
        for member_spec in get_member_specs(page)
    } == chart["rates"]
    assert all(member_spec["start"] == chart["start"] for member_spec in get_member_specs(page))


def test_invalid_formula_stays_in_field_with_error(page):
    open_optimizers_lab(
        page, build_url_fragment(surface={"name": "formula"}, optimizer={"type": "sgd"}, start=[2, 1])
    )
    error_alert = page.locator(".formula-form").get_by_role("alert")
    for text, reason in {
        "sinn(x)": "Unknown name “sinn”",
        "x+" * 200: "at most 300",
        "log(-x)": "Move the start",
    }.items():
        fill_field(page, "Formula in x and y", text)
        expect(error_alert).to_contain_text(reason)
        expect(error_alert).not_to_contain_text("runs")
        expect(page.get_by_label("Formula in x and y")).to_have_value(text)

    fill_field(page, "Formula in x and y", "x^2 + 3y^2")
    expect(error_alert).to_be_hidden()
    expect(locate_ranking_column(page, 3)).to_have_text(["7.000"])


def test_update_formula_shows_values_of_next_step(page):
    parabola = {"surface": {"name": "formula", "text": "x^2 + y^2"}, "start": [1, 2]}
    open_optimizers_lab(
        page, build_url_fragment(**create_surface_spec("formula", "nesterov", 0.1) | parabola)
    )
    click_button(page, "Step")
    expect(page.locator(".worked-example .result").first).to_have_text("0.3040.608")

    # v ← γ v + η ∇L(θ − γ v), then θ ← θ − v
    velocity_values, parameter_values = (
        line.evaluate(FORMULA_VALUES_SCRIPT) for line in page.locator(".worked-example math").all()
    )
    assert velocity_values == ["0.3040.608", "0.9", "0.20.4", "0.1", "1.242.48", "0.81.6", "0.9", "0.20.4"]
    assert parameter_values == ["0.4960.992", "0.81.6", "0.3040.608"]
    expect(page.locator("#update .legend span")).to_have_text(
        ["update", "velocity", "−η × gradient", "look-ahead"]
    )


def test_every_symbol_of_every_update_rule_has_value(page):
    open_optimizers_lab(page)
    click_button(page, "Add all")
    formulas = {page.locator(".worked-example:has(math)").text_content()}
    assert all(page.locator(".worked-example").evaluate(FORMULA_VALUES_SCRIPT))
    for name_cell in [
        name_cell
        for name_cell in locate_ranking_column(page, 1).all()
        if not name_cell.locator("[aria-pressed=true]").count()
    ]:
        name_cell.click()
        page.wait_for_function(
            "(seen) => !seen.includes(document.querySelector('.worked-example').textContent)", arg=[*formulas]
        )
        formulas.add(page.locator(".worked-example").text_content())
        assert all(page.locator(".worked-example").evaluate(FORMULA_VALUES_SCRIPT))


def test_contour_plot_shows_surface_of_selected_member(page):
    open_optimizers_lab(
        page,
        build_url_fragment(
            runs=[create_surface_spec("line", "sgd"), create_surface_spec("line_standardized", "sgd")]
        ),
    )
    minima = []
    for name_cell in locate_ranking_column(page, 1).all():
        name_cell.click()
        minima.append(get_visualization(page, "first").info[0]["heights"]["minima"])
    assert minima[0] != minima[1]


def test_3d_surface_rotates_with_keyboard(page):
    surface_canvas = open_optimizers_lab(page).locator(".surface-3d canvas")
    initial_image = surface_canvas.evaluate(CANVAS_DATA_URL_SCRIPT)
    surface_canvas.press("ArrowLeft")
    page.wait_for_function(
        "(before) => document.querySelector('.surface-3d canvas').toDataURL() !== before", arg=initial_image
    )


def test_share_link_restores_run_state(page, new_page):
    click_button(open_optimizers_lab(page), "Step", times=2)
    fill_field(page, "Learning rate", "0.3")
    click_button(page, "Step", times=2)
    click_button(page, "Share")
    link_input = page.get_by_role("textbox", name="Link")
    expect(link_input).to_have_value(re.compile("replay"))
    url_suffix = link_input.input_value().partition("/optimizers")[2]
    assert get_run(open_optimizers_lab(new_page(), url_suffix))["members"] == get_run(page)["members"]


def test_phone_has_no_horizontal_scroll_and_tap_moves_start_point(new_page):
    page = open_optimizers_lab(new_page(viewport={"width": 390, "height": 800}, has_touch=True), "?lang=zh")
    expect(page.get_by_role("heading", name="对比")).to_be_visible()
    assert page.evaluate("() => document.documentElement.scrollWidth <= innerWidth")
    page.locator(".interactive-area").tap()
    assert get_member_specs(page)[0]["start"] == pytest.approx([0, 0], abs=0.03)
