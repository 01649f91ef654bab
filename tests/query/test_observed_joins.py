"""Joins that nobody declared, learnt from the models' SQL."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from catalog.model.joins import Join
from tests.fixtures.artifacts import data_test, model, source
from tests.fixtures.lineage import trace_sql

BY_SHOP = Join("sales", ("shop_id",), "shops", ("shop_id",))
REFUNDED = Join("refunds", ("id", "shop_id"), "sales", ("id", "shop_id"))


def joins_in(sql):
    result, _ = trace_sql(sql)
    assert not result.failure
    return set(result.joins)


@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        ("from sales s join shops p on p.shop_id = s.shop_id", {BY_SHOP}),
        ("from sales left join shops using (shop_id)", {BY_SHOP}),
        ("from sales s, shops p where (s.shop_id = p.shop_id and city = 'Oslo')", {BY_SHOP}),
        ("from sales s join shops p on s.shop_id is not distinct from p.shop_id and p.city > 'A'", {BY_SHOP}),
        ("from (select shop_id as k, sum(amount) from sales group by 1) t join shops p on k = p.shop_id", {BY_SHOP}),
        ("from sales s join refunds r on s.shop_id = r.shop_id and r.id = s.id", {REFUNDED}),
        (
            "from sales s, refunds r, shops p where s.id = r.id and p.shop_id = s.shop_id and s.shop_id = r.shop_id",
            {BY_SHOP, REFUNDED},
        ),
        ("from shops a join shops b on a.boss_id = b.shop_id", {Join("shops", ("boss_id",), "shops", ("shop_id",))}),
        # Part of each of these conditions would match the wrong rows.
        ("from sales s join refunds r on s.shop_id = r.shop_id and s.id = r.id + 1", set()),
        ("from sales s join refunds r on s.shop_id = r.shop_id and s.amount > r.total", set()),
        ("from sales s join refunds r on s.shop_id = r.shop_id or s.id = r.id", set()),
        ("from sales s cross join shops p join refunds r on r.id = s.id and r.shop_id = p.shop_id", set()),
        ("from (select shop_id + 1 as shop_id from sales) s join shops using (shop_id)", set()),
        ("from (select shop_id from sales union select shop_id from refunds) s join shops using (shop_id)", set()),
        # Neither of these joins two tables.
        ("from sales s join (select id, count(*) from sales group by 1) t on s.id = t.id", set()),
        ("from sales s join elsewhere e on s.id = e.id", set()),
    ],
)
def test_a_join_is_found_whole_or_not_at_all(sql, expected):
    assert joins_in(f"select 1 as one {sql}") == expected


@given(
    st.lists(
        st.tuples(
            st.sampled_from(["id", "shop_id", "day"]), st.sampled_from(["id", "shop_id", "total"]), st.booleans()
        ),
        min_size=1,
        max_size=3,
    ),
    st.sampled_from(["sales s join refunds r on", "refunds r left join sales s on", "refunds r, sales s where"]),
)
def test_a_join_is_the_same_however_it_is_written(pairs, start):
    parts = (f"s.{a} = r.{b}" if is_turned else f"r.{b} = s.{a}" for a, b, is_turned in pairs)
    (join,) = joins_in(f"select 1 as one from {start} {' and '.join(parts)}")
    assert (join.from_id, join.to_id) == ("refunds", "sales")
    assert list(zip(join.from_columns, join.to_columns, strict=True)) == sorted({(b, a) for a, b, _ in pairs})


raw_charges = source("charge", columns=["id", "payer", "created_at"])
raw_customers = source("customer", columns=["id", "created_at"])
charges = model(
    "charges",
    "select id, payer as customer_id, created_at, 'eu' as region from {charge}",
    parents=[raw_charges],
    columns=["id", "customer_id", "created_at", "region"],
)
customers = model(
    "customers",
    "select id, created_at, 'eu' as region from {customer}",
    parents=[raw_customers],
    columns=["id", "created_at", "region"],
)
SQL = "select c.id from {charges} c join {customers} u on c.customer_id = u.id and c.region = u.region"
readers = [model(name, SQL, parents=[charges, customers], columns=["id"]) for name in ("payments", "secret_report")]
PROJECT = (raw_charges, raw_customers, charges, customers, *readers)
DIAGRAM = "browse/folder-relationships/models.html"


def test_pages_show_an_observed_join_and_how_often_it_is_made(build):
    site = build(*PROJECT)
    assert "Observed in the SQL of 2 models: payments, secret_report" in site.text(charges)
    assert "on a.customer_id = b.id and a.region = b.region" in site.text(charges)
    assert "Refers to" not in site.text(charges)
    assert '>not known</td><td data-label="How it is known">observed in 2 models</td>' in site.html(DIAGRAM)
    assert "cat-observed" in site.html(DIAGRAM)
    assert ">FK<" not in site.html(DIAGRAM)


@pytest.mark.parametrize(("status", "is_bounded"), [("pass", True), ("fail", False), (None, False)])
def test_only_a_test_that_passed_bounds_an_observed_join(build, status, is_bounded):
    site = build(*PROJECT, data_test("unique", customers, "id", **({"status": status} if status else {})))
    assert ("At most one row there" in site.text(charges)) is is_bounded
    assert "One row there for each" not in site.text(charges)
    assert ("at most one in the second table" in site.text(DIAGRAM)) is is_bounded


def test_a_declared_join_that_is_also_made_is_listed_once(build):
    reader = model("payments", SQL.partition(" and ")[0], parents=[charges, customers], columns=["id"])
    site = build(*PROJECT[:4], reader, data_test("relationships", charges, "customer_id", to=(customers, "id")))
    assert site.text(charges).count("SQL to copy") == 1
    assert "Also observed in the SQL of 1 model: payments" in site.text(charges)


def test_a_join_on_constants_alone_is_left_out(build):
    copy = model("recent", "select id, region from {charges}", parents=[charges], columns=["id", "region"])
    reader = model("all", "select 1 as id from {recent} join {customers} using (region)", parents=[copy, customers])
    assert "Joins to" not in build(*PROJECT[:4], copy, reader).text(customers)


def test_an_audience_sees_only_the_joins_of_what_it_sees(build):
    assert "1 model: payments" in build(*PROJECT, flags=["--exclude", "secret_report"]).text(charges)
    assert "Joins to" not in build(*PROJECT, flags=["--exclude", "customers"]).text(charges)


def test_an_assistant_is_given_the_join_and_no_column_that_only_shares_a_name(tmp_path):
    from catalog.commands.answers.joins import join
    from tests.fixtures.artifacts import write
    from tests.fixtures.everything import Project

    write(tmp_path / "target", *PROJECT)
    (tmp_path / "dbt_project.yml").write_text("name: shop\n", encoding="utf-8")
    site = Project(tmp_path, frozenset()).main.site
    (step,) = join(site, "charges", "customers").paths.items[0].steps
    assert step.on == "charges.customer_id = customers.id and charges.region = customers.region"
    assert step.observed.startswith("Observed in the SQL of 2 models")
    of_sources = join(site, "raw.customer", "raw.charge")
    assert of_sources.joined_in_copies.items == ("raw.customer.id = raw.charge.payer, as customers joins charges",)
    assert of_sources.columns_with_one_name is None


def test_a_line_ends_at_the_column_that_tells_its_join_from_the_others(build):
    columns = ["account", "order_id", "shop_id"]
    tables = [model(name, columns=columns) for name in ("sales", "orders", "shops")]
    sql = (
        "select 1 as one from {sales} s join {orders} o on o.account = s.account and o.order_id = s.order_id "
        "join {shops} p on p.account = s.account and p.shop_id = s.shop_id"
    )
    html = build(*tables, model("report", sql, parents=tables)).html(DIAGRAM)
    names = {int(y) - 4: name for y, name in re.findall(r'cat-key" x="16" y="(\d+)">(\w+)', html)}
    starts = re.findall(r'cat-observed" d="M\d+ (\d+)', html)
    assert names[int(starts[0])] == "order_id"
