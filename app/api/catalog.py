"""Routes for the catalog, which lists every variant that a spec can select and is generated from the core's
definitions.
"""

from collections.abc import Iterator
from functools import cache
from inspect import get_annotations
from typing import Any, Literal, get_args, get_origin

from fastapi import APIRouter, HTTPException, Request, Response
from pydantic import BaseModel, Field
from pydantic.fields import FieldInfo
from pydantic_core import to_json

from glassnet.core import rng
from glassnet.core.data.drawings import HandDrawnDataset
from glassnet.core.data.split import Split
from glassnet.core.data.synthetic import SyntheticDataset
from glassnet.core.data.tabular import Tabular, Upload
from glassnet.core.definition import Definition, Model
from glassnet.core.i18n import _
from glassnet.core.labs.surfaces.base import Surface
from glassnet.core.visualizations.compute_budget import sample_indices
from glassnet.core.visualizations.encoding import round_significant
from glassnet.core.visualizations.slice_plane import compute_default_slice

from ..catalog.lab_entries import LabEntry, MetricEntry, get_metric_entries, list_lab_entries
from ..catalog.mathml import convert_to_mathml
from ..catalog.source_extractor import extract_source, highlight_source
from ..field_metadata import get_field_bounds
from ..i18n import translate
from ..labs import FAMILIES
from ..web.assets import CompressedAsset
from ..web.language import get_language

SettingType = Literal["integer", "number", "boolean", "choice", "text"]
SETTING_TYPES: dict[object, SettingType] = {int: "integer", float: "number", bool: "boolean", str: "text"}
PRIMARY_SETTING = "learning_rate"
THUMBNAIL_POINT_COUNT = 160
THUMBNAIL_SIDE_LENGTH = 24


class SliderRange(Model):
    min: float
    max: float
    log: bool


class Setting(Model):
    """A configurable field of a spec.

    Every value from `min` to `max` is valid; `slider` covers the useful range.
    """

    name: str = Field(description="The field name, or a dotted path such as `penalty.l1` for a nested field.")
    label: str
    about: str
    type: SettingType
    default: Any = Field(None, description="Omitted if the default depends on other fields.")
    choices: list[Any] | None = None
    min: int | float | None = None
    max: int | float | None = None
    slider: SliderRange | None = None


class Thumbnail(Model):
    """A sample of the dataset: points `x`, and a class or target value `y` for each."""

    x: list[list[float]]
    y: list[int | float]


class CatalogEntry(Model):
    name: str
    label: str
    about: str
    group: str
    formula: list[str] = Field(description="Lines of MathML.")
    settings: list[Setting]
    thumbnail: Thumbnail | None = None
    chart: dict[str, Any] | None = Field(
        None, description="Surfaces only: metadata such as the extent, minima and suggested learning rates."
    )


class SourceCode(Model):
    source: str
    html: str = Field(description="The source, marked up with Pygments' classes.")


router = APIRouter(prefix="/api/catalog", tags=["catalog"])


@router.get("", response_model=dict[str, list[CatalogEntry]])
def get_catalog(request: Request) -> Response:
    """List the datasets, layers, optimizers and other variants, with their settings.

    `?lang=zh` returns the labels in Chinese.
    """
    return _get_compressed_catalog(get_language(request)).to_response(request)


@router.get("/labs")
def list_labs(request: Request) -> list[LabEntry]:
    """The labs in navigation order, each with its default spec, panels and goal metrics."""
    return list_lab_entries(get_language(request))


@router.get("/metrics")
def list_metrics(request: Request) -> dict[str, MetricEntry]:
    """The label, direction and format of each metric, by name."""
    return get_metric_entries(get_language(request))


@router.get("/{family}/{name}")
def get_source_code(request: Request, family: str, name: str) -> SourceCode:
    """Get the Python source code of one catalog entry, such as `optimizers/adam`."""
    variants = FAMILIES[family].get_variants() if family in FAMILIES else {}
    if name not in variants:
        error_message = translate(_("Choose one of {names}."), get_language(request))
        invalid_parameter, names = ("name", variants) if variants else ("family", FAMILIES)
        raise HTTPException(404, f"{invalid_parameter}: {error_message.format(names=', '.join(names))}")
    source = extract_source(variants[name])
    return SourceCode(source=source, html=highlight_source(source))


