"""Codes that people type: room codes and personal sign-in codes."""

import unicodedata
from itertools import batched
from secrets import choice

CODE_ALPHABET = "23456789ABCDEFGHJKMNPQRSTUVWXYZ"  # excludes look-alike characters
ROOM_CODE_LENGTH = 6
SIGN_IN_CODE_LENGTH = 16  # 79 bits


def generate_code(length: int) -> str:
    return "".join(choice(CODE_ALPHABET) for _index in range(length))


def normalize_code(raw_code: str) -> str:
    """Remove separators, and convert lowercase letters and the full-width characters of Chinese input
    methods.
    """
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", raw_code))).upper()


def format_sign_in_code(code: str) -> str:
    """Return `code` in groups of four characters, as in ABCD-EFGH-JKMN-PQRS."""
    return "-".join(map("".join, batched(code, 4, strict=True)))
