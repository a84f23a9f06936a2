import json

import numpy as np
import pytest
import safetensors.numpy
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from glassnet.app.runs.tensor_file import DTYPES, decode_tensors, encode_tensors

NAMED_ARRAYS = st.dictionaries(
    st.text("ab.é中", min_size=1, max_size=4),
    arrays(st.sampled_from(list(DTYPES.values())), array_shapes(min_dims=0, min_side=0, max_side=3)),
    max_size=5,
)


def describe_arrays(named_arrays):
    return {name: (array.dtype, array.shape, array.tobytes()) for name, array in named_arrays.items()}


@settings(max_examples=60, derandomize=True, deadline=None)
@given(NAMED_ARRAYS)
def test_format_agrees_with_the_safetensors_package_in_both_directions(named_arrays):
    metadata = {"note": '"中"'}
    assert describe_arrays(safetensors.numpy.load(encode_tensors(named_arrays, metadata))) == describe_arrays(
        named_arrays
    )
    decoded_arrays, decoded_metadata = decode_tensors(safetensors.numpy.save(named_arrays, metadata))
    assert (describe_arrays(decoded_arrays), decoded_metadata) == (describe_arrays(named_arrays), metadata)


def test_transposed_array_is_written_in_row_major_order():
    array = np.arange(6.0).reshape(2, 3).T
    assert safetensors.numpy.load(encode_tensors({"a": array}, {}))["a"].tolist() == array.tolist()


VALID_ENTRY = {"dtype": "F32", "shape": [2], "data_offsets": [0, 8]}


@pytest.mark.parametrize(
    "header",
    [
        [],
        {"a": VALID_ENTRY},
        {"__metadata__": {"note": 1}, "a": VALID_ENTRY},
        {"__metadata__": {}},
        {"__metadata__": {}, "a": VALID_ENTRY, "b": VALID_ENTRY},
        *(
            {"__metadata__": {}, "a": VALID_ENTRY | changes}
            for changes in [
                {"dtype": "O"},
                {"shape": [-1]},
                {"shape": [10**30]},
                {"shape": ["a", 10**12]},
                {"shape": [[1], [2]]},
                {"shape": "ab"},
                {"shape": [2.0]},
                {"data_offsets": []},
            ]
        ),
    ],
)
def test_malformed_header_raises_value_error(header):
    header_json = json.dumps(header).encode()
    with pytest.raises(ValueError, match=r"\w"):
        decode_tensors(len(header_json).to_bytes(8, "little") + header_json + bytes(8))
