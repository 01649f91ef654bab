import codecs
import gzip
import json
from contextlib import suppress
from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openlineage.client.event_v2 import DatasetEvent, InputDataset, Job, JobEvent, OutputDataset, StaticDataset
from openlineage.client.serde import Serde

from catalog.commands.collect.loaders import event_files
from catalog.commands.collect.loaders.naming import dataset_node, without_credentials
from catalog.commands.collect.loaders.openlineage import nodes_of_events
from catalog.commands.collect.sources import Source
from catalog.model.outside import LastRun, TableName
from catalog.read.collected import OUTSIDE_FILES
from catalog.support.errors import CatalogError
from catalog.support.place import open_place
from catalog.support.reporter import Reporter
from tests.fixtures.events import MIDNIGHT, WAREHOUSE, dataset, decoded, emit, event

FILE = dataset("s3://drop", "people.csv", ["mail", "age", "land"])
TABLE = dataset(
    WAREHOUSE,
    "db.raw.people",
    ["email", "age", "band"],
    {
        "email": [(FILE, "mail", "IDENTITY")],
        "age": [(FILE, "age", "IDENTITY"), (FILE, "mail", "JOIN")],
        "band": [(FILE, "age", "CONDITIONAL")],
    },
    rows=[(FILE, "land", "FILTER")],
)
FILE_ID, TABLE_ID, JOB_ID = "dataset.s3.drop/people.csv", "dataset.table.db.raw.people", "job.airflow.load"
GOOD_RUN = (event("load", "START", 0, [FILE]), event("load", "COMPLETE", 1, outputs=[TABLE]))


def nodes_of(*events):
    return {node.id: node for node in nodes_of_events(decoded(events))}


def stored(folder):
    return {node.id: node for node in OUTSIDE_FILES["openlineage"].read(open_place(str(folder))).content.nodes}


def outcome(status, minute):
    return LastRun(status, MIDNIGHT + timedelta(minutes=minute))


@pytest.mark.parametrize("append", [True, False])
def test_a_runs_events_are_merged(cli, tmp_path, append):
    done = cli("collect", "openlineage", "--from", emit(tmp_path / "in", *GOOD_RUN, append=append), "--out", "c")
    assert (done.code, done.out) == (0, "Collected 1 job and 2 datasets in c/openlineage.json\n")
    nodes = stored(tmp_path / "c")
    job, table = nodes[JOB_ID], nodes[TABLE_ID]
    assert (job.system, job.parents, job.gaps, job.last_run) == ("Airflow", (FILE_ID,), (), outcome("success", 1))
    assert table.parents == (JOB_ID,)
    assert {(edge.from_column, edge.to_column, edge.kind) for edge in table.edges} == {
        ("mail", "email", "rename"), ("age", "age", "copy"), ("age", "band", "derived"),
        ("mail", "", "join"), ("land", "", "filter"),
    }  # fmt: skip
    assert "secret" not in (tmp_path / "c/openlineage.json").read_text()


@pytest.mark.parametrize(
    ("later", "expected"),
    [
        ([("FAIL", 5, 2)], ("error", 5)),
        ([("ABORT", 5, 2)], ("error", 5)),
        ([("START", 5, 2)], ("success", 1)),
        ([("FAIL", 5, 2), ("START", 6, 3)], ("error", 5)),
        ([("FAIL", 5, 2), ("COMPLETE", 6, 2)], ("error", 5)),
        ([("FAIL", 5, 2), ("START", 6, 2), ("COMPLETE", 7, 2)], ("success", 7)),
        ([("FAIL", 5, 2), ("COMPLETE", 6, 3)], ("success", 6)),
    ],
)
def test_the_last_run_to_end_counts_and_need_not_name_its_datasets(later, expected):
    nodes = nodes_of(*GOOD_RUN, *(event("load", state, minute, run=run) for state, minute, run in later))
    assert nodes[JOB_ID].last_run == outcome(*expected)
    assert nodes[TABLE_ID].edges


def test_what_a_job_no_longer_writes_is_gone():
    nodes = nodes_of(*GOOD_RUN, event("load", "COMPLETE", 9, [FILE], [dataset(WAREHOUSE, "db.raw.folk")], run=2))
    assert set(nodes) == {FILE_ID, JOB_ID, "dataset.table.db.raw.folk"}
    assert nodes[JOB_ID].gaps


