import json
import pickle

import numpy as np
import pytest

from glassnet.core import Run
from glassnet.core.definition import Model
from glassnet.core.raw_json import NumberArray, RawJsonObject, dump_json


class Document(Model):
    numbers: NumberArray
    options: RawJsonObject


DOCUMENT = {
    "numbers": [[1, 2.5], [-3, 1e-7]],
    "options": {"text": 'a "quote", a \\ and 汉字', "list": [None]},
}


def test_every_serializer_returns_the_original_document():
    document = pickle.loads(pickle.dumps(Document(**DOCUMENT)))
    assert document.model_dump() == json.loads(document.model_dump_json()) == DOCUMENT
    nested = [document, {"raw": document.numbers, "array": np.array([1, np.nan])}]
    assert json.loads(dump_json(nested)) == [DOCUMENT, {"raw": DOCUMENT["numbers"], "array": [1, None]}]


def test_dump_json_does_not_parse_the_text(monkeypatch):
    document = Document(**DOCUMENT)
    monkeypatch.setattr(NumberArray, "load", pytest.fail)
    assert document.numbers.text in dump_json(document)


def test_number_arrays_are_compared_by_shape_and_value():
    assert NumberArray([1, 0]) == NumberArray([1.0, -0.0])
    assert NumberArray([1, 0]) not in (NumberArray([1, 2]), NumberArray([[1, 0]]))


def test_number_array_accepts_a_numpy_array():
    array = np.arange(6, dtype=np.float32).reshape(3, 2)
    np.testing.assert_array_equal(Document(numbers=array, options={}).numbers.to_array(), array)


def test_inline_data_and_weights_of_a_spec_read_like_lists():
    data = {"name": "inline", "task": "classification", "x": [[0, 1], [1, 0]], "y": [0, 1], "test_share": 0}
    run = Run({"kind": "network", "data": data, "layers": [], "weights": {"0.weight": [[1, 2]]}})
    spec = run.spec
    assert (spec.data.y, len(spec.data.x), spec.weights["0.weight"][0]) == ([0, 1], 2, [1, 2])
    assert np.array(spec.data.x).tolist() == list(spec.data.x) == data["x"]
    assert run.predict(spec.data.x).tolist() == run.predict(data["x"]).tolist()
