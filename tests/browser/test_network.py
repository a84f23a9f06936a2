"""The network editor panel."""

from itertools import pairwise

import pytest
from playwright.sync_api import expect

from tests.browser.page_helpers import (
    click_button,
    fill_field,
    get_catalog,
    get_run,
    get_spec,
    get_visualization,
    locate_button,
    open_lab,
    restart_with_changes,
)

TANH = {"type": "tanh"}
COUNT_COLORS_SCRIPT = """(button) => {
  const canvas = document.querySelector("#network canvas.maps");
  const box = [button.offsetLeft + 2, button.offsetTop + 2, button.offsetWidth - 4, button.offsetHeight - 4];
  return new Set(new Uint32Array(canvas.getContext("2d").getImageData(...box).data.buffer)).size;
}"""

pytestmark = pytest.mark.slow


def create_dense_layer(units):
    return {"type": "dense", "units": units}


def summarize_layers(page):
    return [layer.get("units", layer["type"]) for layer in get_spec(page)["layers"]]


def locate_network_button(page, name):
    return locate_button(page.locator("#network"), name)


def locate_unit(page, layer, unit_number):
    return locate_network_button(page, f"Layer {layer}, unit {unit_number}")


def locate_layer_units(page, layer):
    return page.locator(f'#network .node[data-layer="{layer - 1}"]')


def open_layer_dialog(page, layer_number):
    page.get_by_role("button", name=f"Layer {layer_number}:").click()
    return page.get_by_role("dialog", name=f"Layer {layer_number}")


def get_weights(page, name):
    return get_visualization(page, "weights").arrays[name].ravel().tolist()


def wait_for_heatmap(page, locator):
    page.wait_for_function(f"(button) => ({COUNT_COLORS_SCRIPT})(button) > 3", arg=locator.element_handle())


def get_edge_midpoint(source, target):
    """Return the midpoint of the edge between two units, in page coordinates."""
    source_box, target_box = source.bounding_box(), target.bounding_box()
    return (source_box["x"] + source_box["width"] + target_box["x"]) / 2, (
        source_box["y"] + source_box["height"] / 2 + target_box["y"] + target_box["height"] / 2
    ) / 2


def test_layers_and_units_can_be_added_removed_and_resized(playground):
    click_button(playground, "Remove a layer")
    click_button(playground, "Add a unit to layer 1", times=2)
    click_button(playground, "Remove a unit from layer 2")
    click_button(playground, "Add a layer")
    fill_field(playground, "Units in layer 3", "3")
    assert summarize_layers(playground) == [10, "elu", 7, "elu", 3, "elu"]
    for layer, count in enumerate([10, 7, 3], start=1):
        expect(locate_layer_units(playground, layer)).to_have_count(count)
    expect(playground.locator("#network")).to_contain_text(f"{30 + 77 + 24 + 4} parameters")

    fill_field(playground, "Units in layer 1", "5000")
    expect(playground.locator("#network").get_by_role("alert")).to_contain_text("from 1 to 1024")
    click_button(playground, "Remove a layer", times=3)
    expect(locate_network_button(playground, "Remove a layer")).to_be_disabled()
    click_button(playground, "Add a layer")
    assert summarize_layers(playground) == [4, "tanh"]


def test_activation_batch_norm_and_dropout_are_set_per_layer(playground):
    form = open_layer_dialog(playground, 2)
    form.get_by_label("Activation").select_option("leaky_relu")
    fill_field(form, "Negative slope", "0.3")
    form.get_by_role("checkbox").check()
    fill_field(form, "Dropout", "0.25")
    assert summarize_layers(playground) == [8, "elu", 8, "batch_norm", "leaky_relu", "dropout", 8, "elu"]
    layers = get_spec(playground)["layers"]
    assert (layers[4]["slope"], layers[5]["rate"]) == (0.3, 0.25)

    form.get_by_role("button", name="Show the code").first.click()
    expect(playground.locator("dialog code")).to_contain_text("def backward")
    playground.keyboard.press("Escape")
    open_layer_dialog(playground, 2)
    click_button(playground, "Apply to all")
    assert summarize_layers(playground) == [8, "batch_norm", "leaky_relu", "dropout"] * 3