@pytest.mark.parametrize(("run", "starts", "status"), [(1, 0, "success"), (2, 0, "skipped"), (2, 1, "error")])
def test_a_dag_that_fails_skips_a_task_or_cuts_it_short(run, starts, status):
    later = [event("load", "START", 8, run=run, parent="dag")] * starts + [event("dag", "FAIL", 9, run=run)]
    nodes = nodes_of(event("load", "COMPLETE", 1, [FILE], [TABLE], parent="dag"), *later)
    assert nodes[JOB_ID].last_run.status == status
    assert "job.airflow.dag" not in nodes


def test_a_query_in_a_tables_place_is_not_kept():
    query = dataset(WAREHOUSE, "(select a.id from app.a where mail = 'planted') q")
    nodes = nodes_of(event("load", "COMPLETE", 1, [query], [TABLE]))
    assert len(nodes[JOB_ID].parents) == 1 and "planted" not in repr(nodes)


HISTORY = decoded(
    [
        *GOOD_RUN,
        event("load", "START", 2, [dataset("s3://drop", "more.csv", ["a"])], run=2),
        event("load", "FAIL", 3, run=2),
        event("send", "COMPLETE", 4, [dataset(WAREHOUSE, "DB.RAW.PEOPLE", ["age"])], [dataset("s3://out", "x")]),
    ]
)


@given(st.permutations(HISTORY), st.lists(st.sampled_from(HISTORY), max_size=3))
def test_order_and_repeats_change_nothing(shuffled, repeats):
    assert nodes_of_events([*repeats, *shuffled]) == nodes_of_events(HISTORY)


def test_dbts_own_events_are_skipped():
    assert nodes_of(*GOOD_RUN, event("model", "FAIL", 3, [TABLE], [FILE], integration="DBT")) == nodes_of(*GOOD_RUN)


def test_events_without_a_run_give_lineage_but_no_outcome():
    at, bare = MIDNIGHT.isoformat(), dataset("s3://drop", "people.csv")
    nodes = nodes_of(
        JobEvent(
            eventTime=at, job=Job("airflow", "load"), inputs=[InputDataset(**bare)], outputs=[OutputDataset(**TABLE)]
        ),
        DatasetEvent(eventTime=at, dataset=StaticDataset(**FILE)),
    )
    assert (nodes[JOB_ID].last_run, nodes[FILE_ID].columns[0].data_type) == (None, "text")


@pytest.mark.parametrize("link", [("arn:aws:glue:eu-west-1:1", "table/raw/people"), ("s3://lake/wh", "raw.people")])
def test_a_path_and_its_table_are_one_dataset(link):
    nodes = nodes_of(
        event("write", "COMPLETE", 1, outputs=[dataset("s3://lake", "wh/people", link=link)]),
        event("read", "COMPLETE", 2, [dataset("s3a://lake", "/wh/people/")]),
    )
    assert nodes["job.airflow.read"].parents == ("dataset.table.raw.people",)
    assert nodes["dataset.table.raw.people"].tables == (TableName("", "raw", "people"),)


def test_a_table_and_its_copy_on_another_server_are_two():
    nodes = nodes_of(event("load", "COMPLETE", 1, [dataset("postgres://app:5432", "db.raw.people")], [TABLE]))
    (original,) = nodes[JOB_ID].parents
    assert (nodes[original].name, nodes[original].tables) == ("postgres://app:5432/db.raw.people", ())


@pytest.mark.parametrize(
    "address",
    [
        "postgres://ann:hunter2@host:5432",
        "postgres://ann:x@hunter2/y@host",
        "postgres://ann:hunter2?a=b@host",
        "sftp://hunter2@host",
        "ann:hunter2@host:22",
        "jdbc:sqlserver://host:1433;user=ann;password=x@hunter2",
        "jdbc:oracle:thin:ann/hunter2@host:1521",
        "https://host/feed?sig=hunter2",
        "abfss://ann:hunter2@account.dfs.core.windows.net",
        "host=db user=ann password=hunter2",
    ],
)
def test_credentials_are_not_kept(address):
    kept = [without_credentials(address), dataset_node(address, "people")]
    if "://" in address:
        kept.append(dataset_node("default", f"{address}/people.csv"))
    assert "hunter2" not in repr(kept)
    assert "ann" not in repr(kept)


