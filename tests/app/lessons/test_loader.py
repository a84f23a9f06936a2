"""Loading a custom lessons directory, and its error messages."""

import re
import subprocess
import sys

import pytest

from glassnet.app.lessons.claims import verify_lesson
from glassnet.app.lessons.loader import load_lesson, load_library
from tests.app.lessons.sample_lesson import LESSON_MARKDOWN, LESSON_TOML, write_lesson


def replace_once(text, old, new):
    assert old in text
    return text.replace(old, new, 1)


def get_load_error(lessons_directory):
    library = load_library(lessons_directory)
    assert not library.lessons
    [error] = library.errors
    return error.replace("\\", "/")


@pytest.mark.parametrize(
    ("old", "new", "error_message"),
    [
        ("epochs = 5", "epochs = ", "line 4"),
        ("epochs = 5", "epocs = 5", "presets.slow.epocs: Unknown field. Did you mean epochs?"),
        ("epochs = 5", 'epochs = "five"', "presets.slow.epochs: Expected an integer"),
        ('"circle"', '"square"', "presets.slow.setup.data.name: Choose one of"),
        ("= 0.03", "= -1", "presets.brisk.setup.optimizer.learning_rate: Expected a number with"),
        ('setup.kind = "network"', "", "presets.slow.setup.kind: This field is required"),
        ('like = "slow"', 'like = "brisk"', "presets.brisk.like: Expected the name of a preset"),
        ("brisk.train_loss <", "quick.train_loss <", "claims.0.check: Unknown name quick"),
        ("/ 2", "/ (2", "claims.0.check: This formula cannot be parsed"),
        ('text = "100"', 'text = "many"', "figures.size.text: Expected a number"),
        ('"train_accuracy"', '"speed"', "challenge.goal.metric: Choose one of"),
        ('"layers"]', '"layer"]', "challenge.open.1: Expected a path"),
        ('solution = "brisk"', 'solution = "best"', "challenge.solution: Choose one of slow, brisk"),
        ('solution = "brisk"', "solution = 3", "challenge: Specify a check"),
        ("panels =", 'lab = "//elsewhere"\npanels =', "lab: Choose one of /,"),
        ('"curves"]', '"curve"]', "panels.1: Choose one of "),
        (
            '["boundary", "curves"]',
            '["boundary curves", "curves curves"]',
            "panels: Each panel must occupy one rectangle",
        ),
    ],
)
def test_toml_error_names_file_and_field(tmp_path, old, new, error_message):
    write_lesson(tmp_path, config_toml=replace_once(LESSON_TOML, old, new))
    assert re.search(f"rates/lesson.toml: .*{re.escape(error_message)}", get_load_error(tmp_path))


@pytest.mark.parametrize(
    ("old", "new", "error_message"),
    [
        ("# Rates\n", "", "title: Begin with"),
        ("## Because", "Because", "sections: Write five sections"),
        ("[x]", "[ ]", "prediction: End with a list"),
        ("[Run it](preset:slow)", "Run it.", "experiment: Add a button"),
        ("preset:slow", "preset:fast", "line 20: Unknown name fast"),
        ("{{size}}", "{{sise}}", "{{sise}}: Add this figure"),
        ("\\eta g", "\\etaa g", "line 24: This LaTeX cannot be parsed"),
        ("optimizers/sgd", "optimizers/sdg", "optimizers/sdg: Choose one of sgd"),
        ("optimizers/sgd", "arrays.np.load", "Name a function of the core"),
        ("source:optimizers/sgd", "photo.png", "line 26: An image must be"),
    ],
)
def test_markdown_error_names_file_and_location(tmp_path, old, new, error_message):
    write_lesson(tmp_path, text=replace_once(LESSON_MARKDOWN, old, new))
    assert re.search(f"rates/en.md: .*{re.escape(error_message)}", get_load_error(tmp_path))


@pytest.mark.parametrize("name", ["lesson.toml", "en.md"])
def test_missing_file_is_reported(tmp_path, name):
    (write_lesson(tmp_path) / name).unlink()
    assert f"rates/{name}: " in get_load_error(tmp_path)


def test_directory_without_lessons_is_reported(tmp_path):
    assert "No directory here has a lesson.toml" in get_load_error(tmp_path)


def test_bom_and_crlf_are_accepted_and_non_utf8_is_rejected(tmp_path):
    utf8_lesson = load_lesson(write_lesson(tmp_path, "plain"))
    lesson_directory = write_lesson(tmp_path, "windows")
    for path in lesson_directory.iterdir():
        path.write_bytes(path.read_text("utf-8").replace("\n", "\r\n").encode("utf-8-sig"))
    assert load_lesson(lesson_directory).texts == utf8_lesson.texts
    (lesson_directory / "zh.md").write_bytes(replace_once(LESSON_MARKDOWN, "Rates", "学习率").encode("gbk"))
    assert "zh.md: Save this file with the encoding UTF-8" in load_library(tmp_path).errors[0]


def test_html_and_javascript_links_are_escaped(tmp_path):
    markup = r"<script>go()</script> $\text{<b>x</b>} \href{javascript:go()}{y}$ [z](javascript:go())"
    lesson = load_lesson(
        write_lesson(tmp_path, text=replace_once(LESSON_MARKDOWN, "Reach 95%.", f"A {markup}"))
    )
    html = lesson.text("en").sections["challenge"].html
    assert "&lt;script&gt;" in html
    assert not re.search("<script|<b>|href=", html)


def test_source_listing_contains_actual_source(tmp_path):
    text = replace_once(LESSON_MARKDOWN, "optimizers/sgd", "optimizers.Nesterov.update")
    html = load_lesson(write_lesson(tmp_path, text=text)).text("en").sections["explanation"].html
    assert "compute_gradient(lookahead)" in re.sub("<.*?>", "", html)


@pytest.mark.parametrize(
    ("old", "new", "failed_fields"),
    [
        ("", "", []),
        ("brisk.train_loss <", "brisk.train_loss >", ["claims.0"]),
        ("brisk.train_loss < slow.train_loss / 2", "slow.spec.seed < 8", []),
        ("brisk.train_loss < slow.train_loss / 2", "slow.spec.seed < 7", ["claims.0"]),
        ("brisk.train_loss < slow.train_loss / 2", "slow.spec.seed > 0", ["claims.0"]),
        ('text = "100"', 'text = "101"', ["figures.size"]),
        ("epochs = 40", "epochs = 20", ["challenge.solution"]),
        ("at_least = 0.95", "at_least = 0", ["challenge.preset"]),
    ],
)
def test_checker_reports_false_claims_figures_and_challenges(tmp_path, old, new, failed_fields):
    config = load_lesson(write_lesson(tmp_path, config_toml=replace_once(LESSON_TOML, old, new))).config
    assert [result.field for result in verify_lesson(config) if not result.passed] == failed_fields


def test_checker_command_fails_on_false_claim(tmp_path):
    write_lesson(tmp_path, config_toml=replace_once(LESSON_TOML, "brisk.train_loss <", "brisk.train_loss >"))
    command = [sys.executable, "-m", "glassnet.app.lessons", tmp_path, "--quick"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 1
    assert "FALSE claims.0: A brisk rate learns more." in result.stdout
