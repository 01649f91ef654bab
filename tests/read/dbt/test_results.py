import pytest

from catalog.support.errors import CatalogError
from catalog.support.reporter import Reporter
from tests.fixtures import artifacts as dbt

RAW = dbt.source("raw")
ORDERS = dbt.model("orders")
UNIQUE = dbt.data_test("unique", ORDERS, "id")
TEST, MODEL, SOURCE = map(dbt.id_of, (UNIQUE, ORDERS, RAW))
EARLIER, LATER = "2026-01-01T00:00:00Z", "2026-05-01T00:00:00Z"


@pytest.fixture
def read(tmp_path):
    """(catalog, warnings) with one file in the target folder, and any others passed as --results."""

    def run(own, *passed):
        target = dbt.write(tmp_path / "target", RAW, ORDERS, UNIQUE, dbt.model("inline", materialized="ephemeral"))
        dbt.save(target / "run_results.json", own)
        files = tuple(str(dbt.save(tmp_path / f"{at}.json", content)) for at, content in enumerate(passed))
        reporter = Reporter()
        return dbt.read_inputs(target, results=files, reporter=reporter), list(reporter.warnings)

    return run


@pytest.mark.parametrize("args", [{"which": "generate"}, {"which": "compile"}, {"rpc_method": "docs.generate"}, {}])
def test_a_command_that_only_compiles_leaves_everything_not_run(read, args):
    catalog, (warning,) = read(dbt.run_results_json({TEST: "success", MODEL: "success"}) | {"args": args})
    assert (catalog.tests[TEST].status, catalog.nodes[MODEL].result) == ("not run", None)
    assert "not run" in warning
    assert catalog.projects["shop"].invocations == ()


@pytest.mark.parametrize(("flag", "value"), [("empty", True), ("sample", {"start": EARLIER, "end": LATER})])
def test_a_build_on_no_rows_or_only_some_passes_no_test(read, flag, value):
    catalog, (warning,) = read(dbt.run_results_json({TEST: "pass"}) | {"args": {"which": "build", flag: value}})
    assert catalog.tests[TEST].status == "not run"
    assert f"--{flag}" in warning


@pytest.mark.parametrize("status", ["success", "reused", "no-op", "great"])
def test_no_other_status_is_taken_for_a_pass(read, status):
    assert read(dbt.run_results_json({TEST: status}))[0].tests[TEST].status == "not run"


def test_saved_results_replace_overwritten_ones_without_a_warning(read):
    overwritten = dbt.run_results_json({TEST: "success"}, which="generate", at=LATER)
    catalog, warnings = read(overwritten, dbt.run_results_json({TEST: {"status": "warn", "failures": 3}}))
    assert (catalog.tests[TEST].status, catalog.tests[TEST].result.failures, warnings) == ("warn", 3, [])


def test_the_newest_result_of_each_wins_whatever_the_order(read):
    catalog, _ = read(
        dbt.run_results_json({MODEL: "success"}),
        dbt.run_results_json({TEST: "fail"}, which="test", at=LATER),
        dbt.run_results_json({TEST: "pass", MODEL: "error"}, at=EARLIER),
    )
    assert (catalog.tests[TEST].status, catalog.nodes[MODEL].result.status) == ("fail", "success")
    assert [run.at.month for run in catalog.projects["shop"].invocations] == [1, 3, 5]


def test_the_target_is_that_of_the_newest_command_even_if_it_only_compiled(read):
    compiled = dbt.run_results_json({}, which="generate", at=LATER, target="ci")
    assert read(compiled, dbt.run_results_json({TEST: "pass"}))[0].projects["shop"].target == "ci"


def test_fusions_statuses(read):
    run = dbt.run_results_json({MODEL: "Warn", "model.shop.inline": "skipped"})
    catalog, warnings = read(run, dbt.sources_json({SOURCE: "Error"}))
    assert (catalog.nodes[MODEL].result.status, catalog.nodes["model.shop.inline"].result) == ("warn", None)
    assert (catalog.nodes[SOURCE].freshness.status, catalog.nodes[SOURCE].freshness.warn_after_seconds) == (
        "error",
        43200,
    )
    assert not warnings


def test_a_source_that_was_never_loaded_has_no_date(read):
    never = dbt.sources_json({SOURCE: {"status": "warn", "max_loaded_at": "0001-01-01T00:00:00+05:00"}})
    assert read(dbt.run_results_json({}), never)[0].nodes[SOURCE].freshness.loaded_at is None


def test_the_databases_error_text_is_not_kept(read):
    catalog, _ = read(dbt.run_results_json({TEST: {"status": "error", "message": "12 rows with MARKER"}}))
    assert catalog.tests[TEST].result.failures is None
    assert "MARKER" not in repr(catalog)


def test_results_of_another_project_get_a_warning(read):
    _, (warning,) = read(dbt.run_results_json({}), dbt.run_results_json({"test.other.x": "pass"}))
    assert "0.json is not used" in warning


def test_a_manifest_is_refused_as_results(read):
    with pytest.raises(CatalogError, match=r"0\.json holds dbt's manifest\.json"):
        read(dbt.run_results_json({}), dbt.manifest_json())


@pytest.mark.parametrize(("message", "status"), [("Error", "fail"), ("Compilation Error", "error")])
def test_a_unit_test_that_ran_and_failed_on_dbt_2_is_a_failure(tmp_path, message, status):
    test = dbt.unit_test("adds_up", ORDERS)
    target = dbt.write(tmp_path / "target", ORDERS, test)
    outcome = {"status": "error", "message": message}
    dbt.save(target / "run_results.json", dbt.run_results_json({dbt.id_of(test): outcome}))
    assert dbt.read_inputs(target).tests[dbt.id_of(test)].status == status