@pytest.mark.parametrize(
    "rewrite",
    [
        lambda lines: codecs.BOM_UTF8 + b"\r\n\r\n".join(lines),
        lambda lines: b"\n" + b"\n".join(lines),
        lambda lines: json.dumps([json.loads(line) for line in lines], indent=2).encode(),
        lambda lines: b"\n".join(line.replace(b"{", b'{"mean": NaN, ', 1) for line in lines),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(cli, tmp_path, rewrite):
    lines = (emit(tmp_path / "clean", *GOOD_RUN) / "events").read_bytes().splitlines()
    (tmp_path / "saved").write_bytes(rewrite(lines))
    assert cli("collect", "openlineage", "--from", "saved", "--out", "c").err == ""
    assert stored(tmp_path / "c") == nodes_of(*GOOD_RUN)


def test_half_a_line_is_named_and_the_rest_is_read(cli, tmp_path):
    file = emit(tmp_path / "in", *GOOD_RUN) / "events"
    file.write_bytes(b'{"eventTime": "20\n' + file.read_bytes())
    for _ in range(2):
        done = cli("collect", "openlineage", "--from", "in", "--out", "in")
        assert (done.code, done.err.count("is skipped"), "in/events, line 1," in done.err) == (0, 1, True)
    assert stored(tmp_path / "in") == nodes_of(*GOOD_RUN)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "Could not read bad"),
        ("", "no OpenLineage events"),
        ("{}", "eventTime"),
        ('{"eventType": "FAIL", "jo', "reports a failed run"),
        (" " * 9000, "an event or a"),
    ],
)
def test_a_failed_collection_leaves_the_last(cli, tmp_path, monkeypatch, content, cause):
    cli("collect", "openlineage", "--from", emit(tmp_path / "in", *GOOD_RUN), "--out", "c")
    monkeypatch.setattr(event_files, "MAX_EVENT_BYTES", 8000)
    if content is not None:
        (tmp_path / "bad").write_text(content)
    done = cli("collect", "openlineage", "--from", "bad", "--out", "c")
    assert (done.code, cause in done.err) == (2, True)
    assert stored(tmp_path / "c") == nodes_of(*GOOD_RUN)


@pytest.mark.parametrize("form", ["events.gz", "events.jsonl", "list.json"])
def test_a_file_that_is_cut_inside_a_failure_never_reads_as_a_success(tmp_path, form):
    lines = [
        Serde.to_json(one) for one in (*GOOD_RUN, event("load", "START", 4, run=2), event("load", "FAIL", 5, run=2))
    ]
    text = (f"[{','.join(lines)}]" if form == "list.json" else "\n".join(lines)).encode()
    whole = gzip.compress(text) if form.endswith(".gz") else text
    start = 20 if form.endswith(".gz") else text.index(lines[-1].encode()) + 1
    for size in range(start, len(whole), 11):
        (tmp_path / form).write_bytes(whole[:size])
        with suppress(CatalogError):
            nodes = nodes_of_events(event_files.read_events(Source(str(tmp_path / form)), Reporter()))
            assert [node.last_run for node in nodes if node.kind == "job"] == [None], size


def test_an_empty_file_may_be_the_end_of_a_run(cli, tmp_path):
    (emit(tmp_path / "in", *GOOD_RUN, event("load", "START", 4, run=2)) / "end.json").touch()
    assert "it is empty" in cli("collect", "openlineage", "--from", "in", "--out", "c").err
    assert stored(tmp_path / "c")[JOB_ID].last_run is None


def test_events_are_read_from_s3(cli, bucket):
    start, end = (Serde.to_json(one).encode() for one in GOOD_RUN)
    bucket.put("events/2026/start.json", start)
    bucket.put("events/end.json.gz", gzip.compress(end))
    bucket.put("events-of-others/a.json", Serde.to_json(event("other", "COMPLETE", 1, [FILE])).encode())
    assert cli("collect", "openlineage", "--from", bucket.url("events"), "--out", bucket.url("c")).code == 0
    assert stored(bucket.url("c")) == nodes_of(*GOOD_RUN)


def test_the_environments_secrets_are_not_stored(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("LOADER_TOKEN", "Zq81vLmw0k")
    monkeypatch.setenv("WAREHOUSE_PASSWORD", "analytics")
    file = dataset("s3://drop", "Zq81vLmw0k/people.csv", ["mail"])
    table = dataset(WAREHOUSE, "db.analytics.people", ["email"], {"email": [(file, "mail", "IDENTITY")]})
    events = emit(tmp_path / "in", event("load-Zq81vLmw0k", "COMPLETE", 1, [file], [table]))
    assert cli("collect", "openlineage", "--from", events, "--out", "c").code == 0
    assert "zq81vlmw0k" not in (tmp_path / "c/openlineage.json").read_text().lower()
    nodes = stored(tmp_path / "c")
    people = nodes["dataset.table.db.analytics.people"]
    assert {*people.parents, people.edges[0].from_id} <= nodes.keys()
