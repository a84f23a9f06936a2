"""Access to the files that generate.py recorded."""

import json
from pathlib import Path

import pytest

RECORDINGS_DIRECTORY = Path(__file__).with_name("release_0_1_0")


def read_recording(name):
    return json.loads((RECORDINGS_DIRECTORY / f"{name}.json").read_text("utf-8"))


def assert_contains(actual, expected, path=""):
    """Assert that `actual` has every value in `expected`.

    Extra fields and CPU-dependent rounding are allowed.
    """
    if isinstance(expected, dict):
        for key, value in expected.items():
            assert key in actual or value is None, f"{path}.{key} is missing"
            assert_contains(actual.get(key), value, f"{path}.{key}")
    elif isinstance(expected, list):
        assert len(actual) == len(expected), path
        for index, value in enumerate(expected):
            assert_contains(actual[index], value, f"{path}.{index}")
    elif isinstance(expected, float):
        assert actual == pytest.approx(expected, rel=1e-8, abs=1e-12), path
    else:
        assert actual == expected, path
