"""A parsed table: its `Outline` (column metadata and a preview), which is small, and its values, which may be
large.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np
from pydantic import ConfigDict, Field

from ..arrays import Array
from ..definition import Model

MAX_FILE_BYTES = 128 * 2**20
MAX_ROW_COUNT = 1_000_000
MAX_COLUMN_COUNT = 1000
MAX_CELL_COUNT = 10_000_000
MAX_LEVEL_COUNT = 256  # for a one-hot encoded input or a classification target
MAX_INFERRED_CLASS_COUNT = 10

Cell = float | str | None
Notation = Literal["point", "comma"]
DateOrder = Literal["day_first", "month_first"]
ColumnType = Literal["number", "category", "date", "text"]
Markers = Annotated[tuple[Annotated[str, Field(max_length=100)], ...], Field(max_length=50)]


class ColumnOverride(Model):
    type: ColumnType | None = Field(
        None, description="A cell that cannot be parsed as this type is a missing value."
    )
    missing: Markers | None = Field(
        None, description="Missing-value markers. For a categorical column, they replace the defaults."
    )


class ReadOptions(Model):
    """Options that resolve ambiguities in a file. Each is inferred from the file unless it is given."""

    header: bool | None = Field(None, description="Whether the first row is a header.")
    decimal: Notation | None = Field(None, description="The decimal mark: 1.5 or 1,5.")
    words: Literal["gaps", "categories"] | None = Field(
        None, description="How to parse text cells in a numeric column."
    )
    sheet: str | None = Field(None, description="The name of a workbook's sheet.", max_length=200)
    dates: DateOrder | None = Field(None, description="Whether 01/02/2024 is in February or in January.")
    missing: Markers = Field((), description="Additional missing-value markers, for every column.")
    columns: dict[str, ColumnOverride] = Field(default_factory=dict, max_length=MAX_COLUMN_COUNT)


class Column(Model):
    model_config = ConfigDict(validate_by_name=True, serialize_by_alias=True)

    name: str
    type: ColumnType
    missing_count: int = Field(
        validation_alias="gaps", serialization_alias="gaps", description="The number of missing values."
    )
    distinct: int
    levels: tuple[str, ...] | tuple[float, ...] = Field(
        description=f"The sorted distinct values, if there are at most {MAX_LEVEL_COUNT}."
    )
    is_id: bool = Field(description="Whether the column is a row identifier.")
    markers: tuple[str, ...] = Field((), description="The non-empty cells that were read as missing.")
    unit: str = Field("", description="The unit removed from each number, such as `kg`.")
    decimal: Notation | None = Field(None, description="The decimal mark of a column of numbers.")
    date_order: DateOrder | None = None

    @property
    def is_usable(self) -> bool:
        return self.distinct > 0 and (self.type in ("number", "date") or bool(self.levels))

    @property
    def has_integer_classes(self) -> bool:
        """Whether the column has a few distinct integers, which may be class labels."""
        has_few_values = self.type == "number" and 2 <= self.distinct <= MAX_INFERRED_CLASS_COUNT
        return has_few_values and all(float(level).is_integer() for level in self.levels)


class SkippedRow(Model):
    """A row without data: a title, a note, a total or a repeated header."""

    row: int
    text: str


class FormatInfo(Model):
    """The format with which a file was parsed."""

    header: bool
    decimal: Notation
    encoding: str | None = None
    delimiter: str | None = None
    sheet: str | None = None
    sheets: tuple[str, ...] = ()
    skipped: tuple[SkippedRow, ...] = Field((), description="The first few skipped rows.")
    skipped_count: int = 0


class Outline(Model):
    rows: int
    columns: tuple[Column, ...]
    preview: tuple[tuple[Cell, ...], ...]
    reading: FormatInfo
    last_rows: tuple[tuple[Cell, ...], ...] = ()  # excluding those in `preview`


@dataclass(frozen=True, eq=False)
class Table:
    """A table's outline and values.

    Validating a spec needs only `outline` and `missing_mask`, so a server can leave `cells` on disk.
    """

    outline: Outline
    missing_mask: bytes  # the missing-value mask: for each column, one bit per row
    cells: bytes | None = None  # for each column, one float64 per row: a number, a year or a level index

    @classmethod
    def from_columns(cls, outline: Outline, columns: Sequence[Array]) -> Table:
        missing_mask = b"".join(np.packbits(np.isnan(values)).data for values in columns)
        return cls(
            outline, missing_mask, b"".join(np.ascontiguousarray(values, "<f8").data for values in columns)
        )

    @property
    def values(self) -> Array:
        """The cells as a `(columns, rows)` array, with NaN for missing values."""
        assert self.cells is not None
        return np.frombuffer(self.cells, "<f8").reshape(-1, self.outline.rows)

    def find_complete_rows(self, columns: list[int]) -> Array:
        """A mask of the rows that have no missing value in any of `columns`."""
        bits = np.frombuffer(self.missing_mask, np.uint8).reshape(len(self.outline.columns), -1)
        return np.unpackbits(np.bitwise_or.reduce(bits[columns]), count=self.outline.rows) == 0
