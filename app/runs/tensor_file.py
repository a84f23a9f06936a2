"""Reads and writes the safetensors format, for frames and checkpoint files.

The `safetensors` package has no WebAssembly build, and this module also runs in the browser engine.
"""

from collections.abc import Mapping
from math import prod
from typing import Any

import numpy as np
from pydantic_core import from_json

from glassnet.core.arrays import Array
from glassnet.core.raw_json import JsonChunks, dump_json_chunks

LENGTH_BYTES = 8  # the header's length is a little-endian unsigned 64-bit integer
METADATA_KEY = "__metadata__"
MAX_AXIS_COUNT = 8
DTYPES: dict[str, np.dtype[Any]] = {
    "F64": np.dtype("<f8"),
    "F32": np.dtype("<f4"),
    "I64": np.dtype("<i8"),
    "I32": np.dtype("<i4"),
    "U8": np.dtype("u1"),
    "BOOL": np.dtype("?"),
}
_DTYPE_NAMES = {dtype: name for name, dtype in DTYPES.items()}


def encode_tensors(arrays: Mapping[str, Array], metadata: Mapping[str, str | list[bytes]]) -> bytes:
    """A value of `metadata` is a string, or the result of `dump_json_chunks`, which is faster if large."""
    strings = {
        key: value if isinstance(value, str) else _quote_json(value) for key, value in metadata.items()
    }
    header: dict[str, object] = {METADATA_KEY: strings}
    buffers, offset = [], 0
    # With the widest types first, every array starts at a multiple of its item size.
    for name, array in sorted(arrays.items(), key=lambda item: -item[1].itemsize):
        end_offset = offset + array.nbytes
        header[name] = {
            "dtype": _DTYPE_NAMES[array.dtype],
            "shape": array.shape,
            "data_offsets": (offset, end_offset),
        }
        buffers.append(array.tobytes())
        offset = end_offset
    header_chunks = dump_json_chunks(header)
    length = sum(map(len, header_chunks))
    padding = b" " * (-length % LENGTH_BYTES)
    return b"".join(
        [(length + len(padding)).to_bytes(LENGTH_BYTES, "little"), *header_chunks, padding, *buffers]
    )


def _quote_json(chunks: list[bytes]) -> JsonChunks:
    """Return the JSON string whose value is the JSON text in `chunks`, which has no control characters."""
    escaped_chunks = (chunk.replace(b"\\", b"\\\\").replace(b'"', b'\\"') for chunk in chunks)
    return JsonChunks([b'"', *escaped_chunks, b'"'])


def decode_tensors(data: bytes) -> tuple[dict[str, Array], dict[str, str]]:
    """Return read-only views of the arrays in `data`, and its metadata.

    Raises `ValueError` if `data` is malformed. The arrays must cover the data section without overlap, so
    their total size never exceeds that of `data`.
    """
    offset = LENGTH_BYTES + int.from_bytes(data[:LENGTH_BYTES], "little")
    data_start, arrays = offset, {}
    try:
        header = from_json(data[LENGTH_BYTES:offset])
        metadata = dict(header.pop(METADATA_KEY))
        for name, entry in sorted(header.items(), key=lambda item: item[1]["data_offsets"]):
            dtype, shape = DTYPES[entry["dtype"]], entry["shape"]
            is_shape_valid = len(shape) <= MAX_AXIS_COUNT and min(shape, default=0) >= 0
            if not is_shape_valid or entry["data_offsets"][0] != offset - data_start:
                raise ValueError(f"Array {name!r} has an invalid shape or offset.")
            arrays[name] = np.frombuffer(data, dtype, prod(shape), offset).reshape(shape)
            offset += arrays[name].nbytes
    except (AttributeError, LookupError, OverflowError, TypeError) as error:
        raise ValueError("The safetensors header is malformed.") from error
    if offset != len(data) or not all(isinstance(value, str) for value in metadata.values()):
        raise ValueError("The safetensors header does not describe the data.")
    return arrays, metadata
