"""A status is good only while there is evidence for it, whatever runs came before and in whatever order."""

from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import given
from hypothesis import strategies as st

from catalog.enrich.health import add_health
from catalog.enrich.history import add_history
from catalog.enrich.history.files import RunFile, StoredResult, encode
from catalog.enrich.warehouse.reconcile import reconcile
from catalog.model.history import to_millis
from catalog.model.inventory import Inventory, LiveColumn, LiveRelation
from catalog.query.problems import problems
from catalog.support.reporter import Reporter
from tests.fixtures.artifacts import (
    data_test,
    exposure,
    model,
    read,
    read_inputs,
    run_results_json,
    save,
    source,
    sources_json,
    unit_test,
    write,
)
from tests.fixtures.runs import DASHBOARD, ORDERS, PAYMENTS, REPORT, UNIQUE, hour, write_run

RULE = {"error_after": {"count": 1, "period": "day"}}
NEXT_YEAR = (datetime.now(UTC) - hour(0)) // timedelta(hours=1) + 365 * 24


@pytest.fixture
def reporter():
    return Reporter()


@pytest.fixture
def judge(tmp_path, reporter):
    def judge(folder):
        return add_health(add_history(read_inputs(folder, reporter=reporter), str(tmp_path / "history"), reporter))

    return judge


def checked(name, source_name="raw", **fields):
    return source(name, source_name, **{"freshness": RULE, "loaded_at_field": "at"} | fields)


TABLE = model("orders", columns=["id"])
TESTS = [data_test(generic, TABLE, "id") for generic in ("unique", "not_null")]
SOURCES = [checked("payments"), checked("refunds")]
TEST_IDS, SOURCE_IDS = ([one["unique_id"] for one in entries] for entries in (TESTS, SOURCES))
TEST_OUTCOMES = st.sampled_from(["pass", "pass", "pass", "fail", "error", "skipped"])
RUNS = st.one_of(
    st.fixed_dictionaries(
        {},
        optional={
            ORDERS: st.sampled_from(["success", "success", "reused", "skipped", "error", "partial success"]),
            **dict.fromkeys(TEST_IDS, TEST_OUTCOMES),
        },
    ),
    st.just({ORDERS: "success"} | dict.fromkeys(TEST_IDS, "pass")),
    st.dictionaries(st.sampled_from(SOURCE_IDS), st.sampled_from(["pass", "pass", "error"]), min_size=1),
)


@given(
    st.lists(RUNS, min_size=1, max_size=6).flatmap(lambda runs: st.permutations(list(enumerate(runs)))), st.booleans()
)
def test_no_sequence_of_runs_gives_an_all_clear_without_evidence(runs, has_history):
    with TemporaryDirectory() as scratch:
        files = []
        for number, outcomes in runs:
            folder, at = Path(scratch, str(number)), hour(number).isoformat()
            write(folder, TABLE, *TESTS, *SOURCES, at=at)
            if outcomes.keys() & SOURCE_IDS:
                files.append(save(folder / "sources.json", sources_json(outcomes, at=at)))
            else:
                files.append(save(folder / "run_results.json", run_results_json(outcomes, at=at)))
            if has_history:
                catalog = add_history(read_inputs(folder), f"{scratch}/history", Reporter(), "prod")
        nodes = add_health(catalog if has_history else read_inputs(folder, results=tuple(map(str, files)))).nodes

    def last(id_, *ignored):
        found = [(n, run[id_]) for n, run in runs if id_ in run and run[id_] not in ignored]
        return max(found, default=(-1, None))

    health, ids = nodes[ORDERS].health, [ORDERS, *TEST_IDS]
    built = last(ORDERS, "skipped", "reused")[0]
    is_failing = any(last(id_, "skipped")[1] in ("fail", "error", "partial success") for id_ in ids)
    is_skipped = any(last(id_)[1] == "skipped" for id_ in ids)
    is_tested = all(last(id_)[1] == "pass" and last(id_)[0] >= built for id_ in TEST_IDS)
    assert (health.status == "failing") == is_failing
    assert (
        ("its tests pass" in health.reason) == (health.status == "ok") == (is_tested and not (is_failing or is_skipped))
    )
    assert not (is_skipped and health.status == "ok")
    last_check = max(last(id_)[0] for id_ in SOURCE_IDS)
    for id_ in SOURCE_IDS:
        assert (nodes[id_].health.status == "ok") == (last(id_) == (last_check, "pass"))


def test_a_unit_test_is_not_outdated_by_the_build_that_follows_it(judge, tmp_path):
    entries = TABLE, TESTS[0], unit_test("sums", TABLE)
    early = {"status": "pass", "timing": [{"completed_at": hour(0).isoformat()}]}
    results = {"unit_test.shop.sums": early, ORDERS: "success", UNIQUE: "pass"}
    save(write(tmp_path / "in", *entries) / "run_results.json", run_results_json(results, at=hour(1).isoformat()))
    assert judge(tmp_path / "in").nodes[ORDERS].health.reason == "it was built and its tests pass"


