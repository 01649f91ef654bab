"""The CSV files, read back by DuckDB."""

import csv
import io

import duckdb
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from catalog.render.exports.csv_files import column_csv_files, csv_files
from catalog.render.exports.csv_format import to_csv
from catalog.settings.exports import csv_marks
from tests.fixtures.artifacts import data_test, exposure, metric, model, semantic_model, source, write

AWKWARD = ["año größe coração 订单 😀", 'say "hi", then; go', "two\nlines", "007", "1-2", "'quoted'"]
FORMULAS = ["=1+1", "+1", "-2+3", "@SUM(A1)", "＝1+1", "\t=1", "  =1+1", "\n=1"]


def read_back(tmp_path, content, separator=","):
    (tmp_path / "file.csv").write_bytes(content)
    table = duckdb.read_csv(
        str(tmp_path / "file.csv"), header=True, all_varchar=True, sep=separator, quotechar='"', escapechar='"'
    )
    return [{key: cell or "" for key, cell in zip(table.columns, row, strict=True)} for row in table.fetchall()]


def exported(site):
    return {file.path: file.content for file in csv_files(site)}


@pytest.mark.parametrize(("locale", "separator"), [("", ","), ("de_DE", ";")])
def test_text_comes_back_intact_and_inert(tmp_path, locale, separator):
    content = to_csv(["text", "=other"], [[text, 1] for text in AWKWARD + FORMULAS], locale)
    rows = read_back(tmp_path, content, separator)
    assert content.startswith(b"\xef\xbb\xbf")
    assert list(rows[0]) == ["text", "'=other"]
    assert [row["text"] for row in rows] == AWKWARD + [f"'{text}" for text in FORMULAS]


@settings(max_examples=300)
@given(st.lists(st.text(st.sampled_from("=+-@ \t\r\n\",;'aé")), min_size=1, max_size=4))
def test_no_cell_starts_a_formula_and_none_loses_a_character(cells):
    [_, row] = csv.reader(io.StringIO(to_csv(["h"], [cells]).decode("utf-8-sig"), newline=""))
    for written, original in zip(row, cells, strict=True):
        assert written in (original, f"'{original}")
        assert not written.lstrip().startswith(tuple("=+-@"))


@pytest.mark.parametrize(
    ("marks", "locales"),
    [
        ((";", ","), ["de_DE", "es_ES", "pt_BR", "fr_FR", "de", "de-DE", "DE_de", "de_DE.UTF-8"]),
        ((",", "."), ["", "en_US", "en_GB", "es_MX", "ja_JP"]),
        ((";", "."), ["de_CH"]),
    ],
)
def test_the_separator_follows_the_locale(marks, locales):
    assert {csv_marks(locale) for locale in locales} == {marks}


def test_the_files_hold_the_contracts_rows(tmp_path, site_of):
    raw = source("orders", columns=["id"])
    columns = {"id": "The **key**, see [the guide](https://example.com/a)."}
    orders = model("orders", parents=[raw], columns=columns, description="# Orders\n\n- one\n- two", tags=["a", "b"])
    tests = [data_test("unique", orders, "id", status="fail", failures=3), data_test("not_null", orders, "id")]
    site = site_of(raw, orders, *tests, exposure("board", [orders]))
    files = {name: read_back(tmp_path, content) for name, content in exported(site).items()}

    table = files["tables.csv"][0]
    assert (table["id"], table["page"], table["tags"]) == ("model.shop.orders", "model/shop/orders.html", "a, b")
    assert [line for line in table["description"].splitlines() if line] == ["Orders", "• one", "• two"]
    column = files["columns.csv"][0]
    assert column["description"] == "The key, see the guide (https://example.com/a)."
    assert column["tests"] == "not_null, unique"
    assert [(test["status"], test["failures"]) for test in files["tests.csv"]] == [("not run", ""), ("fail", "3")]
    assert [tuple(edge.values()) for edge in files["lineage.csv"]] == [
        ("model.shop.orders", "exposure.shop.board"),
        ("source.shop.raw.orders", "model.shop.orders"),
    ]
    beside_pages = {file.path: file.content for file in column_csv_files(site)}
    assert read_back(tmp_path, beside_pages["model/shop/orders.csv"]) == [column]


def test_chosen_meta_keys_become_columns(tmp_path, site_of):
    meta = {"sla": {"hours": 1.5}, "teams": ["a", "b"], "gold": True, "other": "unasked"}
    orders = model("orders", meta=meta, columns={"id": {"meta": {"gold": "=1"}}})
    files = exported(site_of(orders, meta=("sla.hours", "teams", "gold", "", "gold"), locale="es_ES"))
    [table], [column] = (read_back(tmp_path, files[name], ";") for name in ("tables.csv", "columns.csv"))
    assert list(table.items())[-3:] == [("meta.sla.hours", "1,5"), ("meta.teams", "a, b"), ("meta.gold", "true")]
    assert (column["meta.teams"], column["meta.gold"]) == ("", "'=1")
    assert b"unasked" not in files["tables.csv"]


def test_a_meta_key_that_nothing_has_is_warned_of(cli, tmp_path):
    folder = write(tmp_path / "in", model("orders", columns={"id": {"meta": {"rank": 0}}}))
    outcome = cli("export", folder, "--format", "csv", "--meta", "rank", "--meta", "Rank")
    assert (outcome.code, "`Rank`" in outcome.err, "`rank`" in outcome.err) == (0, True, False)


def test_the_files_keep_the_pages_warnings_and_tell_tables_apart(tmp_path, site_of):
    raw = source("payments", columns=["id"])
    old = model("payments", columns=["kept", "gone"], built=["kept"], deprecation_date="2030-01-01")
    sales = semantic_model("sales", old, measures=[{"name": "cash", "agg": "sum", "expr": "kept"}])
    site = site_of(raw, old, sales, metric("cash", parents=[sales], type="cumulative"), exposure("board", [old]))
    files = {name: read_back(tmp_path, content) for name, content in exported(site).items()}
    assert [(row["title"], row["in_warehouse"], row["deprecation_date"]) for row in files["columns.csv"]] == [
        ("payments", "true", "2030-01-01"),
        ("payments", "false", "2030-01-01"),
        ("raw.payments", "true", ""),
    ]
    [figure], [board] = files["metrics.csv"], files["dashboards.csv"]
    assert figure["definition"] == "sum(kept) over all time to date" and "from the very start" in figure["in_words"]
    assert (board["reads"], board["owner"]) == ("payments", "Finance")
