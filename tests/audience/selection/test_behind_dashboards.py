"""A dashboard's lists of what feeds it say when an audience sees only a part of them."""

import csv
from pathlib import Path

import openpyxl
import pytest

from tests.fixtures.artifacts import exposure, model, source, write


@pytest.mark.parametrize(
    ("excluded", "listed"),
    [
        ("unrelated", "raw.orders, raw.pay"),
        ("source:raw.pay", "raw.orders, and possibly others that are not in this catalog"),
        ("staged", "possibly some that are not in this catalog"),
    ],
)
def test_hidden_sources_are_owned_up_to(cli, tmp_path, excluded, listed):
    raw = [source(name, columns=["id"]) for name in ("orders", "pay")]
    staged = model("staged", parents=raw)
    mart = model("mart", parents=[staged])
    write(tmp_path / "shop", *raw, staged, mart, model("unrelated"), exposure("board", [mart]))
    for format_ in ("markdown", "xlsx", "csv"):
        assert cli("export", "shop", "--exclude", excluded, "--format", format_, "--out", format_).code == 0

    is_partial = "possibly" in listed
    page = Path("markdown/exposure/shop/board.md").read_text(encoding="utf-8")
    [line] = (one for one in page.splitlines() if "Sources" in one)
    assert ("not in this catalog" in line) == is_partial
    cells = dict(zip(*openpyxl.load_workbook("xlsx/catalog.xlsx")["Dashboards"].values, strict=True))
    assert (cells["Sources"], cells["Warehouse tables"]) == (listed, "mart")
    [row] = csv.DictReader(Path("csv/dashboards.csv").read_text(encoding="utf-8-sig").splitlines())
    assert (row["has_hidden_upstream"], "possibly" in row["sources"]) == (str(is_partial).lower(), False)
