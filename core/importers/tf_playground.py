"""Converts TensorFlow Playground URLs to specs. The URL is only parsed, never fetched."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from math import isfinite
from typing import Any
from urllib.parse import parse_qsl
from zlib import crc32

from pydantic import Field

from ..definition import Model
from ..errors import InputError
from ..i18n import _
from ..runs.spec import Spec, read_spec

BOOLEAN_VALUES = {"true": True, "false": False}
CLASSIFICATION_DATASETS = {name: name for name in ("circle", "xor", "gauss", "spiral")}
REGRESSION_DATASETS = {"reg-plane": "plane", "reg-gauss": "hills"}
ACTIVATIONS = {"tanh": ["tanh"], "relu": ["relu"], "sigmoid": ["sigmoid"], "linear": []}
INPUT_FEATURES = {
    "x": "x1",
    "y": "x2",
    "xSquared": "x1_squared",
    "ySquared": "x2_squared",
    "xTimesY": "x1_x2",
    "sinX": "sin_x1",
    "sinY": "sin_x2",
}
# TensorFlow Playground's control names, mapped to their names in `?hide=`.
CONTROL_NAMES = {
    "playButton": "play",
    "stepButton": "step",
    "resetButton": "reset",
    "learningRate": "optimizer.learning_rate",
    "activation": "activation",
    "regularization": "penalty",
    "regularizationRate": "penalty",
    "problem": "problem",
    "dataset": "data.name",
    "percTrainData": "data.test_share",
    "noise": "data.noise",
    "batchSize": "batch_size",
    "numHiddenLayers": "depth",
    "showTestData": "show_test",
    "discretize": None,
} | {playground_name: f"input.{feature_name}" for playground_name, feature_name in INPUT_FEATURES.items()}


class PlaygroundImport(Model):
    spec: Spec
    hidden: list[str] = Field(
        description="The controls that the link hides, by their TensorFlow Playground names."
    )
    ignored: list[str] = Field(description="The settings that had no effect.")
    hide: list[str] = Field(description="The hidden controls, as values of a page's `?hide=` parameter.")
    show_test: bool


class UrlParameters:
    """The parameters in a URL's fragment.

    Reading a valid one removes it from `unread`, so that the rest can be reported as ignored.
    """

    def __init__(self, url: str) -> None:
        # Only `&amp;` is unescaped: unescaping all HTML entities would turn "&regDataset" into "®Dataset".
        fragment = url.strip().rpartition("#")[2].replace("&amp;", "&")
        self.unread = dict(parse_qsl(fragment, keep_blank_values=True))

    def read[T](self, key: str, parse: Callable[[str], T], default: T) -> T:
        with suppress(KeyError, ValueError):
            value = parse(self.unread[key])
            del self.unread[key]
            return value
        return default

    def read_choice[T](self, key: str, choices: Mapping[str, T]) -> T:
        return self.read(key, choices.__getitem__, next(iter(choices.values())))

    def read_boolean(self, key: str, default: bool = False) -> bool:
        return self.read(key, BOOLEAN_VALUES.__getitem__, default)

    def read_number(self, key: str, default: float, minimum: float, maximum: float) -> float:
        def parse(text: str) -> float:
            if not (isfinite(value := float(text)) and minimum <= value <= maximum):
                raise ValueError
            return value

        return self.read(key, parse, default)


def import_playground_url(url: str) -> PlaygroundImport:
    if "#" not in url and "=" not in url and "playground" not in url:
        raise InputError(
            "url", _("Paste the whole link from TensorFlow Playground, including everything after the #.")
        )
    parameters = UrlParameters(url if "#" in url or "://" not in url else "")
    hidden = [name for name in CONTROL_NAMES if parameters.read_boolean(f"{name}_hide")]
    show_test, spec = (
        parameters.read_boolean("showTestData"),
        read_spec(_build_spec_document(parameters, hidden)),
    )
    return PlaygroundImport(
        spec=spec,
        hidden=hidden,
        ignored=[key for key, value in parameters.unread.items() if value not in ("false", "")],
        hide=list(dict.fromkeys(filter(None, map(CONTROL_NAMES.get, hidden)))),
        show_test=show_test,
    )


def _build_spec_document(parameters: UrlParameters, hidden: list[str]) -> dict[str, Any]:
    is_regression = parameters.read_choice("problem", {"classification": False, "regression": True})
    classification_dataset, regression_dataset = (
        parameters.read_choice("dataset", CLASSIFICATION_DATASETS),
        parameters.read_choice("regDataset", REGRESSION_DATASETS),
    )
    inputs = [
        feature_name
        for key, feature_name in INPUT_FEATURES.items()
        if parameters.read_boolean(key, key in ("x", "y")) and key not in hidden
    ]
    if not inputs:
        raise InputError("url", _("This link disables every input feature. Add x=true to it."))
    noise = parameters.read_number("noise", 0, 0, float("inf"))
    data = {
        "name": regression_dataset if is_regression else classification_dataset,
        "size": 1200 if is_regression else 500,
        "noise": (50 if noise > 80 else noise) / 100,
        "test_share": (100 - parameters.read_number("percTrainData", 50, 1, 100)) / 100,
        "standardize": False,
        "inputs": inputs,
    }
    widths = parameters.read(
        "networkShape", lambda text: [int(width) for width in text.split(",") if width], [4, 2]
    )
    activation_layers = [{"type": name} for name in parameters.read_choice("activation", ACTIVATIONS)]
    penalty_name = parameters.read_choice("regularization", {"none": None, "L1": "l1", "L2": "l2"})
    regularization_rate = parameters.read_number("regularizationRate", 0, 0, 1e6)
    return {
        "kind": "network",
        "data": data,
        "layers": [
            layer for units in widths for layer in ({"type": "dense", "units": units}, *activation_layers)
        ],
        "output": "linear" if is_regression else "tanh",
        "loss": "squared",
        "optimizer": {
            "type": "sgd",
            "learning_rate": parameters.read_number("learningRate", 0.03, 1e-12, 1e3),
        },
        "penalty": {penalty_name: regularization_rate} if penalty_name else {},
        "init": {"type": "zero"}
        if parameters.read_boolean("initZero")
        else {"type": "uniform", "scale": 0.5, "bias": 0.1},
        "batch_size": int(parameters.read_number("batchSize", 10, 1, 1e6)),
        "shuffle": False,
        "seed": parameters.read("seed", lambda text: crc32(text.encode(errors="replace")), 0),
    }
