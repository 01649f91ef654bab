import multiprocessing
import os
import signal
import subprocess
import sys
import time

import msgspec
import pytest

from catalog.enrich.lineage.jobs import Job, Table
from catalog.enrich.lineage.pool import Lost, Pool
from catalog.enrich.lineage.sql import trace as tracing
from catalog.support import workers
from catalog.support.cache import Cache
from catalog.support.reporter import Reporter
from tests.fixtures.artifacts import macro, model, source, write
from tests.fixtures.lineage import edges_of, traced, unreliable

RAW = source("raw_orders", columns=["id"])


@pytest.mark.slow
@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_a_job_that_hangs_or_kills_its_worker_fails_alone(method, monkeypatch):
    monkeypatch.setattr(workers, "context", lambda **_: multiprocessing.get_context(method))
    texts = ["a", "hang", "b", "die", *"cdefgh"]
    pool = Pool(unreliable, 1.5)
    try:
        answers = dict(pool.run([Job(text, "", (), Table("")) for text in texts]))
    finally:
        pool.close()
    assert (answers.pop(1), answers.pop(3)) == (Lost(timed_out=True), Lost(timed_out=False))
    assert [msgspec.msgpack.decode(answers[at]) for at in sorted(answers)] == list("abcdefgh")
    assert not multiprocessing.active_children()


SCRIPT = """
import sys
import catalog
from catalog.enrich.lineage import pool

pool._MOST_JOBS_TO_FORK_FOR = 2
nodes = catalog.load("target").nodes
print([edge.from_column for number in range(3) for edge in nodes[f"model.shop.m{number}"].lineage.edges])
print("sqlglot" in sys.modules)
"""


@pytest.mark.slow
def test_a_large_project_is_traced_in_spawned_workers_which_do_not_run_the_users_script(tmp_path):
    write(tmp_path / "target", RAW, *(model(f"m{number}", parents=[RAW]) for number in range(3)))
    (tmp_path / "script.py").write_text(SCRIPT)
    printed = subprocess.check_output([sys.executable, "script.py"], cwd=tmp_path, text=True)
    # A parent that forks imports sqlglot for its workers.
    assert printed.splitlines() == ["['id', 'id', 'id']", "False"]


def test_sql_nested_past_all_reason_fails_alone():
    deep = model("deep", "select " + "(" * 200_000 + "1" + ")" * 200_000)
    catalog = traced(RAW, deep, model("fine", parents=[RAW]))
    assert [catalog.nodes[f"model.shop.{name}"].lineage.status for name in ("deep", "fine")] == ["untraced", "traced"]


def out_of_memory(_):
    raise MemoryError


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        (lambda _: time.sleep(60), "more than 0.2 seconds"),
        (lambda _: os.kill(os.getpid(), signal.SIGKILL), "crashed"),
        (out_of_memory, "crashed"),
    ],
)
def test_a_lost_job_is_reported_and_not_cached(fault, words, tmp_path, monkeypatch):
    entries, cache, reporter = (RAW, model("m", parents=[RAW])), Cache(tmp_path), Reporter()
    with monkeypatch.context() as patch:
        patch.setattr(workers, "context", lambda **_: multiprocessing.get_context("fork"))
        patch.setattr(tracing, "_trace", fault)
        catalog = traced(*entries, cache=cache, reporter=reporter, lineage={"timeout": 0.2})
    assert words in catalog.nodes["model.shop.m"].lineage.reason
    assert len(reporter.warnings) == 1
    assert traced(*entries, cache=cache).nodes["model.shop.m"].lineage.status == "traced"


def test_a_warm_run_gives_the_same_and_traces_nothing(tmp_path, monkeypatch):
    stale = model("stale", "select id, 1 as new from {raw_orders}", parents=[RAW], built=["id"])
    entries = (RAW, stale, model("child", parents=[stale]), model("broken", "select ("))
    cold, warm = Reporter(), Reporter()
    first = traced(*entries, cache=Cache(tmp_path), reporter=cold)
    monkeypatch.delattr(Pool, "run")
    assert traced(*entries, cache=Cache(tmp_path), reporter=warm).nodes == first.nodes
    assert warm.warnings == cold.warnings != {}


def test_the_cache_follows_parents_macros_and_dialect(tmp_path):
    def run(columns=("id",), body="1", adapter="postgres"):
        raw, helper = source("raw_orders", columns=columns), macro("helper", body)
        sql = "select *, 'k' as K from db.raw.raw_orders"
        entry = model("m", "{{ helper() }}", parents=[raw], macros=[helper], compiled_code=sql)
        return traced(raw, helper, entry, cache=Cache(tmp_path), adapter=adapter).nodes["model.shop.m"]

    assert run().lineage.formulas["k"].expression == "'•••'"
    assert run(body="'k'").lineage.formulas["k"].expression == "'k'"
    assert len(edges_of(run(columns=("id", "more")))) == 2
    assert "K" in run(adapter="duckdb").lineage.formulas


@pytest.mark.slow
def test_a_warm_run_does_not_import_sqlglot(tmp_path):
    write(tmp_path / "target", RAW, model("m", parents=[RAW]))
    code = "import sys; from catalog.cli import main; main(['impact', 'm', 'target']); print('sqlglot' in sys.modules)"
    runs = [subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True) for _ in range(2)]
    assert [run.split()[-1] for run in runs] == ["True", "False"]


FORKS_WITH_GARBAGE = """
import gc, os
from catalog.enrich.lineage.jobs import Job, Table
from catalog.enrich.lineage.pool import Pool
from catalog.enrich.lineage.work import prepare

class Connection:
    def __del__(self, parent=os.getpid()):
        if os.getpid() != parent:
            os._exit(1)

def leave_garbage():
    connection = Connection()
    connection.cycle = connection

prepare()
gc.collect()
os.register_at_fork(before=leave_garbage, after_in_child=lambda: [[] for _ in range(100_000)])
pool = Pool(lambda job: job.sql, 60)
assert len(list(pool.run([Job("a", "", (), Table(""))]))) == 1 and gc.isenabled()
pool.close()
"""


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="Workers are forked only on Linux.")
def test_a_worker_never_finalises_its_parents_garbage():
    subprocess.run([sys.executable, "-c", FORKS_WITH_GARBAGE], check=True)
