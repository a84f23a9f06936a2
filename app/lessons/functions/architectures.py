"""Parameter and operation counts of the classic architectures."""

from typing import Any

from glassnet.core.labs.architectures.summary import ArchitectureName, summarize_architecture

from . import register_lesson_function


@register_lesson_function
def architecture(name: ArchitectureName) -> dict[str, Any]:
    """Return the REST route's summary, with `layers` keyed by name and `dense` holding the dense layers'
    totals.
    """
    summary = summarize_architecture(name).model_dump(mode="json")
    dense_rows = [row for row in summary["layers"] if row["type"] == "dense"]
    dense_totals = {key: sum(row[key] for row in dense_rows) for key in ("parameters", "multiply_adds")}
    return summary | {"layers": {row["name"]: row for row in summary["layers"]}, "dense": dense_totals}
