"""The queue that staggers downloads of the browser engine's runtime."""

import asyncio

import pytest

from glassnet.app.browser_runtime import leases as leases_module
from glassnet.app.browser_runtime.leases import DownloadLeases
from glassnet.app.errors import UnavailableError
from tests.helpers.server import TIMEOUT_SECONDS


@pytest.fixture
def leases(monkeypatch):
    monkeypatch.setattr(leases_module, "MAX_LEASE_COUNT", 2)
    return DownloadLeases()


async def list_holders(leases, user_ids):
    return "".join([user_id for user_id in user_ids if await leases.acquire(user_id, 0)])


def test_leases_are_granted_in_order_of_first_request(leases):
    async def check():
        assert await list_holders(leases, "abcde") == "ab"
        leases.release("b")
        assert await list_holders(leases, "edcba") == "ca"
        leases.release("d")  # leaves the queue
        leases.release("a")
        assert await list_holders(leases, "bce") == "ce"

    asyncio.run(check())


def test_release_wakes_waiting_request(leases):
    async def check():
        await list_holders(leases, "ab")
        waiting_request = asyncio.create_task(leases.acquire("c", TIMEOUT_SECONDS))
        await asyncio.sleep(0)
        assert not waiting_request.done()
        leases.release("a")
        assert await waiting_request

    asyncio.run(check())


def test_lease_expires_even_if_requested_again(leases, monkeypatch):
    async def check():
        monkeypatch.setattr(leases_module, "LEASE_SECONDS", 0.2)
        await list_holders(leases, "ab")
        monkeypatch.setattr(leases_module, "LEASE_SECONDS", 2 * TIMEOUT_SECONDS)
        await list_holders(leases, "ab")
        assert await leases.acquire("c", TIMEOUT_SECONDS)

    asyncio.run(check())


def test_user_who_stops_polling_loses_position(leases, monkeypatch):
    async def check():
        await list_holders(leases, "ab")
        monkeypatch.setattr(leases_module, "RETRY_GRACE_SECONDS", 0.05)
        await leases.acquire("c", 0)
        leases.release("a")
        assert await leases.acquire("d", TIMEOUT_SECONDS)

    asyncio.run(check())


def test_full_queue_rejects_only_new_users(leases, monkeypatch):
    monkeypatch.setattr(leases_module, "MAX_QUEUE_LENGTH", 3)

    async def check():
        await list_holders(leases, "abc")
        with pytest.raises(UnavailableError):
            await leases.acquire("d", 0)
        assert await list_holders(leases, "abc") == "ab"

    asyncio.run(check())
