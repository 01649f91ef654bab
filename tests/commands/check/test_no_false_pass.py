"""`check` passes only what it could clear."""

import json

import pytest

from tests.fixtures.artifacts import exposure, model, save, source, write

RAW = source("people", columns={"id": "", "email": {"tags": ["pii"]}})
WHOLE = source("staff", columns=["id", "pay"], tags=["pii"])
PYTHON = {"language": "python", "raw_code": "def model(dbt, session): ...", "compiled_code": "def model(): ..."}
CLEARED = {"meta": {"pii": False}}
GAPS = {
    "Python": (model("gap", parents=[RAW], built=["x"], **PYTHON), "could not be fully traced"),
    "no ref": (model("gap", "select email as x from prod.raw.people", built=["x"]), "without ref"),
    "no ref, unparsable": (model("gap", 'select (( from "raw"."people"', built=["x"]), "without ref"),
    "unparsable": (model("gap", "select (( from {people}", parents=[RAW], built=["x"]), "could not be fully traced"),
    "uncompiled": (
        model("gap", parents=[RAW], raw_code="select {{ pick() }} from {{ table() }}", compiled_code=None),
        "could not be fully traced",
    ),
    "whole table": (model("gap", "select pay as x from {staff}", parents=[WHOLE], built=["x"]), "as a whole"),
}


@pytest.fixture
def check(cli, tmp_path):
    def check(*entries, flags=("--fail-on", "sensitive")):
        return cli("check", write(tmp_path / "target", RAW, WHOLE, *entries), *flags)

    return check


@pytest.mark.parametrize(("gap", "why"), GAPS.values(), ids=GAPS)
def test_a_dashboard_past_a_gap_cannot_be_cleared(check, gap, why):
    mart = model("mart", "select x as y from {gap}", parents=[gap], built=["y"])
    outcome = check(gap, mart, exposure("payroll", [mart]))
    assert outcome.code == 1
    assert "may reach the dashboard payroll through mart" in outcome.out
    assert why in outcome.out


@pytest.mark.parametrize(
    "table",
    [
        model("safe", "select count(*) as n from {staff}", parents=[WHOLE], built=["n"]),
        model("safe", "select md5(pay) as x from {staff}", parents=[WHOLE], columns={"x": CLEARED}),
        model("safe", parents=[RAW], columns={"x": CLEARED}, **PYTHON),
        model("safe", parents=[RAW], built=["x"], **CLEARED, **PYTHON),
        model("safe", built=["x"], **PYTHON),
    ],
)
def test_what_takes_no_sensitive_value_or_is_marked_false_passes(check, table):
    assert check(table, exposure("payroll", [table])).out.endswith("Passed.\n")


@pytest.mark.parametrize(("column", "code"), [("pay", 1), ("id", 0)])
def test_a_marked_column_that_is_joined_in_does_not_lift_the_mark_of_a_table(check, column, code):
    pay = source("pay", columns=["id", "pay"])
    sql = "select p.id, p.email, s.pay from {people} p join {pay} s on p.id = s.id"
    salaries = model("salaries", sql, parents=[RAW, pay], tags=["pii"])
    mart = model("mart", f"select {column} from {{salaries}}", parents=[salaries])
    assert check(pay, salaries, mart, exposure("payroll", [mart])).code == code


def test_a_marked_column_of_its_own_does_not_lift_the_mark_of_a_table(check):
    patients = source("patients", columns={"name": {"tags": ["pii"]}, "illness": ""}, tags=["pii"])
    mart = model("mart", "select illness from {patients}", parents=[patients])
    outcome = check(patients, mart, exposure("wards", [mart]))
    assert (outcome.code, "as a whole" in outcome.out) == (1, True)


def test_selecting_a_dashboard_checks_what_it_reads(check):
    flags = ("--fail-on", "sensitive", "--select", "other exposure:payroll")
    assert check(model("other"), exposure("payroll", [WHOLE]), flags=flags).code == 1


def test_a_pass_says_what_it_could_not_look_at(check):
    out = check(model("gap", columns=["x"], built=False, **PYTHON), flags=()).out
    assert "the real columns of 1 table are not known" in out
    assert "declares no dashboard" in out
    assert out.endswith("Passed: not everything could be checked.\n")


def test_drift_fails_when_it_is_named_and_needs_an_inventory(check, tmp_path):
    columns = [{"name": "id", "type": "integer"}, {"name": "extra", "type": "text"}]
    table = {"database": "db", "schema": "main", "name": "orders", "type": "table", "columns": columns}
    content = {"engine": "postgres", "taken_at": "2026-04-01T00:00:00Z", "databases": ["db"], "schemas": ["main"]}
    file = {"format": "catalog-inventory", "version": 1, "inventory": content | {"relations": [table]}}
    inventory = ("--inventory", save(tmp_path / "inventory.json", file))
    entries = model("orders", built=["id", "total"]), model("unbuilt")
    outcome = check(*entries, flags=(*inventory, "--fail-on", "drift", "--format", "json"))
    found = {(one["level"], one["column"]) for one in json.loads(outcome.out)["findings"] if one["kind"] == "drift"}
    assert (outcome.code, found) == (1, {("error", "id"), ("error", "total"), ("error", ""), ("warning", "extra")})
    assert check(*entries, flags=(*inventory, "--fail-on", "sensitive")).code == 0
    baseline = write(tmp_path / "old", RAW, WHOLE, entries[0])
    assert check(*entries, flags=(*inventory, "--fail-on", "drift", "--baseline", baseline)).code == 0
    outcome = check(*entries, flags=("--fail-on", "drift"))
    assert (outcome.code, "--inventory" in outcome.err) == (2, True)


def test_a_source_with_a_parent_still_needs_catalog_json_to_clear_its_columns(check):
    orders = model("orders", "select 1 as id", built=False)
    twin = source("orders", "main", columns=["id", "long_gone"], built=False)
    outcome = check(orders, twin, flags=("--fail-on", "stale-columns"))
    assert "Not checked for stale-columns: the real columns of 1 table are not known" in outcome.out
