"""Routes for the HTML pages, and for the translations that their scripts load."""

import gzip
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

from fastapi import APIRouter, Request, Response
from fastapi.templating import Jinja2Templates
from pydantic_core import to_json

from glassnet.core.i18n import _

from ..i18n import LANGUAGES, load_translations, translate
from ..labs import LABS
from .access_rules import ALLOW_ANYONE, NO_STORE_HEADERS
from .assets import CompressedAsset, list_module_urls
from .csp_middleware import is_embedded
from .language import get_language

SECONDS_PER_YEAR = 365 * 24 * 3600


@dataclass(frozen=True)
class Page:
    """A page, rendered from `templates/NAME.html` and controlled by `static/js/pages/NAME.ts`."""

    path: str
    name: str
    title: str
    tab: str = ""  # tab label within its lab, if it differs from `title`

    @property
    def lab(self) -> str:
        """The path of the lab that this page belongs to."""
        return "/" + self.path.split("/")[1]

    def handle_request(self, request: Request) -> Response:
        """Return the compressed page. It reflects no request text, so its size cannot reveal a secret."""
        response = self.render_response(request)
        response.headers.add_vary_header("Accept-Encoding")
        if "gzip" in request.headers.get("accept-encoding", ""):
            response.body = gzip.compress(response.body, compresslevel=4)
            response.headers.update({"Content-Encoding": "gzip", "Content-Length": str(len(response.body))})
        return response

    def render_response(self, request: Request, **extra_context: object) -> Response:
        language, user = get_language(request), request.user
        context = {
            "_": partial(translate, language=language),
            "language": language,
            "languages": LANGUAGES,
            "page": self,
            "pages": PAGES,
            "user": user,
            "room": request.app.state.classroom.rooms.get(user.quota_group) if user else None,
            "public_url": request.app.state.settings.public_url,
            "is_embedded": is_embedded(request),
            "modules": list_module_urls(f"js/pages/{self.name}.js", "js/shell/bootstrap.js"),
        }
        response = templates.TemplateResponse(request, f"{self.name}.html", context | extra_context)
        if user and user.role != "guest":  # Back must not show the page again after signing out
            response.headers.update(NO_STORE_HEADERS)
        if "lang" in request.query_params:
            response.set_cookie("lang", language, max_age=SECONDS_PER_YEAR)
        return response


PAGES = [
    *(Page(lab.path, lab.page_name, lab.title, lab.tab_title) for lab in LABS),
    Page("/lessons", "lesson-index", _("Lessons")),  # served by the lessons router
]

NOT_FOUND_PAGE = Page("/not-found", "not-found", _("Page not found"))
# /join is embeddable because a lab may redirect to it. In an iframe, it shows only a link to itself.
EMBEDDABLE_PATHS = {lab.path for lab in LABS} | {"/join"}

templates = Jinja2Templates(Path(__file__).parents[2] / "templates")
router = APIRouter(include_in_schema=False)
for page in PAGES:
    router.add_api_route(page.path, page.handle_request)


@router.get("/docs")
def render_api_docs(request: Request) -> Response:
    return templates.TemplateResponse(request, "api-docs.html")


@router.get("/words/{language}.json", dependencies=[ALLOW_ANYONE])
async def get_translations(language: str, request: Request) -> Response:
    return _get_compressed_translations(language if language in LANGUAGES else "en").to_response(request)


@cache
def _get_compressed_translations(language: str) -> CompressedAsset:
    return CompressedAsset.from_bytes(to_json(load_translations(language)))
