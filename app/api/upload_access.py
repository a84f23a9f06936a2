"""Validates request bodies that can refer to an upload, accepting only uploads that the caller may read."""

from functools import partial
from typing import Annotated, Any

from fastapi import Body, Depends
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, ValidationError, WrapValidator

from glassnet.core.tables.registry import TableFinder

from ..web.access_rules import ClassroomDependency, OptionalUser
from .request_models import get_type_adapter, list_body_errors

# Unlike SkipValidation, this keeps a model's named schema in the OpenAPI document.
DEFER_VALIDATION = WrapValidator(lambda value, _handler: value)


async def create_authorized_finder(visitor: OptionalUser, classroom: ClassroomDependency) -> TableFinder:
    return partial(classroom.uploads.get_accessible_table, visitor)


AuthorizedFinder = Annotated[TableFinder, Depends(create_authorized_finder)]


def validate_with_uploads(body_type: Any, title: str | None = None) -> Any:
    """Return a dependency to use in place of `Body()`, which cannot pass a validation context.

    A plain `Body()` rejects every upload. `title` names the body's schema in the OpenAPI document.
    """

    async def validate_body(
        body: Annotated[body_type, DEFER_VALIDATION, Body(title=title)], find_table: AuthorizedFinder
    ) -> Any:
        if isinstance(body, BaseModel):  # `LargeBodyRoute` has validated it in a worker
            return body
        try:
            return get_type_adapter(body_type).validate_python(body, from_attributes=True, context=find_table)
        except ValidationError as error:
            raise RequestValidationError(list_body_errors(error), body=body) from None

    return Depends(validate_body)
