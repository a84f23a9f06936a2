"""The classroom's pages. They are public, because each leads anonymous users to a sign-in form."""

from fastapi import APIRouter, Request, Response
from fastapi.responses import RedirectResponse

from glassnet.core.i18n import _

from .access_rules import ALLOW_ANYONE, OptionalUser
from .pages import Page

router = APIRouter(include_in_schema=False, dependencies=[ALLOW_ANYONE])

TEACHER_PAGE = Page("/teach", "teach", _("Teach"))
SIGN_IN_PAGE = Page("/teach", "sign-in", _("Teach"))
JOIN_PAGE = Page("/join", "join", _("Join a class"))
ASSIGNMENTS_PAGE = Page("/assignments", "assignments", _("My assignments"))


@router.get("/assignments")
def render_assignments_page(request: Request, user: OptionalUser) -> Response:
    if user and user.role == "student":
        return ASSIGNMENTS_PAGE.render_response(request)
    return RedirectResponse("/teach?tab=assignments" if user and user.is_staff else "/join?next=/assignments")


@router.get("/teach")
def render_teacher_page(request: Request, user: OptionalUser) -> Response:
    return (TEACHER_PAGE if user and user.is_staff else SIGN_IN_PAGE).render_response(request)


@router.get("/join")
def render_join_page(request: Request) -> Response:
    return JOIN_PAGE.render_response(request)
