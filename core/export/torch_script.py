"""Exports a trained network as a self-contained PyTorch script."""

import json
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ..arrays import Array
from ..data.dataset import Dataset
from ..data.input_features import INPUT_FEATURES
from ..data.tabular import Tabular
from ..errors import InputError
from ..i18n import _
from ..runs.network_spec import NetworkSpec
from ..runs.spec import Spec
from ..runs.state import State
from ..tables.dates import SECONDS_PER_YEAR
from ..tables.values import list_numeric_markers
from .methods import translate_class
from .torch_modules import list_required_helpers, render_sequential

if TYPE_CHECKING:
    from jinja2 import Template

OUTPUT_EXPRESSIONS = {
    "sigmoid": "a.sigmoid()",
    "softmax": "a.softmax(dim=1)",
    "tanh": "a.tanh()",
    "linear": "a",
}


def render_pytorch_script(spec: Spec, state: State) -> str:
    """Returns the script's source.

    User-provided text, such as a column name, is inserted only as a Python literal.
    """
    if not isinstance(spec, NetworkSpec):
        raise InputError("kind", _("This kind of run cannot be exported as a script. Export its weights."))
    if not spec.data.info.count:
        raise InputError("data.points", _("The drawing is empty. Draw some points first."))
    data, split, model_source = spec.data, spec.split, render_sequential(spec.layout.places)
    levels = list(data.levels) if len(data.info.shape) == 1 else []
    is_table = isinstance(data, Tabular)
    sample_medians = np.median(split.impute(split.x[split.train_sample]), axis=0).tolist() if levels else []
    scaling = {"mean": split.mean, "deviation": split.deviation} if data.standardize else {}
    if split.bounds:
        scaling |= {"low": split.bounds[0], "high": split.bounds[1]}
    if isinstance(data, Tabular) and data.missing == "impute":
        scaling["medians"] = split.feature_medians
    if np.ndim(split.y_mean):
        scaling |= {"target_mean": split.y_mean, "target_deviation": split.y_deviation}
    return load_template().render(
        spec=spec,
        epoch=state.clock.epoch,
        model=model_source,
        helpers=list_required_helpers(model_source),
        is_random=spec.shuffle or "Dropout" in model_source,
        columns=data.column_names if is_table else None,
        levels=[list(column_levels) for column_levels in levels] if is_table else None,
        **describe_columns(data),
        classes=data.class_labels if is_table else list(range(data.info.classes)),
        example=[
            column_levels[0] if column_levels else float(f"{x:.4g}")
            for column_levels, x in zip(levels, sample_medians, strict=True)
        ],
        inputs=[INPUT_FEATURES[name].pytorch for name in data.inputs or ()],
        output=OUTPUT_EXPRESSIONS[spec.output],
        **describe_training(spec, state),
        scaling={name: serialize_array(array) for name, array in scaling.items()},
        weights={name: serialize_array(array) for name, array in get_effective_weights(spec, state).items()},
    )


def describe_columns(data: Dataset) -> dict[str, Any]:
    """Returns the template variables for parsing a table's row: date columns, missing-value markers and
    indicators.
    """
    columns = data.selected_columns[:-1] if isinstance(data, Tabular) else []
    notation = data.table.outline.reading.decimal if isinstance(data, Tabular) else "point"
    markers = [[*c.markers, *list_numeric_markers(c.markers, c.decimal or notation)] for c in columns]
    return {
        "markers": markers,
        "date_columns": [index for index, column in enumerate(columns) if column.type == "date"],
        "indicated_columns": data.indicated_columns if isinstance(data, Tabular) else [],
        "seconds_per_year": SECONDS_PER_YEAR,
    }


def describe_training(spec: NetworkSpec, state: State) -> dict[str, Any]:
    """Returns the template variables that let the script's `train` take the same next steps as the run."""
    continuation = spec.get_continuation_state(state)
    arrays, clock = continuation.arrays, continuation.clock
    initial_optimizer_state, layout = spec.optimizer.create_initial_state(arrays["theta"]), spec.layout
    return {
        "clock": clock._asdict() | {"draws": 0},
        "optimizer": translate_class(spec.optimizer, "update"),
        "schedule": translate_class(spec.schedule, "compute_factor"),
        "constructors": [type(item).__name__ for item in (spec.optimizer, spec.schedule)],
        "memory": {
            name: serialize_array(arrays.get(name, zeros)) for name, zeros in initial_optimizer_state.items()
        },
        "parameter_names": [name for name, slot in layout.slots.items() if slot.store == "theta"],
        "silenced": [
            (f"{layout.places[layout.dense_indices[item.layer + 1]].name}.weight", item.unit)
            for item in spec.silenced
        ],
    }


def get_effective_weights(spec: Spec, state: State) -> dict[str, Array]:
    """Returns the weights, with the outgoing weights of ablated (`silenced`) units set to zero."""
    if isinstance(spec, NetworkSpec):
        return spec.get_named_arrays({**state.arrays, "theta": state.arrays["theta"] * spec.ablation_mask})
    return spec.get_weights(state)


def serialize_array(array: Any) -> str:
    """Returns `array` as JSON. Values are converted through strings, so that a float32 is written with no
    spurious digits.
    """
    return json.dumps(array.astype("S24").astype(float).tolist())


@cache
def load_template() -> Template:
    from jinja2 import Environment, StrictUndefined  # not in the browser's runtime

    jinja = Environment(undefined=StrictUndefined, trim_blocks=True, keep_trailing_newline=True)
    jinja.filters["literal"] = repr
    return jinja.from_string(Path(__file__).with_name("script.py.jinja").read_text("utf-8"))
