"""The base class of all datasets."""

from collections.abc import Sequence
from math import isnan, prod
from typing import Annotated, Any, ClassVar, NamedTuple, Self

import numpy as np
from numpy.random import Generator
from pydantic import model_validator

from ..arrays import MAX_MAGNITUDE, Array, Shape, read_numbers
from ..definition import Definition, define_setting
from ..errors import InputError, abbreviate
from ..i18n import _
from ..tables.table import Column
from ..tables.values import parse_value
from .input_features import INPUT_FEATURES, InputName, list_available_inputs

SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")

TestFraction = Annotated[
    float,
    define_setting(
        _("Test split"),
        _("The fraction of the examples held out as the test set, which training never sees."),
        (0, 0.9),
        ge=0,
        lt=1,
    ),
]
ValidationFraction = Annotated[
    float,
    define_setting(
        _("Validation split"),
        _("The fraction of the examples held out for choosing hyperparameters and for early stopping."),
        (0, 0.4),
        ge=0,
        lt=1,
    ),
]
Standardize = Annotated[
    bool,
    define_setting(_("Standardize"), _("Shift and scale each input to mean 0 and standard deviation 1.")),
]


class DatasetInfo(NamedTuple):
    """Metadata that is available without loading the examples. Either `classes` or `targets` is nonzero."""

    count: int  # type: ignore[assignment]
    shape: Shape
    classes: int = 0
    targets: int = 0


