import gzip
import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from catalog.enrich.health import add_health
from catalog.enrich.history import add_history
from catalog.enrich.history.files import RunFile, StoredResult
from catalog.enrich.history.rollup import Rollup
from catalog.model.history import RECENT_RUNS, History, Point, from_millis
from catalog.support.errors import CatalogError
from catalog.support.place import Folder
from catalog.support.reporter import Reporter
from tests.fixtures.artifacts import model, read_inputs, run_results_json, save, source, write
from tests.fixtures.runs import DASHBOARD, ORDERS, PAYMENTS, REPORT, UNIQUE, hour, write_run

FORMAT_1 = Path(__file__).parent / "format-1"


@pytest.fixture
def place(tmp_path):
    return tmp_path / "history"


@pytest.fixture
def reporter():
    return Reporter()


@pytest.fixture
def build(tmp_path, place, reporter):
    def build(number, at=place, **options):
        return add_health(add_history(read_inputs(write_run(tmp_path, number, **options)), str(at), reporter))

    return build


def statuses(catalog, id_=UNIQUE):
    return [point.status for point in catalog.history.recent(id_)]


def changes(catalog):
    log = catalog.history.column_changes.get(ORDERS, ())
    return [(from_millis(change.at), change.column, change.change) for change in log]


def run_files(place):
    return sorted(place.glob("shop/prod/runs/*"))


def test_partial_runs_add_up(build):
    build(0, orders="success", report="success", unique="fail")
    build(1, payments="pass")
    catalog = build(2, report="success")
    assert (catalog.tests[UNIQUE].status, catalog.tests[UNIQUE].result.failures) == ("fail", 3)
    assert (catalog.nodes[ORDERS].result.at, catalog.nodes[REPORT].result.at) == (hour(0), hour(2))
    assert catalog.nodes[PAYMENTS].freshness.loaded_at == hour(0)
    assert catalog.nodes[DASHBOARD].health.status == "at risk"


def test_old_artifacts_do_not_override_a_newer_run(build):
    build(5, unique="fail")
    assert build(1, unique="pass").tests[UNIQUE].status == "fail"


def test_a_skip_is_no_result(build):
    build(0, orders="error", unique="fail")
    catalog = build(1, orders="skipped", unique="skipped")
    assert (catalog.nodes[ORDERS].result.status, catalog.tests[UNIQUE].status) == ("error", "fail")
    build(2, unique="pass")
    result = build(3, unique="skipped").tests[UNIQUE].result
    assert (result.status, result.at) == ("pass", hour(2))


def test_recording_twice_writes_nothing(build, place):
    build(0, unique="pass", columns=["id"])
    before = {path: path.stat().st_mtime_ns for path in place.rglob("*")}
    assert statuses(build(0, unique="pass", columns=["id"])) == ["pass"]
    assert {path: path.stat().st_mtime_ns for path in place.rglob("*")} == before


def test_a_run_can_be_shown_with_the_others_without_being_recorded(build, place, tmp_path):
    build(0, unique="pass")
    local = read_inputs(write_run(tmp_path, 1, unique="fail"))
    assert statuses(add_history(local, str(place), Reporter(), record=False)) == ["pass", "fail"]
    assert statuses(build(2)) == ["pass"]


def test_a_build_reads_only_the_rollup(build, monkeypatch):
    for number in range(5):
        build(number, unique="pass", columns=["id"])
    read, names = Folder.read, []
    monkeypatch.setattr(Folder, "read", lambda self, name: names.append(name) or read(self, name))
    assert len(statuses(build(5, unique="pass", columns=["id"]))) == 6
    assert names == ["rollup-1.json.gz"]


@pytest.mark.parametrize("kind", ["folder", "bucket"])
@pytest.mark.slow
def test_jobs_that_record_at_once_lose_nothing(build, place, reporter, request, kind):
    at = place if kind == "folder" else request.getfixturevalue("bucket").url("history")
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda number: build(number, at, unique="fail"), range(6)))
    catalog = build(9, at)
    assert statuses(catalog) == ["fail"] * 6
    assert catalog.history.failing_since(UNIQUE) == hour(0)
    assert not reporter.warnings


RESULTS = st.lists(
    st.tuples(st.sampled_from(["pass", "fail", "error", "skipped"]), st.integers(1, 45)), min_size=1, max_size=4
)


@given(RESULTS, st.randoms(use_true_random=False))
def test_the_rollup_is_right_in_any_order(streaks, chance):
    truth = [status for status, length in streaks for _ in range(length)]
    files = [RunFile(1, str(at), "build", at, {"t": StoredResult(status, at)}) for at, status in enumerate(truth)]
    rollup, in_order = Rollup(1), Rollup(1)
    in_order.add(files)
    for file in chance.sample(files, len(files)):
        rollup.add([file])
    kept, whole = History(rollup.results), History({"t": [Point(at, at, status) for at, status in enumerate(truth)]})
    assert kept.recent("t") == whole.recent("t")
    assert kept.failing_since("t") == whole.failing_since("t")
    assert rollup == in_order


