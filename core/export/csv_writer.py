"""CSV export for spreadsheet applications, with formulas escaped."""

import csv
import unicodedata
from collections.abc import Iterable, Sequence
from io import StringIO
from itertools import chain

import numpy as np

from ..errors import InputError
from ..i18n import _
from ..runs.spec import Spec
from ..runs.state import State
from ..runs.trainable_spec import TrainableSpec

MAX_CELL_COUNT = 20_000_000


def encode_csv(rows: Iterable[Iterable[object]]) -> bytes:
    """Encodes `rows` as CSV in UTF-8 with a byte-order mark, which Excel needs to detect the encoding."""
    text = StringIO()
    csv.writer(text).writerows([escape_cell(c) if isinstance(c, str) else c for c in row] for row in rows)
    return text.getvalue().encode("utf-8-sig")


def escape_cell(cell: str) -> str:
    """Prefixes an apostrophe to text that a spreadsheet would evaluate, to prevent formula injection.

    Each `;`-separated part is escaped too, since some locales use `;` as the delimiter.
    """

    def escape_formula(part: str) -> str:
        is_formula = unicodedata.normalize("NFKC", part).lstrip(' "').startswith(("=", "+", "-", "@"))
        return f"'{part}" if is_formula else part

    return ";".join(map(escape_formula, cell.split(";")))


def export_data_csv(spec: Spec, state: State) -> bytes:
    """Returns a CSV file of the unscaled examples, each with its target and its set (train, validation or
    test).
    """
    if not isinstance(spec, TrainableSpec):
        raise InputError("kind", _("This kind of run has no examples. Export its history."))
    data, split = spec.data, spec.split
    if split.x.size > MAX_CELL_COUNT:
        error_message = _(
            "The data has {count} values. An exported file may have at most {max} values. Use fewer examples."
        )
        raise InputError("data", error_message, max=MAX_CELL_COUNT, count=split.x.size)
    x, y = (array.reshape(len(array), -1) for array in (split.x, split.y))
    target_names = data.target_names if y.shape[1] else []
    levels = [*data.levels, *[data.class_labels] * len(target_names)]
    split_names = np.full(len(x), "train", object)
    split_names[split.validation], split_names[split.test] = "validation", "test"

    def build_row(k: int) -> Sequence[object]:
        values = enumerate(zip([*x[k].tolist(), *y[k].tolist()], levels, strict=True))
        return [
            *(names[int(v)] if names else data.format_value(i, v) for i, (v, names) in values),
            split_names[k],
        ]

    return encode_csv(chain([[*data.column_names, *target_names, "part"]], map(build_row, range(len(x)))))
