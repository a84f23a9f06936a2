"""Groups the spellings in a text column into categories, and detects missing-value markers and free text."""

import re
import unicodedata
from collections.abc import Collection, Sequence

from .number_parsing import MISSING_CATEGORY_MARKERS, NUL, normalize_width

GENOTYPE = re.compile(r"(?:([a-z])\1)+", re.IGNORECASE)  # AA, Aa, AaBb
# A spelling of NA is a category, not a missing value, if all other categories match its pattern.
CODE_PATTERNS = {
    "NA": re.compile(r"[A-Z]{1,5}"),
    "Na": re.compile(r"[A-Z][a-z]?"),
    "na": re.compile(r"[a-z]{2}"),
}
MIN_CASE_PAIR_COUNT = 10
WORD = re.compile(r"[\u3400-\u9fff]{1,3}|[^\s\u3400-\u9fff]+")  # Chinese has no spaces between words
MIN_MEAN_WORD_COUNT = 3


def normalize_spacing(text: str) -> str:
    """Collapses and trims whitespace, and applies NFC.

    `text` is one cell, or a column of NUL-separated cells.
    """
    return unicodedata.normalize("NFC", " ".join(text.split()).replace(" \0", NUL).replace("\0 ", NUL))


def list_category_keys(spellings: Sequence[str], is_case_sensitive: bool = False) -> list[str]:
    """Returns the key by which each spelling is grouped into a category.

    A key has no final period, and is case-folded unless `is_case_sensitive`. Spacing must already be
    normalized.
    """
    text = normalize_width(NUL.join(spellings))
    keys = (text if is_case_sensitive else text.casefold()).split(NUL)
    return [key.rstrip(".。") or key for key in keys[: len(spellings)]]


def get_category_key(cell: str) -> str:
    return list_category_keys([normalize_spacing(cell)])[0]


def find_missing_markers(spellings: Collection[str]) -> set[str]:
    """The default missing-value markers among `spellings`, except a code such as NA for North America or Na
    for sodium.
    """
    markers = {
        spelling
        for spelling in spellings
        if len(spelling) < 6 and get_category_key(spelling) in MISSING_CATEGORY_MARKERS
    }
    others = [spelling for spelling in spellings if spelling not in markers]
    if not any(len(spelling) == 2 and spelling.casefold() != "no" for spelling in others):
        return markers
    return markers - {code for code, pattern in CODE_PATTERNS.items() if all(map(pattern.fullmatch, others))}


def is_case_significant(spellings: Collection[str]) -> bool:
    """Returns whether case distinguishes categories, as it does in genotypes (Aa, AA) and alphabets (a, A).

    In other columns, spellings such as Yes, yes and YES are one category.
    """
    if all(len(spelling) == 1 for spelling in spellings):
        keys = {spelling.casefold() for spelling in spellings}
        return len(keys) == 1 or len(spellings) - len(keys) >= MIN_CASE_PAIR_COUNT
    return all(map(GENOTYPE.fullmatch, spellings))


def is_free_text(levels: Collection[str], value_count: int) -> bool:
    """Whether the values are multi-word phrases that rarely repeat."""
    sample = list(levels)[:200]
    word_count = sum(len(WORD.findall(level[:200])) for level in sample)
    return 2 * len(levels) > value_count > 2 and word_count >= MIN_MEAN_WORD_COUNT * len(sample)
