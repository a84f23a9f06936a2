"""50 students on the playground while 10 others train CNNs at Max: scripts/benchmark images_class"""

import asyncio
import statistics

from benchmarks.classroom import (
    average_slowest_tenth,
    collect_stats,
    compute_edit_latency_p95,
    run_in_background,
    wait_until_training,
)
from benchmarks.report import report_metric
from benchmarks.students import Room, Student
from tests.helpers.server import Server, run_server

MEASUREMENT_SECONDS = 10


async def simulate_class(server: Server) -> None:
    room = Room(server)
    students = [Student(room, index) for index in range(60)]
    playground_students, cnn_students = students[:50], students[50:]
    async with run_in_background(
        *(student.run_playground() for student in playground_students),
        *(student.train_cnn() for student in cnn_students),
    ):
        await wait_until_training(students)
        client_stats = await collect_stats([*students], MEASUREMENT_SECONDS)
    frame_rates = [stats.frames / MEASUREMENT_SECONDS for stats in client_stats]
    report_metric("playground, slowest tenth", average_slowest_tenth(frame_rates[:50]), "frames/s")
    report_metric(
        "playground, edit to frame, p95", compute_edit_latency_p95(client_stats[:50]), "ms", at_most=200
    )
    report_metric("CNN, median student", statistics.median(frame_rates[50:]), "frames/s")
    report_metric(
        "CNN, one epoch",
        MEASUREMENT_SECONDS / statistics.median(stats.epochs for stats in client_stats[50:]),
        "s",
    )


if __name__ == "__main__":
    with run_server("--workers", "2", "--public-url", "http://classroom.test") as running_server:
        asyncio.run(simulate_class(running_server))