class Dataset(Definition):
    tag, default_variant = "name", "spiral"
    menu_order = (
        *("circle", "xor", "gauss", "spiral", "moons", "checkerboard", "blobs", "rings", "sides"),
        *("slant", "bend", "hoop", "coil"),
        *("plane", "hills", "sine", "parabola", "stairs", "chirp", "drawn"),
        *("inline", "drawn_points", "drawn_curve"),
        *("digits", "mnist", "fashion", "first_bit"),
        *("iris", "wine", "penguins", "upload"),
    )
    scales_targets: ClassVar[bool] = False  # whether `standardize` also applies to regression targets
    # The plotted target range. None uses the range of the data.
    value_range: ClassVar[tuple[float, float] | None] = None
    test_share: TestFraction = 0.5
    validation_share: ValidationFraction = 0.0
    standardize: Standardize = True
    inputs: tuple[InputName, ...] | None = None  # None passes each example to the network unchanged

    @property
    def info(self) -> DatasetInfo:
        raise NotImplementedError

    def load_examples(self, random: Generator) -> tuple[Array, Array]:
        """Returns x as `(count, *shape)`, and y as `(count,)` class indices or `(count, targets)` values."""
        raise NotImplementedError

    def compute_extent(self, x: Array) -> Array:
        """Returns the lower and upper plot limit for each coordinate of the points `x`."""
        low, high = x.min(axis=0), x.max(axis=0)
        margin = np.where(high > low, (high - low) / 10, np.maximum(1, np.abs(high) / 10))
        return np.stack([low - margin, high + margin], axis=1)

    def read_examples(self, x: Any) -> Array:
        """Validates examples that a caller provides, and converts them to an array."""
        rows = read_numbers(x, "x")
        if rows.shape[1:] != self.info.shape:
            error_message = _(
                "Expected a list of examples, each of shape {shape}. Received shape {received}."
            )
            raise InputError("x", error_message, shape=list(self.info.shape), received=list(rows.shape))
        return rows

    def read_value(self, index: int, value: Any) -> float:
        """Parses the value of column `index`, given as a number or as text."""
        column = Column(
            name=self.column_names[index], type="number", missing_count=0, distinct=1, levels=(), is_id=False
        )
        if isnan(number := parse_value(value, column, "point")) or abs(number) > MAX_MAGNITUDE:
            error_message = _("Expected a number for “{name}”. Received “{received}”.")
            raise InputError("x", error_message, name=column.name, received=abbreviate(value))
        return number

    def format_value(self, index: int, value: float) -> str | float:
        """Formats a value of column `index` for export to a file."""
        return "" if isnan(value) else value

    def format_editable_value(self, index: int, value: float) -> str | float:
        """Returns text that `read_value` can parse, or the level index for a categorical column."""
        cell = self.format_value(index, value)
        return cell if self.levels[index] or isinstance(cell, str) else f"{cell:.10g}"

    @property
    def is_shared(self) -> bool:
        """Whether the dataset is large enough that all runs share one copy."""
        return False

    @property
    def dropped_row_count(self) -> int:
        """The number of source rows that are excluded because of missing values."""
        return 0

    @property
    def partition_key(self) -> object:
        """A key that is compared to detect test-set leakage after a spec edit.

        If two datasets have equal keys, an example that is in both has the same index in both.
        """
        return self.info.count

    @property
    def test_count(self) -> int:
        return min(round(self.info.count * self.test_share), max(0, self.info.count - 1))

    @property
    def validation_count(self) -> int:
        available_count = max(0, self.info.count - self.test_count - 1)
        return min(round(self.info.count * self.validation_share), available_count)

    @property
    def train_count(self) -> int:
        return self.info.count - self.test_count - self.validation_count

    @property
    def part_counts(self) -> dict[str, int]:
        """The number of examples in each nonempty part, in the order of `EncodedInputs`.

        "train" is always included.
        """
        counts = {"train": self.train_count, "test": self.test_count, "validation": self.validation_count}
        return {part: count for part, count in counts.items() if count or part == "train"}

    @property
    def clips_near_constant(self) -> bool:
        """Whether standardization clips nearly constant inputs. See `Split`."""
        return False

    @property
    def input_shape(self) -> Shape:
        return (len(self.inputs),) if self.inputs else self.info.shape

    @property
    def available_inputs(self) -> list[InputName]:
        """The valid values of `inputs`."""
        return list_available_inputs(self.info.shape)

    @property
    def column_names(self) -> list[str]:
        """One name for each value of an example."""
        return [f"x{k + 1}".translate(SUBSCRIPTS) for k in range(prod(self.info.shape))]

    @property
    def levels(self) -> Sequence[Sequence[str]]:
        """The category names of each column. Empty for a numeric column."""
        return [()] * prod(self.info.shape)

    @property
    def input_names(self) -> list[str]:
        return [INPUT_FEATURES[name].label for name in self.inputs] if self.inputs else self.column_names

    @property
    def target_names(self) -> list[str]:
        count = self.info.targets
        return [f"y{k + 1}".translate(SUBSCRIPTS) for k in range(count)] if count > 1 else ["y"]

    @property
    def class_labels(self) -> list[str]:
        return [str(label) for label in range(self.info.classes)]

    def compute_features(self, x: Array) -> Array:
        return (
            np.stack([INPUT_FEATURES[name].compute(x.T) for name in self.inputs], axis=1)
            if self.inputs
            else x
        )

    @model_validator(mode="after")
    def _validate_split_fractions(self) -> Self:
        if self.test_share + self.validation_share >= 1:
            error_message = _(
                "The validation and test splits add up to {total}, and must stay below 100%. No examples"
                " would be left for training. Lower the validation split or the test split."
            )
            raise InputError(
                "validation_share", error_message, total=f"{self.test_share + self.validation_share:.0%}"
            )
        return self

    @model_validator(mode="after")
    def _validate_inputs(self) -> Self:
        # `available_inputs` is read before the early return, because reading it also validates the examples.
        available_names = self.available_inputs
        if self.inputs is None:
            return self
        if not available_names:
            raise InputError("inputs", _("Omit this field: input features apply only to 1-D and 2-D points."))
        if not 0 < len(self.inputs) == len(set(self.inputs) & set(available_names)):
            raise InputError(
                "inputs", _("Choose at least one of {names}, each once."), names=", ".join(available_names)
            )
        return self
