"""A minimal custom lesson, which tests modify to cause errors."""

LESSON_TOML = """\
panels = ["boundary", "curves"]

[presets.slow]
epochs = 5
setup.kind = "network"
setup.data = { name = "circle", size = 100 }
setup.optimizer = { type = "adam", learning_rate = 0.0001 }

[presets.brisk]
like = "slow"
epochs = 30
setup.optimizer.learning_rate = 0.03

[[claims]]
says = "A brisk rate learns more."
check = "brisk.train_loss < slow.train_loss / 2"

[figures]
size = { text = "100", value = "slow.spec.data.size" }

[challenge]
preset = "slow"
open = ["optimizer.learning_rate", "layers"]
goal = { metric = "train_accuracy", at_least = 0.95 }
budget = { epochs = 40, parameters = 200 }
solution = "brisk"
"""

LESSON_MARKDOWN = """\
# Rates

How fast is fast enough?

## Why?

There are {{size}} points.

## Guess

Which learns more?

- [ ] The slow one

  It hardly moves.
- [x] The brisk one

## Try

[Run it](preset:slow)

## Because

Each step is $\\eta g$.

![Descent](source:optimizers/sgd)

## Your turn

Reach 95%.
"""


def write_lesson(lessons_directory, name="rates", config_toml=LESSON_TOML, text=LESSON_MARKDOWN):
    lesson_directory = lessons_directory / name
    lesson_directory.mkdir()
    (lesson_directory / "lesson.toml").write_text(config_toml, "utf-8")
    (lesson_directory / "en.md").write_text(text, "utf-8")
    return lesson_directory


def build_lesson_toml(lab, initial_config, solution_config, challenge):
    """Return the text of a minimal lesson.toml for `lab`, with the presets `slow` and `solved`.

    The other arguments are TOML fragments.
    """
    return f"""
        lab = "{lab}"
        presets.slow.setup = {initial_config}
        presets.solved.setup = {solution_config}
        claims = [{{ says = "", check = "true" }}]
        figures.size = {{ text = "1", value = "1" }}
        challenge = {{ preset = "slow", {challenge} }}
    """
