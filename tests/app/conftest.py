import pytest

from tests.helpers.api_client import RemoteRun


@pytest.fixture
def new_run(server):
    """`new_run(epochs=0, **changes)` creates a small run on the shared server.

    A traceback in the server log fails the test.
    """
    log_offset = len(server.log.read_text())
    runs = []

    def create_run(epochs=0, **changes):
        runs.append(RemoteRun.create_small(server, epochs, **changes))
        return runs[-1]

    yield create_run
    for run in runs:
        server.api.delete(run.path)
    assert "Traceback" not in server.log.read_text()[log_offset:]
