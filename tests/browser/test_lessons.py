"""A student works through lessons."""

import re

import pytest
from playwright.sync_api import expect

from glassnet.app.i18n import translate
from glassnet.app.lessons.loader import BUILT_IN_LESSONS_DIRECTORY, find_lesson_directories, load_lesson
from tests.browser.page_helpers import click_button

PHONE_VIEWPORT = {"width": 390, "height": 800}

pytestmark = pytest.mark.slow


def locate_lab_frame(page):
    return page.frame_locator("#lab iframe:only-child:not(.loading)")


def wait_until_finished(page):
    expect(locate_lab_frame(page).locator("#transport[data-settled=true]")).to_have_attribute(
        "data-state", "finished"
    )


@pytest.mark.parametrize("language", ["en", "zh"])
def test_student_completes_lesson_and_solves_challenge(page, language):
    def translate_text(text):
        return translate(text, language)

    page.goto(f"/lessons?lang={language}")
    page.locator(".card[href='/lessons/layers']").click()
    lab = locate_lab_frame(page)
    expect(lab.locator("#boundary")).to_be_visible()
    for selector in ".site-header", "#health", "#share", "#training":
        expect(lab.locator(selector)).to_be_hidden()
    expect(page.locator("#experiment")).to_be_hidden()

    page.locator(".choice").first.click()
    expect(page.locator("[data-preset=bent]")).to_be_hidden()
    page.locator("[data-preset=flat]").click()
    wait_until_finished(page)
    expect(lab.get_by_test_id("epoch")).to_have_text("150")
    page.locator("[data-preset=bent]").click()
    expect(lab.locator("#network")).to_contain_text("tanh")
    wait_until_finished(page)

    expect(page.locator("#explanation")).to_be_hidden()
    click_button(page, translate_text("Explain it"))
    expect(page.locator(".feedback:visible")).to_contain_text(translate_text("Not what you predicted."))
    expect(page.locator("#explanation .listing")).to_contain_text("def forward")
    click_button(page, translate_text("Check my work"))
    expect(page.locator("#challenge-result .unmet")).to_contain_text("57")

    # One tanh layer of four units is within the parameter budget.
    for expected_parameter_count in "37", "17":
        click_button(lab, translate_text("Remove a layer"))
        expect(lab.locator("#network > header")).to_contain_text(expected_parameter_count)
    lab.locator(".hidden-headers .round").first.click()
    expect(lab.locator("#network > header")).to_contain_text("13")
    lab.get_by_label(translate_text("Speed")).select_option("max")
    click_button(lab, translate_text("Play"))
    wait_until_finished(page)
    click_button(page, translate_text("Check my work"))
    expect(page.locator("#challenge-result")).to_contain_text(translate_text("Challenge solved"))

    page.reload()
    expect(page.locator("#explanation")).to_be_visible()
    page.locator("#text > header a").click()
    expect(page.locator(".card[href='/lessons/layers']")).to_contain_text(translate_text("Challenge solved"))
    expect(page.locator("progress")).to_have_attribute("value", "1")


