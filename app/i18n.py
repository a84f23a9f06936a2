"""Language negotiation and translation."""

import json
from functools import cache
from pathlib import Path

from glassnet.core.errors import InputError

LOCALE_DIRECTORY = Path(__file__).parent / "locale"
LANGUAGES = {"en": "English", "zh": "中文"}


def get_catalog_path(language: str) -> Path:
    """Return the path of the merged translations. Only the browser's runtime, which has no Babel, has one."""
    return LOCALE_DIRECTORY / f"{language}.json"


@cache
def load_translations(language: str) -> dict[str, str]:
    """Return translations keyed by English text, merged from all of the language's .po files."""
    if get_catalog_path(language).exists():
        return dict(json.loads(get_catalog_path(language).read_bytes()))
    from babel.messages.pofile import read_po

    translations: dict[str, str] = {}
    for path in sorted((LOCALE_DIRECTORY / language).glob("*.po")):
        with path.open("rb") as file:
            translations |= {
                str(entry.id): str(entry.string) for entry in read_po(file) if entry.id and entry.string
            }
    return translations


def translate(text: str, language: str) -> str:
    return load_translations(language).get(text, text)


def format_input_error(error: InputError, language: str) -> str:
    """Return the translated message without the field path."""
    return translate(error.template, language).format(**error.values)
