"""The decision boundary, learning curves, optimizer trajectory and diagnostics, checked by pixels
and text.
"""

import math
import re

import pytest
from playwright.sync_api import expect

from tests.browser.page_helpers import (
    click_button,
    fill_field,
    get_catalog,
    get_history,
    get_run,
    get_spec,
    get_visualization,
    open_lab,
    restart_with_changes,
    seek_to_epoch,
    wait_for_chart,
)
from tests.helpers.server import wait_until

# Returns the RGB color at each [x, y], in canvas pixels.
READ_PIXELS_SCRIPT = """(canvas, positions) => positions.map(([x, y]) =>
  [...canvas.getContext("2d").getImageData(x, y, 1, 1).data.slice(0, 3)])"""
# Returns the bounds of the opaque heatmap in a canvas: left, top and side length.
HEATMAP_BOUNDS_SCRIPT = """(canvas) => {
  const { width, height } = canvas;
  const { data } = canvas.getContext("2d").getImageData(0, 0, width, height);
  const isOpaque = (x, y) => data[4 * (y * width + x) + 3] === 255;
  const getSampleOffsets = (size) => [0.4, 0.5, 0.6].map((fraction) => Math.round(fraction * size));
  const columns = [...Array(width).keys()]
    .filter((x) => getSampleOffsets(height).every((y) => isOpaque(x, y)));
  const rows = [...Array(height).keys()].filter((y) => getSampleOffsets(width).every((x) => isOpaque(x, y)));
  return [columns[0], rows[0], columns.length];
}"""

pytestmark = pytest.mark.slow


def train_epochs(page, epochs):
    click_button(page, "Step", times=epochs)


def capture_canvas(page, panel):
    return page.locator(f"#{panel} canvas").evaluate("(canvas) => canvas.toDataURL()")


def get_boundary_colors(page, points):
    """Return the boundary plot's colors at `points`, in data coordinates from −6 to 6."""
    canvas = page.locator("#boundary canvas")
    left, top, side_length = canvas.evaluate(HEATMAP_BOUNDS_SCRIPT)
    return canvas.evaluate(
        READ_PIXELS_SCRIPT,
        [[left + side_length * (x + 6) / 12, top + side_length * (6 - y) / 12] for x, y in points],
    )


def compute_blue_mask(page, points):
    return [blue > red for red, _, blue in get_boundary_colors(page, points)]


def find_dataset_name(page, group):
    return next(entry["name"] for entry in get_catalog(page)["datasets"] if entry["group"] == group)


def hide_points(page):
    click_button(page, "training")
    click_button(page, "test")


def test_boundary_colors_each_side_of_known_line_by_class(playground):
    weights = {"0.weight": [[3, 6]], "0.bias": [0]}  # class 1 where x₁ + 2x₂ > 0
    restart_with_changes(playground, data={"name": "xor", "standardize": False}, layers=[], weights=weights)
    hide_points(playground)
    points = [(4, -1), (4, -3), (-4, 3), (-4, 1)]
    wait_until(lambda: compute_blue_mask(playground, points) == [True, False, True, False])


def test_ten_classes_get_distinct_colors_and_legend_entries(playground):
    ring = [[math.cos(k * math.tau / 10), math.sin(k * math.tau / 10)] for k in range(10)]
    x = [[5 * x1, 5 * x2] for x1, x2 in ring]
    data = {"name": "inline", "task": "classification", "x": x, "y": list(range(10)), "test_share": 0}
    weights = {"0.weight": [[20 * x1, 20 * x2] for x1, x2 in ring], "0.bias": [0] * 10}
    restart_with_changes(playground, data=data, layers=[], weights=weights)
    expect(playground.locator("#boundary .legend .dot")).to_have_count(10)
    points = [(3 * x1, 3 * x2) for x1, x2 in ring]
    wait_until(lambda: len({tuple(color) for color in get_boundary_colors(playground, points)}) == 10)
    expect(playground.locator("[data-metric=test_loss]")).to_have_text("–")


def test_displayed_metrics_match_run_and_test_points_can_be_hidden(playground):
    train_epochs(playground, 2)
    metrics = get_run(playground)["metrics"]
    scores = [
        f"{metrics['train_loss']:.3f}",
        f"{metrics['test_loss']:.3f}",
        f"{metrics['test_accuracy']:.1%}",
    ]
    expect(playground.locator("#boundary dd:visible")).to_have_text(scores)

    click_button(playground, "test")
    expect(playground.get_by_role("button", name="test", exact=True)).to_have_attribute(
        "aria-pressed", "false"
    )
    image_without_test_points = capture_canvas(playground, "boundary")
    click_button(playground, "test")
    wait_until(lambda: capture_canvas(playground, "boundary") != image_without_test_points)


def test_regression_plot_has_matching_title_and_no_accuracy(playground):
    click_button(playground, "Accuracy")
    for group, title in {"field": "Fitted surface", "curve": "Fitted curve"}.items():
        restart_with_changes(playground, data={"name": find_dataset_name(playground, group)})
        expect(playground.locator("#boundary h2")).to_have_text(title)
        expect(playground.get_by_text("Test accuracy")).to_be_hidden()
        expect(playground.get_by_role("button", name="Accuracy")).to_be_hidden()
        loss = get_run(playground)["metrics"]["train_loss"]
        wait_for_chart(playground, f"Math.abs(data[0].y[0] / {loss} - 1) < 1e-5")


