"""Soak test that kills workers periodically: scripts/benchmark soak [--minutes 20]

Each student edits, seeks, switches labs, aborts the connection and reconnects. Everything that the server
acknowledged is verified: the run's step and spec after each disconnect, and all stored resources at the end.
"""

import asyncio
import json
import random
from collections import Counter
from contextlib import suppress
from time import monotonic
from typing import Any

import numpy as np
import psutil
import typer
from websockets.asyncio.client import ClientConnection

from benchmarks.networks import build_network_spec
from benchmarks.report import report_metric
from benchmarks.students import Room, Student, Teacher, receive_frame, send_message
from tests.helpers.server import ROOT, Server, create_auth_header, read_metadata, run_server

PENGUINS_CSV = (ROOT / "core/data/bundled/penguins.csv").read_bytes()
KILL_INTERVAL_SECONDS = 30
LAYER_WIDTHS = [(4, 2), (4,), (8,), (4, 4), (6, 6), (8, 4), (8, 8), (16, 16), (8, 8, 8), (8,) * 6]
LAB_SPECS = [{"kind": kind} for kind in ("surface", "perceptron", "autoencoder", "hopfield", "tour")]

event_counts: Counter[str] = Counter()


class SoakStudent(Student):
    def __init__(self, room: Room, index: int) -> None:
        super().__init__(room, index)
        self.stored_paths: list[str] = []  # URL paths of the resources that the server acknowledged storing

    async def request_json(self, method: str, path: str, **request_options: Any) -> Any:
        request = self.room.server.api.request
        response = await asyncio.to_thread(
            request, method, path, headers=create_auth_header(self.token), **request_options
        )
        return response.raise_for_status().json()

    async def simulate_activity(self) -> None:
        await asyncio.sleep(self.rng.uniform(0, 10))
        upload_id = (await self.request_json("POST", "/api/datasets", content=PENGUINS_CSV))["id"]
        self.stored_paths.append(f"/api/datasets/{upload_id}")
        table_spec = {"kind": "network", "data": {"name": "upload", "id": upload_id}}
        while True:
            spec = self.rng.choice(
                [build_network_spec(self.rng.choice(LAYER_WIDTHS))] * 6 + [table_spec, *LAB_SPECS]
            )
            run_id = (await self.request_json("POST", "/api/runs?wait=false", json=spec))["id"]
            event_counts["runs"] += 1
            for _visit in range(3):
                await self.visit_run(run_id)
            timeline = await self.request_json("GET", f"/api/runs/{run_id}/timeline")
            experiment = await self.request_json(
                "POST", "/api/experiments", json={"name": run_id, "setup": timeline}
            )
            self.stored_paths.append(f"/api/experiments/{experiment['id']}")
            if self.rng.random() < 0.7:  # otherwise, simulate a tab that closes without sending DELETE
                await self.request_json("DELETE", f"/api/runs/{run_id}")

    async def visit_run(self, run_id: str) -> None:
        spec = (await self.request_json("GET", f"/api/runs/{run_id}"))["spec"]
        async with self.room.open_socket(f"/api/runs/{run_id}/stream", self.token) as socket:
            client = RunSocketClient(socket)
            for _edit in range(3):
                await client.send_command("play", speed=30, seconds=self.rng.uniform(1, 4))
                if "optimizer" in spec:
                    spec["optimizer"]["learning_rate"] *= self.rng.uniform(0.8, 1.1)
                    await client.send_command("edit", spec=spec)
            await client.send_command("pause")
            if self.rng.random() < 0.5:
                await client.send_command("seek", epoch=client.run["at"] * self.rng.random())
            socket.transport.abort()
        await asyncio.sleep(self.rng.uniform(1, 8))
        run_report = await self.request_json("GET", f"/api/runs/{run_id}")
        event_counts["reconnects"] += 1
        event_counts["lost"] += (run_report["step"], run_report["spec"]) != (client.run["step"], client.spec)


class RunSocketClient:
    """A run's WebSocket, with the last run status and spec that it received."""

    def __init__(self, socket: ClientConnection) -> None:
        self.socket, self.sent_count = socket, 0
        self.run: dict[str, Any] = {"handled": 0}
        self.spec: object = None

    async def send_command(self, type: str, seconds: float = 0, **fields: Any) -> None:
        await send_message(self.socket, type, **fields)
        self.sent_count += 1
        event_counts["commands"] += 1
        async with asyncio.timeout(120):
            while self.run["handled"] < self.sent_count or self.run.get("progress") is not None:
                await self.read_frame()
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while seconds:
                    await self.read_frame()

    async def read_frame(self) -> None:
        metadata = read_metadata(await receive_frame(self.socket))
        self.run = json.loads(metadata["run"])
        if "setup" in metadata:
            self.spec = json.loads(metadata["setup"])["spec"]
        await asyncio.shield(send_message(self.socket, "ack"))


async def kill_workers(server: Server, surviving_worker: psutil.Process) -> None:
    """Kill a random worker at each interval. `surviving_worker` is excluded, so that a memory leak in a
    worker is measurable.
    """
    while True:
        await asyncio.sleep(KILL_INTERVAL_SECONDS)
        with suppress(psutil.NoSuchProcess, IndexError):
            random.choice([worker for worker in server.list_workers() if worker != surviving_worker]).kill()
            event_counts["kills"] += 1


async def run_soak_test(server: Server, student_count: int, minutes: float) -> None:
    room, surviving_worker = Room(server), server.list_workers()[0]
    processes = {"web process": psutil.Process(server.process.pid), "surviving worker": surviving_worker}
    students, memory_samples, start_time = (
        [SoakStudent(room, index) for index in range(student_count)],
        [],
        monotonic(),
    )
    async with asyncio.TaskGroup() as group:
        background_coroutines = kill_workers(server, surviving_worker), Teacher(room).watch_dashboard()
        tasks = [
            group.create_task(coroutine)
            for coroutine in (*background_coroutines, *(student.simulate_activity() for student in students))
        ]
        while monotonic() < start_time + 60 * minutes:
            await asyncio.sleep(5)
            memory_samples.append([process.memory_info().rss / 1e6 for process in processes.values()])
        for task in tasks:
            task.cancel()

    for student in students:
        for path in student.stored_paths:
            event_counts["stored"] += 1
            event_counts["lost"] += not server.api.get(
                path, headers=create_auth_header(student.token)
            ).is_success
    for name in "runs", "commands", "reconnects", "stored", "kills":
        report_metric(name, event_counts[name], "")
    report_metric("acknowledged, and then lost", event_counts["lost"], "", at_most=0)
    report_metric("tracebacks in the log", server.log.read_text().count("Traceback"), "", at_most=0)
    medians = np.array([np.median(quarter, axis=0) for quarter in np.array_split(memory_samples, 4)])
    for name, quarter_medians in zip(processes, medians.T, strict=True):
        print(f"{name}, MB in each quarter:", *(f"{megabytes:.0f}" for megabytes in quarter_medians))
        report_metric(
            "its growth from the third quarter to the last",
            quarter_medians[3] - quarter_medians[2],
            "MB",
            at_most=5,
        )


def main(minutes: float = 20, students: int = 60) -> None:
    # By default, idle runs are retained for longer than the soak test lasts, which would look like a leak.
    with run_server(
        "--workers", "2", "--public-url", "http://classroom.test", "--idle-seconds", "120"
    ) as server:
        asyncio.run(run_soak_test(server, students, minutes))


if __name__ == "__main__":
    typer.run(main)
