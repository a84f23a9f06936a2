"""Maps exceptions to translated HTTP responses."""

from concurrent.futures import BrokenExecutor
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import ValidationError
from starlette.exceptions import HTTPException

from glassnet.core.errors import InputError
from glassnet.core.i18n import _

from ..auth.rate_limit import TOO_MANY_ATTEMPTS_MESSAGE, TooManyAttemptsError
from ..errors import (
    ConflictError,
    ForbiddenError,
    NotFoundError,
    QuotaExceededError,
    ServiceError,
    UnavailableError,
)
from ..i18n import translate
from ..runs.controller import TrainingPausedError
from ..runs.quotas import RunQuotaError
from ..storage.database import DiskFullError, ForeignKeyError
from ..validation_errors import describe_error, describe_request_errors
from . import pages
from .language import get_language

STATUS_CODES: dict[type[ServiceError], int] = {
    ForbiddenError: 403,
    ConflictError: 409,
    QuotaExceededError: 429,
    UnavailableError: 503,
}
EXCEPTION_RESPONSES: dict[type[Exception], tuple[int, str]] = {
    BrokenExecutor: (
        503,
        _("The worker processes keep crashing, possibly out of memory. Try a smaller network."),
    ),
    DiskFullError: (
        507,
        _("The server's disk is full, so this was not saved. Free some space, then try again."),
    ),
    TooManyAttemptsError: (429, TOO_MANY_ATTEMPTS_MESSAGE),
    ForeignKeyError: (404, _("The item that this belongs to has been deleted. Reload the page.")),
}


def install_validation_error_handlers(app: FastAPI) -> None:
    for error_type in InputError, ValidationError, RequestValidationError:
        app.add_exception_handler(error_type, _handle_validation_error)


async def _handle_validation_error(request: Request, error: Any) -> JSONResponse:
    language = get_language(request)
    if isinstance(error, RequestValidationError):
        error_body = describe_request_errors(error.errors(), error.body, language)
    else:
        error_body = describe_error(error, language)
    return JSONResponse(error_body.model_dump(), 422)


def install_service_error_handlers(app: FastAPI) -> None:
    @app.exception_handler(HTTPException)
    async def handle_http_error(request: Request, error: HTTPException) -> JSONResponse:
        detail = translate(error.detail, get_language(request))
        return JSONResponse({"detail": detail}, error.status_code, error.headers)

    @app.exception_handler(ServiceError)
    async def handle_service_error(request: Request, error: ServiceError) -> JSONResponse:
        return await handle_http_error(request, HTTPException(STATUS_CODES[type(error)], error.message))

    @app.exception_handler(RunQuotaError)
    async def handle_run_quota_error(request: Request, error: RunQuotaError) -> JSONResponse:
        return await handle_http_error(request, HTTPException(429, error.template))

    @app.exception_handler(TrainingPausedError)
    async def handle_training_paused(request: Request, error: TrainingPausedError) -> JSONResponse:
        return await handle_http_error(request, HTTPException(409, error.template))

    @app.exception_handler(NotFoundError)
    async def handle_not_found_error(request: Request, error: NotFoundError) -> Response:
        return await render_not_found(request, HTTPException(404, error.message))

    @app.exception_handler(404)
    async def render_not_found(request: Request, error: HTTPException) -> Response:
        if request.url.path.startswith("/api/") or "text/html" not in request.headers.get("accept", ""):
            return await handle_http_error(request, error)
        response = pages.NOT_FOUND_PAGE.render_response(request)
        response.status_code = 404
        return response

    async def handle_known_exception(request: Request, error: Exception) -> JSONResponse:
        status, message = next(
            response for error_type, response in EXCEPTION_RESPONSES.items() if isinstance(error, error_type)
        )
        return await handle_http_error(request, HTTPException(status, message))

    for error_type in EXCEPTION_RESPONSES:
        app.add_exception_handler(error_type, handle_known_exception)
