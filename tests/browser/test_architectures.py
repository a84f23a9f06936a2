import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.core.architectures.fixtures import encode_image, write_random_weights

pytestmark = pytest.mark.slow


def test_two_architectures_are_compared_and_restored_from_url(page):
    page.goto("/architectures#name=lenet5")
    expect(page.get_by_test_id("parameters")).to_have_text(["61,706"])
    page.get_by_role("button", name="VGG-16").click()
    page.get_by_label("Compare with").select_option("resnet50")
    expect(page.get_by_test_id("parameters")).to_have_text(["138,357,544", "25,557,032"])
    page.reload()
    expect(page.locator("#layers table")).to_have_count(2)
    page.get_by_role("row", name="fc6").hover()
    expect(page.locator(".stacked-bar .hovered")).to_have_count(2)


def test_link_opens_small_version_in_images_lab(page, server):
    small_spec = server.api.get("/api/architectures/googlenet").json()["small"]
    page.goto("/architectures#name=googlenet")
    with page.expect_response("**/api/runs?*") as response_info:
        page.get_by_role("link", name="Train a small version").click()
    assert response_info.value.json()["spec"]["layers"] == small_spec["layers"]
    expect(page).to_have_title("Images · glassnet")


def test_resnet_reports_failed_download_then_classifies_photos(new_page, start_server, page_errors):
    server = start_server(env={"HF_HUB_OFFLINE": "1"})
    page = new_page(base_url=server.url)
    page.goto("/architectures/resnet18#stage=res4")
    page.get_by_role("button", name="Download weights").click()
    expect(page.get_by_text("The download failed.")).to_be_visible()
    expect(page.get_by_test_id("weights-path")).to_have_text(str(write_random_weights(server.data_dir)))
    expect(page.locator(".top-predictions button")).to_have_count(5)
    expect(page.get_by_text("512 maps of 7×7")).to_be_visible()

    photo = {
        "name": "mine.png",
        "mimeType": "image/png",
        "buffer": encode_image(Image.new("RGB", (50, 40), "red")),
    }
    with page.expect_response("**/look?*") as response_info:
        page.locator("#photo input").set_input_files(photo)
    assert response_info.value.ok
    page.locator("#photo input").set_input_files(photo | {"name": "broken.png", "buffer": b"broken"})
    expect(page.locator("#notices")).to_contain_text("Save it again as a JPEG.")
    expect(page.locator(".credit")).to_have_text("mine.png")
    page_errors.clear()
