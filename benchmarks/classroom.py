"""Classroom load test: scripts/benchmark classroom [--students 60] [--baseline CHECKOUT]

The students join a room on a server that requires authentication, with the teacher's dashboard open. Each
trains a different network. The class is measured alone, then in each scenario that adds a sweep or a stalled
client. The server runs on the same machine.

With --baseline, the same class first trains on the server of that checkout, and the ratios are reported.
"""

import asyncio
import statistics
from collections.abc import AsyncIterator, Coroutine, Iterable
from contextlib import asynccontextmanager
from math import inf
from pathlib import Path
from time import monotonic
from typing import Annotated, Any, NamedTuple

import psutil
import typer

from benchmarks.report import report_metric
from benchmarks.students import ClientStats, Room, Student, Teacher
from tests.helpers.server import GLASSNET_EXECUTABLE, TIMEOUT_SECONDS, Server, run_server

WARMUP_SECONDS = 2.0


class Rates(NamedTuple):
    """The frames and epochs per second of the slowest tenth of a class."""

    frames: float
    epochs: float


@asynccontextmanager
async def run_in_background(*coroutines: Coroutine[Any, Any, None]) -> AsyncIterator[None]:
    """Run `coroutines` for the duration of the block. An exception in any of them fails the benchmark."""
    async with asyncio.TaskGroup() as group:
        tasks = [group.create_task(coroutine) for coroutine in coroutines]
        await asyncio.sleep(WARMUP_SECONDS)
        yield
        for task in tasks:
            task.cancel()


async def wait_until_training(students: list[Student]) -> None:
    start_time = monotonic()
    while monotonic() < start_time + TIMEOUT_SECONDS and not all(
        student.stats.epochs for student in students
    ):
        await asyncio.sleep(0.5)
    training_count = sum(student.stats.epochs > 0 for student in students)
    report_metric(
        f"training after {WARMUP_SECONDS + monotonic() - start_time:.0f} s",
        training_count,
        "students",
        at_least=len(students),
    )
    await asyncio.sleep(WARMUP_SECONDS)


async def collect_stats(clients: list[Student | Teacher], seconds: float) -> list[ClientStats]:
    for client in clients:
        client.stats = ClientStats()
    await asyncio.sleep(seconds)
    client_stats = [client.stats for client in clients]
    for client in clients:
        client.stats = ClientStats()
    return client_stats


def get_cpu_seconds(processes: list[psutil.Process]) -> float:
    return sum(sum(process.cpu_times()[:2]) for process in processes)


def report_memory(label: str, server: Server) -> None:
    processes = [psutil.Process(server.process.pid), *server.list_descendants()]
    report_metric(label, sum(process.memory_info().rss for process in processes) / 1e6, "MB", at_most=600)
    if psutil.LINUX:  # The workers are forked, so the sum above counts the pages that they share many times.
        proportional_bytes = sum(process.memory_full_info().pss for process in processes)
        report_metric("the same, with shared pages counted once", proportional_bytes / 1e6, "MB")


async def simulate_class(
    server: Server, student_count: int, network_count: int | None, seconds: float, has_scenarios: bool
) -> Rates:
    room = Room(server)
    teacher = Teacher(room)
    students = [Student(room, index, network_count) for index in range(student_count)]
    sweep_student, stalled_student = Student(room, student_count), Student(room, student_count + 1)
    process_groups = {
        "web process": [psutil.Process(server.process.pid)],
        "workers": server.list_descendants(),
        "load generator": [psutil.Process()],
    }
    async with run_in_background(
        teacher.watch_dashboard(), *(student.run_playground() for student in students)
    ):
        await wait_until_training(students)
        initial_cpu_seconds = {name: get_cpu_seconds(processes) for name, processes in process_groups.items()}
        dashboard_stats, *class_stats = await collect_stats([teacher, *students], seconds)
        rates = report_student_stats(class_stats, seconds)
        report_metric(
            "dashboard, updates of each student", dashboard_stats.frames / student_count / seconds, "a second"
        )
        report_metric("dashboard, stream", dashboard_stats.byte_count / seconds / 1000, "KB/s")
        for name, processes in process_groups.items():
            report_metric(
                f"CPU, {name}",
                (get_cpu_seconds(processes) - initial_cpu_seconds[name]) / seconds,
                "cores",
            )
        report_memory("resident memory, all the server's processes", server)
        if not has_scenarios:
            return rates

        load_scenarios = {
            "one student runs a sweep at Max": [sweep_student.run_sweep],
            "one client stops reading its socket": [stalled_student.stop_reading],
            "both": [sweep_student.run_sweep, stalled_student.stop_reading],
        }
        for name, workloads in load_scenarios.items():
            async with run_in_background(*(workload() for workload in workloads)):
                sweep_stats, *loaded_stats = await collect_stats([sweep_student, *students], seconds)
                report_slowdown(name, class_stats, loaded_stats)
                if sweep_student.run_sweep in workloads:
                    report_metric(f"{name}: the sweep itself", sweep_stats.epochs / seconds, "epochs/s")
        report_memory("resident memory at the end", server)
    return rates


