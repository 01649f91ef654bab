import json
import os

import pytest

import catalog
from tests.fixtures.artifacts import data_test, exposure, model, run_results_json, save, source, write
from tests.fixtures.profiles import profile, write_profiles
from tests.fixtures.runs import hour

pytestmark = pytest.mark.usefixtures("no_channels")


def configure(folder, **options):
    (folder / "mkdocs.yml").write_text(json.dumps({"site_name": "x", "plugins": [{"catalog": options}]}))


def test_lost_rows_new_nulls_and_a_new_column_are_one_message_once(cli, slack, tmp_path):
    configure(tmp_path, history="history", collected=["collected"])

    def run(number, is_bad):
        customers = source("customers", built={"id": "integer"} | ({"email": "text"} if is_bad else {}))
        orders, products = (model(name, built=["id", "name"], status="success") for name in ("orders", "products"))
        write(tmp_path / "shop", customers, orders, products, at=hour(number).isoformat())
        counts = profile(orders, 50 if is_bad else 1000 + number, at=hour(number), id=0)
        write_profiles(tmp_path / "collected", counts, profile(products, 40, at=hour(number), name=40 * is_bad))
        assert cli("notify", "shop").code == 0

    for number in range(8):
        run(number, is_bad=number > 5)
    (message,) = slack.texts
    assert "shop: 3 changed" in message
    assert "It has 50 rows; usually about 1,000" in message
    assert "It has a null name in 100% of rows; usually 0%" in message
    assert "The column email was added (text)" in message
    health = catalog.load("shop").find("orders").health
    assert (health.status, health.reason) == ("warning", "it has 50 rows; usually about 1,000")
    run(8, is_bad=False)
    assert "shop: 1 changed, 2 recovered" in slack.texts[1]


def test_rows_lost_in_many_tables_do_not_crowd_out_another_change(cli, slack, tmp_path):
    marts = [model(f"orders_{number}", status="success") for number in range(20)]
    products = model("products", built=["name"], status="success")
    for number, is_bad in enumerate([False] * 6 + [True]):
        write(tmp_path / "shop", *marts, products, at=hour(number).isoformat())
        counts = [profile(mart, 50 if is_bad else 1000, at=hour(number)) for mart in marts]
        write_profiles(tmp_path / "collected", *counts, profile(products, 40, at=hour(number), name=40 * is_bad))
        assert cli("notify", "shop", "--history", "history", "--collected", "collected").code == 0
    (message,) = slack.texts
    assert "a null name in 100% of rows" in message
    assert "And 6 more" in message


def test_a_standing_warning_does_not_hide_the_figures(cli, tmp_path):
    configure(tmp_path, history="history", collected=["collected"])
    orders = model("orders", built=["id"], status="success")
    for number, rows in enumerate([1000] * 5 + [50]):
        write(tmp_path / "shop", orders, data_test("unique", orders, "id", status="warn"), at=hour(number).isoformat())
        write_profiles(tmp_path / "collected", profile(orders, rows, at=hour(number)))
        assert cli("record", "shop").code == 0
    reason = catalog.load("shop").find("orders").health.reason
    assert reason == "it has a warning from a test of `id`, and has 50 rows; usually about 1,000"


@pytest.mark.parametrize(("materialized", "alerts"), [("table", 1), ("incremental", 0)])
def test_the_rows_that_dbt_reports_count_only_for_a_whole_table(cli, slack, tmp_path, materialized, alerts):
    for number, rows in enumerate([1000] * 6 + [50]):
        result = {"status": "success", "adapter_response": {"rows_affected": rows}}
        folder = write(tmp_path / "shop", model("orders", materialized=materialized), at=hour(number).isoformat())
        save(folder / "run_results.json", run_results_json({"model.shop.orders": result}, at=hour(number).isoformat()))
        assert cli("notify", folder, "--history", "history").code == 0
    assert len(slack.texts) == alerts


