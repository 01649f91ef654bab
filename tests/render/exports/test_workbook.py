"""The workbook, read back by openpyxl."""

import io
import resource
import zipfile

import openpyxl
import pytest
from openpyxl.utils.escape import unescape

from catalog.model.outside import OutsideColumn, OutsideNode, TableName, table_node
from catalog.render.exports import xlsx_format
from catalog.render.exports.workbook import standalone_workbook, workbook_files
from catalog.render.exports.xlsx_format import CUT_MARK, MAX_CHARACTERS, Sheet, SheetColumn, to_xlsx
from catalog.support.errors import CatalogError
from tests.fixtures.artifacts import data_test, exposure, metric, model, semantic_model, write
from tests.fixtures.outside import save_collected

TEXTS = [
    "=1+1", "{=1+1}", "@SUM(A1)", "007", "1-2", "1e5", "TRUE", "2026-01-02", "año größe coração 订单 😀", 'a "b" & <c>',
    "two\r\nlines", " padded ", "<r><t>x</t></r>", "bell\x07 \ufffe\uffff", "_x0041_", "https://example.com",
]  # fmt: skip


def opened(content):
    return openpyxl.load_workbook(io.BytesIO(content))


def records(sheet):
    headings, *rows = sheet.rows
    return [{heading.value: cell for heading, cell in zip(headings, row, strict=True)} for row in rows]


def one_column(texts, is_link=False):
    return opened(to_xlsx([Sheet("Texts", [SheetColumn("Text", 10, is_link)], [[text] for text in texts], len(texts))]))


def test_text_stays_text():
    cells = one_column(TEXTS)["Texts"]["A"][1:]
    assert [unescape(cell.value) for cell in cells] == TEXTS
    assert {(cell.data_type, cell.hyperlink) for cell in cells} == {("s", None)}


def test_a_cell_over_the_limit_is_cut_with_a_visible_mark():
    whole, letters, emoji = one_column(["x" * MAX_CHARACTERS, "x" * 40_000, "😀" * 20_000])["Texts"]["A"][1:]
    assert whole.value == "x" * MAX_CHARACTERS
    for cell in (letters, emoji):
        assert cell.value.endswith(CUT_MARK)
        assert MAX_CHARACTERS - 1 <= len(cell.value.encode("utf-16-le")) // 2 <= MAX_CHARACTERS


def test_rows_over_the_limit_go_on_in_another_sheet(monkeypatch):
    monkeypatch.setattr(xlsx_format, "MAX_ROWS", 2)
    sheets = {sheet.title: [cell.value for cell in sheet["A"]] for sheet in one_column(list("abcde"))}
    assert sheets == {"Texts": ["Text", "a", "b"], "Texts 2": ["Text", "c", "d"], "Texts 3": ["Text", "e"]}


def test_links_over_the_limits_stay_as_addresses(monkeypatch):
    monkeypatch.setattr(xlsx_format, "MAX_LINKS", 2)
    for addresses in (["https://example.com/a"] * 3, ["https://example.com/" + "a" * 3000]):
        cells = one_column(addresses, is_link=True)["Texts"]["A"][1:]
        assert [(cell.value, cell.hyperlink) for cell in cells] == [(address, None) for address in addresses]


def test_the_overview_says_which_sheets_have_too_many_links(site_of, monkeypatch):
    monkeypatch.setattr(xlsx_format, "MAX_LINKS", 2)
    [file] = workbook_files(site_of(model("orders", columns=dict.fromkeys("abc", "Said."))))
    overview = openpyxl.load_workbook(io.BytesIO(file.content))["Overview"].values
    [mark] = [text for topic, text in overview if topic == "Links"]
    assert "Columns has addresses as plain text" in mark


def test_the_dictionary_is_ready_to_read(site_of):
    orders = model("orders", columns={"Order ID": "The *key*."}, description="All **orders**.", meta={"sla": 4})
    sales = semantic_model("sales", orders, measures=[{"name": "revenue", "agg": "sum", "expr": "amount"}])
    entries = [
        orders,
        sales,
        exposure("board", [orders]),
        metric("revenue", parents=[sales]),
        data_test("unique", orders, "Order ID", status="pass"),
    ]
    book = opened(standalone_workbook(site_of(*entries, url="https://data.example.com/", meta=("sla",))).content)

    assert book.sheetnames == ["Overview", "Tables", "Columns", "Tests", "Metrics", "Dashboards"]
    assert all(sheet.freeze_panes and sheet.auto_filter.ref for sheet in book.worksheets[1:])
    [table], [column], [test], [figure], [board] = map(records, book.worksheets[1:])
    assert (table["Description"].value, table["Columns"].value, table["Meta: sla"].value) == ("All orders.", 1, 4)
    assert book["Tables"].column_dimensions["B"].width > 60
    assert book["Tables"].column_dimensions[table["Why"].column_letter].width > len("it was built and its tests pass")
    link = column["Page"].hyperlink
    assert (link.target, link.location) == ("https://data.example.com/model/shop/orders.html", "column-order-id")
    assert (test["Table"].value, test["Result"].value) == ("orders", "pass")
    assert figure["Definition"].value == "sum(amount)"
    assert (board["Dashboard"].value, board["Reads"].value) == ("board", "orders")