def average_slowest_tenth(rates: Iterable[float]) -> float:
    sorted_rates = sorted(rates)
    return statistics.fmean(sorted_rates[: max(1, len(sorted_rates) // 10)])


def report_student_stats(client_stats: list[ClientStats], seconds: float) -> Rates:
    rates = Rates(
        average_slowest_tenth(stats.frames / seconds for stats in client_stats),
        average_slowest_tenth(stats.epochs / seconds for stats in client_stats),
    )
    report_metric("frames, slowest tenth", rates.frames, "frames/s")
    report_metric("training, slowest tenth", rates.epochs, "epochs/s")
    report_metric(
        "frames, mean", statistics.fmean(stats.frames for stats in client_stats) / seconds, "frames/s"
    )
    report_metric(
        "training, mean", statistics.fmean(stats.epochs for stats in client_stats) / seconds, "epochs/s"
    )
    report_metric("edit to frame, p95", compute_edit_latency_p95(client_stats), "ms", at_most=100)
    mean_byte_count = statistics.fmean(stats.byte_count for stats in client_stats)
    report_metric("stream of one student, mean", mean_byte_count / seconds / 1000, "KB/s", at_most=80)
    return rates


def compute_edit_latency_p95(client_stats: list[ClientStats]) -> float:
    latencies_ms = [1000 * latency for stats in client_stats for latency in stats.edit_latencies]
    return statistics.quantiles(latencies_ms, n=20, method="inclusive")[-1] if len(latencies_ms) > 1 else inf


def report_slowdown(
    scenario_name: str, unloaded_stats: list[ClientStats], loaded_stats: list[ClientStats]
) -> None:
    for name in "frames", "epochs":
        unloaded_total, loaded_total = (
            sum(getattr(stats, name) for stats in client_stats)
            for client_stats in (unloaded_stats, loaded_stats)
        )
        report_metric(
            f"{scenario_name}: {name} lost by the others",
            100 * (1 - loaded_total / unloaded_total),
            "%",
            at_most=20,
        )
    report_metric(f"{scenario_name}: edit to frame, p95", compute_edit_latency_p95(loaded_stats), "ms")


def main(
    students: int = 60,
    networks: Annotated[
        int | None, typer.Option(min=1, help="The number of architectures. By default, one per student.")
    ] = None,
    seconds: float = 20,
    workers: int = 2,
    scenarios: Annotated[bool, typer.Option(help="Also measure beside a sweep and a stalled client.")] = True,
    baseline: Annotated[
        Path | None,
        typer.Option(envvar="GLASSNET_BASELINE", help="An installed checkout of release 0.1.0."),
    ] = None,
) -> None:
    def measure_server(command: Path, has_scenarios: bool) -> Rates:
        print(f"-- {command}")
        flags = "--workers", str(workers), "--public-url", "http://classroom.test"
        with run_server(*flags, command=command) as server:
            return asyncio.run(simulate_class(server, students, networks, seconds, has_scenarios))

    baseline_command = baseline and baseline.absolute() / ".venv/bin/glassnet"
    if baseline_command and not baseline_command.is_file():
        raise typer.BadParameter(
            f"{baseline_command} does not exist. Run scripts/install in that checkout.",
            param_hint="--baseline",
        )
    print(f"{students} students, {networks or students} networks, {workers} workers, {seconds:g} s each")
    baseline_rates = baseline_command and measure_server(baseline_command, has_scenarios=False)
    rates = measure_server(GLASSNET_EXECUTABLE, scenarios)
    if baseline_rates:
        print("-- ratios")
        report_metric("frames, slowest tenth", rates.frames / baseline_rates.frames, "× baseline", at_least=2)
        report_metric(
            "training, slowest tenth", rates.epochs / baseline_rates.epochs, "× baseline", at_least=1.5
        )


if __name__ == "__main__":
    typer.run(main)