@pytest.fixture
def broken_shop(tmp_path):
    orders = model("orders", meta={"owner": "Sales"}, status="success")
    stock = model("stock", tags=["supply"], status="error")
    tests = data_test("unique", orders, "id", status="fail"), data_test("not_null", orders, "id", status="warn")
    board = exposure("board", [orders], owner={"name": "Board", "email": "board@example.com"})
    write(tmp_path / "shop", orders, stock, *tests, board)


def test_each_route_hears_of_its_own_tables_once(cli, broken_shop, slack, smtp, tmp_path, monkeypatch):
    monkeypatch.setenv("SUPPLY_HOOK", os.environ["CATALOG_SLACK_WEBHOOK_URL"])
    monkeypatch.delenv("CATALOG_SLACK_WEBHOOK_URL")
    routes = [
        {"owner": "sales", "email_to": "sales@example.com", "warnings": True},
        {"tag": ["supply"], "webhook_env": "SUPPLY_HOOK"},
        {"select": "stock", "email_to": ["both@example.com"]},
        {"select": "orders", "email_to": ["Both@example.com"]},
    ]
    configure(tmp_path, history="history", notify={"routes": routes, "dashboard_owners": True})
    assert "To SUPPLY_HOOK:\nshop: 1 broke" in cli("notify", "shop", "--dry-run").out
    assert cli("notify", "shop").code == cli("notify", "shop").code == 0
    assert [(mail["To"], mail["Subject"]) for mail in smtp.mails] == [
        ("sales@example.com", "shop: 1 broke, 1 warned"),
        ("both@example.com", "shop: 2 broke"),
        ("board@example.com", "shop: 1 broke"),
    ]
    assert "fails: id should be unique" in smtp.mails[2].get_content()
    (text,) = slack.texts
    assert ("stock" in text, "orders" in text) == (True, False)


@pytest.mark.parametrize("owner", ["Sales", "finance@example.com", "Sales, Finance"])
def test_a_table_with_several_owners_is_routed_to_each(cli, tmp_path, owner):
    owners = [{"name": "Sales", "email": "sales@example.com"}, {"name": "Finance", "email": "finance@example.com"}]
    write(tmp_path / "shop", model("orders", meta={"owner": owners}, status="error"))
    configure(tmp_path, history="history", notify={"routes": [{"owner": owner, "email_to": "team@example.com"}]})
    assert "To team@example.com:\nshop: 1 broke" in cli("notify", "shop", "--dry-run").out


def test_a_route_that_cannot_be_used_stops_no_other(cli, broken_shop, slack, tmp_path):
    routes = [{"webhook_env": "UNSET_HOOK"}, {"select": "mistyped", "email_to": "a@example.com"}]
    configure(tmp_path, history="history", notify={"routes": routes})
    done = cli("notify", "shop")
    assert (done.code, len(slack.texts)) == (2, 1)
    assert "Route 1 of notify.routes: UNSET_HOOK is not set" in done.err
    assert "Route 2 of notify.routes: The selection (select `mistyped`) matches nothing" in done.err


@pytest.mark.parametrize(
    ("others", "recipient"),
    [({}, "sales"), ({"email_to": ["all@example.com"]}, "all"), ({"routes": [{"email_to": "any@example.com"}]}, "any")],
)
@pytest.mark.slow
def test_someone_hears_when_dbt_leaves_no_results(cli, smtp, tmp_path, others, recipient):
    routes = [{"owner": "Sales", "email_to": "sales@example.com"}, *others.get("routes", ())]
    configure(tmp_path, history="history", notify=others | {"routes": routes})
    (tmp_path / "shop").mkdir()
    assert cli("notify", "shop", "--expect-run").code == 2
    write(tmp_path / "shop", model("orders", meta={"owner": "Sales"}, status="success"))
    assert cli("notify", "shop", "--expect-run").code == cli("notify", "shop", "--expect-run").code == 0
    assert [(mail["To"], mail["Subject"].partition(": ")[2]) for mail in smtp.mails] == [
        (f"{recipient}@example.com", subject) for subject in ("1 broke", "1 recovered", "1 broke")
    ]
