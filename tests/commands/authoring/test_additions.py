"""What people type beside an export's own cells is quoted in the report, and the exit code is 1."""

import re
import shutil
import zipfile
from pathlib import Path
from xml.etree.ElementTree import fromstring

import openpyxl
import pytest
from openpyxl.comments import Comment

from catalog.commands.authoring.importing.additions import report_comments
from catalog.commands.authoring.importing.comments import xlsx_comments
from catalog.commands.authoring.importing.sheets import read_sheets
from catalog.commands.authoring.outcome import Outcome
from tests.commands.authoring.test_moved_keys import EDITED, ORDERS, RETURNS, SCHEMA, TYPED, YML
from tests.fixtures.authoring import project, texts, type_into

ADDITIONS = {
    "a column": (lambda book: book["Columns"].cell(3, 30, "Ask Sales"), 'column number 30: .*"Ask Sales" \\(row 3\\)'),
    "a formula": (lambda book: book["Tables"].cell(2, 30, "=LEN(B2)"), "Tables, column number 30: .*a formula"),
    "a sheet": (lambda book: book.create_sheet("Ideas").append(["Add", 5]), 'The sheet Ideas: .*"Add 5" \\(row 1\\)'),
    "a comment": (
        lambda book: setattr(book["Columns"]["C2"], "comment", Comment("Is this\nright?", "Finance")),
        'Columns, a comment on C2: .*"Is this right\\?"',
    ),
}


@pytest.fixture
def shop(tmp_path):
    return project(tmp_path / "shop", {YML: SCHEMA}, ORDERS, RETURNS)


@pytest.fixture(params=["k1", "k2"])
def book(request, cli, shop, tmp_path):
    if request.param == "k1":
        return Path(shutil.copy(Path(__file__).with_name("profiled-k1.xlsx"), tmp_path))
    cli("export", shop)
    return tmp_path / "exports/catalog.xlsx"


@pytest.mark.slow
def test_each_addition_is_quoted_and_the_edits_are_still_written(cli, shop, book):
    workbook = openpyxl.load_workbook(type_into(book, TYPED))
    for add, _ in ADDITIONS.values():
        add(workbook)
    workbook.save(book)
    outcome = cli("import", book, shop)
    left = outcome.out.partition("Not written:")[2]
    assert [name for name, (_, line) in ADDITIONS.items() if not re.search(line, left)] == []
    assert (outcome.code, left.count("\n  "), texts(shop)[YML]) == (1, len(ADDITIONS), EDITED)


def test_an_empty_sheet_or_column_is_no_addition(cli, shop, book):
    workbook = openpyxl.load_workbook(book)
    workbook.create_sheet("Sheet1")
    workbook["Columns"].cell(1, 30, "Notes")
    workbook.save(book)
    assert cli("import", book, shop).code == 0


@pytest.mark.parametrize(("name", "count"), [("plain.xls", 0), ("with-comment.xls", 1)])
def test_an_xls_file_is_reported_only_if_it_has_a_comment(name, count):
    """LibreOffice saved both."""
    report_comments(name, read_sheets(Path(__file__).with_name(name)), outcome := Outcome())
    assert len(outcome.not_written) == count


def test_a_thread_is_quoted_once_without_excels_own_paragraph_and_so_is_a_text_box():
    parts = [
        '<c xmlns="m"><commentList><comment ref="C2"><text><t>[Threaded comment] Your version…</t></text></comment>'
        "</commentList></c>",
        '<c xmlns="t"><threadedComment ref="C2"><text>Net?</text></threadedComment>'
        '<threadedComment ref="C2"><text>Gross.</text></threadedComment></c>',
        '<d xmlns="d"><sp><txBody><p><r><t>To </t></r><r><t>do</t></r></p><p><r><t>soon</t></r></p></txBody></sp></d>',
    ]
    assert list(xlsx_comments(list(map(fromstring, parts)))) == [
        ("a comment on C2", "Net?"),
        ("a comment on C2", "Gross."),
        ("a text box", "To do soon"),
    ]


def test_in_libreoffices_own_format_a_comment_has_its_row_and_a_text_box_is_no_part_of_its_cell(tmp_path):
    spaces = " ".join(f'xmlns:{name}="{name}"' for name in ("office", "table", "text", "draw"))
    content = (
        f'<office:document-content {spaces}><office:body><office:spreadsheet><table:table table:name="Columns">'
        '<table:table-row table:number-rows-repeated="3"><table:table-cell/></table:table-row>'
        '<table:table-row><table:table-cell office:value-type="string">'
        "<office:annotation><text:p>Net?</text:p></office:annotation><text:p>Sum</text:p>"
        "<draw:custom-shape><text:p>To do</text:p></draw:custom-shape>"
        "</table:table-cell></table:table-row></table:table></office:spreadsheet></office:body>"
        "</office:document-content>"
    )
    with zipfile.ZipFile(tmp_path / "catalog.ods", "w") as file:
        file.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        file.writestr("META-INF/manifest.xml", "<manifest/>")
        file.writestr("content.xml", content)
    [sheet] = read_sheets(tmp_path / "catalog.ods")
    assert (sheet.lines[-1], sheet.comments) == (["Sum"], [("a comment in row 4", "Net?"), ("a text box", "To do")])