def test_the_pages_warnings_are_in_the_workbook(site_of):
    old = model("old", columns=["kept", "gone"], built=["kept"], deprecation_date="2030-01-01")
    book = opened(standalone_workbook(site_of(old)).content)
    assert "2030-01-01" in records(book["Tables"])[0]["Warnings"].value
    assert ["Not in the warehouse" in row["Warnings"].value for row in records(book["Columns"])] == [False, True]


def test_without_an_address_only_the_sites_own_workbook_has_links(site_of):
    site = site_of(model("orders"))
    [in_site] = workbook_files(site)
    assert records(opened(in_site.content)["Tables"])[0]["Page"].hyperlink.target == "../model/shop/orders.html"
    assert records(opened(standalone_workbook(site).content)["Tables"])[0]["Page"].hyperlink is None


def test_an_empty_sheet_keeps_its_headings(site_of):
    assert opened(standalone_workbook(site_of(model("orders"))).content)["Metrics"]["A1"].value == "Metric"


def test_the_clock_is_not_in_the_bytes(site_of):
    archive = zipfile.ZipFile(io.BytesIO(standalone_workbook(site_of(model("orders"))).content))
    assert {entry.date_time for entry in archive.infolist()} == {(1980, 1, 1, 0, 0, 0)}
    assert b"W3CDTF" not in archive.read("docProps/core.xml")


def test_a_missing_temporary_folder_is_a_clear_error(monkeypatch, tmp_path):
    monkeypatch.setenv("TMPDIR", str(tmp_path / "missing"))
    with pytest.raises(CatalogError, match="temporary file"):
        one_column(["text"])


def test_a_full_disk_is_a_clear_error():
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1_000_000, limits[1]))
    try:
        with pytest.raises(CatalogError, match="temporary file"):
            one_column(["x" * 10_000] * 200)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def test_very_long_meta_keys_keep_a_column_each(site_of):
    meta = {"k" * 40_000 + end: end for end in "ab"}
    book = opened(standalone_workbook(site_of(model("orders", meta=meta), meta=tuple(meta))).content)
    assert [cell.value for cell in book["Tables"][2][-2:]] == ["a", "b"]


def test_only_rows_that_can_be_imported_are_yellow(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(xlsx_format, "MAX_ROWS", 4)
    columns = {"a": "Said", "b": ""}
    write(tmp_path / "shop", model("mine", columns=columns), model("theirs", columns=columns, package="vendor"))
    table = table_node(TableName("db", "main", "mine"))
    dataset = OutsideNode("dataset.q.1", "dataset", "collected", parents=(table.id,), columns=(OutsideColumn("a"),))
    board = OutsideNode("exposure.q.2", "exposure", "board", parents=(dataset.id,))
    save_collected(tmp_path / "c", table, dataset, board)
    assert cli("export", "shop", "--collected", "c").code == 0
    book = openpyxl.load_workbook("exports/catalog.xlsx")

    def colours(sheet, row):
        cell = row["Description"]  # An empty cell has its row's colour, or else its column's.
        holders = (cell, sheet.row_dimensions[cell.row], sheet.column_dimensions[cell.column_letter])
        return next(one.fill.fgColor.rgb for one in holders if one.fill.fill_type)

    rows = [(sheet, row) for sheet in book for row in records(sheet) if "Table" in row or "Dashboard" in row]
    found = {
        ((row.get("Table") or row["Dashboard"]).value, colours(sheet, row))
        for sheet, row in rows
        if sheet.title != "Tests"
    }
    assert found == {("mine", "FFFFF9DB"), *((name, "FFF2F2F2") for name in ("theirs", "collected", "board"))}
    assert "Grey rows" in [cell.value for sheet in book if "Overview" in sheet.title for cell in sheet["A"]]
