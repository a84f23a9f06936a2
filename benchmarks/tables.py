"""Upload time and streaming speed for a large table: scripts/benchmark tables"""

import csv
from collections.abc import Callable
from datetime import datetime, timedelta
from io import BytesIO, StringIO
from statistics import median
from time import perf_counter
from timeit import repeat

import numpy as np
from numpy.typing import NDArray
from openpyxl import Workbook

from benchmarks.report import report_metric
from glassnet.core.tables.reader import read_table
from tests.helpers.server import run_server

ROW_COUNT, COLUMN_COUNT = 100_000, 50
COLUMN_NAMES = [f"c{k}" for k in range(COLUMN_COUNT)]
START_DATE = datetime(2015, 1, 1)
CELL_FORMATS: dict[str, Callable[[float], str]] = {
    "plain": lambda value: f"{value:.4f}",
    "parenthesized": lambda value: f"({-1000 * value:,.2f})" if value < 0 else f"{1000 * value:,.2f}",
    "with a unit": lambda value: f"{70 + 10 * value:.1f} kg",
    "percentages": lambda value: f"{50 + 10 * value:.1f}%",
    "a third missing": lambda value: "NA" if value > 0.43 else f"{value:.4f}",
    "dates": lambda value: f"{START_DATE + timedelta(1000 * value):%d/%m/%Y}",
    "timestamps": lambda value: f"{START_DATE + timedelta(1000 * value):%Y-%m-%d %H:%M:%S}",
    "categories": lambda value: ("north", "South ", "south", "east")[int(10 * value) % 4],
    "free text": lambda value: f"the reading was {value:.6f} today",
}


def generate_values() -> NDArray[np.float64]:
    x = np.random.default_rng(0).normal(size=(ROW_COUNT, COLUMN_COUNT))
    x[:, -1] = x[:, 0] * x[:, 1] > 0
    return x


def create_numeric_csv(number_format: str) -> bytes:
    file = BytesIO()
    np.savetxt(file, generate_values(), number_format, ",", header=",".join(COLUMN_NAMES), comments="")
    return file.getvalue()


def create_workbook() -> bytes:
    workbook, file = Workbook(write_only=True), BytesIO()
    sheet = workbook.create_sheet()
    for row in [COLUMN_NAMES, *generate_values().round(4).tolist()]:
        sheet.append(row)
    workbook.save(file)
    return file.getvalue()


def create_formatted_csv(formats: list[str], row_count: int = ROW_COUNT) -> bytes:
    """Return a CSV file with one column for each `CELL_FORMATS` key in `formats`."""
    file, formatters = StringIO(), [CELL_FORMATS[name] for name in formats]
    rows = generate_values()[:row_count, : len(formats)].tolist()
    cells = ([format_cell(value) for format_cell, value in zip(formatters, row, strict=True)] for row in rows)
    csv.writer(file).writerows([COLUMN_NAMES[: len(formats)], *cells])
    return file.getvalue().encode()


def measure_read_seconds(file: bytes) -> float:
    return min(repeat(lambda: read_table(file), number=1, repeat=3))


def report_cell_format_read_times() -> None:
    """For each cell format, report the read time relative to plain numbers, and the factor by which it grows
    when the row count quadruples.
    """
    plain_seconds = measure_read_seconds(create_formatted_csv(["plain"] * 10))
    for name in list(CELL_FORMATS)[1:]:
        small_seconds, large_seconds = (
            measure_read_seconds(create_formatted_csv([name] * 10, n)) for n in (ROW_COUNT // 4, ROW_COUNT)
        )
        report_metric(f"10 columns, {name}", large_seconds / plain_seconds, "× plain")
        report_metric("    4 times the rows", large_seconds / small_seconds, "× the time", at_most=5)


def main() -> None:
    report_cell_format_read_times()
    four_decimal_csv = create_numeric_csv("%.4f")
    files = {
        "4 decimals": four_decimal_csv,
        "semicolons, decimal commas": four_decimal_csv.replace(b",", b";").replace(b".", b","),
        "XLSX": create_workbook(),
        "every kind of column": create_formatted_csv([*CELL_FORMATS, "plain"] * 5),
        "17 digits": create_numeric_csv("%.17g"),
    }
    with run_server("--workers", "2") as server:
        for name, file in files.items():
            timings = []
            for _ in range(3):
                start_time = perf_counter()
                upload_id = server.api.post("/api/datasets", content=file).raise_for_status().json()["id"]
                timings.append(perf_counter() - start_time)
            label, target = f"upload, {name} ({len(file) // 2**20} MB)", 6 if name == "XLSX" else 3
            report_metric(label, median(timings), "s", at_most=target)

        start_time = perf_counter()
        data = {"name": "upload", "id": upload_id, "target": COLUMN_NAMES[-1]}
        response = server.api.post("/api/runs", json={"kind": "network", "data": data})
        with server.subscribe(response.json()["id"]) as subscriber:
            subscriber.receive_frame()
            report_metric("first frame", perf_counter() - start_time, "s")
            subscriber.execute("play", speed=None)
            start_time = perf_counter()
            frames = [subscriber.receive_frame() for _ in range(100)]
            seconds = perf_counter() - start_time
        report_metric("frames while it trains", len(frames) / seconds, "a second", at_least=15)
        report_metric(
            "steps while it trains", (frames[-1].run["step"] - frames[0].run["step"]) / seconds, "a second"
        )


if __name__ == "__main__":
    main()
