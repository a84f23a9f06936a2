"""Base models from which validation, the API schema, menus and sliders are all derived."""

from collections.abc import Iterator
from functools import partial
from inspect import getdoc
from typing import Annotated, Any, ClassVar, Literal, Self, Union, get_origin

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, GetCoreSchemaHandler
from pydantic_core import CoreSchema


class Model(BaseModel):
    """An immutable, validated model that rejects unknown fields."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)


def iter_models(value: object) -> Iterator[BaseModel]:
    """Yields every model in `value`, which is a model or a tuple, depth first."""
    if isinstance(value, BaseModel):
        yield value
        value = [getattr(value, name) for name in type(value).model_fields]
    elif not isinstance(value, tuple):
        return
    for item in value:
        if isinstance(item, BaseModel) or (isinstance(item, tuple) and item and type(item[0]) is not float):
            yield from iter_models(item)


def define_setting(
    label: str, description: str, slider: tuple[float, float] | None = None, log: bool = False, **limits: Any
) -> Any:
    """Creates a pydantic field that the page shows as a control.

    `limits` gives the valid range, and `slider` the displayed range.
    """
    extra: dict[str, Any] = {"slider": {"min": slider[0], "max": slider[1], "log": log}} if slider else {}
    return Field(title=label, description=description, json_schema_extra=extra, **limits)


class Definition(Model):
    """The base class of the tagged unions in a spec.

    A direct subclass is a family, such as the optimizers. A descendant that declares the family's
    discriminator as a literal (`type: Literal["adam"]`) is a variant. A field typed as the family accepts any
    of its variants.
    """

    tag: ClassVar[str] = "type"
    default_variant: ClassVar[str | None] = None  # used when the tag is omitted
    # The family's tags in menu order. Unlisted variants follow, in the order of their definitions.
    menu_order: ClassVar[tuple[str, ...]] = ()
    label: ClassVar[str]
    group: ClassVar[str] = ""
    formula: ClassVar[tuple[str, ...]] = ()  # lines of LaTeX

    @classmethod
    def get_description(cls) -> str:
        """Returns the first paragraph of the class docstring, which is shown in the interface."""
        return (getdoc(cls) or "").split("\n\n")[0].replace("\n", " ")

    @classmethod
    def get_variants(cls) -> dict[str, type[Self]]:
        classes_by_tag = {}
        for child in cls.__subclasses__():
            field = child.model_fields.get(cls.tag)
            if field and get_origin(field.annotation) is Literal:
                classes_by_tag[field.default] = child
            classes_by_tag |= child.get_variants()
        return {
            name: classes_by_tag[name] for name in cls.menu_order if name in classes_by_tag
        } | classes_by_tag

    @classmethod
    def __get_pydantic_core_schema__(cls, source: Any, handler: GetCoreSchemaHandler) -> CoreSchema:
        if Definition not in cls.__bases__:
            return handler(source)
        any_variant: Any = Union[tuple(cls.get_variants().values())]  # noqa: UP007
        default_tag_validator = BeforeValidator(partial(_apply_default_tag, cls))
        return handler.generate_schema(
            Annotated[any_variant, Field(discriminator=cls.tag), default_tag_validator]
        )


def _apply_default_tag(family: type[Definition], value: Any) -> Any:
    return (
        {family.tag: family.default_variant} | value
        if family.default_variant and isinstance(value, dict)
        else value
    )
