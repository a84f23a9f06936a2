"""Formats validation errors as one line that names the field and describes the valid values."""

import re
from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from typing import Any, NamedTuple

from pydantic import BaseModel, Field, ValidationError

from glassnet.core.errors import InputError
from glassnet.core.i18n import _

from .field_labels import find_label
from .field_metadata import Location, get_field_bounds, get_fields_at, get_variants_at
from .i18n import format_input_error, translate

PydanticError = Mapping[str, Any]  # one entry of pydantic's `errors()`

MAX_REPORTED_ERRORS = 3
MAX_FIELD_LENGTH = 80
MAX_MESSAGE_LENGTH = 400
FIELD_NAME_PATTERN = re.compile(r"(?<!\S)[a-z_]\w*")

# Keyed by pydantic's error type or, as a fallback, by the type's first word.
MESSAGE_TEMPLATES = {
    "missing": _("This field is required."),
    "json": _("Send valid JSON. Check its brackets, commas and double quotes."),
    "int": _("Expected an integer."),
    "float": _("Expected a number."),
    "finite": _("Expected a finite number, not NaN or infinity."),
    "bool": _("Expected true or false."),
    "string": _("Expected a valid Unicode string."),
    "string_too_short": _("Expected at least {min_length} characters."),
    "string_too_long": _("Expected at most {max_length} characters."),
    "string_pattern_mismatch": _("Expected a string that matches {pattern}."),
    "too_short": _("Expected at least {min_length} items."),
    "too_long": _("Expected at most {max_length} items."),
    **dict.fromkeys(["list", "tuple", "set", "frozen_set_type"], _("Expected a list, in square brackets.")),
    **dict.fromkeys(["dict", "model", "dataclass"], _("Expected a JSON object, in curly brackets.")),
    "union_tag_not_found": _("This field is required."),
}


class ErrorBody(BaseModel):
    detail: str = Field(description="The path of the invalid field, and its valid values.")
    message: str = Field("", description="Like `detail`, with the control's label instead of the path.")
    sheets: list[str] | None = Field(
        None, description="The other sheets of a workbook.", exclude_if=lambda value: value is None
    )


class LabelledError(NamedTuple):
    input_error: InputError
    label: str | None


def describe_error(error: InputError | ValidationError, language: str, raw_input: Any = None) -> ErrorBody:
    """Convert `error` to a translated error body.

    `raw_input` is the submitted document. It distinguishes field names from the variant tags that pydantic
    adds to locations.
    """
    if isinstance(error, InputError):
        labelled_errors = [LabelledError(error, find_label(error.field.split(".")))]
    else:
        labelled_errors = [
            _convert_error(entry, raw_input)
            for entry in _filter_root_causes(error.errors())[:MAX_REPORTED_ERRORS]
        ]
    return _create_error_body(
        labelled_errors, language, error.values.get("sheets") if isinstance(error, InputError) else None
    )


def describe_request_errors(errors: Sequence[PydanticError], body: Any, language: str) -> ErrorBody:
    """Convert FastAPI's request `errors` to a translated error body.

    Each error's location starts with the part of the request, such as "body" or "query".
    """
    labelled_errors = [
        _convert_request_error(entry, body) for entry in _filter_root_causes(errors)[:MAX_REPORTED_ERRORS]
    ]
    return _create_error_body(labelled_errors, language)


def _create_error_body(
    labelled_errors: Sequence[LabelledError], language: str, sheets: list[str] | None = None
) -> ErrorBody:
    return ErrorBody(
        detail=" ".join(
            dict.fromkeys(
                _format_error_line(input_error, language) for input_error, _label in labelled_errors
            )
        ),
        message=" ".join(
            dict.fromkeys(
                _format_labelled_error(*labelled_error, language) for labelled_error in labelled_errors
            )
        ),
        sheets=sheets,
    )


def format_error_detail(error: InputError | ValidationError, language: str, raw_input: Any = None) -> str:
    return describe_error(error, language, raw_input).detail


def _filter_root_causes(entries: Sequence[PydanticError]) -> list[PydanticError]:
    """Drop secondary errors: a default that depends on an invalid field, or a list that is too short because
    an item is invalid.
    """
    ancestor_locations = {entry["loc"][:depth] for entry in entries for depth in range(len(entry["loc"]))}
    return [
        entry
        for entry in entries
        if entry["type"] != "default_factory_not_called"
        and not (entry["type"] == "too_short" and entry["loc"] in ancestor_locations)
    ]


def _format_error_line(input_error: InputError, language: str) -> str:
    text = _truncate_text(format_input_error(input_error, language), MAX_MESSAGE_LENGTH)
    line = f"{_truncate_text(input_error.field, MAX_FIELD_LENGTH)}: {text}" if input_error.field else text
    # JSON can contain lone surrogates, which UTF-8 cannot encode.
    return line.encode(errors="replace").decode()


