"""Preset patterns, and the string format of a custom pattern."""

from typing import Annotated

import numpy as np
from pydantic import AfterValidator

from glassnet.core.arrays import Array
from glassnet.core.errors import InputError
from glassnet.core.i18n import _

SIDE_LENGTH = 10
UNIT_COUNT = SIDE_LENGTH * SIDE_LENGTH  # as in Hopfield's own experiments

PATTERN_LABELS = {
    "heart": _("Heart"),
    "cross": _("Cross"),
    "house": _("House"),
    "face": _("Face"),
    "arrow": _("Arrow"),
    "moon": _("Moon"),
    "note": _("Note"),
    "stripes": _("Stripes"),
    "checks": _("Checkers"),
    "e": "E",
    "f": "F",
    "p": "P",
}
PATTERN_GRIDS = (
    """
    .##....##.  ##......##  ....##....  ..######..  .....#....  ...#####..
    ####..####  ###....###  ...####...  .#......#.  .....##...  .#####....
    ##########  .###..###.  ..######..  #.##..##.#  .....###..  .####.....
    ##########  ..######..  .########.  #.##..##.#  #########.  ####......
    ##########  ...####...  ##########  #........#  ##########  ####......
    .########.  ...####...  .##....##.  #.#....#.#  ##########  ####......
    ..######..  ..######..  .##....##.  #.##..##.#  #########.  #####....#
    ...####...  .###..###.  .##.##.##.  #..####..#  .....###..  .#########
    ....##....  ###....###  .##.##.##.  .#......#.  .....##...  .########.
    ..........  ##......##  .########.  ..######..  .....#....  ...####...
    """,
    """
    ...#######  ##..##..##  ##..##..##  .########.  .########.  .#######..
    ...#######  ##..##..##  ##..##..##  .########.  .########.  .########.
    ...##...##  ##..##..##  ..##..##..  .##.......  .##.......  .##....##.
    ...##...##  ##..##..##  ..##..##..  .##.......  .##.......  .##....##.
    ...##...##  ##..##..##  ##..##..##  .######...  .######...  .########.
    ...##...##  ##..##..##  ##..##..##  .######...  .######...  .#######..
    .####.####  ##..##..##  ..##..##..  .##.......  .##.......  .##.......
    #####.####  ##..##..##  ..##..##..  .##.......  .##.......  .##.......
    #####.####  ##..##..##  ##..##..##  .########.  .##.......  .##.......
    .###......  ##..##..##  ##..##..##  .########.  .##.......  .##.......
    """,
)
PRESET_PATTERNS = dict(
    zip(
        PATTERN_LABELS,
        (
            "".join(rows).replace("#", "1").replace(".", "0")
            for grid in PATTERN_GRIDS
            for rows in zip(*map(str.split, grid.strip().splitlines()), strict=True)
        ),
        strict=True,
    )
)


def parse_pattern(pattern: str) -> Array:
    return np.array([1.0 if digit == "1" else -1.0 for digit in PRESET_PATTERNS.get(pattern, pattern)])


def _validate_pattern(pattern: str) -> str:
    if pattern not in PRESET_PATTERNS and (len(pattern) != UNIT_COUNT or set(pattern) - {"0", "1"}):
        error_message = _("Expected {units} digits, each 0 or 1, row by row, or one of {names}.")
        raise InputError("", error_message, units=UNIT_COUNT, names=", ".join(PRESET_PATTERNS))
    return pattern


Pattern = Annotated[str, AfterValidator(_validate_pattern)]
