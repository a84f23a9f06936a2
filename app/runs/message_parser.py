"""Converts the text of a socket message to a `RunMessage`. For a large message, this runs in a worker."""

from functools import cache
from typing import Annotated, Any

from pydantic import Field, TypeAdapter, ValidationError
from pydantic_core import from_json

from glassnet.core.errors import InputError
from glassnet.core.i18n import _
from glassnet.core.tables.registry import TableFinder

from ..validation_errors import ErrorBody, describe_error
from ..workers.document_parser import check_model_count
from .messages import RunMessage


def parse_message(text: str, language: str, find_table: TableFinder | None) -> RunMessage | ErrorBody:
    try:
        raw_input: Any = from_json(text)
    except ValueError:
        error_message = _("Send each message as one JSON object, in a text frame.")
        return describe_error(InputError("", error_message), language)
    try:
        message = _get_message_adapter().validate_python(raw_input, context=find_table)
    except ValidationError as error:
        return describe_error(error, language, raw_input)
    check_model_count(message)
    return message


@cache
def _get_message_adapter() -> TypeAdapter[RunMessage]:
    return TypeAdapter(Annotated[RunMessage, Field(discriminator="type")])
