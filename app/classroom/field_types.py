"""Validated string types for the classroom's forms."""

import re
import unicodedata
from typing import Annotated

from pydantic import AfterValidator, StringConstraints

from glassnet.core.errors import InputError
from glassnet.core.i18n import _

from ..settings import parse_origin

MAX_NAME_LENGTH = 60
MAX_IDENTIFIER_LENGTH = 255
EMAIL_PATTERN = re.compile(r"[^@\s]+@[^@\s]+")
# These are stripped from names and titles, because they can reorder the text of a whole table row.
BIDI_CONTROL_CHARACTERS = set("\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069")


def clean_text(text: str) -> str:
    """Return `text` on one line, without control characters or repeated spaces."""
    cleaned = "".join(
        " " if unicodedata.category(character) == "Cc" else character
        for character in text
        if character not in BIDI_CONTROL_CHARACTERS
    )
    return " ".join(cleaned.split())


def has_visible_text(text: str) -> bool:
    return any(unicodedata.category(character)[0] in "LNPS" for character in text)


def _normalize_single_line(text: str) -> str:
    if not has_visible_text(text):
        raise InputError("", _("Enter at least one character."))
    return clean_text(text)


def _validate_email(text: str) -> str:
    if not EMAIL_PATTERN.fullmatch(text):
        raise InputError("", _("Expected an email address, such as ada@example.edu."))
    return text


def _validate_origin(text: str) -> str:
    if origin := parse_origin(text if "://" in text else f"http://{text}"):
        return origin
    raise InputError("", _("Expected an address with no path, such as http://192.168.1.20:8000."))


Name = Annotated[str, StringConstraints(max_length=MAX_NAME_LENGTH), AfterValidator(_normalize_single_line)]
Identifier = Annotated[
    str, StringConstraints(max_length=MAX_IDENTIFIER_LENGTH), AfterValidator(_normalize_single_line)
]
Email = Annotated[Identifier, AfterValidator(_validate_email)]
Title = Annotated[str, StringConstraints(max_length=120), AfterValidator(_normalize_single_line)]
OriginUrl = Annotated[
    str, StringConstraints(max_length=200, strip_whitespace=True), AfterValidator(_validate_origin)
]
# Pages use these paths as links, so the pattern excludes URLs of other sites.
PagePath = Annotated[str, StringConstraints(max_length=120, pattern=r"^/([a-z0-9][a-z0-9/_-]*)?$")]
