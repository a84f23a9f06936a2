"""Maps a field's path in a document to its label in the interface."""

from typing import Any

from glassnet.core.i18n import _

from .field_metadata import Location, get_fields_at

# Labels for fields that are not declared with `define_setting` and so have no title. Callers translate them.
FIELD_LABELS = {
    "data": _("Data"),
    "inputs": _("Input features"),
    "columns": _("Input columns"),
    "points": _("Points"),
    "layers": _("Layers"),
    "optimizer": _("Optimizer"),
    "learning_rate": _("Learning rate"),
    "schedule": _("Learning-rate schedule"),
    "init": _("Initialization"),
    "penalty": _("Regularization"),
    "output": _("Output"),
    "loss": _("Loss"),
    "weights": _("Weights"),
    "silenced": _("Ablated units"),
    "kind": _("Lab"),
    "runs": _("Runs"),
    "target": _("Target"),
    "surface": _("Loss surface"),
    "start": _("Starting point"),
    "memories": _("Stored patterns"),
    "cue": _("Initial pattern"),
    "wanted": _("Target pattern"),
    "attempt": _("Corruption"),
    "cities": _("Cities"),
    "x": _("Input"),
    "y": _("Target"),
    "preset": _("Example"),
    "update_biases": _("Update biases"),
    "threshold": _("Threshold"),
    "inhibitory": _("Inhibitory"),
    "table": _("Truth table"),
    "input": _("Input"),
    "kernel": _("Kernel"),
    "size": _("Size"),
    "stride": _("Stride"),
    "padding": _("Padding"),
    "title": _("Title"),
    "goal": _("Goal"),
    "budget": _("Budget"),
}
STOP_CONDITION_LABEL = _("Stop condition")


def find_label(location: Location) -> str | None:
    """Return the label of the innermost field along `location` that has one, or None."""
    for depth in reversed(range(len(location))):
        name = str(location[depth])
        field = get_fields_at(location[:depth]).get(name)
        if field and field.title:
            return field.title
        if name == "target" and "data" not in location[:depth]:
            return STOP_CONDITION_LABEL
        if name in FIELD_LABELS:
            return FIELD_LABELS[name]
    return None


def convert_path_to_location(document: Any, path: str) -> Location:
    """Convert a dotted `path` in `document` to a pydantic error location, which also contains each variant's
    tag.
    """
    location: list[str | int] = []
    for part in path.split("."):
        if isinstance(document, dict):
            location += [document[tag] for tag in ("kind", "type", "name") if tag in document][:1]
            location.append(part)
            document = document.get(part)
        elif isinstance(document, list) and part.isdecimal() and int(part) < len(document):
            location.append(int(part))
            document = document[int(part)]
    return location