@cache
def _get_compressed_catalog(language: str) -> CompressedAsset:
    return CompressedAsset.from_bytes(to_json(build_catalog(language), exclude_none=True))


def build_catalog(language: str) -> dict[str, list[CatalogEntry]]:
    return {
        family_name: [
            _build_entry(name, variant, language) for name, variant in family.get_variants().items()
        ]
        for family_name, family in FAMILIES.items()
    }


def _build_entry(name: str, variant: type[Definition], language: str) -> CatalogEntry:
    return CatalogEntry(
        name=name,
        label=translate(variant.label, language),
        about=translate(variant.get_description(), language),
        group=variant.group,
        formula=[convert_to_mathml(line) for line in variant.formula],
        settings=[_build_setting(path, field, language) for path, field in _iter_setting_fields(variant)],
        thumbnail=_build_thumbnail(variant),
        chart=_build_surface_metadata(variant()) if issubclass(variant, Surface) else None,
    )


def _iter_setting_fields(model: type[BaseModel], prefix: str = "") -> Iterator[tuple[str, FieldInfo]]:
    """Yield the fields declared with `define_setting`: `PRIMARY_SETTING`, then the class's own, then
    inherited ones.
    """
    declaration_order = [name for cls in model.__mro__ for name in get_annotations(cls)]
    for name in sorted(
        model.model_fields, key=lambda name: (name != PRIMARY_SETTING, declaration_order.index(name))
    ):
        field = model.model_fields[name]
        if field.title:
            yield prefix + name, field
        elif isinstance(field.annotation, type) and Model in field.annotation.__bases__:
            yield from _iter_setting_fields(field.annotation, f"{prefix}{name}.")


def _build_setting(name: str, field: FieldInfo, language: str) -> Setting:
    choices = list(get_args(field.annotation)) if get_origin(field.annotation) is Literal else None
    schema_extra = field.json_schema_extra if isinstance(field.json_schema_extra, dict) else {}
    bounds = get_field_bounds(field)
    margin = 1 if field.annotation is int else 1e-6  # converts an exclusive bound to an inclusive one
    return Setting(
        name=name,
        label=translate(field.title or "", language),
        about=translate(field.description or "", language),
        type="choice" if choices else SETTING_TYPES[field.annotation],
        default=None if field.is_required() or field.default_factory else field.default,
        choices=choices,
        min=bounds["gt"] + margin if "gt" in bounds else bounds.get("ge"),
        max=bounds["lt"] - margin if "lt" in bounds else bounds.get("le"),
        slider=SliderRange.model_validate(schema_extra["slider"]) if "slider" in schema_extra else None,
    )


def _build_surface_metadata(surface: Surface) -> dict[str, Any]:
    thumbnail = [
        [round_significant(loss) for loss in row] for row in surface.compute_loss_grid(THUMBNAIL_SIDE_LENGTH)
    ]
    return surface.metadata._asdict() | {"thumbnail": thumbnail}


def _build_thumbnail(variant: type[Definition]) -> Thumbnail | None:
    if issubclass(variant, SyntheticDataset):
        x, y = variant(size=THUMBNAIL_POINT_COUNT).load_examples(rng.create_generator(0, "data"))
    elif issubclass(variant, HandDrawnDataset | Tabular) and variant is not Upload:
        split = Split(variant.model_validate({}), 0, float)
        thumbnail_indices = sample_indices(len(split.x), THUMBNAIL_POINT_COUNT)
        x, y = (
            split.impute(split.x[thumbnail_indices])[:, compute_default_slice(split).axes],
            split.y[thumbnail_indices],
        )
    else:
        return None
    return Thumbnail(x=x.round(2).tolist(), y=y.ravel().round(2).tolist())
