"""Field types that hold a large value as JSON text instead of as Python objects.

Millions of floats take a second to pickle, compare or serialize, and the interpreter cannot switch tasks
meanwhile. As text, each of these operations is one memory copy.
"""

import re
from collections.abc import Iterator
from hashlib import blake2b
from itertools import batched
from secrets import token_hex
from typing import Any, ClassVar, Self

import numpy as np
from pydantic import GetCoreSchemaHandler
from pydantic_core import CoreSchema, PydanticSerializationError, core_schema, from_json, to_json

from .arrays import Array, read_numbers
from .errors import InputError
from .i18n import _

INVALID_JSON_MESSAGE = _("Send valid JSON. Check its brackets, commas and double quotes.")
_PLACEHOLDER_PREFIX = token_hex(16)  # random, so that no user's string is mistaken for a placeholder
_PLACEHOLDER_PATTERN = re.compile(rf'"{_PLACEHOLDER_PREFIX}(\d+)"'.encode())


class RawJson:
    """Any JSON value. A model validates and serializes it as a value of `json_type`."""

    json_type: ClassVar[Any] = Any

    def __init__(self, value: Any) -> None:
        try:
            self.text = to_json(value, fallback=lambda array: array.tolist())
        except AttributeError, PydanticSerializationError, ValueError:
            raise InputError("", INVALID_JSON_MESSAGE) from None

    @classmethod
    def from_text(cls, text: bytes) -> Self:
        """Wraps `text`, which must be valid JSON. A `NumberArray` cannot be created this way."""
        value = cls(None)
        value.text = text
        return value

    def load(self) -> Any:
        try:
            return from_json(self.text)
        except ValueError:  # the parser has a lower nesting limit than the serializer
            raise InputError("", INVALID_JSON_MESSAGE) from None

    def __eq__(self, other: object) -> bool:
        return isinstance(other, RawJson) and self.text == other.text

    def __hash__(self) -> int:
        return hash(self.text)

    def __repr__(self) -> str:
        return self.text.decode()

    @classmethod
    def __get_pydantic_core_schema__(cls, source: Any, handler: GetCoreSchemaHandler) -> CoreSchema:
        def validate(value: Any, validate_json_type: core_schema.ValidatorFunctionWrapHandler) -> RawJson:
            return value if isinstance(value, cls) else cls(validate_json_type(value))

        def serialize(value: RawJson, info: core_schema.SerializationInfo[Any]) -> Any:
            return info.context.add(value) if isinstance(info.context, _Placeholders) else value.load()

        return core_schema.no_info_wrap_validator_function(
            validate,
            handler.generate_schema(cls.json_type),
            serialization=core_schema.plain_serializer_function_ser_schema(serialize, info_arg=True),
        )


class RawJsonList(RawJson):
    json_type = list[Any]


class RawJsonObject(RawJson):
    json_type = dict[str, Any]


class NumberArray(RawJsonList):
    """Rectangular nested lists of numbers. Equality compares values, so 1 equals 1.0."""

    def __init__(self, value: Any) -> None:
        array = read_numbers(value, "")
        super().__init__(value)
        self.shape = array.shape
        self.minimum, self.maximum = (float(array.min()), float(array.max())) if array.size else (0.0, 0.0)
        self._digest = blake2b(array + 0.0, digest_size=16).digest()  # the addition turns -0.0 into 0.0

    def to_array(self) -> Array:
        if 0 in self.shape:
            return np.empty(self.shape)
        # One flat list is several times as fast to parse and convert as nested lists.
        return np.array(from_json(b"[%b]" % self.text.translate(None, b"[]")), np.float64).reshape(self.shape)

    # A notebook can read these values from a spec as it would read nested lists.
    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.array(self.load(), dtype)

    def __len__(self) -> int:
        return int(self.shape[0])

    def __iter__(self) -> Iterator[Any]:
        return iter(self.load())

    def __getitem__(self, index: int | slice) -> Any:
        return self.load()[index]

    def __eq__(self, other: object) -> bool:
        if isinstance(other, list):
            return bool(self.load() == other)
        return isinstance(other, NumberArray) and (self.shape, self._digest) == (other.shape, other._digest)

    def __hash__(self) -> int:
        return hash(self._digest)


class JsonChunks:
    """One JSON value as consecutive pieces of text, which `dump_json_chunks` outputs unchanged."""

    def __init__(self, chunks: list[bytes]) -> None:
        self.chunks = chunks


class _Placeholders:
    def __init__(self) -> None:
        self.chunk_lists: list[list[bytes]] = []

    def add(self, value: Any) -> Any:
        """Returns the placeholder for a `RawJson` or `JsonChunks`, or the lists for a NumPy array."""
        if not isinstance(value, RawJson | JsonChunks):
            return value.tolist()
        self.chunk_lists.append([value.text] if isinstance(value, RawJson) else value.chunks)
        return f"{_PLACEHOLDER_PREFIX}{len(self.chunk_lists) - 1}"


def dump_json(value: Any, include: set[str] | None = None) -> bytes:
    return b"".join(dump_json_chunks(value, include))


def dump_json_chunks(value: Any, include: set[str] | None = None) -> list[bytes]:
    """Serializes `value`. The text of each `RawJson` in it becomes a chunk, without being parsed or copied.

    NaN and infinity become null. `include` selects top-level fields.
    """
    placeholders = _Placeholders()
    text = to_json(
        value, include=include, inf_nan_mode="null", fallback=placeholders.add, context=placeholders
    )
    if not placeholders.chunk_lists:
        return [text]
    first_chunk, *parts = _PLACEHOLDER_PATTERN.split(text)
    chunks = [first_chunk]
    for index, following_text in batched(parts, 2, strict=True):
        chunks += [*placeholders.chunk_lists[int(index)], following_text]
    return chunks
