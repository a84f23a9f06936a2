"""Functions that compute a response body.

They run in a worker, so this module does not import FastAPI.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from glassnet.core.arrays import Array
from glassnet.core.export.csv_writer import encode_csv
from glassnet.core.raw_json import RawJsonList, dump_json
from glassnet.core.runs.spec import Spec
from glassnet.core.runs.state import State

from ..i18n import format_input_error


def serialize_result(function: Callable[[], Any]) -> bytes:
    return dump_json(function())


def serialize_history(columns: Sequence[str], rows: Array) -> bytes:
    return encode_csv([columns, *([int(row[0]), *row[1:]] for row in rows.tolist())])


def serialize_weights(spec: Spec, state: State) -> bytes:
    return dump_json(spec.get_weights(state))


def serialize_predictions(examples: RawJsonList, language: str, spec: Spec, state: State) -> bytes:
    x = examples.load()
    response: dict[str, Any] = {"y": spec.predict(state, x)}
    if warnings := list(map(partial(format_input_error, language=language), spec.list_input_warnings(x))):
        response["warnings"] = warnings
    return dump_json(response)