def _format_labelled_error(input_error: InputError, label: str | None, language: str) -> str:
    values = dict(input_error.values)
    if "range" in values:  # the range contains the field name, as in "0 ≤ eps ≤ 1"
        values["range"] = FIELD_NAME_PATTERN.sub(translate(_("value"), language), values["range"])
    return _format_error_line(
        InputError(translate(label or "", language), input_error.template, **values), language
    )


def _truncate_text(text: str, max_length: int) -> str:
    return text if len(text) <= max_length else text[: max_length - 1] + "…"


def _convert_request_error(entry: PydanticError, body: Any) -> LabelledError:
    request_part, *location = entry["loc"]
    if request_part == "body" and not location and (body is None or isinstance(body, bytes)):
        error_message = _("Send a JSON object, with the header Content-Type: application/json.")
        return LabelledError(InputError("", error_message), None)
    if entry["type"] == "json_invalid":
        location = []  # FastAPI reports a character offset here
    return _convert_error({**entry, "loc": location}, body if request_part == "body" else None)


def _convert_error(entry: PydanticError, raw_input: Any) -> LabelledError:
    described_error = _describe_entry(entry)
    path = [*_get_input_path(entry, raw_input), described_error.field]
    input_error = InputError(".".join(filter(None, path)), described_error.template, **described_error.values)
    if entry["type"] == "extra_forbidden":  # show the name as the user typed it, so that they can find it
        return LabelledError(input_error, str(entry["loc"][-1]))
    return LabelledError(input_error, find_label([*entry["loc"], *described_error.field.split(".")]))


def _describe_entry(entry: PydanticError) -> InputError:
    """Return an error that describes the valid values.

    Its field, if any, is relative to the entry's location.
    """
    error_type, context, location = entry["type"], entry.get("ctx", {}), entry["loc"]
    tag = context.get("discriminator", "").strip("'")
    tag = tag if tag.isidentifier() else ""
    match error_type:
        case "value_error" | "assertion_error":
            cause = context["error"]
            return cause if isinstance(cause, InputError) else InputError("", "{reason}", reason=cause)
        case "literal_error" | "enum" | "union_tag_invalid":
            names = context.get("expected") or context["expected_tags"]
            names = names.replace("'", "").replace(" or ", ", ")
            return InputError(tag, _("Choose one of {names}."), names=names)
        case "greater_than" | "greater_than_equal" | "less_than" | "less_than_equal":
            return _describe_range_error(location, context)
        case "extra_forbidden":
            return _describe_unknown_field(location)
    if template := MESSAGE_TEMPLATES.get(error_type) or MESSAGE_TEMPLATES.get(error_type.split("_")[0]):
        return InputError(tag, template, **context)
    return InputError("", "{reason}.", reason=entry["msg"])


def _describe_range_error(location: Location, violated_bounds: Mapping[str, float]) -> InputError:
    """Return an error that states the valid range.

    Pydantic reports only the violated bound, so the other is read from the field.
    """
    name = location[-1] if location and isinstance(location[-1], str) else "x"
    field = get_fields_at(location[:-1]).get(name)
    bounds = {**violated_bounds, **(get_field_bounds(field) if field else {})}
    formatted_bounds = {key: f"{bound:,}".removesuffix(".0") for key, bound in bounds.items()}
    lower_bound_parts = [
        f"{formatted_bounds[key]} {operator_symbol}"
        for key, operator_symbol in [("ge", "≤"), ("gt", "<")]
        if key in formatted_bounds
    ]
    upper_bound_parts = [
        f"{operator_symbol} {formatted_bounds[key]}"
        for key, operator_symbol in [("le", "≤"), ("lt", "<")]
        if key in formatted_bounds
    ]
    return InputError(
        "",
        _("Expected a number with {range}."),
        range=" ".join([*lower_bound_parts, name, *upper_bound_parts]),
    )


def _describe_unknown_field(location: Location) -> InputError:
    names = list(get_fields_at(location[:-1]))
    if suggestions := get_close_matches(str(location[-1])[:MAX_FIELD_LENGTH], names, n=1):
        return InputError("", _("Unknown field. Did you mean {name}?"), name=suggestions[0])
    if names:
        return InputError("", _("Unknown field. The valid fields are {names}."), names=", ".join(names))
    return InputError("", _("Unknown field. Remove it."))


def _get_input_path(entry: PydanticError, raw_input: Any) -> list[str]:
    """Return the entry's location as a path in the input, without the variant tags that pydantic inserts."""
    location = entry["loc"]
    if raw_input is None:
        return [
            str(part) for index, part in enumerate(location) if part not in get_variants_at(location[:index])
        ]
    path = []
    for index, part in enumerate(location, 1):
        in_object = isinstance(raw_input, dict) and part in raw_input
        if in_object and raw_input.get("kind") == part and part in get_variants_at(location[: index - 1]):
            continue  # the kind "surface" has a field of the same name
        if in_object or (isinstance(raw_input, list | tuple) and part in range(len(raw_input))):
            raw_input = raw_input[part]
            path.append(str(part))
        elif index == len(location) and entry["type"] in ("missing", "extra_forbidden"):
            path.append(str(part))
    return path
