"""Routes for signing in, joining a room and signing out."""

from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import RedirectResponse
from pydantic import Field

from glassnet.core.definition import Model
from glassnet.core.errors import InputError
from glassnet.core.i18n import _

from ..auth.codes import format_sign_in_code, normalize_code
from ..classroom.field_types import Name
from ..classroom.service import Classroom
from ..identity import TEACHER_USER, Principal, Role
from ..web.access_rules import (
    ALLOW_ANYONE,
    FORBID_CACHING,
    STUDENT_COOKIE,
    TEACHER_COOKIE,
    ClassroomDependency,
    OptionalUser,
    SettingsDependency,
    get_bearer_secret,
    set_cookie,
)

router = APIRouter(tags=["classroom"], dependencies=[ALLOW_ANYONE, FORBID_CACHING], max_body_size=4096)

ALREADY_SIGNED_IN_MESSAGE = _(
    "Someone else is signed in in this browser. Reload the page, and sign them out first."
)
UNKNOWN_SIGN_IN_CODE_MESSAGE = _(
    "No student has that sign-in code. Check all 16 characters, or ask your teacher for your code."
)
UNKNOWN_KEY_MESSAGE = _(
    "That is not the teacher's key or an assistant's key. The teacher's key is in teacher.key in the server's"
    " data directory."
)


class SignInRequest(Model):
    key: Annotated[str, Field(max_length=1000)]


class JoinRequest(Model):
    """Either `code` and `name`, or `sign_in_code` alone."""

    code: Annotated[str, Field(max_length=100)] | None = None
    name: Name | None = None
    sign_in_code: Annotated[str, Field(max_length=100)] | None = None


class RoomReference(Model):
    id: str
    name: str


class Identity(Model):
    role: Role | None = None
    id: str | None = None
    name: str | None = None
    seat: int | None = None
    room: RoomReference | None = None
    gated: bool


class JoinResponse(Identity):
    token: str
    sign_in_code: str


@router.get("/api/me")
async def get_identity(
    user: OptionalUser, classroom: ClassroomDependency, settings: SettingsDependency
) -> Identity:
    """Get the caller's identity. It needs no authentication, so a client can call it before anything else."""
    identity_fields: dict[str, Any] = {}
    if user:
        identity_fields = {"role": user.role, "id": user.id, "name": user.name or None, "seat": user.seat}
        if room := classroom.rooms.get(user.quota_group):
            identity_fields["room"] = RoomReference(id=room.id, name=room.name)
    return Identity(**identity_fields, gated=settings.is_exposed and not settings.open_to_all)


@router.post("/api/join")
async def join_room(
    body: JoinRequest,
    request: Request,
    response: Response,
    classroom: ClassroomDependency,
    settings: SettingsDependency,
) -> JoinResponse:
    """Join the room that has this `code` as a new student, or sign in with a personal `sign_in_code`."""
    if body.sign_in_code is not None and body.code is None and body.name is None:
        student, token = await sign_in_student(body.sign_in_code, request, classroom)
        sign_in_code = format_sign_in_code(normalize_code(body.sign_in_code))
    elif body.sign_in_code is None and body.code is not None and body.name is not None:
        student, token, sign_in_code = await add_student(body.code, body.name, request, classroom)
    else:
        field = "code" if body.code is None else "name" if body.name is None else "sign_in_code"
        raise InputError(field, _("Send either `code` and `name`, or `sign_in_code` alone."))
    set_cookie(response, request, STUDENT_COOKIE, token)
    identity = await get_identity(student, classroom, settings)
    return JoinResponse(**dict(identity), token=token, sign_in_code=sign_in_code)


def get_browser_user(request: Request) -> Principal | None:
    """Return the user whom a new cookie would replace in a browser, or None.

    Only browsers send `Origin`. A script gets each token in the response, so it may join many times.
    """
    user: Principal | None = request.user
    return user if user and user.role != "guest" and "origin" in request.headers else None


async def add_student(
    code: str, name: str, request: Request, classroom: Classroom
) -> tuple[Principal, str, str]:
    if get_browser_user(request):
        raise HTTPException(409, ALREADY_SIGNED_IN_MESSAGE)
    find_room = partial(classroom.rooms.find_by_code, code)
    if (room := await classroom.join_code_limiter.check(request, find_room, request.is_disconnected)) is None:
        raise HTTPException(
            404, _("No room has that code. Check it against the one that your teacher shows.")
        )
    return await classroom.students.join(room.id, name)


async def sign_in_student(sign_in_code: str, request: Request, classroom: Classroom) -> tuple[Principal, str]:
    """Return the student and a session token.

    Only wrong codes wait in the limiter's queue, so they cannot delay a class that shares their IP address.
    """
    if browser_user := get_browser_user(request):
        if await classroom.students.get_by_code(sign_in_code) != browser_user:
            raise HTTPException(409, ALREADY_SIGNED_IN_MESSAGE)
        return browser_user, get_bearer_secret(request) or request.cookies[STUDENT_COOKIE]
    if student_and_token := await classroom.students.sign_in(sign_in_code):
        return student_and_token
    await classroom.sign_in_code_limiter.check(request, lambda: False, request.is_disconnected)
    raise HTTPException(404, UNKNOWN_SIGN_IN_CODE_MESSAGE)


@router.post("/api/session")
async def sign_in(
    body: SignInRequest,
    request: Request,
    response: Response,
    classroom: ClassroomDependency,
    settings: SettingsDependency,
) -> Identity:
    """Exchange the teacher's key or an assistant's key for a session cookie."""
    key = body.key.strip()
    user = classroom.users.get_by_key(key)
    if user is None or user.role != "assistant":
        verify_key = partial(classroom.teacher_key.is_key, key)
        if not await classroom.teacher_key_limiter.check(request, verify_key, request.is_disconnected):
            raise HTTPException(401, UNKNOWN_KEY_MESSAGE)
        user = TEACHER_USER
    if get_browser_user(request) not in (None, user):
        raise HTTPException(409, ALREADY_SIGNED_IN_MESSAGE)
    if user is TEACHER_USER:
        set_cookie(response, request, TEACHER_COOKIE, classroom.sessions.create_cookie())
    else:
        set_cookie(response, request, STUDENT_COOKIE, await classroom.users.sessions.create(user.id))
    return await get_identity(user, classroom, settings)


@router.delete("/api/session", status_code=204)
async def sign_out(request: Request, response: Response, classroom: ClassroomDependency) -> None:
    """Sign this device out. Every copy of its cookie or token is revoked, and its WebSockets are closed.
    Other devices stay signed in, and keys stay valid.
    """
    await classroom.sessions.revoke(request.cookies.get(TEACHER_COOKIE, ""))
    for token in get_bearer_secret(request), request.cookies.get(STUDENT_COOKIE):
        await classroom.users.sessions.revoke(token or "")
    for cookie_name in TEACHER_COOKIE, STUDENT_COOKIE:
        response.delete_cookie(cookie_name, httponly=True)


@router.get("/enter/{ticket}", include_in_schema=False)
async def redeem_ticket(
    ticket: str,
    request: Request,
    user: OptionalUser,
    classroom: ClassroomDependency,
    settings: SettingsDependency,
) -> Response:
    if user and user.room:  # the page says who is signed in, and offers to sign them out
        return RedirectResponse("/teach", 303)
    response = RedirectResponse("/teach" if settings.is_exposed else "/", 303)
    if classroom.teacher_key.redeem_ticket(ticket):
        set_cookie(response, request, TEACHER_COOKIE, classroom.sessions.create_cookie())
    return response