def test_neither_a_table_nor_its_dashboard_is_ok_until_its_tests_follow_its_build(judge, tmp_path):
    def labels(number, **outcomes):
        folder = write(tmp_path / str(number), TABLE, TESTS[0], exposure("sales", [TABLE]))
        results = {{"orders": ORDERS, "unique": UNIQUE}[name]: status for name, status in outcomes.items()}
        save(folder / "run_results.json", run_results_json(results, at=hour(number).isoformat()))
        nodes = judge(folder).nodes
        return [nodes[id_].health.label for id_ in (ORDERS, DASHBOARD)]

    assert labels(0, orders="success", unique="pass") == ["ok", "ok"]
    assert labels(1, orders="success") == ["unknown, tests not run", "unknown, partly checked"]
    assert labels(2, unique="pass") == ["ok", "ok"]


def test_a_dashboard_shares_the_doubts_of_what_it_reads(judge, tmp_path):
    judge(write_run(tmp_path, 0, report="success"))
    health = judge(write_run(tmp_path, 1, report="skipped")).nodes[DASHBOARD].health
    assert (health.status, health.reason, health.at) == ("unknown", "`report` was skipped in the latest run", hour(0))


@pytest.mark.parametrize(
    ("reported", "left_out"),
    [
        ("a1 a2 a3 b1 b2 c1", ""),
        ("a1 a2 b1 b2 c1", "a3"),
        ("a1 a2 a3 b1 b2", "c1"),
        ("a1 a2 b1 b2", "a3 c1"),
        ("b1", "b2"),
        ("", "a1 a2 a3 b1 b2 c1"),
        pytest.param("b1 b2", "", id="one source is selected"),
        pytest.param("a2", "", id="one table is selected"),
        pytest.param("a1 c1", "", id="a tag is selected"),
    ],
)
def test_a_source_that_a_check_left_out_is_told_from_one_that_was_not_selected(judge, tmp_path, reported, left_out):
    def check(number, names):
        tables = [checked(n, n[0], tags=["hourly"] * (n in "a1 c1")) for n in ("a1", "a2", "a3", "b1", "b2", "c1")]
        folder = write(tmp_path / str(number), *tables, source("no_rule", "a"))
        results = {table["unique_id"]: "pass" for table in tables if table["name"] in names}
        save(folder / "sources.json", sources_json(results, at=hour(number).isoformat()))
        return judge(folder)

    check(0, "a1 a2 a3 b1 b2 c1")
    assert sorted(problem.node.name for problem in problems(check(1, reported))) == left_out.split()


@pytest.mark.parametrize("built", [["at"], False], ids=["by catalog.json", "by the history"])
def test_a_mistyped_field_is_found_when_its_whole_source_is_left_out(judge, cli, tmp_path, built):
    def check(number, **fields):
        entries = checked("payments", built=built, **fields), checked("other", "erp", status="pass")
        return write(tmp_path / str(number), *entries, at=hour(number).isoformat())

    judge(check(0, status="pass"))
    health = judge(check(1, loaded_at_field="att")).nodes[PAYMENTS].health
    assert (health.status, health.reason) == ("unknown", "it was left out of the latest freshness check")
    assert "was left out" in cli("notify", check(2, loaded_at_field="att"), "--history", "history", "--dry-run").out
    assert judge(check(3, status="pass")).nodes[PAYMENTS].health.label == "ok"


def test_late_data_fails_from_when_it_passed_its_limit(judge, tmp_path):
    (alone,) = problems(add_health(read_inputs(write_run(tmp_path, 100, payments="error"))))
    judge(write_run(tmp_path, 100, payments="error"))
    (later,) = problems(judge(write_run(tmp_path, 105, payments="error")))
    assert alone.since == later.since == hour(100 - 70 + 24)


@pytest.mark.parametrize("phase", ["on-run-start", "on-run-end"])
def test_a_failed_hook_is_told_until_a_later_run_has_none(cli, slack, tmp_path, phase):
    def notify(number, results):
        folder = write_run(tmp_path, number, payments="pass")
        if results:
            save(folder / "run_results.json", run_results_json(results, at=hour(number).isoformat()))
        cli("notify", folder, "--history", "history", "--target", "prod")
        return len(slack.texts)

    failed = {f"operation.shop.shop-{phase}-0": "error", f"operation.shop.shop-{phase}-1": "skipped"}
    assert [notify(0, failed), notify(1, failed), notify(2, {}), notify(3, {ORDERS: "success"})] == [1, 1, 1, 2]
    assert f"An {phase} hook failed" in slack.texts[0]
    assert "1 recovered" in slack.texts[1]


