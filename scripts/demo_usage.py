"""Writes the demo's made-up query history, for the 40 days to yesterday, into the CSV file given."""

import csv
import random
import sys
from collections.abc import Iterator
from datetime import UTC, date, datetime, time, timedelta
from pathlib import Path
from typing import NamedTuple

_DAYS = 40
_ANALYSTS = tuple(f"analyst_{number}" for number in range(1, 8))
_FINANCE = ("finance_1", "finance_2")
_METABASE = "-- Metabase:: userID: 4 queryType: MBQL\n"
_QUICKSIGHT = '/* {"partner":"QuickSight","entityId":"sales-overview"} */ '
_REDASH = "/* Username: Scheduled, query_id: 42, Queue: scheduled_queries, Query Hash: 1f */ "


class RecurringQuery(NamedTuple):
    """A query, who runs it, and about how many `times` it runs on a working day."""

    times: float
    users: tuple[str, ...]
    sql: str


QUERIES = (
    RecurringQuery(
        22, ("quicksight",), _QUICKSIGHT + "select order_date, sum(net_revenue_eur) from marts.daily_sales group by 1"
    ),
    RecurringQuery(
        9, ("metabase",), _METABASE + "select sales_region, sum(net_revenue_eur) from marts.fct_orders group by 1"
    ),
    RecurringQuery(
        4, ("metabase",), _METABASE + "select sku, units_on_hand from marts.stock_levels where needs_reorder"
    ),
    RecurringQuery(1, ("redash",), _REDASH + "select supplier_name, on_time_rate from marts.supplier_performance"),
    RecurringQuery(1, ("mailer",), "select email, full_name, birthday_month from marts.marketing_audience"),
    RecurringQuery(
        5,
        _ANALYSTS,
        "select c.segment, avg(o.net_revenue_eur) from marts.fct_orders o "
        "join marts.dim_customers_v2 c on c.customer_id = o.customer_id where o.order_status = 'shipped' group by 1",
    ),
    RecurringQuery(
        2,
        _ANALYSTS[:3],
        "select p.metal, sum(f.units_sold) from marts.product_performance f "
        "join marts.dim_products p using (product_id) group by 1",
    ),
    RecurringQuery(1.5, _ANALYSTS, "select * from marts.dim_customers_v2 limit 100"),
    RecurringQuery(
        2, _FINANCE, "select revenue_month, net_revenue_eur, refund_eur from marts.monthly_revenue order by 1"
    ),
    RecurringQuery(0.7, _FINANCE, "select order_id from marts.payment_reconciliation where outstanding_eur > 0"),
    RecurringQuery(
        0.3, _ANALYSTS[:2], "select cohort_month, order_month, active_customers from marts.customer_cohorts"
    ),
    RecurringQuery(3, ("dbt",), '/* {"app": "dbt"} */ select count(*) from marts.dim_customers_v1'),
)


def queries_on(day: date) -> Iterator[tuple[str, str, datetime]]:
    """A day has the same queries whenever the demo is made, so making it again adds only the new days."""
    chance = random.Random(day.toordinal())
    activity = 0.2 if day.weekday() >= 5 else 1
    for query in QUERIES:
        for _ in range(int(query.times * activity * chance.uniform(0.6, 1.4) + chance.random())):
            at = datetime.combine(day, time(7), UTC) + timedelta(seconds=chance.randrange(11 * 3600))
            yield query.sql, chance.choice(query.users), at


def write_history(path: Path) -> None:
    today = datetime.now(UTC).date()
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["query_text", "user_name", "start_time"])
        for ago in range(_DAYS, 0, -1):
            writer.writerows(queries_on(today - timedelta(ago)))


if __name__ == "__main__":
    write_history(Path(sys.argv[1]))
