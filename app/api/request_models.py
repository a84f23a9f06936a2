"""The request bodies that can be large, and their parser.

Workers import this module to parse such a body, so it must not import FastAPI, which is slow to load.
"""

import json
from functools import cache
from typing import Annotated, Any

from pydantic import Discriminator, Field, Tag, TypeAdapter, ValidationError

from glassnet.core.data.dataset import Dataset
from glassnet.core.definition import Model
from glassnet.core.errors import InputError
from glassnet.core.nn.layer import Layer
from glassnet.core.raw_json import INVALID_JSON_MESSAGE, RawJsonList, RawJsonObject
from glassnet.core.runs.spec import Spec
from glassnet.core.tables.registry import TableFinder

from ..runs.timeline import SerializedTimeline
from ..validation_errors import ErrorBody, describe_request_errors
from ..workers.document_parser import check_model_count


class PredictRequest(Model):
    x: RawJsonList


class ParseRowRequest(Model):
    cells: list[Annotated[str, Field(max_length=200)]] = Field(max_length=10_000)


class LayerShapesRequest(Model):
    data: Dataset
    layers: tuple[Layer, ...] = Field(max_length=200)


class ChallengeSubmission(Model):
    run: str | None = None
    setup: RawJsonObject | None = None
    answer: float | None = None
    student: str | None = Field(None, description="If given, the attempt is refused unless this is your id.")


def _classify_create_body(body: Any) -> str:
    return "timeline" if isinstance(body, dict) and "spec" in body and "kind" not in body else "fresh"


CreateRunBody = Annotated[
    Annotated[Spec, Tag("fresh")] | Annotated[SerializedTimeline, Tag("timeline")],
    Discriminator(_classify_create_body),
]


class InvalidBodyError(Exception):
    """A request body is invalid. Unlike a `ValidationError`, this holds no copy of the body."""

    def __init__(self, error_body: ErrorBody) -> None:
        super().__init__(error_body)
        self.error_body = error_body


@cache
def get_type_adapter(body_type: Any) -> TypeAdapter[Any]:
    return TypeAdapter(body_type)


def list_body_errors(error: ValidationError) -> list[dict[str, Any]]:
    """Return the entries of `error` with locations as FastAPI reports them."""
    return [{**detail, "loc": ("body", *detail["loc"])} for detail in error.errors()]


def parse_body(body_type: Any, text: bytes, language: str, find_table: TableFinder) -> Any:
    try:
        raw_input = json.loads(text)
    except ValueError, RecursionError:
        raise InputError("", INVALID_JSON_MESSAGE) from None
    try:
        body = get_type_adapter(body_type).validate_python(raw_input, context=find_table)
    except ValidationError as error:
        raise InvalidBodyError(
            describe_request_errors(list_body_errors(error), raw_input, language)
        ) from None
    check_model_count(body)
    return body