def test_maxout_keeps_displayed_layer_width(playground):
    form = open_layer_dialog(playground, 1)
    form.get_by_label("Activation").select_option("maxout")
    fill_field(form, "Pieces", "3")
    assert summarize_layers(playground)[:2] == [24, "maxout"]
    expect(locate_layer_units(playground, 1)).to_have_count(8)
    form.get_by_label("Activation").select_option("linear")
    assert summarize_layers(playground) == [8, 8, "elu", 8, "elu"]


def test_nonstandard_layer_sequence_survives_edits(playground):
    layers = [
        {"type": "dropout"},
        create_dense_layer(3),
        create_dense_layer(4),
        TANH,
        {"type": "batch_norm"},
        {"type": "sin"},
    ]
    restart_with_changes(playground, layers=layers)
    expect(locate_network_button(playground, "Layer 1: linear")).to_be_visible()
    click_button(playground, "Add a unit to layer 2")
    open_layer_dialog(playground, 2).get_by_label("Activation").select_option("relu")
    assert summarize_layers(playground) == ["dropout", 3, 5, "relu", "batch_norm", "sin"]


def test_clicking_input_toggles_feature(playground):
    click_button(playground, "sin x₂")
    click_button(playground, "x₁")
    assert get_spec(playground)["data"]["inputs"] == ["x2", "sin_x2"]
    expect(locate_network_button(playground, "x₁")).to_have_attribute("aria-pressed", "false")
    locate_unit(playground, 1, 1).click()
    expect(playground.locator(".terms label")).to_have_text(["Bias", "x₂", "sin x₂"])


def test_every_unit_has_heatmap_that_enlarges_on_hover(playground):
    for node in playground.locator("#network .node[aria-label^=Layer]").all():
        wait_for_heatmap(playground, node)
    title = playground.locator("#boundary h2")
    locate_unit(playground, 2, 5).hover()
    expect(title).to_have_text("Layer 2, unit 5")
    playground.mouse.move(0, 0)
    expect(title).to_have_text("Decision boundary")


def test_edge_shows_weight_and_gradient_and_is_editable(playground):
    restart_with_changes(playground, layers=[create_dense_layer(2), TANH, create_dense_layer(1), TANH])
    position = get_edge_midpoint(locate_unit(playground, 1, 2), locate_unit(playground, 2, 1))
    playground.mouse.click(*position)
    form = playground.get_by_role("dialog", name="Layer 2, unit 1")
    expect(form.get_by_role("slider", name="Unit 2")).to_be_focused()
    unedited_weight = get_weights(playground, "1.W")[0]
    fill_field(form, "Unit 2", "-2.5")
    fill_field(form, "Bias", "0.75")
    assert (get_weights(playground, "1.W"), get_weights(playground, "1.b")) == (
        [unedited_weight, -2.5],
        [0.75],
    )
    expect(playground.locator("#network .legend")).to_contain_text("2.5")

    playground.keyboard.press("Escape")
    locate_network_button(playground, "Gradients").click()
    gradient = get_visualization(playground, "gradients").arrays["1.W"][0, 1]
    expect(playground.locator("#network .legend")).not_to_contain_text("2.5")
    playground.mouse.move(*position)
    readout = playground.locator(".readout")
    expect(readout).to_contain_text("Weight −2.500")
    expect(readout).to_contain_text("Layer 1, unit 2 → Layer 2, unit 1")
    displayed_gradient = readout.inner_text().split("gradient ")[1].split()[0]
    assert float(displayed_gradient.replace("−", "-")) == pytest.approx(gradient, rel=0.06)


def test_ablating_unit_shows_loss_before_and_after(playground):
    click_button(playground, "Step", times=3)
    loss_before = get_run(playground)["metrics"]["train_loss"]
    locate_unit(playground, 1, 3).click()
    click_button(playground, "Ablate this unit")
    run = get_run(playground)
    loss_after = run["metrics"]["train_loss"]
    assert get_spec(playground)["silenced"] == [{"layer": 0, "unit": 2}]
    assert (run["epoch"], loss_after != loss_before) == (3, True)
    expect(playground.locator("#network > footer")).to_contain_text(f"{loss_before:.3f} → {loss_after:.3f}")

    playground.mouse.move(0, 0)
    expect(playground.locator("#boundary h2")).to_have_text("Decision boundary")
    click_button(playground, "Restore this unit")
    assert get_run(playground)["metrics"]["train_loss"] == loss_before


