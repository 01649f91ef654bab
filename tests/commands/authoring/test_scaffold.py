"""`catalog scaffold`, on tiny projects."""

from datetime import UTC, datetime

import pytest

from catalog.commands.authoring.placement import YamlPlacement
from catalog.enrich.warehouse.inventory_file import write_inventory
from catalog.model.inventory import Inventory, LiveColumn, LiveRelation
from catalog.model.nodes import Node
from tests.fixtures.artifacts import model, source
from tests.fixtures.authoring import project, texts

YML = "models/schema.yml"


@pytest.mark.parametrize(
    ("peers", "new", "file"),
    [
        ({}, "m/a/new", "m/a/_models.yml"),
        ({"m/a/x": "m/a/schema.yml", "m/b/y": "m/b/y.yml"}, "m/a/new", "m/a/schema.yml"),
        ({"m/a/x": "m/a/x.yml"}, "m/a/new", "m/a/new.yml"),
        ({"m/a/x": "m/a/docs/_x.yaml"}, "m/b/new", "m/b/docs/_new.yaml"),
        ({"m/s/erp/x": "m/s/erp/_erp__models.yml"}, "m/s/crm/new", "m/s/crm/_crm__models.yml"),
        ({"m/a/x": "m/all.yml", "m/b/y": "m/all.yml"}, "m/c/new", "m/all.yml"),
        ({"m/x": "m/all.yml", "m/b/y": "m/all.yml"}, "m/c/new", "m/all.yml"),
        ({"m/stg/erp/x": "m/stg/stg.yml"}, "m/marts/sales/new", "m/marts/marts.yml"),
        (
            {"m/orders/orders": "m/orders/orders.yml", "m/orders/y": "m/orders/orders.yml"},
            "m/orders/new",
            "m/orders/orders.yml",
        ),
    ],
)
def test_a_model_goes_where_its_neighbours_would(peers, new, file):
    def node(path, yaml_path=""):
        return Node(path, "model", path.rpartition("/")[2], path=f"{path}.sql", yaml_path=yaml_path)

    assert YamlPlacement(node(*peer) for peer in peers.items()).file_for(node(new))[0] == file


def test_a_new_file_is_written_like_its_neighbour_and_only_for_the_selection(cli, tmp_path):
    like = "version: 2\r\nmodels:\r\n- name: a\r\n"
    entries = [model("a", patch_path="models/a.yml"), model("b", built=["ID", "Net sum"]), model("c")]
    shop = project(tmp_path / "shop", {"models/a.yml": like}, *entries, adapter="snowflake")
    assert cli("scaffold", shop, "--select", "b").code == 0
    new = "version: 2\n\nmodels:\n- name: b\n  columns:\n  - name: id\n  - name: Net sum\n    quote: true\n"
    assert texts(shop).keys() == {"dbt_project.yml", "models/a.yml", "models/b.yml"}
    assert texts(shop)["models/b.yml"] == new.replace("\n", "\r\n")


def test_a_version_with_a_contract_gains_no_column(cli, tmp_path):
    schema = "models:\n- name: a\n  columns:\n  - name: id\n  versions:\n  - v: 1\n  - v: 2\n"
    shared = {"columns": ["id"], "built": ["id", "extra"], "patch_path": YML}
    versions = [
        model("a", version=1, **shared),
        model("a", version=2, config={"contract": {"enforced": True}}, **shared),
    ]
    shop = project(tmp_path / "shop", {YML: schema}, *versions)
    cli("scaffold", shop)
    assert texts(shop)[YML] == schema.replace("v: 1\n", "v: 1\n    columns:\n    - name: extra\n")


def test_an_inventory_shows_the_tables_that_a_source_lacks(cli, tmp_path):
    schema = "sources:\n- name: raw\n  tables:\n  - name: orders\n"
    shop = project(tmp_path / "shop", {"models/sources.yml": schema}, source("orders"))
    places = [("raw", "orders"), ("raw", "refunds"), ("other", "notes")]
    tables = tuple(LiveRelation("db", *place, "table", (LiveColumn("id", "text"),)) for place in places)
    write_inventory(Inventory("postgres", datetime.now(UTC), ("db",), tables), tmp_path / "live.json")
    for _ in range(2):
        assert cli("scaffold", shop, "--inventory", "live.json").code == 0
        assert texts(shop)["models/sources.yml"] == f"{schema}  - name: refunds\n    columns:\n    - name: id\n"
