"""Errors that domain code raises. The web layer maps each type to an HTTP status."""


class ServiceError(Exception):
    """Base class of the domain errors.

    `message` is in English and is translated when the response is built.
    """

    def __init__(self, message: str) -> None:
        super().__init__(message)
        self.message = message


class ForbiddenError(ServiceError):
    """The caller is not permitted to perform the operation."""


class NotFoundError(ServiceError):
    """The resource does not exist, or the caller may not know that it does."""


class ConflictError(ServiceError):
    """The resource's current state prevents the operation."""


class QuotaExceededError(ServiceError):
    """The operation would exceed a storage quota."""


class UnavailableError(ServiceError):
    """The server cannot perform the operation yet."""