def test_layer_with_ablated_unit_can_shrink(playground):
    restart_with_changes(playground, silenced=[{"layer": 2, "unit": 7}])
    click_button(playground, "Remove a unit from layer 3")
    assert summarize_layers(playground)[4] == 7
    expect(playground.locator(".node.ablated")).to_have_count(0)


def test_keyboard_navigates_units_and_focus_returns_from_dialog(playground):
    playground.get_by_role("button", name="Layer 3:").focus()
    for key in ["Tab", "Enter"]:
        playground.keyboard.press(key)
    assert get_spec(playground)["data"]["inputs"] == ["x2"]
    for key in ["ArrowRight", "ArrowRight", "ArrowDown"]:
        playground.keyboard.press(key)
    expect(playground.locator("#boundary h2")).to_have_text("Layer 2, unit 2")
    playground.keyboard.press("Enter")
    expect(playground.get_by_role("dialog", name="Layer 2, unit 2")).to_be_visible()
    playground.keyboard.press("Escape")
    expect(locate_unit(playground, 2, 2)).to_be_focused()


def test_wide_layer_is_truncated_and_any_unit_is_selectable(playground):
    restart_with_changes(playground, layers=[create_dense_layer(64), TANH, create_dense_layer(1024), TANH])
    expect(locate_layer_units(playground, 1)).to_have_count(64)
    wait_for_heatmap(playground, locate_unit(playground, 2, 256))
    expect(playground.locator("#network .legend")).to_contain_text("largest weights only")
    click_button(playground, "768 more")
    fill_field(playground.locator(".inspector"), "Unit", "1000")
    expect(playground.locator("#boundary h2")).to_have_text("Layer 2, unit 1000")
    click_button(playground, "Ablate this unit")
    assert get_spec(playground)["silenced"] == [{"layer": 1, "unit": 999}]


def test_twenty_layers_fit_without_overlap(playground):
    restart_with_changes(playground, layers=[create_dense_layer(6), TANH] * 20)
    boxes = [locate_unit(playground, layer, 1).bounding_box() for layer in range(1, 21)]
    assert all(a["x"] + a["width"] + 8 < b["x"] for a, b in pairwise(boxes))
    expect(locate_network_button(playground, "Output")).to_be_in_viewport(ratio=1)


def test_input_and_output_units_follow_dataset(playground):
    datasets = get_catalog(playground)["datasets"]
    curve_dataset_name = next(entry["name"] for entry in datasets if entry["group"] == "curve")
    restart_with_changes(playground, data={"name": curve_dataset_name})
    expect(locate_layer_units(playground, 0)).to_have_count(3)
    wait_for_heatmap(playground, locate_unit(playground, 3, 8))

    rows = [[index, 1, 2, index % 2, 4] for index in range(12)]
    table = {"name": "inline", "task": "classification", "x": rows, "y": [0, 1, 2] * 4}
    restart_with_changes(playground, data=table)
    expect(locate_layer_units(playground, 0)).to_have_count(5)
    expect(locate_layer_units(playground, 4)).to_have_count(3)
    locate_unit(playground, 1, 1).click()
    expect(playground.locator(".terms label").last).to_have_text("x₅")


def test_network_is_editable_by_touch(new_page):
    phone_page = open_lab(new_page(viewport={"width": 390, "height": 800}, has_touch=True, is_mobile=True))
    locate_unit(phone_page, 3, 8).tap()
    expect(phone_page.get_by_role("dialog", name="Layer 3, unit 8")).to_be_in_viewport(ratio=1)
    locate_network_button(phone_page, "Ablate this unit").tap()
    locate_network_button(phone_page, "Close").tap()
    expect(phone_page.locator("#network > footer")).to_contain_text("Training loss")
    assert phone_page.evaluate("() => document.documentElement.scrollWidth") == 390
    phone_page.get_by_role("button", name="Layer 1:").tap()
    locate_network_button(phone_page, "Remove").tap()
    assert summarize_layers(phone_page) == [8, "elu", 8, "elu"]
