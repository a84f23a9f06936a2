"""The table dialog and the Predict panel, with tables typical of course material."""

import re
from io import BytesIO

import pytest
from openpyxl import Workbook
from playwright.sync_api import expect

from tests.browser.page_helpers import (
    click_button,
    get_spec,
    get_visualization_request,
    train_to_epoch,
    wait_until_synced,
)
from tests.browser.test_custom_data import choose_file
from tests.core.tables.fixtures import create_csv, format_csv, generate_decimal
from tests.helpers.server import wait_until

pytestmark = pytest.mark.slow

PASSENGER_COLUMNS = {
    "arrived": [0, 1, 1, 0, 1],
    "age": lambda k: -200 if k % 6 == 1 else 20 + k,
    "boat": ["none", "aft", "bow", "none", "aft"],
    "deck": [1, 2, 3],
    "port": ["S", "C", "Q", "S"],
}


def locate_column_role_input(page, column, role):
    return page.get_by_role("group", name=column, exact=True).get_by_label(role)


def test_dialog_asks_for_target_and_warns_of_leaking_input(playground):
    choose_file(playground, create_csv(60, **PASSENGER_COLUMNS))
    expect(playground.get_by_role("dialog")).to_contain_text("Which column should the network predict?")
    expect(playground.get_by_role("button", name="Use this table")).to_be_disabled()
    expect(playground.locator("#tables tbody")).to_contain_text("49 more rows")
    expect(playground.locator("#tables tbody tr").last).to_contain_text("79")

    locate_column_role_input(playground, "arrived", "Target").check()
    expect(playground.locator(".leak")).to_contain_text("“boat” leaks the target")
    locate_column_role_input(playground, "boat", "Input").uncheck()
    expect(playground.locator(".leak")).to_be_hidden()
    click_button(playground, "Use this table")
    assert get_spec(playground)["data"]["columns"] == ["age", "deck", "port"]


def test_overrides_keep_earlier_choices_and_leave_one_upload(playground):
    upload_count = len(playground.request.get("/api/datasets").json())
    choose_file(playground, create_csv(60, **PASSENGER_COLUMNS))
    locate_column_role_input(playground, "arrived", "Target").check()
    locate_column_role_input(playground, "boat", "Input").uncheck()
    status = playground.locator("#tables footer [role=status]")
    expect(status).to_have_text("60 rows · 5 inputs")

    playground.get_by_label("Missing-value markers of age").fill("-200")
    playground.keyboard.press("Enter")
    expect(status).to_have_text("60 rows · 6 inputs · columns with imputed values: 1")
    playground.get_by_label("Type of deck").select_option("category")
    expect(status).to_contain_text("60 rows · 8 inputs")
    playground.locator("#tables [name=missing]").select_option("drop")
    expect(status).to_have_text("50 rows; 10 left out for missing values · 7 inputs")
    assert len(playground.request.get("/api/datasets").json()) == upload_count + 1


def test_ambiguous_date_order_is_resolved_with_one_click(playground, page_errors):
    choose_file(playground, create_csv(day=["01/02/2024", "03/04/2024"], label=["a", "b", "b"]))
    expect(playground.locator("#tables [role=alert]")).to_contain_text("the day or the month first")
    click_button(playground, "Day first")
    expect(playground.locator("#tables td").first).to_have_text("2024-02-01")
    click_button(playground, "Read dates month first")
    expect(playground.locator("#tables td").first).to_have_text("2024-01-02")
    page_errors.clear()


def test_other_sheets_stay_selectable_after_choosing_cover_sheet(playground, page_errors):
    workbook, file = Workbook(), BytesIO()
    workbook.active.title, workbook.active["A1"] = "Cover", "Survey"
    sheet = workbook.create_sheet("Data")
    for row in [["size", "label"], *([generate_decimal(k), "ab"[k % 2]] for k in range(20))]:
        sheet.append(row)
    workbook.save(file)
    choose_file(playground, file.getvalue())
    click_button(playground, "Read the sheet “Cover”")
    playground.locator("#tables [role=alert]").get_by_role("button", name="Read the sheet “Data”").click()
    expect(playground.get_by_role("button", name="Use this table")).to_be_enabled()
    page_errors.clear()


def test_predict_parses_table_number_format_and_shows_full_numbers(playground):
    rows = [[f"{20 + k % 17}%", f"{6 + k}.900,00", 350_000 + 2000 * k] for k in range(40)]
    choose_file(playground, format_csv([["rate", "cost", "price"], *rows], ";").encode())
    click_button(playground, "Use this table")
    train_to_epoch(playground, 30)
    panel = playground.locator("#predict")
    panel.get_by_label("rate").fill("31%")
    panel.get_by_label("cost").fill("26.900,00")
    wait_until(
        lambda: get_visualization_request(playground, "prediction").get("cut", {}).get("at") == [0.31, 26900]
    )
    expect(wait_until_synced(playground).locator("#predict strong")).to_have_text(
        re.compile(r"^[34]\d\d,\d00$")
    )
    expect(panel.locator(".input-warnings")).to_be_empty()

    panel.get_by_label("rate").fill("31")
    expect(panel.locator(".input-warnings")).to_contain_text("“rate” is far outside the data")
    panel.get_by_label("rate").fill("high")
    expect(panel.locator(".input-warnings")).to_have_text("Expected a number for “rate”. Received “high”.")
