"""The value of a credential variable is planted wherever dbt can put it, and no output holds it."""

from datetime import UTC, datetime
from urllib.parse import quote

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

import catalog
from catalog.enrich.warehouse.inventory_file import write_inventory
from catalog.model.inventory import Inventory, LiveColumn, LiveRelation
from catalog.support.secrets import Secrets, own_secrets
from tests.audience.selection.test_nothing_leaks import marks_in
from tests.fixtures import artifacts as dbt
from tests.fixtures.site import broken_links

SECRET = "Zqx7/pep-per+Zqxend"
IN_A_NAME = "Zqx7_pep_per_Zqxend"


def entries():
    feed = dbt.source("feed", SECRET, loader=SECRET, status="error", columns={"email": {"tags": ["pii"]}})
    orders = dbt.model(
        "orders", "select email, 1 as id from {feed}", parents=[feed], tags=[SECRET], status="success",
        columns={"email": SECRET, "id": {"meta": {SECRET: [SECRET.upper()]}}}, meta={"owner": SECRET},
        description=f"Key {SECRET}, [here](gone/{quote(SECRET, safe='')}) and [there](#!/source/{dbt.id_of(feed)}).",
        constraints=[{"type": "check", "expression": f"id <> '{SECRET}'"}],
    )  # fmt: skip
    test = dbt.data_test(
        "accepted_values", orders, "email", arguments={"values": [SECRET]}, config={"where": f"id <> '{SECRET}'"},
        name=f"accepted_values_orders_email__{IN_A_NAME}", status="fail", failures=3,
    )  # fmt: skip
    board = dbt.exposure("board", [orders], label=f"Board {SECRET}", url=f"https://bi.example.com/{quote(SECRET)}")
    return feed, orders, test, board


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.setenv("LOADER_API_TOKEN", SECRET)
    dbt.write(tmp_path / "target", *entries())
    dbt.write(tmp_path / "old", dbt.model("orders", columns=["id"]))
    files = {
        "dbt_project.yml": "name: shop",
        "mkdocs.yml": "site_name: !ENV LOADER_API_TOKEN\ncopyright: !ENV LOADER_API_TOKEN\n"
        "markdown_extensions: [pymdownx.snippets]\nplugins: [catalog: {history: history, compiled_sql: true}]",
        "docs/guide.md": f'---\ntitle: {SECRET}\n---\nUse `{SECRET}`, or [this](call.sh).\n\n--8<-- "docs/call.sh"',
        "docs/call.sh": f"load {SECRET}",
    }
    for path, text in files.items():
        (tmp_path / path).parent.mkdir(exist_ok=True)
        (tmp_path / path).write_text(text, encoding="utf-8")
    return tmp_path


def test_a_site_holds_no_secret_and_its_links_and_results_still_hold(cli, project, monkeypatch):
    built = cli("build")
    assert built.code == 0, built.err
    assert marks_in(project / "site") == {}
    assert "links to gone/****" in built.err and "zqx" not in (built.out + built.err).lower()
    assert broken_links(project / "site") == []
    assert "accepted_values_orders_email__****" in (project / "site/exports/tests.csv").read_text(encoding="utf-8")
    assert (project / "site/call.sh").read_text(encoding="utf-8") == "load ****"

    # The history goes by the real ids, so a job that lacks the variable finds the same results in it.
    monkeypatch.delenv("LOADER_API_TOKEN")
    (project / "target/run_results.json").unlink()
    assert [test.status for test in catalog.load().tests.values()] == ["fail"]


@pytest.mark.parametrize(
    "command",
    [
        "impact orders",
        "impact feed.email --format json",
        "diff old target",
        "diff target old --format json",
        "check",
        "check --format github --baseline old",
        "check --format json --inventory live.json",
        "notify --dry-run --site-url https://example.com",
    ],
)
def test_a_command_prints_no_secret(cli, project, command):
    orders = LiveRelation("db", "main", "orders", "table", (LiveColumn(IN_A_NAME, "text"),))
    write_inventory(Inventory("postgres", datetime(2026, 3, 2, tzinfo=UTC), ("db",), (orders,)), project / "live.json")
    outcome = cli(*command.split())
    assert outcome.code in (0, 1), outcome.err
    assert "****" in outcome.out.replace("\\", "")
    assert "zqx" not in (outcome.out + outcome.err).lower()


def test_the_python_api_gives_no_secret_and_a_selection_goes_by_the_real_tag(project):
    loaded = catalog.load(config=project / "mkdocs.yml")
    assert b"zqx" not in msgspec.json.encode([loaded.nodes, loaded.tests, loaded.warnings]).lower()
    loaded = catalog.load(project, config=project / "mkdocs.yml", exclude=f"tag:{SECRET}")
    assert "model.shop.orders" not in loaded.nodes


@pytest.mark.parametrize(
    ("name", "value", "is_masked"),
    [
        ("PGPASSWORD", "swordfish", True),
        ("db_pass", "correct horse battery\n", True),
        ("DBT_ENV_SECRET_HOST", "db.example.com", True),
        ("SECRET_KEY_BASE", "0a1b2c3d4e5f", True),
        ("AWS_SECRET_ACCESS_KEY", "/Jal/rXUtnF/EMIK7MDENG", True),
        ("STRIPE_KEY", "k3J9x0aQ71bZ", True),
        ("HASH_SALT", "8817263541", True),
        ("SLACK_WEBHOOK_URL", "https://chat.example.com/hooks/T01/B02", True),
        ("DB_PASSWORD", "short", False),
        ("POSTGRES_PASSWORD", "postgres", False),
        ("PWD", "/builds/acme", False),
        ("OLDPWD", "/builds/acme", False),
        ("SORT_KEY", "customer_id", False),
        ("TOKENIZERS_PARALLELISM", "disabled", False),
        ("PASSWORD_FILE", "/run/secrets/db", False),
        ("GOOGLE_APPLICATION_CREDENTIALS", "/etc/keys/ci.json", False),
        ("TOKEN_URL", "https://login.example.com/token", False),
        ("GIT_AUTHOR", "Data Platform 2", False),
    ],
)
def test_a_variable_counts_by_its_name_and_its_value(monkeypatch, name, value, is_masked):
    monkeypatch.setenv(name, value)
    assert (own_secrets().mask(f"({value.strip()})") == "(****)") is is_masked


def test_the_password_in_a_connection_string_counts(monkeypatch):
    monkeypatch.setenv("DATABASE_URL", "postgres://app:p%40ssw0rd77@db/shop")
    assert own_secrets().mask("p@ssw0rd77 and p%40ssw0rd77 at db/shop") == "**** and **** at db/shop"


def test_a_password_that_is_also_a_name_in_the_project_spoils_nothing(tmp_path, monkeypatch):
    dbt.write(tmp_path, dbt.model("dim_customers", database="analytics", description="Our customers, in postgres."))
    before = catalog.load(tmp_path).nodes
    for name, value in {"A_PASSWORD": "analytics", "B_PASSWORD": "customers", "C_PASSWORD": "postgres"}.items():
        monkeypatch.setenv(name, value)
    assert catalog.load(tmp_path).nodes == before


@given(st.text(st.characters(codec="utf-8", exclude_characters="*"), min_size=8, max_size=20))
def test_the_quick_search_misses_nothing_that_the_slow_one_masks(secret):
    assert Secrets({secret: "TOKEN"}).masked({"a": [(f" {secret} ",)]}) != {"a": [(f" {secret} ",)]}
