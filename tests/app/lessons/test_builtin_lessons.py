"""Every built-in lesson is complete, has the same structure in each language, and passes its checks."""

import re

import pytest

from glassnet.app.i18n import LANGUAGES
from glassnet.app.lessons.claims import verify_lesson
from glassnet.app.lessons.loader import (
    BUILT_IN_LESSONS_DIRECTORY,
    CONFIG_FILE_NAME,
    find_lesson_directories,
    load_lesson,
)

for_each_lesson = pytest.mark.parametrize(
    "directory", find_lesson_directories(BUILT_IN_LESSONS_DIRECTORY), ids=lambda directory: directory.name
)

NON_PROSE_PATTERN = re.compile(r"\$\$.*?\$\$|\$.*?\$|`.*?`|\]\(.*?\)", re.DOTALL)
MEASUREMENT_PATTERN = re.compile(r"(?<![\d.])(?:\d+(?:\.\d+)?%|\d+\.\d+)")


@pytest.mark.slow
@for_each_lesson
def test_claims_figures_and_challenge_pass_with_preset_seed_and_other_seeds(directory):
    assert [result for result in verify_lesson(load_lesson(directory).config) if not result.passed] == []


@for_each_lesson
def test_translations_have_same_structure(directory):
    lesson = load_lesson(directory)
    assert lesson.texts.keys() == LANGUAGES.keys()
    english, chinese = lesson.texts["en"], lesson.texts["zh"]
    assert english.references == chinese.references
    assert english.references.figures == lesson.config.figures.keys()
    assert [(choice.is_correct, bool(choice.feedback)) for choice in english.choices] == [
        (choice.is_correct, bool(choice.feedback)) for choice in chinese.choices
    ]
    for section_name, section in chinese.sections.items():
        assert section.html.count('class="display-math"') == english.sections[section_name].html.count(
            'class="display-math"'
        )
        assert re.search("[一-鿿]", section.html), f"The {section_name} is not translated"
        assert "**" not in re.sub(r"<code.*?</code>", "", section.html), (
            "Keep punctuation outside the ** markers"
        )


@for_each_lesson
def test_explanation_has_formula_and_source_listing(directory):
    explanation = load_lesson(directory).texts["en"].sections["explanation"].html
    assert "<math" in explanation
    assert 'class="listing"' in explanation


@for_each_lesson
@pytest.mark.parametrize("language", LANGUAGES)
def test_every_decimal_and_percentage_in_prose_appears_in_lesson_toml(directory, language):
    config_numbers = {
        float(number)
        for number in re.findall(
            r"\d+(?:\.\d+)?(?:e-?\d+)?", (directory / CONFIG_FILE_NAME).read_text("utf-8")
        )
    }
    prose_numbers = MEASUREMENT_PATTERN.findall(
        NON_PROSE_PATTERN.sub("", (directory / f"{language}.md").read_text("utf-8"))
    )
    values = {
        text: round(float(text[:-1]) / 100, 12) if text.endswith("%") else float(text)
        for text in prose_numbers
    }
    assert [text for text, value in values.items() if value not in config_numbers] == []


def test_each_part_has_expected_lesson_count():
    parts = [
        load_lesson(directory).config.part
        for directory in find_lesson_directories(BUILT_IN_LESSONS_DIRECTORY)
    ]
    assert [parts.count(part) for part in range(1, 8)] == [5, 4, 6, 8, 6, 4, 3]


def test_no_two_lessons_share_a_position():
    configs = [
        load_lesson(directory).config for directory in find_lesson_directories(BUILT_IN_LESSONS_DIRECTORY)
    ]
    assert len({(config.part, config.order) for config in configs}) == len(configs)


@pytest.mark.parametrize("lesson_id", ["overfitting", "validation-early-stopping", "dropout"])
def test_generalization_challenges_are_graded_on_validation_data_and_keep_test_set(lesson_id):
    config = load_lesson(BUILT_IN_LESSONS_DIRECTORY / lesson_id).config
    assert config.challenge.goal.metric == "validation_loss"
    assert "test_" not in (config.challenge.check or "")
    assert config.task.spec.data.part_counts.keys() == {"train", "validation", "test"}