def test_experiment_switches_to_lab_on_phone(new_page):
    page = new_page(viewport=PHONE_VIEWPORT, has_touch=True)
    page.goto("/lessons/adam")
    page.locator(".choice").last.tap()
    expect(page.locator("#lab")).to_be_hidden()
    page.locator("[data-preset=sgd]").tap()
    playback_bar = locate_lab_frame(page).locator("#transport")
    expect(playback_bar).to_have_attribute("data-state", re.compile("playing|finished"))
    expect(page.locator("#text")).to_be_hidden()
    page.get_by_role("button", name="Lesson", exact=True).tap()
    expect(page.locator("[data-preset=adam]")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE_VIEWPORT["width"]


def test_lab_follows_theme_and_challenge_stops_at_epoch_budget(page):
    page.goto("/lessons/adam")
    lab = locate_lab_frame(page)
    expect(lab.locator("#transport")).to_have_attribute("data-state", "paused")
    page.get_by_role("button", name="Dark theme").click()
    expect(lab.locator("html")).to_have_attribute("data-theme", "dark")
    page.get_by_role("button", name="Show all").click()
    page.get_by_role("button", name="Load configuration").click()
    expect(lab.locator("#target")).to_contain_text("60")
    lab.get_by_role("button", name="Play").click()
    wait_until_finished(page)
    expect(lab.get_by_test_id("epoch")).to_have_text("60")


@pytest.mark.parametrize(
    "lesson_directory",
    find_lesson_directories(BUILT_IN_LESSONS_DIRECTORY),
    ids=lambda lesson_directory: lesson_directory.name,
)
def test_every_lesson_preset_opens_lab_and_plays(page, lesson_directory):
    config = load_lesson(lesson_directory).config
    page.goto(f"/lessons/{lesson_directory.name}")
    page.get_by_role("button", name="Show all").click()
    lab = locate_lab_frame(page)
    for button in page.locator("[data-preset]").all():
        button.click()
        expect(lab.locator(".panel:visible").first).to_be_visible()
        if config.presets[button.get_attribute("data-preset")].epochs:
            expect(lab.locator("#transport[data-settled=true]:not([data-state=paused])")).to_be_visible()
        expect(lab.locator("#notices .error")).to_have_count(0)

    page.get_by_role("button", name="Load configuration").click()
    expect(lab.locator(".panel:visible").first).to_be_visible()
    for cell in lab.locator(".lesson-cell:visible").all():
        expect(cell).to_be_in_viewport(ratio=0.9)
    if config.submission_type == "answer":
        page.get_by_label("Your answer").fill(str(config.challenge.solution))
    elif config.submission_type == "run":
        expect(lab.locator("#transport[data-settled=true]")).to_be_visible()
    page.get_by_role("button", name="Check my work").click()
    expected_text = (
        "Challenge solved" if config.submission_type == "answer" else "You changed only what is allowed."
    )
    expect(page.locator("#challenge-result")).to_contain_text(expected_text)


def test_lesson_settings_are_compact_and_above_visualizations(page):
    page.goto("/lessons/overfitting")
    lab = locate_lab_frame(page)
    expect(lab.get_by_role("slider", name="L2")).to_be_visible()
    settings_box, network_box = (lab.locator(panel).bounding_box() for panel in ("#training", "#network"))
    assert settings_box["height"] < 80
    assert settings_box["y"] + settings_box["height"] < network_box["y"]


def load_challenge(page, lesson_id):
    page.goto(f"/lessons/{lesson_id}")
    page.get_by_role("button", name="Show all").click()
    page.get_by_role("button", name="Load configuration").click()


def train_and_submit(page):
    lab = locate_lab_frame(page)
    expect(lab.locator("#transport[data-settled=true]")).to_have_attribute("data-state", "paused")
    lab.get_by_role("button", name="Play", exact=True).click()
    wait_until_finished(page)
    page.get_by_role("button", name="Check my work").click()


def reset_run(lab):
    lab.get_by_role("button", name="Reset", exact=True).click()
    expect(lab.get_by_test_id("epoch")).to_have_text("0")


def test_softmax_grading_distinguishes_accuracy_from_cross_entropy(page):
    load_challenge(page, "softmax-likelihood")
    lab = locate_lab_frame(page)
    loss_menu = lab.locator("[data-control=loss] select")
    expect(loss_menu).to_have_value("squared")
    loss_menu.select_option("cross_entropy")
    learning_rate_input = lab.get_by_role("textbox", name="Learning rate")
    learning_rate_input.fill("0.6")
    learning_rate_input.press("Enter")
    train_and_submit(page)
    expect(page.locator("#challenge-result .unmet")).to_contain_text("Cross-entropy on the training set")

    reset_run(lab)
    learning_rate_input.fill("3")
    learning_rate_input.press("Enter")
    train_and_submit(page)
    expect(page.locator("#challenge-result")).to_contain_text("Challenge solved")


def test_sweep_best_test_accuracy_exceeds_every_validation_accuracy(page):
    page.goto("/lessons/validation-early-stopping")
    page.locator(".choice").first.click()
    page.locator("[data-preset=sweep]").click()
    wait_until_finished(page)
    lab = locate_lab_frame(page)
    lab.locator("#rival-curves [value=test]").click()
    lab.locator("#rival-curves [value=accuracy]").click()
    expect(lab.locator("#ranking th.metric")).to_have_text("Test accuracy")
    expect(lab.locator("#members .metric")).to_contain_text("Validation accuracy")
    test_scores, validation_scores = (
        [float(text.strip(" %")) for text in lab.locator(f"{panel} .score").all_inner_texts()]
        for panel in ("#ranking", "#members")
    )
    assert test_scores[0] > max(validation_scores)


def test_longer_patience_solves_early_stopping_challenge_and_survives_reload(page):
    load_challenge(page, "validation-early-stopping")
    lab = locate_lab_frame(page)
    expect(lab.locator("#target")).to_contain_text("epoch 200")
    train_and_submit(page)
    expect(page.locator("#challenge-result .unmet")).to_contain_text("Validation loss")

    lab.locator("#target [popovertarget]").click()
    lab.locator("[name=patience]").fill("40")
    lab.get_by_role("button", name="Set", exact=True).click()
    reset_run(lab)
    train_and_submit(page)
    expect(page.locator("#challenge-result")).to_contain_text("Challenge solved")

    page.reload()
    expect(lab.locator("#transport")).to_contain_text("Best weights: epoch")
