"""`python -m glassnet.app.lessons DIRECTORY` verifies lessons, for use while writing them."""

from pathlib import Path
from typing import Annotated

import numpy as np
import typer
from typer import Argument, Option

from glassnet.core.errors import InputError

from .claims import build_preset_values, verify_lesson
from .expressions import evaluate_formula
from .functions import LESSON_FUNCTIONS
from .loader import BUILT_IN_LESSONS_DIRECTORY, CONFIG_FILE_NAME, Lesson, load_library


def check_lessons(
    directory: Annotated[
        Path, Argument(exists=True, file_okay=False, help="A lesson's directory, or a directory of lessons.")
    ] = BUILT_IN_LESSONS_DIRECTORY,
    quick: Annotated[bool, Option("--quick", help="Try only each lesson's own seed.")] = False,
    show: Annotated[list[str] | None, Option(help="Print a formula's value on each seed instead.")] = None,
) -> None:
    """Check every claim, figure and challenge, and report those that fail."""
    library = load_library(directory)
    all_passed = not library.errors
    for load_error in library.errors:
        typer.echo(load_error, err=True)
    for lesson in library.lessons.values():
        try:
            all_passed &= (
                _print_formula_values(lesson, show, 1 if quick else 10)
                if show
                else _print_check_results(lesson, quick)
            )
        except InputError as error:
            typer.echo(f"{lesson.id}/{CONFIG_FILE_NAME}: {error}", err=True)
            all_passed = False
    raise typer.Exit(0 if all_passed else 1)


def _print_check_results(lesson: Lesson, quick: bool) -> bool:
    typer.echo(f"{lesson.id}: {' / '.join(text.title for text in lesson.texts.values())}")
    results = list(verify_lesson(lesson.config, quick))
    for result in results:
        typer.echo(f"  {'ok   ' if result.passed else 'FALSE'} {result.field}: {result.text}")
    return all(result.passed for result in results)


def _print_formula_values(lesson: Lesson, formulas: list[str], seed_count: int) -> bool:
    for seed_offset in range(seed_count):
        presets = build_preset_values(lesson.config, seed_offset)
        with np.printoptions(legacy="1.25", threshold=40):
            values = [evaluate_formula(formula, presets, LESSON_FUNCTIONS) for formula in formulas]
            typer.echo(f"seed +{seed_offset}: {values}")
    return True


if __name__ == "__main__":
    typer.run(check_lessons)
