"""`catalog import` finds a key under any heading.

`profiled-k1.xlsx` was written by release 0.2.0, from the project below with profiles. Its Columns sheet has the keys
under "Null share", and the date of the profile under "Import key".
"""

import csv
import shutil
from pathlib import Path

import openpyxl
import pytest

from tests.fixtures.artifacts import data_test, model
from tests.fixtures.authoring import project, texts, type_into
from tests.fixtures.outputs import read_workbook

YML = "models/schema.yml"
SCHEMA = """\
models:
  - name: orders
    description: All orders.
    columns:
      - name: id
        description: The key.
      - name: total
        description: The sum.
  - name: returns
    columns:
      - name: reason
        description: Why.
"""
TYPED = {"orders.id": "The number; größer.", "returns.reason": "What the customer said."}
EDITED = SCHEMA.replace("The key.", TYPED["orders.id"]).replace("Why.", TYPED["returns.reason"])
ORDERS = model(
    "orders", columns={"id": "The key.", "total": "The sum."}, description="All orders.", patch_path=f"shop://{YML}"
)
RETURNS = model("returns", columns={"reason": "Why."}, patch_path=f"shop://{YML}")


@pytest.fixture
def shop(tmp_path):
    return project(tmp_path / "shop", {YML: SCHEMA}, ORDERS, RETURNS)


@pytest.fixture
def book(tmp_path):
    return Path(shutil.copy(Path(__file__).with_name("profiled-k1.xlsx"), tmp_path))


@pytest.fixture
def lines(book):
    """The Columns sheet, with two edits."""
    return [list(line) for line in openpyxl.load_workbook(type_into(book, TYPED))["Columns"].values]


def save(path, lines, separator):
    if separator:
        with (path := path.with_suffix(".csv")).open("w", encoding="utf-8-sig", newline="") as file:
            csv.writer(file, delimiter=separator).writerows(lines)
        return path
    workbook = openpyxl.Workbook()
    for line in lines:
        workbook.active.append(line)
    workbook.save(path)
    return path


def without(lines, heading):
    at = lines[0].index(heading)
    return [line[:at] + line[at + 1 :] for line in lines]


def with_key_in_place(line, headings):
    """A row as later releases write it."""
    first, last = headings.index("Null share"), headings.index("Import key")
    return [*line[:first], *line[first + 1 : last + 1], line[first], *line[last + 1 :]]


def test_the_stored_workbook_is_read_whole(cli, shop, book):
    first = read_workbook(book)["Columns"][0]
    assert first["Null share"].startswith("k1-") and first["Import key"] == "2026-03-01"
    untouched = cli("import", book, shop)
    assert (untouched.code, untouched.out) == (0, "No file changed.\n")
    assert cli("import", type_into(book, TYPED | {"orders": "Every order."}), shop).code == 0
    assert texts(shop)[YML] == EDITED.replace("All orders.", "Every order.")


@pytest.mark.parametrize(
    ("sheet", "heading", "typed"),
    [
        ("Tables", "Tags", "finance"),
        ("Tables", "Certified", "yes"),
        ("Columns", "Tests", "unique"),
        ("Columns", "Sensitive", "pii"),
        ("Tests", "Name in dbt", "a_new_test"),
    ],
)
def test_a_cell_that_the_old_keys_do_not_record_is_reported(cli, shop, book, sheet, heading, typed):
    workbook = openpyxl.load_workbook(book)
    workbook[sheet].cell(2, next(workbook[sheet].values).index(heading) + 1, typed)
    workbook.save(book)
    outcome = cli("import", book, shop)
    assert outcome.code == 1 and f'{sheet}, row 2: `{heading}` says "{typed}"' in outcome.out


@pytest.mark.parametrize(("sheet", "heading"), [("Tables", "Tags"), ("Columns", "Tests")])
@pytest.mark.slow
def test_a_cell_that_the_old_keys_do_not_record_was_emptied_or_shortened(cli, tmp_path, book, sheet, heading):
    orders = ORDERS | {"tags": ["daily", "finance"]}
    checks = (data_test(name, orders, "id") for name in ("not_null", "unique"))
    shop = project(tmp_path / "shop", {YML: SCHEMA}, orders, RETURNS, *checks)
    for typed, said in (("", "is empty"), ("unique", 'says "unique"'), ("daily", 'says "daily"')):
        workbook = openpyxl.load_workbook(book)
        workbook[sheet].cell(2, next(workbook[sheet].values).index(heading) + 1, typed)
        workbook.save(book)
        outcome = cli("import", book, shop)
        assert outcome.code == 1 and f"{sheet}, row 2: `{heading}` {said}, but the project has" in outcome.out


def test_text_in_any_cell_of_an_old_workbook_is_reported(cli, shop, book):
    workbook, expected = openpyxl.load_workbook(book), ["Overview, row 2", "Overview, row 40"]
    workbook["Overview"]["C2"] = workbook["Overview"]["A40"] = "Changed"
    for sheet in (workbook["Tables"], workbook["Columns"]):
        for heading, cell in zip(next(sheet.values), sheet[2], strict=True):
            if heading not in ("Description", "Owner", "Import key") and not str(cell.value).startswith("k1-"):
                cell.value = "Changed"
                expected.append(f"{sheet.title}, row 2: `{heading}`")
    workbook.save(book)
    report = cli("import", book, shop).out
    assert [one for one in expected if one not in report] == []


CHANGES = {
    "none": lambda lines: lines,
    "rows sorted": lambda lines: [lines[0], *reversed(lines[1:])],
    "headings sorted with the rows": lambda lines: [lines[1], lines[0], *lines[2:]],
    "headings repeated": lambda lines: [*lines[:2], lines[0], *lines[2:]],
    "columns moved": lambda lines: [line[::-1] for line in lines],
    "a title above": lambda lines: [["Columns to review"], [], *lines],
    "the column headed Import key deleted": lambda lines: without(lines, "Import key"),
    "the keys' heading renamed": lambda lines: [[one.replace("Null share", "?") for one in lines[0]], *lines[1:]],
    "a row from a newer workbook": lambda lines: [lines[0], with_key_in_place(lines[1], lines[0]), *lines[2:]],
}


@pytest.mark.parametrize("separator", ["", ",", ";", "\t"], ids=["xlsx", "commas", "semicolons", "tabs"])
@pytest.mark.parametrize("change", CHANGES)
def test_keys_are_found_after_the_sheet_was_rearranged(cli, shop, book, lines, change, separator):
    outcome = cli("import", save(book, CHANGES[change](lines), separator), shop)
    assert (outcome.code, texts(shop)[YML]) == (0, EDITED), outcome


def test_a_row_whose_cells_slipped_is_reported_and_not_written(cli, shop, book, lines):
    del lines[1][lines[0].index("Description")]
    outcome = cli("import", save(book, lines, ""), shop)
    assert (outcome.code, outcome.out.count("no import key")) == (1, 1)
    assert texts(shop)[YML] == SCHEMA.replace("Why.", TYPED["returns.reason"])


def test_edits_are_reported_when_the_keys_were_deleted(cli, shop, book):
    workbook = openpyxl.load_workbook(type_into(book, TYPED))
    sheet = workbook["Columns"]
    sheet.delete_cols([cell.value for cell in sheet[1]].index("Null share") + 1)
    workbook.save(book)
    outcome = cli("import", book, shop)
    assert (outcome.code, texts(shop)[YML]) == (1, SCHEMA) and "Columns, row 2: it has no import key" in outcome.out