@pytest.mark.parametrize(("runs", "is_flaky"), [("ppffpp", False), ("pfpfp", True), ("pspspsp", False), ("fff", False)])
def test_flaky_means_breaking_again_and_again(runs, is_flaky):
    points = [Point(0, 0, {"p": "pass", "f": "fail", "s": "skipped"}[letter]) for letter in runs]
    assert History({"t": points}).is_flaky("t") is is_flaky


@pytest.mark.parametrize(
    "content", [b"", b"\x1f\x8b\x08", b"text", gzip.compress(b'{"format": 1, "results": 5}', mtime=0)]
)
def test_a_damaged_file_is_reported_and_skipped(build, place, reporter, content):
    build(0, unique="fail")
    build(1, unique="pass")
    damaged = run_files(place)[0]
    damaged.write_bytes(content)
    (damaged.parent / ".DS_Store").write_bytes(b"x")
    assert statuses(build(2, unique="pass")) == ["pass", "pass"]
    (warning,) = reporter.warnings
    assert f"{damaged} is damaged" in warning
    assert damaged.read_bytes() == content


def test_the_rollup_is_made_again(build, place, reporter):
    build(0, unique="fail", columns=["id"])
    expected = build(1, unique="fail", columns=["id", "total"]).history
    rollup = place / "shop/prod/rollup-1.json.gz"
    rollup.unlink()
    assert build(2).history == expected
    rollup.write_bytes(b"broken")
    assert build(2).history == expected
    assert len(reporter.warnings) == 1


def test_a_newer_format_is_left_alone(build, place, reporter):
    build(0, unique="pass")
    newer = gzip.compress(b'{"format": 2, "results": "of another shape"}')
    files = [place / "shop/prod/rollup-1.json.gz", place / "shop/prod/runs/20200101T000000.000Z-a.json.gz"]
    for file in files:
        file.write_bytes(newer)
    assert statuses(build(1, unique="pass")) == ["pass", "pass"]
    assert [file.read_bytes() for file in files] == [newer, newer]
    assert ["newer release" in warning for warning in reporter.warnings] == [True, True]


def test_projects_and_targets_are_kept_apart(build, place, tmp_path):
    build(0, unique="pass")
    build(1, unique="fail", project="other")
    for target in ("ci", None):
        folder = write_run(tmp_path, 2)
        save(folder / "run_results.json", run_results_json({UNIQUE: "fail"}, at=hour(2).isoformat(), target=target))
        assert statuses(add_history(read_inputs(folder), str(place), Reporter())) == ["fail"]
    assert statuses(build(3, unique="pass")) == ["pass", "pass"]


@pytest.fixture
def job(tmp_path, place, reporter):
    """Records a build of `orders` in `schema`, or with no `status` a freshness check. Gives both their statuses."""

    def job(number, schema, status=None, target=None, fresh=None):
        rule = {"error_after": {"count": 1, "period": "day"}}
        payments = source("payments", freshness=rule, loaded_at_field="at", **({"status": fresh} if fresh else {}))
        at = hour(number).isoformat()
        folder = write(tmp_path / str(number), payments, model("orders", schema=schema), at=at)
        if status:
            save(folder / "run_results.json", run_results_json({ORDERS: status}, at=at, target=target))
        catalog = add_history(read_inputs(folder), str(place), reporter)
        return statuses(catalog, ORDERS), statuses(catalog, PAYMENTS)

    return job


def test_freshness_joins_the_builds_of_its_own_schemas(job):
    job(0, "analytics", fresh="pass")
    job(1, "pr_12", "error", "ci")
    job(2, "analytics", "success", "live")
    assert job(3, "analytics", fresh="error") == job(4, "analytics") == (["success"], ["error"])


def test_runs_that_name_no_target_are_told_apart_by_their_schemas(job):
    job(0, "analytics", "success")
    job(1, "dbt_laptop", "error")
    assert job(2, "dbt_laptop", fresh="error") == (["error"], ["error"])
    assert job(3, "analytics", "success") == (["success", "success"], [])


@pytest.mark.parametrize(("before", "after"), [(None, "prod"), ("prod", "live"), ("prod", None)])
def test_freshness_follows_the_builds_to_a_new_name(job, before, after):
    job(0, "analytics", "success", before)
    job(1, "analytics", fresh="pass")
    job(2, "analytics", "success", after)
    job(3, "analytics", fresh="error")
    assert job(4, "analytics", "success", after) == (["success", "success"], ["error"])


def test_freshness_that_fits_two_live_histories_stays_with_one_and_says_so(job, reporter):
    for number, target in enumerate(["hourly", "prod", "hourly"]):
        job(number, "analytics", "success", target)
    notes = []
    reporter.note = notes.append
    assert job(3, "analytics", fresh="error") == (["success"], ["error"])
    assert "fit more than one history (prod, hourly). 'prod' was used" in notes[0]


