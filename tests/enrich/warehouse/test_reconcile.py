"""The inventory file, and what comparing it with the catalog finds."""

from datetime import UTC, datetime
from pathlib import Path

import pytest

from catalog.audience.selection import cut
from catalog.enrich.warehouse import add_reconciliation
from catalog.enrich.warehouse.inventory_file import read_inventory, write_inventory
from catalog.enrich.warehouse.reconcile import reconcile
from catalog.model.inventory import Inventory, LiveColumn, LiveRelation
from catalog.support.errors import CatalogError
from catalog.support.reporter import Reporter
from tests.fixtures.artifacts import model, read, source

VERSION_1 = Path(__file__).with_name("inventory-v1.json")
TAKEN = datetime(2026, 3, 2, 7, 30, tzinfo=UTC)


def live(name, schema="main", **types):
    return LiveRelation("db", schema, name, "table", tuple(LiveColumn(*item) for item in types.items()))


def findings(entries, *tables, engine="postgres", **options):
    catalog = reconcile(read(*entries, adapter=engine), Inventory(engine, TAKEN, ("db",), tables, **options))
    return [(finding.kind, finding.relation, finding.column) for finding in catalog.reconciliation.findings]


def test_what_ci_builds_is_told_from_what_dbt_does_not_manage():
    orders = dict.fromkeys(["id", "total"], "text")
    tables = [
        live("orders", **orders),
        live("orders", "ci", **orders, added="text"),
        live("new_model", "ci", id="text"),
        live("orders", "app", id="text", basket="text"),
        *(live(name, "attic", **orders) for name in ("orders", "export", "backup")),
    ]
    found = findings([model("orders", columns=list(orders))], *tables)
    assert {(kind, name.split(".")[1]) for kind, name, _ in found} == {
        ("other target", "ci"), ("unmanaged", "app"), ("unmanaged", "attic"),
    }  # fmt: skip


def test_version_1_opens_whole(tmp_path):
    inventory = read_inventory(VERSION_1)
    columns = (LiveColumn("id", "bigint"), LiveColumn("país", "text"))
    assert inventory.relations[0] == LiveRelation(
        "db", "main", "orders", "partitioned table", columns, 1200, 81920, "id (range)"
    )
    assert inventory.relations[1].internal
    assert "erp.example.com" in inventory.relations[2].location
    assert (inventory.taken_at, inventory.databases, inventory.schemas) == (TAKEN, ("db",), ("main", "raw"))

    write_inventory(inventory, tmp_path / "new" / "inventory.json")
    assert read_inventory(tmp_path / "new" / "inventory.json") == inventory


def test_a_file_saved_on_windows_reads_the_same(tmp_path):
    (tmp_path / "saved.json").write_bytes(b"\xef\xbb\xbf" + VERSION_1.read_bytes().replace(b"\n", b"\r\n"))
    assert read_inventory(tmp_path / "saved.json") == read_inventory(VERSION_1)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "No such file"),
        (b"", "is damaged, or is not an inventory"),
        (VERSION_1.read_bytes()[:300], "is damaged, or is not an inventory"),
        (VERSION_1.read_text(encoding="utf-8").encode("utf-16"), "UTF-8"),
        (b'{"metadata": {}, "nodes": {}}', "`format`"),
        (b'{"format": "catalog-inventory", "version": 2, "inventory": 0}', "later release"),
        (b'{"x":' + b"[" * 100_000, "is damaged, or is not an inventory"),
    ],
    ids=["missing", "empty", "truncated", "utf-16", "another file", "newer", "nested"],
)
def test_a_bad_file_is_refused_by_name(tmp_path, content, cause):
    if content is not None:
        (tmp_path / "bad.json").write_bytes(content)
    with pytest.raises(CatalogError, match=rf"bad\.json.*{cause}"):
        read_inventory(tmp_path / "bad.json")


def test_a_failed_write_leaves_nothing_behind(tmp_path):
    (tmp_path / "folder").mkdir()
    with pytest.raises(CatalogError, match="Could not write"):
        write_inventory(read_inventory(VERSION_1), tmp_path / "folder")
    assert [path.name for path in tmp_path.iterdir()] == ["folder"]


def test_described_columns_that_the_warehouse_lacks_need_no_inventory():
    stale = model("orders", columns=["id", "old_name", "id.field"], built=["ID"])
    never_built = model("draft", columns=["id"], built=False)
    [finding] = add_reconciliation(read(stale, never_built), "", Reporter()).reconciliation.findings
    assert (finding.kind, finding.column) == ("column not in warehouse", "old_name")
    assert add_reconciliation(read(model("fine", columns=["id"])), "", Reporter()).reconciliation is None


def test_only_what_the_inventory_covers_can_be_missing():
    entries = [
        model("here"),
        model("elsewhere", database="other"),
        model("unread", schema="other"),
        model("inlined", materialized="ephemeral"),
        source("gone"),
    ]
    assert findings(entries, schemas=("main", "raw")) == [
        ("not built", "db.main.here", ""),
        ("source missing", "db.raw.gone", ""),
    ]


def test_an_inventory_of_another_database_is_a_warning():
    reporter = Reporter()
    add_reconciliation(read(model("orders", database="ci")), str(VERSION_1), reporter)
    [warning] = reporter.warnings
    assert "warehouse.databases" in warning


def test_letter_case_counts_on_postgres_unless_the_name_is_unquoted():
    quoted, unquoted = model("Orders"), model("Orders", relation_name="db.main.Orders")
    assert findings([quoted], live("orders")) == [
        ("not built", "db.main.Orders", ""),
        ("unmanaged", "db.main.orders", ""),
    ]
    assert findings([unquoted], live("orders")) == []
    assert findings([quoted], live("orders"), engine="redshift") == []


def test_a_table_without_a_catalog_entry_is_checked_against_its_yaml_alone():
    entry = model("orders", columns={"ID": {"data_type": "string"}, "gone": ""}, built=False)
    assert findings([entry], live("orders", id="text", undescribed="text")) == [
        ("column not in warehouse", "db.main.orders", "gone")
    ]


@pytest.mark.parametrize(
    ("engine", "recorded", "now", "changed"),
    [
        ("postgres", "numeric(12,2)", "numeric(12,2)", False),
        ("postgres", "numeric(12,2)", "numeric(12,0)", True),
        ("postgres", "numeric(12,2)", "numeric", True),
        ("postgres", "integer", "integer[]", True),
        ("redshift", "character varying", "character varying(256)", False),
        ("redshift", "varchar(10)", "character varying(256)", True),
        ("redshift", "int4", "integer", False),
    ],
)
def test_types(engine, recorded, now, changed):
    found = findings([model("orders", built={"id": recorded})], live("orders", id=now), engine=engine)
    assert found == [("type changed", "db.main.orders", "id")] * changed


def test_stored_test_failures_are_dbts_own():
    assert findings([model("orders")], live("orders"), live("unique_orders_id", "main_dbt_test__audit")) == []


def test_a_selection_keeps_nothing_of_hidden_or_unmanaged_tables():
    catalog = read(model("orders", built={"id": "integer"}), model("salaries"))
    catalog = add_reconciliation(catalog, str(VERSION_1), Reporter())
    assert "salaries" in repr(catalog.reconciliation)
    assert "suppliers" in repr(catalog.reconciliation)

    kept = cut(catalog, "orders", "", "", Reporter()).catalog.reconciliation
    assert [finding.kind for finding in kept.findings] == ["type changed", "column added"]
    assert "salaries" not in repr(kept)
