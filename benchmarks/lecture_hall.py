"""A room that trains in the browser engine: scripts/benchmark lecture_hall [--students 300] [--browsers 1]

Most students are simulated at the protocol level. Each opens a run on the server, takes it over by its
checkpoint, and answers the dashboard's requests with preview frames that the engine's own code encoded. The
other students are real Chromium pages. The teacher's dashboard is open throughout.
"""

import asyncio
import json
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle

import psutil
import typer
from playwright.sync_api import Page, sync_playwright

from benchmarks.browser_engine import get_launch_options, open_in_browser_engine
from benchmarks.classroom import collect_stats, get_cpu_seconds, report_memory, run_in_background
from benchmarks.networks import build_student_spec
from benchmarks.page import measure_rates
from benchmarks.page_instrumentation import instrument_page
from benchmarks.report import report_metric
from benchmarks.students import (
    FIRST_FRAME_VISUALIZATIONS,
    Room,
    Student,
    Teacher,
    receive_frame,
    send_message,
)
from tests.helpers.browser_host import HostedRun
from tests.helpers.server import TEACHER_KEY, Server, create_auth_header, find_free_port, run_server

MAX_CONCURRENT_ARRIVALS = 8
PREVIEW_EPOCHS = 100, 160, 220


def record_previews(room: Room) -> list[bytes]:
    """Return a run's first preview frame, followed by some later ones."""
    run_id = room.post_json("/api/runs", build_student_spec(0, seed=0), TEACHER_KEY)["id"]
    response = room.server.api.get(f"/api/runs/{run_id}/checkpoint", headers=create_auth_header(TEACHER_KEY))
    hosted_run, previews = HostedRun(response.content), list[bytes]()
    for epoch in PREVIEW_EPOCHS:
        hosted_run.train_to_epoch(epoch)
        previews.append(hosted_run.run.encode_preview("boundary,points", is_first=not previews))
    hosted_run.close()
    return previews


async def simulate_browser(student: Student, previews: list[bytes], arrivals: asyncio.Semaphore) -> None:
    room, token, later_previews = student.room, student.token, cycle(previews[1:])
    async with arrivals:
        run_id = (await asyncio.to_thread(room.post_json, "/api/runs?epochs=60", student.spec, token))["id"]
        path = f"/api/runs/{run_id}"
        async with room.open_socket(
            f"{path}/stream?pictures={','.join(FIRST_FRAME_VISUALIZATIONS)}", token
        ) as socket:
            await receive_frame(socket)
        response = await asyncio.to_thread(
            room.server.api.get, f"{path}/checkpoint", headers=create_auth_header(token)
        )
        response.raise_for_status()
    async with (
        room.open_socket(room.live_path, token) as presence,
        room.open_socket(f"{path}/engine", token) as link,
    ):
        await send_message(
            presence, "here", title="Playground", lab="/", run=run_id, visible=True, touched=True
        )
        async for text in link:
            if (message := json.loads(text))["type"] == "preview":
                await link.send(previews[0] if message["first"] else next(later_previews))
                student.stats.frames += 1


async def simulate_hall(
    room: Room, previews: list[bytes], student_count: int, total_count: int, seconds: float
) -> None:
    teacher, arrivals = Teacher(room), asyncio.Semaphore(MAX_CONCURRENT_ARRIVALS)
    students = [Student(room, index) for index in range(student_count)]
    processes = [psutil.Process(room.server.process.pid), *room.server.list_descendants()]
    async with run_in_background(
        teacher.watch_dashboard(), *(simulate_browser(student, previews, arrivals) for student in students)
    ):
        while not all(student.stats.frames for student in students):
            await asyncio.sleep(0.5)
        initial_cpu_seconds = get_cpu_seconds(processes)
        [dashboard_stats] = await collect_stats([teacher], seconds)
        cores = (get_cpu_seconds(processes) - initial_cpu_seconds) / seconds
        report_metric("CPU, all the server's processes", cores, "cores", at_most=1)
        report_metric("CPU per student", 100 * cores / total_count, "% of a core", at_most=0.2)
        report_memory("resident memory, all the server's processes", room.server)
        report_metric(
            "dashboard, updates of each student", dashboard_stats.frames / total_count / seconds, "a second"
        )


def start_real_student(page: Page, server: Server, room: Room, index: int) -> Page:
    instrument_page(page, "boundary")
    page.goto(f"http://classroom.test:{server.port}/join?code={room.code}")
    page.get_by_label("Your name").fill(f"Browser {index}")
    with page.expect_response("**/api/join*"):
        page.get_by_role("button", name="Join", exact=True).click()
    open_in_browser_engine(page, server)
    page.get_by_role("button", name="Play", exact=True).click()
    return page


def main(students: int = 300, browsers: int = 1, seconds: float = 15, workers: int = 2) -> None:
    port = find_free_port()
    with run_server(
        "--workers", str(workers), "--public-url", f"http://classroom.test:{port}", port=port
    ) as server:
        room = Room(server)
        previews = record_previews(room)
        with sync_playwright() as playwright, ThreadPoolExecutor() as executor:
            browser = playwright.chromium.launch(**get_launch_options())
            pages = [start_real_student(browser.new_page(), server, room, index) for index in range(browsers)]
            simulation = executor.submit(
                asyncio.run, simulate_hall(room, previews, students - browsers, students, seconds)
            )
            rates = []
            while pages and not simulation.done():
                rates.append(measure_rates(pages[0], 3))
            simulation.result()
        if rates:  # The last measurement overlaps the simulation's end.
            epoch_rate, frame_rate = rates[max(0, len(rates) - 2)]
            report_metric("a real browser", epoch_rate, "epochs/s")
            report_metric("a real browser", frame_rate, "frames/s")


if __name__ == "__main__":
    typer.run(main)
