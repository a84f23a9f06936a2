"""The names that a lesson may list in `controls`: the `data-control` values of its labs."""

from collections.abc import Iterator
from difflib import get_close_matches

from pydantic import BaseModel

from glassnet.core.errors import InputError
from glassnet.core.i18n import _
from glassnet.core.runs.comparison import Comparison

from ..field_metadata import list_field_models
from ..labs import LABS_BY_PATH
from ..template_search import find_in_templates
from .config import LessonConfig

MAX_PATH_DEPTH = 3  # container layers nest recursively


def list_control_names(lab: str, spec_types: set[type[BaseModel]]) -> set[str]:
    entry = LABS_BY_PATH[lab]
    names = {*find_in_templates(entry.page_name, r'data-control="([\w.-]+)"'), *entry.script_controls}
    return names.union(*(iter_field_paths(spec_type, MAX_PATH_DEPTH) for spec_type in spec_types))


def iter_field_paths(model: type[BaseModel], depth: int) -> Iterator[str]:
    for name, field in model.model_fields.items():
        yield (path := field.alias or name)
        for child_model in list_field_models(field) if depth > 1 else ():
            yield from (f"{path}.{child_path}" for child_path in iter_field_paths(child_model, depth - 1))


def check_controls(config: LessonConfig) -> None:
    """Raise `InputError` if an entry of `config.controls` is neither a control's dotted path nor a prefix of
    one.
    """
    if not config.controls:
        return
    specs = [preset.spec for preset in config.presets.values() if preset.spec]
    runs = [run for spec in specs for run in (spec.runs if isinstance(spec, Comparison) else [spec])]
    spec_types: set[type[BaseModel]] = {type(run) for run in runs}
    valid_names = set[str]().union(
        *(list_control_names(lab, spec_types) for lab in map(config.get_preset_lab, config.presets))
    )
    for index, name in enumerate(config.controls):
        if not any(f"{control_name}.".startswith(f"{name}.") for control_name in valid_names):
            suggestions = get_close_matches(name, valid_names, n=3) or sorted(
                {control_name.split(".")[0] for control_name in valid_names}
            )
            error_message = _("Unknown name {name}. Choose one of {names}.")
            raise InputError(f"controls.{index}", error_message, name=name, names=", ".join(suggestions))
