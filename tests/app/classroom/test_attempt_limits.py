"""Parallel attempts with a wrong code or key are throttled to the rate of sequential ones, with little effect
on valid joins.
"""

import asyncio
from time import monotonic
from types import SimpleNamespace

import httpx
import pytest

from glassnet.app.auth import rate_limit
from glassnet.app.auth.rate_limit import AttemptLimiter, TooManyAttemptsError
from tests.helpers.classroom_client import AUTH_FLAGS, Room
from tests.helpers.server import TIMEOUT_SECONDS, create_auth_header


def create_connection(address):
    return SimpleNamespace(client=SimpleNamespace(host=address))


def test_addresses_are_served_round_robin():
    async def check_all():
        limiter, checked_addresses = AttemptLimiter(), []
        addresses = ["guesser"] * 6 + ["student"]
        await asyncio.gather(
            *(limiter.check(create_connection(a), lambda a=a: checked_addresses.append(a)) for a in addresses)
        )
        return checked_addresses

    assert asyncio.run(check_all()).index("student") <= 2


def test_address_with_too_many_pending_attempts_is_rejected(monkeypatch):
    async def check_all():
        limiter = AttemptLimiter()
        checks = (limiter.check(create_connection(address), bool) for address in "aaab")
        return await asyncio.gather(*checks, return_exceptions=True)

    monkeypatch.setattr(rate_limit, "MAX_WAITING_PER_ADDRESS", 2)
    assert [type(result) for result in asyncio.run(check_all())] == [bool, bool, TooManyAttemptsError, bool]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("path", "options"),
    [
        ("/api/join", {"json": {"code": "000000", "name": "Guess"}}),
        ("/api/join", {"json": {"sign_in_code": "2222-2222-2222-2222"}}),
        ("/api/session", {"json": {"key": "guess"}}),
        ("/api/rooms", {"json": {}, "headers": create_auth_header("guess")}),
    ],
)
def test_parallel_guesses_are_limited_while_class_joins_from_same_address(start_server, path, options):
    room = Room(start_server(*AUTH_FLAGS))

    async def guess_while_joining():
        limits = httpx.Limits(max_connections=None)
        client = httpx.AsyncClient(
            base_url=room.server.url, limits=limits, timeout=TIMEOUT_SECONDS, trust_env=False
        )
        async with client:
            start = monotonic()
            invalid_requests = asyncio.gather(*(client.post(path, **options) for _index in range(250)))
            join_request = {"code": room.code, "name": "Ada"}
            join_responses = await asyncio.gather(
                *(client.post("/api/join", json=join_request) for _index in range(300))
            )
            assert {response.status_code for response in await invalid_requests} <= {401, 404}
            return join_responses, monotonic() - start

    join_responses, seconds = asyncio.run(guess_while_joining())
    assert {response.status_code for response in join_responses} == {200}
    assert seconds > 249 / 20
