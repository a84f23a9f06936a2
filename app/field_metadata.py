"""Field metadata of the definitions, for the catalog and for validation error messages."""

from collections.abc import Mapping, Sequence
from typing import Any, get_args

from pydantic import BaseModel
from pydantic.fields import FieldInfo

from glassnet.core.definition import Definition
from glassnet.core.runs.spec import Spec

Location = Sequence[str | int]  # a pydantic error location: ("network", "layers", 0, "dense", "units")


def get_field_bounds(field: FieldInfo) -> dict[str, float]:
    keys = "ge", "gt", "le", "lt"
    return {
        key: getattr(constraint, key)
        for constraint in field.metadata
        for key in keys
        if hasattr(constraint, key)
    }


def get_fields_at(location: Location) -> Mapping[str, FieldInfo]:
    """Return the fields of the model at `location`, or an empty mapping if it is not inside a spec."""
    model = _find_model_at(location)
    return {field.alias or name: field for name, field in model.model_fields.items()} if model else {}


def get_variants_at(location: Location) -> Mapping[str, type[Definition]]:
    """Return the variants of the discriminated union at `location`.

    Outside a spec, these are the spec kinds.
    """
    return _get_variants(_find_model_at(location) or Spec)


def list_field_models(field: FieldInfo) -> list[type[BaseModel]]:
    """Return the models that `field` can hold: every variant of a family, one model, or none."""
    model = _find_model_in_annotation(field.annotation)
    return list(_get_variants(model).values() or [model]) if model else []


def _get_variants(model: type[BaseModel]) -> Mapping[str, type[Definition]]:
    return model.get_variants() if issubclass(model, Definition) and Definition in model.__bases__ else {}


def _find_model_at(location: Location) -> type[BaseModel] | None:
    model: type[BaseModel] | None = None
    for part in (part for part in location if isinstance(part, str)):
        if variants := _get_variants(model or Spec):
            model = variants.get(part)
        elif model:
            field = model.model_fields.get(part)
            model = _find_model_in_annotation(field.annotation) if field else None
    return model


def _find_model_in_annotation(annotation: Any) -> type[BaseModel] | None:
    if arguments := get_args(annotation):
        return next(filter(None, map(_find_model_in_annotation, arguments)), None)
    return annotation if isinstance(annotation, type) and issubclass(annotation, BaseModel) else None
