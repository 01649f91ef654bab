"""What `diff` reads from the dbt project itself, since artifacts leave it out."""

import hashlib
import json

import pytest

from tests.fixtures.artifacts import exposure, model, run_results_json, save, seed, source, write

RAW = source("raw_orders", columns=["id", "amount", "status"])
LARGE = {"name": "path", "checksum": "seeds/rates.csv"}


@pytest.fixture
def project(tmp_path):
    def make(name, *entries, variables="{}", rates=None):
        write(tmp_path / name / "target", *entries)
        (tmp_path / name / "dbt_project.yml").write_text(f"vars: {variables}")
        if rates:
            (tmp_path / name / "seeds").mkdir(exist_ok=True)
            (tmp_path / name / "seeds/rates.csv").write_text(rates)

    return make


@pytest.fixture
def compared(cli):
    def compare():
        found = json.loads(cli("diff", "old", "new", "--format", "json").out)
        return [one["key"] or one["kind"] for one in found["changes"]], " ".join(found["notes"])

    return compare


def listing(compiled, ending=""):
    raw = "select {{ var('kept') | join(', ') }} from {{ source('raw', 'raw_orders') }}" + ending
    table = model("orders", "select id, amount from {raw_orders}", parents=[RAW], raw_code=raw)
    return [RAW, table if compiled else table | {"compiled_code": None}, exposure("board", [table])]


@pytest.mark.parametrize(("kept", "changes"), [("[id, amount]", []), ("[id]", ["column_removed/orders.amount"])])
def test_a_model_that_ci_did_not_compile_is_judged_with_the_projects_vars(tmp_path, project, compared, kept, changes):
    write(tmp_path / "old", *listing(True))
    project("new", *listing(False), variables=f"{{kept: {kept}}}")
    assert compared() == (changes, "")


def test_a_changed_var_fails_the_gate_where_only_dbt_can_compile_its_reader(project, compared):
    entries = listing(False, " where id > {{ target.threads }}")
    project("old", *entries, variables="{kept: [id, amount]}")
    project("new", *entries, variables="{kept: [id]}")
    assert "not_judged/orders" in compared()[0]


def test_a_seeds_header_stands_in_for_catalog_json(tmp_path, project, compared):
    rates = seed("rates", checksum={"checksum": hashlib.sha256(b"id,rate\n1,2").hexdigest()})
    write(tmp_path / "old", rates, model("report", "select id from {rates}", parents=[rates]))
    project("new", rates, model("report", "select id, rtae from {rates}", parents=[rates]), rates="id,rate\n1,2\n")
    assert "reader_broken/report" in compared()[0]


def test_an_edit_to_a_large_seed_is_seen_or_said_to_be_unseen(tmp_path, project, compared):
    def side(built):
        rates = seed("rates", checksum=LARGE, built=built)
        return rates, model("report", "select rate from {rates}", parents=[rates])

    write(tmp_path / "old", *side(["id", "rate"]))
    project("new", *side(False), rates="id,fee\n1,2")
    assert "column_removed/rates.rate" in compared()[0]
    project("new", *side(False), rates="id,rate\n1,3")
    assert "`rates` may not be seen" in compared()[1]
    for rates, changes in (("id,rate\n1,2", ["rows_changed"]), ("id,rate\n1,3", [])):
        project("old", *side(["id", "rate"]), rates=rates)
        assert compared() == (changes, "")


@pytest.mark.parametrize("call", ["var(target.name ~ '_kept')", "var('alias')"])
@pytest.mark.parametrize(("kept", "changes"), [("amount", []), ("status", ["not_judged/orders"])])
def test_a_changed_var_counts_where_its_name_is_computed_or_stands_in_another(project, compared, call, kept, changes):
    raw = f"select id, {{{{ {call} }}}} from {{{{ source('raw', 'raw_orders') }}}} where id > {{{{ target.threads }}}}"
    table = model("orders", "select id from {raw_orders}", parents=[RAW], raw_code=raw) | {"compiled_code": None}
    for side, value in (("old", "amount"), ("new", kept)):
        project(side, RAW, table, variables=json.dumps({"prod_kept": value, "alias": "{{ var('prod_kept') }}"}))
    assert [key for key in compared()[0] if "/" in key] == changes


@pytest.mark.parametrize(("header", "code"), [("id,rate", 0), ("id,fee", 1)])
def test_a_large_seed_that_loses_a_used_column_fails_without_catalog_json(tmp_path, project, cli, header, code):
    rates = seed("rates", checksum=LARGE, built=False, columns=["stale"])
    entries = rates, model("report", "select rate from {rates}", parents=[rates])
    write(tmp_path / "old", *entries)
    project("new", *entries, rates=f"{header}\n1,2")
    assert cli("diff", "old", "new", "--fail-on", "breaking").code == code


@pytest.mark.parametrize(("rows", "changes"), [('1,"a\nb"\n2,c\n', []), ("1,a\n", ["rows_changed"])])
def test_a_large_seed_with_more_or_fewer_rows_than_dbt_loaded_has_changed(tmp_path, project, compared, rows, changes):
    rates = seed("rates", checksum=LARGE, built=["id", "rate"])
    loaded = {"seed.shop.rates": {"status": "success", "adapter_response": {"rows_affected": 2}}}
    save(write(tmp_path / "old", rates) / "run_results.json", run_results_json(loaded))
    project("new", rates, rates=f"id,rate\n{rows}")
    assert compared()[0] == changes


def test_the_summary_gives_no_all_clear_where_something_could_not_be_looked_at(tmp_path, cli):
    write(tmp_path / "old", *listing(True))
    write(tmp_path / "new", *listing(False), model("extra"))
    found = cli("diff", "old", "new", "--fail-on", "breaking")
    assert found.code == 0 and "none breaking" not in found.out and "Not everything could be checked" in found.out
