"""Simulated clients for the classroom benchmarks. They parse only each frame's header, to save CPU time."""

import asyncio
import json
import random
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import Any

from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import ConnectionClosed

from benchmarks.networks import build_network_spec, build_student_spec
from tests.helpers.server import TEACHER_KEY, Server, create_auth_header, read_metadata

SWEEP_SPECS = [
    build_network_spec((width, width), 0.001 * 2**power) for width in range(1, 9) for power in range(8)
]
CNN_SPEC = {
    "kind": "network",
    "data": {"name": "mnist"},
    "layers": [
        layer
        for filters in (8, 16)
        for layer in (
            {"type": "conv", "filters": filters, "size": 5},
            {"type": "relu"},
            {"type": "max_pool", "size": 2},
        )
    ],
    "optimizer": {"type": "adam", "learning_rate": 0.003},
    "batch_size": 32,
}
# As in static/js/pages/playground.ts with every panel on screen. The page names the first group in the
# socket's URL, and then subscribes to both with a `watch` message.
FIRST_FRAME_VISUALIZATIONS = [
    *("points", "inputs", "boundary", "units", "weights", "health"),
    *("columns", "verdicts", "prediction"),
]
DEFERRED_VISUALIZATIONS = ["landscape", "position"]
EPOCHS_PER_SECOND = 60
EDIT_INTERVAL_SECONDS = 0.5, 1.5  # the bounds of a uniform distribution
DATA_EDIT_FRACTION = 0.2  # these edits change the noise, and the others the learning rate
RAMP_UP_SECONDS = 4.0  # students start at random times within this interval


@dataclass
class ClientStats:
    frames: int = 0
    epochs: float = 0
    byte_count: int = 0
    edit_latencies: list[float] = field(default_factory=list)


class Room:
    def __init__(self, server: Server) -> None:
        self.server = server
        room_json = self.post_json("/api/rooms", {"name": "Benchmark", "seats": 2000}, TEACHER_KEY)
        self.code, self.live_path = room_json["code"], f"/api/rooms/{room_json['id']}/live"

    def post_json(self, path: str, body: object, token: str | None = None) -> Any:
        headers = create_auth_header(token) if token else {}
        return self.server.api.post(path, json=body, headers=headers).raise_for_status().json()

    def open_socket(self, path: str, token: str) -> connect:
        url, headers = self.server.url.replace("http", "ws") + path, create_auth_header(token)
        return connect(url, additional_headers=headers, proxy=None, max_size=None, ping_interval=None)


async def send_message(socket: ClientConnection, type: str, **fields: Any) -> None:
    await socket.send(json.dumps({"type": type, **fields}))


async def receive_frame(socket: ClientConnection) -> bytes:
    while isinstance(message := await socket.recv(), str):
        if json.loads(message)["type"] == "error":
            raise RuntimeError(f"The server rejected a message: {message}")
    return message


class Teacher:
    def __init__(self, room: Room) -> None:
        self.room, self.stats = room, ClientStats()

    async def watch_dashboard(self) -> None:
        async with self.room.open_socket(self.room.live_path, TEACHER_KEY) as socket:
            while True:
                await send_message(socket, "look", pictures=["boundary", "points"])
                frame = await receive_frame(socket)
                tiles = json.loads(read_metadata(frame)["info"]).values()
                self.stats.frames += sum(bool(tile["run"]) for tile in tiles)
                self.stats.byte_count += len(frame)


class Student:
    def __init__(self, room: Room, index: int, network_count: int | None = None) -> None:
        """The students share `network_count` architectures. By default, each has a different one."""
        self.room, self.index, self.stats = room, index, ClientStats()
        self.token = room.post_json("/api/join", {"code": room.code, "name": f"Student {index}"})["token"]
        self.spec = build_student_spec(index % network_count if network_count else index, seed=index)
        self.rng = random.Random(index)
        self.edit_times: list[float] = []  # monotonic time at which each edit was sent

    async def run_playground(self) -> None:
        """Train with all playground visualizations, and edit the spec about once per second."""
        await asyncio.sleep(self.rng.uniform(0, RAMP_UP_SECONDS))
        query = f"?pictures={','.join(FIRST_FRAME_VISUALIZATIONS)}"
        async with self._play_run(self.spec, EPOCHS_PER_SECOND, query) as socket:
            visualization_types = FIRST_FRAME_VISUALIZATIONS + DEFERRED_VISUALIZATIONS
            await send_message(socket, "watch", pictures=[{"type": type} for type in visualization_types])
            await asyncio.gather(self._receive_frames(socket), self._send_edits(socket))

    async def run_sweep(self) -> None:
        """Train the largest sweep that the page offers, 8 widths × 8 learning rates, at maximum speed."""
        spec = {"kind": "comparison", "runs": SWEEP_SPECS}
        async with self._play_run(spec, None, "?pictures=members,backdrops") as socket:
            await self._receive_frames(socket)

    async def train_cnn(self) -> None:
        """Train the images lab's default network at maximum speed."""
        spec = CNN_SPEC | {"seed": self.index}
        async with self._play_run(spec, None, "?pictures=samples,filters,mistakes,health") as socket:
            await self._receive_frames(socket)

    async def stop_reading(self) -> None:
        """Acknowledge frames without reading them, so that any unbounded buffer in the server would grow."""
        async with self._play_run(self.spec, EPOCHS_PER_SECOND) as socket:
            socket.transport.pause_reading()
            try:
                while True:
                    await send_message(socket, "ack")
                    await asyncio.sleep(0.05)
            except ConnectionClosed:
                pass  # the server's ping timed out
            finally:
                socket.transport.abort()

    @asynccontextmanager
    async def _play_run(
        self, spec: object, speed: int | None, query: str = ""
    ) -> AsyncIterator[ClientConnection]:
        run_id = (await asyncio.to_thread(self.room.post_json, "/api/runs", spec, self.token))["id"]
        async with (
            self.room.open_socket(self.room.live_path, self.token) as presence_socket,
            self.room.open_socket(f"/api/runs/{run_id}/stream{query}", self.token) as socket,
        ):
            await send_message(
                presence_socket, "here", title="Playground", lab="/", run=run_id, visible=True, touched=True
            )
            await send_message(socket, "play", speed=speed)
            yield socket

    async def _receive_frames(self, socket: ClientConnection) -> None:
        epoch = revision = 0
        while True:
            frame = await receive_frame(socket)
            await send_message(socket, "ack")
            run_status, now = json.loads(read_metadata(frame)["run"]), time.monotonic()
            self.stats.frames += 1
            self.stats.byte_count += len(frame)
            self.stats.epochs += run_status["at"] - epoch
            self.stats.edit_latencies += [
                now - edit_time for edit_time in self.edit_times[revision : run_status["revision"]]
            ]
            epoch, revision = run_status["at"], run_status["revision"]

    async def _send_edits(self, socket: ClientConnection) -> None:
        while True:
            await asyncio.sleep(self.rng.uniform(*EDIT_INTERVAL_SECONDS))
            if self.rng.random() < DATA_EDIT_FRACTION:
                self.spec["data"] |= {"noise": self.rng.uniform(0, 0.3)}
            else:
                self.spec["optimizer"] |= {"learning_rate": self.rng.uniform(0.003, 0.03)}
            self.edit_times.append(time.monotonic())
            await send_message(socket, "edit", spec=self.spec)
