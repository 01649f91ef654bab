import re

from catalog.model.addresses import index_page
from tests.fixtures.artifacts import id_of, macro, model, source


def test_the_home_page_offers_finished_tables_and_sets_tooling_aside(build):
    raw = source("raw")
    step = model("int_orders", parents=[raw], description="A step.")
    orders = model("fct_orders", parents=[step], description="Orders.")
    sales = model("fct_sales", parents=[step, orders], description="Sales.")
    runs = model("dbt_runs", package="elementary", description="Runs.")
    text = build(raw, step, orders, sales, runs, model("dbt_tests", parents=[runs], package="elementary")).text(
        "index.html"
    )
    used, starts = re.search(r"Most used(.*)Where to start(.*)How current", text).groups()
    assert (re.findall(r"\w+_\w+", used), re.findall(r"\w+_\w+", starts)) == (["fct_orders"], ["fct_sales"])
    assert "Outside this flow: tooling (2 tables)" in text


def test_an_index_holds_its_subfolders_and_marks_what_is_deprecated(build):
    site = build(model("top", folder="sales"), model("old", folder="sales/history", deprecation_date="2030-01-01"))
    text = site.text(index_page("folder", "models/sales"))
    assert "models/sales 2" in text and "old deprecated" in text


def test_all_the_users_of_a_macro_can_be_reached(build):
    cents = macro("cents")
    users = [model(f"user_{number}", macros=[cents]) for number in range(45)]
    site, listing = build(cents, *users), index_page("users", id_of(cents))
    assert f'{listing}">and 5 more' in site.html(cents)
    assert len(set(re.findall(r"user_\d+", site.text(listing)))) == 45
