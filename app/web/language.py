"""Selects the language of a response."""

from starlette.requests import HTTPConnection

from ..i18n import LANGUAGES


def get_language(connection: HTTPConnection) -> str:
    """Return the first supported language among `?lang=`, the `lang` cookie and the Accept-Language
    header.
    """
    preferences = [
        connection.query_params.get("lang", ""),
        connection.cookies.get("lang", ""),
        *connection.headers.get("accept-language", "").split(","),
    ]
    codes = (preference.strip()[:2].lower() for preference in preferences)
    return next((code for code in codes if code in LANGUAGES), "en")
