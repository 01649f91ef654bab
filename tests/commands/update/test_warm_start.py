"""The store's cache: a fresh runner does not trace again what the last update traced."""

import hashlib
import pickle
import shutil
from pathlib import Path

import msgspec
import pytest

from catalog.commands.update.policy import update_policy
from catalog.enrich.lineage.pool import Pool
from catalog.settings import Settings
from tests.fixtures.artifacts import model, source, write
from tests.fixtures.everything import make_project
from tests.fixtures.site import files_of
from tests.fixtures.update import lines_of

STORED = Path("store/cache/lineage.msgpack")


@pytest.fixture
def night(cli, monkeypatch, no_channels):
    """Runs a command on a fresh runner, and gives the models that it traced."""
    traced, run = [], Pool.run
    monkeypatch.setattr(Pool, "run", lambda pool, jobs: traced.extend(job.this.id for job in jobs) or run(pool, jobs))

    def run_night(*command, formula="id", store="store", keeps_cache=False):
        raw = source("raw", built=["id"])
        orders = model("orders", f"select {formula} as id from {{raw}}", parents=[raw], built=["id"])
        write("target", raw, orders, model("payments", "select id from {raw}", parents=[raw], built=["id"]))
        for folder in ["site"] if keeps_cache else [".catalog-cache", "site"]:
            shutil.rmtree(folder, ignore_errors=True)
        traced.clear()
        run_night.done = cli(*command or ["update"], "target", "--store", store)
        assert run_night.done.code == 0, run_night.done
        return sorted(id_.rpartition(".")[2] for id_ in traced)

    return run_night


@pytest.mark.slow
def test_update_builds_the_site_that_build_does_with_every_feature_on(tmp_path, no_channels):
    project = make_project(tmp_path)
    project.run("update", "--no-generate", "--out", "updated", expect=None)
    project.run("build", "--no-cache")
    assert files_of(tmp_path / "updated") == files_of(tmp_path / "site")


@pytest.mark.slow
def test_a_fresh_runner_traces_only_what_was_edited_and_only_update_writes(night):
    assert night() == ["orders", "payments"]
    before = STORED.read_bytes()
    assert night("build", formula="id + 1") == ["orders"]
    assert night("update", "--no-cache", formula="id + 1") == ["orders", "payments"]
    cold = files_of(Path("site"))
    assert STORED.read_bytes() == before
    assert night(formula="id + 1") == ["orders"]
    assert files_of(Path("site")) == cold
    assert night(formula="id + 1") == []


class MakesAFolder:
    def __reduce__(self):
        return Path("ran").mkdir, ()


def with_checksum(content):
    return hashlib.sha256(content).digest() + content


@pytest.mark.parametrize(
    "spoil",
    [
        lambda file: file[:-9] + b"x" * 9,
        lambda file: with_checksum(msgspec.msgpack.encode(msgspec.msgpack.decode(file[32:]) | {"code": b"older"})),
        lambda _: with_checksum(pickle.dumps(MakesAFolder())),
    ],
    ids=["damaged", "of another release", "a pickle"],
)
@pytest.mark.slow
def test_a_bad_cache_is_ignored_and_replaced(night, spoil):
    night()
    STORED.write_bytes(spoil(good := STORED.read_bytes()))
    assert night() == ["orders", "payments"]
    assert (STORED.read_bytes(), Path("ran").exists()) == (good, False)


def test_a_cache_that_is_out_of_reach_fails_nothing(night):
    STORED.mkdir(parents=True)
    assert night() == ["orders", "payments"]
    assert lines_of(night.done)["cache"] == "skipped"


def test_a_store_in_s3_has_the_cache_and_the_policy_allows_it(night, bucket):
    store = bucket.url("")
    assert [night(store=store), night(store=store)] == [["orders", "payments"], []]
    assert "/cache/*" in str(update_policy(Settings(store=store)))


@pytest.mark.slow
@pytest.mark.parametrize("keeps_cache", [False, True])
def test_a_value_that_was_taken_out_of_the_sql_leaves_the_store(night, keeps_cache):
    night(formula="md5(id || 'pepper')")
    assert b"pepper" in STORED.read_bytes()
    night("build", keeps_cache=keeps_cache)
    night(keeps_cache=keeps_cache)
    assert [path for path in Path("store").rglob("*") if path.is_file() and b"pepper" in path.read_bytes()] == []
