"""Validates that the labs and panels named by a lesson exist."""

from collections import defaultdict
from fractions import Fraction

from glassnet.core.errors import InputError
from glassnet.core.i18n import _

from ..labs import LABS_BY_PATH
from .config import LessonConfig


def check_labs(config: LessonConfig) -> None:
    valid_lab_paths = list(LABS_BY_PATH)
    lab_paths_by_field = {"lab": config.lab} | {
        f"presets.{name}.lab": config.get_preset_lab(name) for name in config.presets
    }
    for field, lab_path in lab_paths_by_field.items():
        if lab_path not in valid_lab_paths:
            raise InputError(field, _("Choose one of {names}."), names=", ".join(valid_lab_paths))
    panel_ids = [
        *dict.fromkeys(
            panel_id
            for lab_path in lab_paths_by_field.values()
            for panel_id in LABS_BY_PATH[lab_path].list_panels()
        )
    ]
    rows = [row.split() for row in config.panels or ()]
    for index, row in enumerate(rows):
        if not set(row) <= set(panel_ids):
            raise InputError(f"panels.{index}", _("Choose one of {names}."), names=", ".join(panel_ids))
    if not _is_rectangular_layout(rows):
        raise InputError("panels", _("Each panel must occupy one rectangle of the layout."))


def _is_rectangular_layout(rows: list[list[str]]) -> bool:
    """Return whether each panel's cells fill their bounding box. The cells of a row have equal widths."""
    cells_by_panel = defaultdict(list)
    for y, row in enumerate(rows):
        for x, panel_id in enumerate(row):
            cells_by_panel[panel_id].append((Fraction(x, len(row)), Fraction(x + 1, len(row)), y))
    for lefts, rights, ys in (zip(*panel_cells, strict=True) for panel_cells in cells_by_panel.values()):
        if sum(rights) - sum(lefts) != (max(rights) - min(lefts)) * (max(ys) - min(ys) + 1):
            return False
    return True