def test_a_run_from_the_future_outranks_nothing(judge, reporter, tmp_path):
    judge(write_run(tmp_path, 0, unique="fail"))
    assert judge(write_run(tmp_path, NEXT_YEAR, unique="pass")).tests[UNIQUE].status == "fail"
    assert ["in the future" in warning for warning in reporter.warnings] == [True]
    assert judge(write_run(tmp_path, 1, unique="pass")).tests[UNIQUE].status == "pass"
    assert judge(write_run(tmp_path, NEXT_YEAR + 1, unique="fail")).tests[UNIQUE].status == "fail"


def test_a_run_from_the_future_that_was_recorded_is_skipped(judge, cli, reporter, tmp_path):
    judge(write_run(tmp_path, 0, unique="fail"))
    at = to_millis(hour(NEXT_YEAR))
    run = RunFile(1, "id", "build", at, {UNIQUE: StoredResult("pass", at)})
    (tmp_path / "history/shop/prod" / run.name).write_bytes(encode(run))
    assert "Deleted 0" in cli("record", write_run(tmp_path, 1), "--history", "history", "--keep-days", 14).out
    assert judge(write_run(tmp_path, 2)).tests[UNIQUE].status == "fail"
    assert ["in the future" in warning for warning in reporter.warnings] == [True]


def test_deleting_old_runs_changes_no_status(judge, cli, tmp_path):
    for number, status in enumerate(["fail", "pass", "fail", "fail", "fail", "skipped"]):
        judge(write_run(tmp_path, number, unique=status))
    folder = write_run(tmp_path, 1000, report="success")
    assert "Deleted 2 old files" in cli("record", folder, "--history", "history", "--keep-days", 14).out
    (problem,) = problems(judge(folder))
    assert (problem.node.id, problem.node.health.status, problem.since) == (ORDERS, "failing", hour(2))


@pytest.mark.parametrize(
    ("sql", "is_empty"),
    [
        ('select * from (select * from "db"."raw"."payments" limit 0)', True),
        ("select * from (select * from `db`.`raw`.`payments` where false limit 0) p", True),
        ('select * from "db"."raw"."payments" limit 0', False),
    ],
)
def test_an_empty_run_of_dbt_2_is_told_by_its_sql(judge, reporter, tmp_path, sql, is_empty):
    results = run_results_json({ORDERS: {"status": "success", "compiled_code": sql}})
    save(write_run(tmp_path, 0) / "run_results.json", results | {"args": {"command": "build", "which": "build"}})
    assert judge(tmp_path / "shop-0").nodes[ORDERS].health.has_results != is_empty
    assert any("--empty" in warning for warning in reporter.warnings) == is_empty


@pytest.mark.parametrize(
    ("taken", "tables", "options", "statuses"),
    [
        (9, {"other": "id"}, {}, ("failing", "at risk")),
        (1, {"other": "id"}, {}, ("ok", "ok")),
        (9, {}, {"schemas": ("elsewhere",)}, ("ok", "ok")),
        (9, {}, {"sees_everything": False}, ("ok", "ok")),
        (9, {"other": "id"}, {"sees_everything": False}, ("warning", "ok")),
        (9, {"orders": "renamed"}, {}, ("warning", "ok")),
        (9, {"orders": "id"}, {}, ("ok", "ok")),
    ],
)
def test_a_table_that_a_later_inventory_lacks_is_not_ok(taken, tables, options, statuses):
    orders = model("orders", columns=["id"], status="success")
    catalog = read(orders, model("report", parents=[orders], database="far", status="success"), at=hour(5).isoformat())
    live = tuple(LiveRelation("db", "main", name, "table", (LiveColumn(c, "text"),)) for name, c in tables.items())
    nodes = add_health(reconcile(catalog, Inventory("postgres", hour(taken), ("db",), live, **options))).nodes
    assert tuple(node.health.status for node in nodes.values()) == statuses


def test_an_ok_from_before_a_run_that_cannot_be_read_is_withdrawn(judge, tmp_path):
    judge(write_run(tmp_path, 0, report="success"))
    judge(write_run(tmp_path, 1, report="error"))
    max(tmp_path.glob("history/shop/prod/runs/*")).write_bytes(b"damaged")
    assert judge(write_run(tmp_path, 2)).nodes[REPORT].health.status == "unknown"
    assert judge(write_run(tmp_path, 3, report="success")).nodes[REPORT].health.status == "ok"


def test_a_failure_outside_the_selection_is_told_without_its_name(cli, slack, tmp_path):
    (tmp_path / "mkdocs.yml").write_text("site_name: Shop\nplugins: [{catalog: {select: report+}}]", encoding="utf-8")
    for number, status in enumerate(["error", "error", "success"]):
        cli("notify", write_run(tmp_path, number, orders=status), "--history", "history")
    broke, recovered = slack.texts
    assert ("1 broke" in broke, "It is at risk" in broke, "orders" in broke) == (True, True, False)
    assert "no longer at risk" in recovered
