import pytest

from tests.helpers.classroom_client import AUTH_FLAGS, Room
from tests.helpers.server import run_server


@pytest.fixture(scope="session")
def auth_server():
    with run_server(*AUTH_FLAGS) as running_server:
        yield running_server


@pytest.fixture
def room(auth_server):
    """A new room on the shared `auth_server`. A traceback in the server log fails the test."""
    log_offset = len(auth_server.log.read_text())
    new_room = Room(auth_server)
    yield new_room
    new_room.teacher.send_request("DELETE", new_room.path)
    assert "Traceback" not in auth_server.log.read_text()[log_offset:]
