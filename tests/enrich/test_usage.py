"""The stored counts, as a build puts them on the catalog."""

from datetime import date, timedelta
from pathlib import Path

import pytest

from catalog.enrich.usage import add_usage
from catalog.model.joins import Join
from catalog.model.usage import JoinUsage, Reads
from catalog.query.usage import use_in_words
from catalog.read.usage import StoredHistory, read_usage
from catalog.settings.warehouse import WarehouseSettings
from tests.fixtures import everything_usage
from tests.fixtures.everything_dbt import NOW

ORDERS, CUSTOMERS = "model.shop.orders", "model.shop.customers"


def history():
    return everything_usage.usage(()).histories[0]


def added(project_with, *histories):
    return add_usage(project_with(()).main.site.catalog, histories, WarehouseSettings())


def test_counts_the_last_30_days(everything):
    catalog = everything.main.site.catalog
    orders, customers = catalog.nodes[ORDERS].usage, catalog.nodes[CUSTOMERS].usage
    assert (orders.reads.queries, orders.reads.readers, orders.reads.people) == (313, 5, 3)
    assert sum(orders.daily) == 313 and orders.reads.last_read == NOW.date()
    assert [(one.consumer.tool, one.queries) for one in orders.reads.consumers] == [
        ("Metabase", 180),
        ("QuickSight", 60),
    ]
    assert (orders.column("order_id").queries, orders.column("status")) == (73, Reads())
    assert (customers.column("country").queries, customers.column("country").by_star) == (20, 5)
    assert catalog.usage.joins == (JoinUsage(Join(CUSTOMERS, ("customer_id",), ORDERS, ("customer_id",)), 5),)
    assert catalog.usage.is_complete and catalog.usage.untraced == 3


def test_nobody_and_unknown_are_told_apart(everything):
    nodes = everything.main.site.catalog.nodes
    assert nodes["model.shop.old_orders"].usage.reads == Reads(last_read=date(2026, 1, 28))
    assert nodes["seed.shop.countries"].usage is None


def test_a_table_that_was_not_looked_for_all_along_is_unknown(project_with):
    stored = history()
    del stored.tables["db.main.forecast"]
    stored.tables["db.main.team_costs"] = NOW - timedelta(3)
    nodes = added(project_with, stored).nodes
    assert nodes["model.shop.forecast"].usage is nodes["model.shop.team_costs"].usage is None


def test_one_warehouses_history_does_not_cover_anothers_tables(project_with):
    stored = history()
    del stored.tables["db.main.forecast"]
    other = StoredHistory("redshift", covered=[(NOW - timedelta(6), NOW)], tables={"db.main.forecast": None})
    assert added(project_with, other).nodes["model.shop.forecast"].usage.reads.queries == 0
    assert added(project_with, stored, other).nodes["model.shop.forecast"].usage is None


def test_a_table_has_only_the_days_on_which_it_was_looked_for(project_with):
    stored = history()
    stored.tables["db.main.orders"] = since = NOW - timedelta(3)
    for day, one in stored.days.items():
        one.reads = [reads for reads in one.reads if reads.table != "db.main.orders" or day >= since.date()]
    catalog = added(project_with, stored)
    assert catalog.nodes[ORDERS].usage.covered == (False,) * 26 + (True,) * 4
    assert "in the 4 days covered" in use_in_words(catalog, catalog.nodes[ORDERS])
    assert "in the 30 days to" in use_in_words(catalog, catalog.nodes[CUSTOMERS])


def test_a_count_has_all_its_days_after_postgres_dropped_rare_queries(project_with):
    stored = history()
    stored.tables = dict.fromkeys(stored.tables, NOW)
    catalog = added(project_with, stored)
    assert "Queried 313 times in the 30 days to" in use_in_words(catalog, catalog.nodes[ORDERS])


def test_daily_exports_that_give_only_dates_cover_days(project_with):
    midnights = [NOW.replace(hour=0, minute=0) - timedelta(ago) for ago in (2, 1, 0)]
    stored = StoredHistory("file", covered=[(at, at) for at in midnights], tables={"db.main.orders": None})
    catalog = added(project_with, stored)
    assert "in the 3 days covered" in use_in_words(catalog, catalog.nodes[ORDERS])


@pytest.mark.parametrize(
    ("minutes", "words"), [(0, "1 minute"), (12, "12 minutes"), (310, "5 hours"), (1440, "2 days")]
)
def test_a_short_history_does_not_pass_for_a_day(project_with, minutes, words):
    stored = StoredHistory(
        "postgres", covered=[(NOW - timedelta(minutes=minutes), NOW)], tables={"db.main.orders": None}
    )
    catalog = added(project_with, stored)
    assert f"Nobody queried it directly in the {words} covered" in use_in_words(catalog, catalog.nodes[ORDERS])


def test_without_sight_all_is_unknown(project_with):
    catalog = added(project_with, StoredHistory("postgres", problem="Ask for a grant."))
    assert catalog.usage.problem == "Ask for a grant." and not any(node.usage for node in catalog.tables())


def test_two_histories_of_the_same_days_are_not_added(project_with):
    assert added(project_with, history(), history()) == added(project_with, history())


def test_version_1_opens(project_with):
    catalog = added(project_with, *read_usage([str(Path(__file__).parents[1] / "stored" / "usage")]))
    assert catalog.nodes[ORDERS].usage.daily[-4:] == (0, 11, 10, 9)
    assert sum(catalog.usage.covered) == 3 and not catalog.usage.is_complete