def test_docs_generated_for_another_target_stay_out_of_the_column_log(build, place, tmp_path):
    build(0, unique="pass", columns=["id"])
    folder = write_run(tmp_path, 1, columns=["renamed"])
    save(folder / "run_results.json", run_results_json({ORDERS: "success"}, which="generate", target="ci"))
    add_history(read_inputs(folder), str(place), Reporter())
    assert changes(build(2)) == changes(build(2, unique="pass")) == []


def test_a_project_has_one_history_alone_or_with_others(build, place, tmp_path):
    build(0, unique="fail")
    both = read_inputs(write_run(tmp_path, 1), write_run(tmp_path, 1, project="other", unique="pass"))
    tests = add_history(both, str(place), Reporter()).tests.values()
    assert {test.project: test.status for test in tests} == {"shop": "fail", "other": "pass"}


@pytest.mark.parametrize("order", [(0, 1, 2, 3), (3, 2, 1, 0), (0, 3, 1, 2)])
def test_the_column_log_ignores_a_partial_catalog_and_the_order_of_recording(build, order):
    columns = [{"id": "int", "note": "text"}, {}, {"id": "bigint", "note": "TEXT"}, {"id": "bigint", "total": "int"}]
    for number in order:
        catalog = build(number, orders="success", columns=columns[number], rows=10 + number)
    assert changes(catalog) == [(hour(2), "id", "retyped"), (hour(3), "total", "added"), (hour(3), "note", "removed")]
    assert [point.count for point in catalog.history.row_counts[ORDERS]] == [10, 12, 13]


def test_a_history_of_format_1_opens_whole(build, place, reporter):
    shutil.copytree(FORMAT_1, place)
    for _ in ("from its roll-up", "from its files"):
        catalog = build(9)
        assert statuses(catalog) == ["pass", "fail", "fail"]
        assert catalog.history.failing_since(UNIQUE) == hour(1)
        assert catalog.nodes[PAYMENTS].health.reason == "it is two days late"
        assert catalog.nodes[ORDERS].result.seconds == 0.5
        assert [point.count for point in catalog.history.row_counts[ORDERS]] == [10, 20, 30]
        assert changes(catalog) == [(hour(2), "total", "added")]
        for rollup in place.glob("shop/prod/rollup-*"):
            rollup.unlink()
    assert not reporter.warnings


def test_a_rollup_from_before_sizes_were_kept_still_knows_the_weeks(build, place):
    for day in range(20):
        build(24 * day, orders="success", columns=["id"], rows=100 if day % 7 == 6 else 1000)
    for number in range(RECENT_RUNS):
        build(24 * 19 + number / 2, orders="success", columns=["id"], rows=1000)
    (file,) = place.glob("shop/prod/rollup-*")
    stored = json.loads(gzip.decompress(file.read_bytes()))
    first = json.loads(gzip.decompress((FORMAT_1 / "shop/prod" / file.name).read_bytes()))
    file.write_bytes(gzip.compress(json.dumps({key: stored[key] for key in first}).encode()))
    pattern = build(24 * 20, orders="success", columns=["id"], rows=100).history.patterns[ORDERS]
    assert ([one.kind for one in pattern.usual], pattern.anomalies) == (["rows"], ())


def test_no_error_text_or_argument_is_kept(place, tmp_path):
    folder = write_run(tmp_path, 0)
    results = run_results_json({ORDERS: {"status": "error", "message": "hunter2"}})
    save(folder / "run_results.json", results | {"args": {"which": "build", "vars": {"key": "hunter2"}}})
    add_history(read_inputs(folder), str(place), Reporter())
    contents = [json.loads(gzip.decompress(path.read_bytes())) for path in place.rglob("*.gz")]
    assert [content["format"] for content in contents] == [1, 1]
    assert "hunter2" not in str(contents)


def test_a_place_that_cannot_be_used_is_a_clear_error(build, place):
    place.write_text("a file", encoding="utf-8")
    with pytest.raises(CatalogError, match="a folder"):
        build(0, unique="pass")
    with pytest.raises(CatalogError, match="Give a folder or s3://"):
        build(0, "gs://bucket", unique="pass")


def test_record_deletes_only_when_asked(cli, build, place, tmp_path):
    for number in (0, 1, 99, 100):
        folder = write_run(tmp_path, number, unique="pass", columns=["id", f"c{number}"])
        assert cli("record", folder, "--history", place).out.startswith("Recorded 1 run and")
    assert len(run_files(place)) == 4
    outcome = cli("record", folder, "--history", place, "--keep-days", 2)
    assert outcome.out == f"Recorded nothing new in {place / 'shop' / 'prod'}.\nDeleted 6 old files.\n"
    catalog = build(101)
    assert len(statuses(catalog)) == len(run_files(place)) == 2
    assert changes(catalog) == [(hour(100), "c100", "added"), (hour(100), "c99", "removed")]


def test_record_needs_a_place_and_says_when_there_is_nothing_to_keep(cli, place, tmp_path):
    outcome = cli("record", write_run(tmp_path, 0))
    assert (outcome.code, "--history" in outcome.err) == (2, True)
    assert "no results to record" in cli("record", write_run(tmp_path, 0), "--history", place).err
