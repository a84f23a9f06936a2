"""Pickles objects that contain many small arrays. `pickle.loads` reads the result."""

import copyreg
from io import BytesIO
from pickle import HIGHEST_PROTOCOL, PickleBuffer, Pickler
from typing import Any

import numpy as np


def _reduce_array(array: np.ndarray[Any, Any]) -> Any:
    """Reduce `array` to a call of its constructor.

    NumPy's own reducer also pickles a `dtype` object, which takes several times as long as a small array.
    """
    if array.dtype.kind not in "biuf" or not array.flags.c_contiguous:
        return array.__reduce_ex__(HIGHEST_PROTOCOL)
    return np.ndarray, (array.shape, array.dtype.str, PickleBuffer(array))


class _ArrayPickler(Pickler):
    dispatch_table = copyreg.dispatch_table | {np.ndarray: _reduce_array}


def dump_object(value: object) -> bytes:
    stream = BytesIO()
    _ArrayPickler(stream, HIGHEST_PROTOCOL).dump(value)
    return stream.getvalue()
