"""Sign-in cards: a student's own card, and a room's cards for printing or as a CSV file."""

from functools import partial

from fastapi import APIRouter, Request, Response
from pydantic import Field

from glassnet.core.definition import Model
from glassnet.core.export.csv_writer import encode_csv
from glassnet.core.i18n import _

from ..classroom.qr_codes import render_qr_data_uri, render_qr_data_uris
from ..i18n import translate
from ..web.access_rules import (
    FORBID_CACHING,
    NO_STORE_HEADERS,
    REQUIRE_STUDENT,
    REQUIRE_TEACHER,
    ClassroomDependency,
    CurrentUser,
)
from ..web.language import get_language
from ..web.pages import Page
from .openapi import describe_file_response
from .rooms import RoomSerializerDependency
from .runs import WorkerCallerDependency
from .students import attach_codes

router = APIRouter(tags=["classroom"], dependencies=[REQUIRE_TEACHER])

CARDS_PAGE = Page("/teach", "sign-in-cards", _("Sign-in cards"))
CSV_HEADINGS = _("Name"), _("Seat"), _("Student ID"), _("Email"), _("Sign-in code"), _("Sign-in link")


class SignInCard(Model):
    sign_in_code: str
    url: str
    qr_code: str = Field(description="`url` as a QR code: the data URI of an SVG image.")


def build_sign_in_url(origin: str, sign_in_code: str) -> str:
    """The code is in the fragment, which browsers omit from requests and from the Referer header."""
    return f"{origin}/join#sign-in={sign_in_code}"


@router.get("/api/me/card", dependencies=[REQUIRE_STUDENT, FORBID_CACHING])
async def get_own_card(
    request: Request, user: CurrentUser, classroom: ClassroomDependency, serializer: RoomSerializerDependency
) -> SignInCard:
    """Get your personal sign-in code, with its link and QR code."""
    origin = serializer.get_origin(classroom.rooms.find(user.quota_group)) or str(request.base_url).rstrip(
        "/"
    )
    [code] = await classroom.students.get_codes([user])
    url = build_sign_in_url(origin, code)
    return SignInCard(sign_in_code=code, url=url, qr_code=render_qr_data_uri(url))


@router.get(
    "/api/rooms/{id}/cards.csv", response_class=Response, responses=describe_file_response("text/csv")
)
async def download_cards(
    id: str, request: Request, classroom: ClassroomDependency, serializer: RoomSerializerDependency
) -> Response:
    """Download every student's sign-in code and link, for a mail merge."""
    origin = serializer.get_origin(classroom.rooms.find(id))
    rows = [
        (
            *(
                student.name,
                student.seat,
                student.external_id or "",
                student.email or "",
                student.sign_in_code,
            ),
            build_sign_in_url(origin, student.sign_in_code) if origin else "",
        )
        for student in await attach_codes(classroom, classroom.users.list_students(id))
    ]
    headings = [translate(heading, get_language(request)) for heading in CSV_HEADINGS]
    headers = NO_STORE_HEADERS | {"Content-Disposition": 'attachment; filename="sign-in-cards.csv"'}
    return Response(encode_csv([headings, *rows]), media_type="text/csv", headers=headers)


@router.get("/teach/rooms/{id}/cards", include_in_schema=False)
async def render_cards_page(
    id: str,
    request: Request,
    classroom: ClassroomDependency,
    serializer: RoomSerializerDependency,
    run_in_worker: WorkerCallerDependency,
    student: str | None = None,
) -> Response:
    """Render the card of `student`, or else those of all students."""
    room = classroom.rooms.find(id)
    origin = serializer.get_origin(room)
    students = await attach_codes(
        classroom, [classroom.students.find(id, student)] if student else classroom.users.list_students(id)
    )
    urls = [build_sign_in_url(origin, entry.sign_in_code) for entry in students] if origin else []
    qr_codes = await run_in_worker(partial(render_qr_data_uris, urls))
    return CARDS_PAGE.render_response(request, room=room, origin=origin, students=students, qr_codes=qr_codes)