def test_selected_unit_replaces_boundary_plot_and_title(playground):
    title = playground.locator("#boundary h2")
    hide_points(playground)
    playground.get_by_role("button", name="Layer 2, unit 3", exact=True).hover()
    expect(title).to_have_text("Layer 2, unit 3")
    playground.get_by_role("button", name="x₂", exact=True).hover()
    expect(title).to_have_text("Input x₂")
    wait_until(
        lambda: (
            compute_blue_mask(playground, [(-3, 4), (3, 4), (-3, -4), (3, -4)]) == [True, True, False, False]
        )
    )
    playground.mouse.move(0, 0)
    expect(title).to_have_text("Decision boundary")


def test_learning_curves_start_as_markers_and_follow_history(playground):
    hint = playground.locator("#curves .hint")
    expect(hint).to_be_visible()
    assert [line["mode"] for line in wait_for_chart(playground)["data"]] == ["markers", "markers"]

    train_epochs(playground, 4)
    expect(hint).to_be_hidden()
    columns = get_history(playground)
    lines = wait_for_chart(playground, "data[0].x.length === 5")["data"]
    assert [line["y"] for line in lines] == [columns["train_loss"], columns["test_loss"]]

    playground.locator("#curves .chart").hover(position={"x": 100, "y": 60})
    expect(playground.locator("#curves .hoverlayer")).to_contain_text("Epoch 2")
    click_button(playground, "Log scale")
    wait_for_chart(playground, "layout.yaxis.type === 'log'")
    click_button(playground, "Accuracy")
    lines = wait_for_chart(playground, "layout.yaxis.type === 'linear'")["data"]
    assert lines[1]["y"] == columns["test_accuracy"]


def test_edit_is_annotated_and_seek_fades_later_history(playground):
    train_epochs(playground, 2)
    fill_field(playground, "Batch size", "50")
    train_epochs(playground, 4)
    seek_to_epoch(playground, 4)
    chart_state = wait_for_chart(playground, "data.length === 4")
    earlier_trace, later_trace = chart_state["data"][:2]
    assert (earlier_trace["x"], later_trace["x"]) == ([0, 1, 2, 3, 4], [4, 5, 6])
    assert later_trace["opacity"] < earlier_trace["opacity"]
    assert [(annotation["text"], annotation["x"]) for annotation in chart_state["layout"]["annotations"]] == [
        ("edit", 2),
        ("now", 4),
    ]


def test_trajectory_shows_explained_variance_and_rotates_in_3d(playground):
    note = playground.locator("#landscape .note")
    expect(note).to_have_text("no steps yet")
    train_epochs(playground, 6)
    wait_until(
        lambda: (
            note.inner_text() == f"plane explains {get_explained_variance(playground):.0%} of the variance"
        )
    )

    contour_image = capture_canvas(playground, "landscape")
    click_button(playground, "3-D")
    canvas = playground.locator("#landscape canvas")
    wait_until(lambda: canvas.evaluate(READ_PIXELS_SCRIPT, [[20, 2]]) == [[0, 0, 0]])  # empty background
    surface_image = capture_canvas(playground, "landscape")
    canvas.press("ArrowLeft")
    wait_until(lambda: capture_canvas(playground, "landscape") not in (contour_image, surface_image))


def get_explained_variance(page):
    return get_visualization(page, "position").info["share"] or 0


def test_diagnostics_report_problem_and_fix_button_resolves_it(playground):
    diagnosis = playground.locator("#health .status-message")
    expect(diagnosis.get_by_role("button")).to_be_hidden()
    restart_with_changes(playground, init={"type": "zero"})
    train_epochs(playground, 12)
    expect(diagnosis).to_have_attribute("data-level", "alarm")
    expect(diagnosis).not_to_contain_text("{")

    diagnosis.get_by_role("button").click()
    assert get_spec(playground)["init"]["type"] != "zero"
    expect(playground.get_by_role("button", name="Pause", exact=True)).to_be_visible()
    expect(diagnosis).not_to_have_attribute("data-level", "alarm")


def test_diagnostics_describe_each_layer_in_accessible_name(playground):
    canvas = playground.locator("#health canvas")
    expect(canvas).to_have_accessible_name(re.compile(r"Gradient magnitude.*Layer 3, [\d.e−]+; Output, \d"))
    click_button(playground, "Activations")
    expect(canvas).to_have_accessible_name(re.compile(r"Layer 3, \S+ … \S+$"))
    restart_with_changes(playground, layers=[])
    expect(playground.locator("#health .legend")).to_have_text("Add a hidden layer to see its activations.")


def test_plots_follow_language_and_theme(page):
    open_lab(page, "/?lang=zh")
    expect(page.locator("#boundary h2")).to_have_text("决策边界")
    expect(page.locator("#curves .legend")).to_have_text("训练测试")
    light_images = {panel: capture_canvas(page, panel) for panel in ("boundary", "landscape", "health")}
    page.locator("#theme").click()
    wait_until(
        lambda: all(capture_canvas(page, panel) != light_image for panel, light_image in light_images.items())
    )
    wait_for_chart(page, "layout.paper_bgcolor !== '#ffffff'")


def test_unplottable_data_shows_reason_and_hides_stale_plot(page):
    table = {"name": "inline", "task": "regression", "x": [[1, 2], [2, 1]], "y": [[0, 1], [1, 0]]}
    restart_with_changes(open_lab(page), data=table)
    expect(page.get_by_text("This data cannot be plotted here.")).to_be_visible()
    expect(page.locator("#boundary canvas")).to_be_hidden()
    restart_with_changes(page, data={"name": "xor"})
    expect(page.locator("#boundary .empty-state")).to_be_hidden()
    expect(page.locator("#boundary canvas")).to_be_visible()
