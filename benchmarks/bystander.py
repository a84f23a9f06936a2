"""The longest pause in one student's frames beside each extreme request: scripts/benchmark bystander

Arguments select the requests whose names contain them: python -m benchmarks.bystander --workers 1 timeline
"""

import asyncio
import time
from argparse import ArgumentParser
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from multiprocessing import Process, Value
from typing import Any

from websockets.sync.client import connect

from benchmarks.extreme_requests import NETWORK, REQUESTS
from benchmarks.report import report_metric
from benchmarks.students import Room, receive_frame
from tests.helpers.server import Server, create_auth_header, run_server, wait_until

MAX_PAUSE_SECONDS = 0.3
CLASS_SIZE = 60
RESTORED_STEP_COUNT = 50_000  # about two seconds of replay for each student


def watch_frames(url: str, token: str, longest_pause: Any) -> None:
    """Play a run, and keep the longest time between two frames in the shared value `longest_pause`."""
    with connect(url, additional_headers=create_auth_header(token), proxy=None, max_size=None) as socket:
        socket.send('{"type": "play", "speed": 60}')
        previous_time = time.monotonic()
        for _frame in socket:
            socket.send('{"type": "ack"}')
            now = time.monotonic()
            with longest_pause.get_lock():
                longest_pause.value = max(longest_pause.value, now - previous_time)
            previous_time = now


def join_room(room: Room, name: str) -> str:
    token = room.post_json("/api/join", {"code": room.code, "name": name})["token"]
    room.server.api.cookies.clear()  # the extreme requests come from the teacher, who has the largest quota
    return str(token)


@contextmanager
def start_bystander(server: Server) -> Iterator[Callable[[], float]]:
    """Yield a function that returns the longest pause since its previous call.

    The bystander is a separate process, so that this one's JSON encoding does not delay it.
    """
    room, longest_pause = Room(server), Value("d", 0.0)
    token = join_room(room, "Bystander")
    url = server.get_stream_url(room.post_json("/api/runs", NETWORK, token)["id"])
    process = Process(target=watch_frames, args=(url, token, longest_pause))

    def pop_value() -> float:
        with longest_pause.get_lock():
            seconds, longest_pause.value = longest_pause.value, 0
        return float(seconds)

    def pop_longest_pause() -> float:
        # Also wait for the next frame, which ends any pause that is in progress.
        return max(pop_value(), wait_until(pop_value))

    process.start()
    try:
        pop_longest_pause()
        yield pop_longest_pause
    finally:
        process.kill()


async def measure_first_frames(room: Room, tokens: list[str]) -> list[float]:
    """Restore one long run for each token at the same time, as pages do after a restart."""
    timeline = {"spec": NETWORK, "step": RESTORED_STEP_COUNT}
    executor, start_time = ThreadPoolExecutor(len(tokens)), time.monotonic()

    async def restore_run(index: int, token: str) -> float:
        body = timeline | {"spec": NETWORK | {"layers": [{"units": 2 + index}, {"type": "tanh"}]}}
        run = await asyncio.wrap_future(executor.submit(room.post_json, "/api/runs?wait=false", body, token))
        async with room.open_socket(f"/api/runs/{run['id']}/stream", token) as socket:
            await receive_frame(socket)
            return time.monotonic() - start_time

    with executor:
        return await asyncio.gather(*(restore_run(index, token) for index, token in enumerate(tokens)))


def report_restart(server: Server) -> None:
    room = Room(server)
    tokens = [join_room(room, f"Student {index}") for index in range(CLASS_SIZE)]
    seconds = asyncio.run(measure_first_frames(room, tokens))
    report_metric(f"restart, last first frame of {CLASS_SIZE} replays", max(seconds), "s")


def main() -> None:
    parser = ArgumentParser()
    parser.add_argument("--workers", default="2")
    parser.add_argument("names", nargs="*", default=[""])
    arguments = parser.parse_args()
    # The replays continue after the measurement, so the restart is last.
    requests = REQUESTS | {"restart": report_restart}
    with run_server("--workers", arguments.workers) as server, start_bystander(server) as pop_longest_pause:
        for name, send in requests.items():
            if any(part in name for part in arguments.names):
                send(server)
                report_metric(name, pop_longest_pause(), "s", at_most=MAX_PAUSE_SECONDS)


if __name__ == "__main__":
    main()
