"""Loads lessons from their directories. Errors are reported, and a lesson that fails to load is skipped."""

import re
import sys
import tomllib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from math import inf
from pathlib import Path
from threading import Condition

from cachetools import cached
from pydantic import ValidationError

from glassnet.core.errors import InputError
from glassnet.core.i18n import _

from ..i18n import LANGUAGES
from ..validation_errors import format_error_detail
from .config import LessonConfig
from .controls import check_controls
from .lab_validation import check_labs
from .markdown import LessonText, parse_lesson_text

BUILT_IN_LESSONS_DIRECTORY = Path(__file__).with_name("content")
CONFIG_FILE_NAME = "lesson.toml"


class LessonLoadError(Exception):
    """A lesson file is invalid. The message names the file and the field, and describes the valid values."""


@dataclass(eq=False)
class Lesson:
    id: str
    config: LessonConfig
    texts: dict[str, LessonText]

    def resolve_language(self, preferred_language: str) -> str:
        """Return `preferred_language` if the lesson has it, else the lesson's first language."""
        return preferred_language if preferred_language in self.texts else next(iter(self.texts))

    def text(self, language: str) -> LessonText:
        return self.texts[self.resolve_language(language)]


@dataclass
class LessonLibrary:
    lessons: dict[str, Lesson] = field(default_factory=dict)  # in course order
    errors: list[str] = field(default_factory=list)


def create_library_loader(custom_directory: Path | None) -> Callable[[], LessonLibrary]:
    """Return a function that loads the library on its first call, which keeps startup fast.

    With `custom_directory`, the library is loaded immediately, so that its errors are printed at startup.
    """

    @cached({}, condition=Condition())  # concurrent first calls wait for one load
    def get_library() -> LessonLibrary:
        loaded_library = load_library(
            BUILT_IN_LESSONS_DIRECTORY, *([custom_directory] if custom_directory else [])
        )
        for error_message in loaded_library.errors:
            print(f"A lesson has an error. {error_message}", file=sys.stderr)
        return loaded_library

    if custom_directory:
        get_library()
    return get_library


def load_library(*root_directories: Path) -> LessonLibrary:
    """Load the lessons in `root_directories`. A lesson in a later directory replaces one with the same id."""
    lessons_by_id = {}
    errors = [
        f"{root_directory}: No directory here has a {CONFIG_FILE_NAME}."
        for root_directory in root_directories
        if not find_lesson_directories(root_directory)
    ]
    for directory in (
        directory
        for root_directory in root_directories
        for directory in find_lesson_directories(root_directory)
    ):
        try:
            lessons_by_id[directory.name] = lesson = load_lesson(directory)
            # An unknown control is reported as an error, but the lesson stays loaded.
            with _wrap_load_errors(directory / CONFIG_FILE_NAME):
                check_controls(lesson.config)
        except LessonLoadError as error:
            errors.append(str(error))
    sorted_lessons = sorted(
        lessons_by_id.values(), key=lambda lesson: (lesson.config.part or inf, lesson.config.order, lesson.id)
    )
    return LessonLibrary({lesson.id: lesson for lesson in sorted_lessons}, errors)


def find_lesson_directories(root_directory: Path) -> list[Path]:
    """Return the directories that contain lesson files, which may include `root_directory` itself."""
    file_names = [CONFIG_FILE_NAME, *(f"{language}.md" for language in LANGUAGES)]
    directories = {
        path.parent
        for file_name in file_names
        for path in [*root_directory.glob(file_name), *root_directory.glob(f"[!._]*/{file_name}*")]
    }
    return sorted(directory.resolve() for directory in directories)


def load_lesson(directory: Path) -> Lesson:
    with _wrap_load_errors(directory):
        if not re.fullmatch(r"[\w-]+", directory.name):
            raise InputError(
                "", _("The directory name is the lesson's URL. Use only letters, digits and hyphens.")
            )
    with _wrap_load_errors(directory / CONFIG_FILE_NAME):
        document = tomllib.loads(_read_utf8(directory / CONFIG_FILE_NAME))
    with _wrap_load_errors(directory / CONFIG_FILE_NAME, document):
        config = LessonConfig.model_validate(document)
        check_labs(config)
    texts = {}
    paths = {language: directory / f"{language}.md" for language in LANGUAGES}
    for language in [language for language, path in paths.items() if path.exists()] or ["en"]:
        with _wrap_load_errors(paths[language]):
            texts[language] = parse_lesson_text(_read_utf8(paths[language]), config)
    return Lesson(directory.name, config, texts)


def _read_utf8(path: Path) -> str:
    try:
        return path.read_text("utf-8-sig")
    except UnicodeError:
        raise InputError("", _("Save this file with the encoding UTF-8.")) from None


@contextmanager
def _wrap_load_errors(path: Path, document: object = None) -> Iterator[None]:
    try:
        yield
    except (InputError, ValidationError) as error:
        raise LessonLoadError(f"{path}: {format_error_detail(error, 'en', document)}") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise LessonLoadError(f"{path}: This is not valid TOML. {error}") from None
    except OSError as error:
        raise LessonLoadError(f"{path}: {error.strerror}. A lesson needs this file.") from None
    except Exception as error:  # no error in a lesson file may stop the server
        raise LessonLoadError(f"{path}: This cannot be read. {error!r}") from error
