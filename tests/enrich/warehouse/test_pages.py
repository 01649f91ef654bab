"""The warehouse on the site: a table's section, addresses by name, and the reconciliation page."""

import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from catalog.enrich.warehouse import add_reconciliation, add_warehouse
from catalog.model.nodes import Relation
from catalog.render.pages import reconciliation
from catalog.render.pages.location import location_of
from catalog.render.pages.relations import relation_files, relation_page
from catalog.render.site import Site
from catalog.render.templating import render_html, render_markdown
from catalog.settings import Settings
from catalog.settings.warehouse import WarehouseSettings
from catalog.support.reporter import Reporter
from tests.fixtures.artifacts import model, read, source, write

INVENTORY = str(Path(__file__).with_name("inventory-v1.json"))


def site_of(*entries, inventory="", **options):
    catalog = add_warehouse(read(*entries, **options), WarehouseSettings(), Reporter())
    return Site(add_reconciliation(catalog, inventory, Reporter()), Settings(), "Shop")


@pytest.mark.parametrize(
    ("parts", "path"),
    [
        (("ANALYTICS", "Marts", "FCT_ORDERS"), "relation/analytics/marts/fct_orders.html"),
        (("my-project", "raw", "año $1"), "relation/my-project/raw/a~c3~b1o~20~241.html"),
        (("", "main", "orders"), "relation/main/orders.html"),
        (("..", "aux", "../x"), "relation/~2e~2e/~61ux/~2e~2e~2fx.html"),
    ],
)
def test_an_address_can_be_worked_out_from_the_name(parts, path):
    assert relation_page(Relation(*parts)) == path


@given(st.lists(st.text(min_size=1, max_size=300), min_size=2, max_size=2, unique_by=str.lower))
def test_addresses_are_safe_and_differ(names):
    first, second = (relation_page(Relation("db", "main", name)) for name in names)
    assert first != second
    assert re.fullmatch(r"relation/db/main/[a-z0-9_~-]{1,200}\.html", first)


def test_an_address_leads_to_the_model_and_not_to_a_source_that_reads_it():
    [file] = relation_files(site_of(model("orders"), source("orders", schema="main")))
    assert b'content="0; url=../../../model/shop/orders.html"' in file.content


def test_names_that_differ_only_in_case_get_a_choice():
    [file] = relation_files(site_of(model("<b>", columns=["id"]), source("<B>", schema="main", columns=["id"])))
    assert b"refresh" not in file.content
    assert file.content.count(b"<a href") == 2
    assert b"<b>" not in file.content.lower()


@pytest.mark.parametrize("is_served", [False, True])
def test_an_address_forwards_without_scripts(demo_site, open_tab, serve, is_served):
    root = serve(demo_site) if is_served else f"{demo_site.as_uri()}/"
    tab = open_tab(f"{root}relation/warehouse/marts/dim_customers_v2.html", java_script_enabled=False)
    tab.page.wait_for_url(f"{root}model/jewellery/dim_customers.v2.html")
    assert 'select * from "warehouse"."marts"."dim_customers_v2" limit 100' in tab.page.inner_text(".cat-location")
    assert tab.outside_requests == []


def test_the_section_says_what_is_missing():
    site = site_of(model("orders", columns=["id", "gone"], built=["id"]), model("draft"))
    orders, draft = (location_of(site, site.catalog.nodes[f"model.shop.{name}"]) for name in ("orders", "draft"))
    assert orders.notices == ("Described, but not in the warehouse: `gone`.",)
    assert "did not find this table" in draft.notices[0]


def test_without_sql_the_name_stays_and_the_query_goes():
    catalog = site_of(model("orders")).catalog
    location = location_of(Site(catalog, Settings(sql=False), "Shop"), catalog.nodes["model.shop.orders"])
    assert (location.quoted, location.query) == ('"db"."main"."orders"', "")


def test_a_table_page_shows_its_link_and_layout_as_text(cli, tmp_path):
    config = {"partition_by": {"field": "day", "data_type": "date"}, "cluster_by": ["<i>shop</i>"]}
    write(tmp_path / "target", model("orders", columns=["id"], config=config), adapter="bigquery")
    assert cli("build", "target").code == 0
    page = (tmp_path / "site/model/shop/orders.html").read_text(encoding="utf-8")
    assert 'href="https://console.cloud.google.com/bigquery?project=db&amp;ws=' in page
    assert "&lt;i&gt;shop" in page
    assert "[Open in BigQuery](https://" in (tmp_path / "site/model/shop/orders.md").read_text(encoding="utf-8")


def test_the_reconciliation_page_is_capped_and_the_csv_is_whole(monkeypatch):
    monkeypatch.setattr(reconciliation, "ROWS_SHOWN", 2)
    site = site_of(*(model(f"<m{number}>") for number in range(5)), model("far", database="x"), inventory=INVENTORY)
    page, csv = reconciliation.reconciliation_files(site)
    for text in (render_html(page), render_markdown(page)):
        assert "And 3 more" in text
        assert "5 of 6 tables" in text
        assert "m2" not in text
    assert "<m0>" not in render_html(page)
    assert csv.content.count(b'"not built"') == 5


def test_with_nothing_to_reconcile_there_is_no_page():
    assert list(reconciliation.reconciliation_files(site_of(model("orders", columns=["id"])))) == []
