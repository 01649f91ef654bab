from typing import get_args

import pytest

from catalog import pipeline
from catalog.model.addresses import node_page
from catalog.model.columns import Column
from catalog.model.kinds import KINDS, Kind
from catalog.model.nodes import Node, Relation
from catalog.render.site import Site
from catalog.render.writing.build import build_site
from catalog.settings import Settings
from catalog.settings.setup import Setup
from catalog.support.frozen import replace
from tests.fixtures.artifacts import model, read
from tests.fixtures.site import broken_links


def test_every_kind_is_described_in_order_of_rank():
    assert tuple(KINDS) == get_args(Kind)


@pytest.mark.parametrize("exclude", ["", "package:this,resource_type:model,other"])
def test_a_node_outside_dbt_gets_a_page(tmp_path, exclude):
    catalog = read(model("orders"), model("other"))
    landed = Node("file.lake.landed", "source", "landed", relation=Relation("db", "raw", "landed", "db.raw.landed"))
    report = Node("report.bi.sales", "exposure", "sales", parents=("model.shop.orders",))
    orders = replace(catalog.nodes["model.shop.orders"], parents=(landed.id,))
    catalog = catalog.with_nodes([replace(landed, columns=(Column("id"),)), report, orders])
    setup = Setup(Settings(exclude=exclude))

    written = build_site(Site.of(pipeline.prepare(catalog, setup)), tmp_path / "site", setup)

    assert not written.warnings
    assert {node_page(landed.id), node_page(report.id)} <= written.hashes.keys()
    assert broken_links(tmp_path / "site") == []
