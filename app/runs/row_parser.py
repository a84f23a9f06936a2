"""Parses the row that a user enters under Predict. It needs the dataset, so it runs in a worker."""

from math import isnan
from typing import Any

import numpy as np

from glassnet.core.data.outliers import find_outliers
from glassnet.core.errors import InputError
from glassnet.core.i18n import _
from glassnet.core.runs.spec import Spec
from glassnet.core.runs.state import State
from glassnet.core.runs.trainable_spec import TrainableSpec

from ..i18n import format_input_error


def parse_cells(cells: list[str], language: str, spec: Spec, state: State) -> list[dict[str, Any]]:
    """Return one dict per cell, with its `value` or an `error`, and a `warning` if the value is an
    outlier.
    """
    if not isinstance(spec, TrainableSpec) or spec.data.info.shape != (len(cells),):
        raise InputError("cells", _("Expected one cell for each input column of the run's data."))
    row, results = np.full(len(cells), np.nan), list[dict[str, Any]]()
    for index, cell in enumerate(cells):
        try:
            row[index] = value = spec.data.read_value(index, cell)
            results.append({"value": None if isnan(value) else value})
        except InputError as error:
            results.append({"error": format_input_error(error, language)})
    for index, warning in find_outliers(spec.split, row[None]).items():
        results[index]["warning"] = format_input_error(warning, language)
    return results
