import errno
import multiprocessing
import os
import signal
import subprocess
import sys
import time

import pytest

from catalog.render.writing import outputs, renderer
from tests.fixtures.artifacts import model, source, write
from tests.fixtures.site import broken_links, files_of

raw = source("orders", columns=["id"])
orders = model("orders", parents=[raw], columns=["id"])
MANY = [raw, *(model(f"m{number}", parents=[raw], columns=["id"]) for number in range(400))]


def leftovers(folder):
    return [path.name for path in folder.glob(".site.*")]


def test_a_rebuild_renders_what_changed_and_equals_a_cold_build(build, cli, tmp_path, monkeypatch):
    other = model("other")
    site = build(raw, orders, other, model("dropped"))
    untouched = (site.folder / "model/shop/other.html").stat().st_mtime_ns
    (site.folder / "source/shop/raw.orders.html").write_text("edited by hand")
    rendered, render = [], renderer.render_html
    monkeypatch.setattr(renderer, "render_html", lambda page, *rest: rendered.append(page.path) or render(page, *rest))
    build(raw, orders | {"description": "New."}, other)
    assert "model/shop/orders.html" in rendered and "model/shop/other.html" not in rendered
    assert (site.folder / "model/shop/other.html").stat().st_mtime_ns == untouched
    assert cli("build", "--out", "cold", "--no-cache").code == 0
    assert files_of(site.folder) == files_of(tmp_path / "cold")


def test_a_damaged_cache_is_ignored(build, tmp_path):
    before = files_of(build(raw, orders).folder)
    for file in (tmp_path / ".catalog-cache").iterdir():
        file.write_bytes(file.read_bytes()[:-3] + b"\xff\xff\xff")
    assert files_of(build(raw, orders).folder) == before


def test_a_folder_that_is_not_ours_is_refused(cli, tmp_path):
    write(tmp_path / "target", orders)
    (tmp_path / "site").mkdir()
    (tmp_path / "site" / "thesis.txt").write_text("mine")
    outcome = cli("build", "target")
    assert (outcome.code, "thesis.txt" in outcome.err) == (2, True)
    assert files_of(tmp_path / "site") == {"thesis.txt": b"mine"}


def test_git_cname_and_later_additions_are_kept(build, tmp_path):
    (tmp_path / "site/.git/refs").mkdir(parents=True)
    (tmp_path / "site/.git/HEAD").write_text("ref")
    (tmp_path / "site/CNAME").write_text("data.example.com")
    site = build(orders, raw)
    (site.folder / "model/notes.txt").write_text("mine")
    assert {".git/HEAD", "CNAME", "model/notes.txt"} <= files_of(build(raw).folder).keys()
    assert (site.folder / ".git/refs").is_dir()
    assert not (site.folder / "model/shop/orders.html").exists()


def test_a_page_in_the_way_of_the_catalogs_own_stops_a_rebuild_as_it_does_a_cold_build(build, cli, tmp_path):
    (tmp_path / "docs/exports").mkdir(parents=True)
    (tmp_path / "docs/guide.md").write_text("[Ours](exports/columns.csv)")
    before = files_of(build(raw, orders, config="plugins: [catalog]").folder)
    (tmp_path / "docs/exports/columns.csv").write_text("mine")
    for flags in (["--no-cache", "--out", "cold"], []):
        outcome = cli("build", *flags)
        assert (outcome.code, "would become exports/columns.csv" in outcome.err) == (2, True), outcome.err
    assert files_of(tmp_path / "site") == before


def test_a_full_disk_leaves_the_last_site(build, cli, tmp_path, monkeypatch):
    before = files_of(build(raw, orders).folder)

    def full(site):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(outputs, "_images", full)
    outcome = cli("build", "--no-sql")
    assert (outcome.code, "No space left" in outcome.err) == (2, True)
    assert (files_of(tmp_path / "site"), leftovers(tmp_path)) == (before, [])


def test_strict_fails_on_a_warning(cli, tmp_path):
    write(tmp_path / "target", model("orders", description="[x](#!/model/model.shop.lost)"))
    assert (cli("build", "target").code, cli("build", "target", "--strict").code) == (0, 1)


@pytest.mark.slow
def test_workers_that_are_spawned_write_the_same_site(cli, tmp_path, monkeypatch):
    write(tmp_path / "target", *MANY)
    monkeypatch.setenv("CATALOG_WORKERS", "1")
    assert cli("build", "target", "--out", "alone", "--no-cache").code == 0
    monkeypatch.setenv("CATALOG_WORKERS", "2")
    monkeypatch.setattr("catalog.support.workers.context", lambda **_: multiprocessing.get_context("spawn"))
    assert cli("build", "target", "--no-cache").code == 0
    assert files_of(tmp_path / "site") == files_of(tmp_path / "alone")


def start_build(folder, *flags):
    command = [sys.executable, "-m", "catalog", "build", *flags]
    environment = os.environ | {"CATALOG_WORKERS": "2"}
    return subprocess.Popen(command, cwd=folder, env=environment, stderr=subprocess.PIPE, start_new_session=True)


def worker_of(process, folder):
    """Waits until pages are being written. The build is left stopped, so that it cannot finish first."""
    while process.poll() is None:
        with open(f"/proc/{process.pid}/task/{process.pid}/children") as children:  # noqa: PTH123
            if (folder / ".site.catalog-new").exists() and (pids := children.read().split()):
                os.killpg(process.pid, signal.SIGSTOP)
                return int(pids[0])
        time.sleep(0.002)
    pytest.fail("The build ended without a worker")


@pytest.mark.skipif(sys.platform != "linux", reason="finds the worker through /proc")
@pytest.mark.parametrize(
    ("victim", "sent", "code"),
    [("group", signal.SIGINT, 130), ("main", signal.SIGTERM, 143), ("main", signal.SIGKILL, -9), ("worker", 9, 2)],
)
@pytest.mark.slow
def test_an_interrupted_build_leaves_the_last_site_and_no_process(build, tmp_path, victim, sent, code):
    before = files_of(build(raw).folder)
    write(tmp_path / "target", *MANY)
    process = start_build(tmp_path)
    worker = worker_of(process, tmp_path)
    os.kill({"group": -process.pid, "main": process.pid, "worker": worker}[victim], sent)
    os.killpg(process.pid, signal.SIGCONT)
    # The pipe closes only when the worker, which shares it, has ended too.
    _, errors = process.communicate(timeout=120)
    assert (process.returncode, b"Traceback" in errors) == (code, False)
    assert files_of(tmp_path / "site") == before
    build(raw)
    assert leftovers(tmp_path) == []


@pytest.mark.slow
def test_two_builds_at_once_leave_one_whole_site(build, tmp_path):
    either = [files_of(build(raw, orders, flags=flags).folder) for flags in ([], ["--no-sql"])]
    processes = [start_build(tmp_path), start_build(tmp_path, "--no-sql")]
    assert [(process.communicate(timeout=120), process.returncode)[1] for process in processes] == [0, 0]
    assert files_of(tmp_path / "site") in either


@pytest.mark.slow
def test_a_locale_without_utf8_gives_the_same_site(build, tmp_path):
    before = files_of(build(model("заказы", columns={"größe": "Año 名"})).folder)
    environment = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    command = [sys.executable, "-m", "catalog", "build", "--no-cache", "--out", "plain"]
    subprocess.run(command, cwd=tmp_path, env=environment, check=True, capture_output=True)
    assert files_of(tmp_path / "plain") == before


@pytest.mark.parametrize(("out", "cause"), [("site/finance", "inside the site"), ("docs/site", "hand-written pages")])
def test_a_site_is_never_built_where_another_would_publish_it(build, cli, tmp_path, out, cause):
    (tmp_path / "docs").mkdir()
    build(raw, config="plugins: [catalog]")
    outcome = cli("build", "--out", out)
    assert (outcome.code, cause in outcome.err, (tmp_path / out).exists()) == (2, True, False)


@pytest.mark.parametrize(("module", "step"), [(outputs, "page_of"), (renderer, "render_markdown")])
def test_a_page_that_crashes_costs_a_warning_in_every_build(cli, tmp_path, monkeypatch, module, step):
    real = getattr(module, step)

    def crash(*arguments):
        if any(getattr(one, "title", "") == "odd" and getattr(one, "template", "") != "stand_in" for one in arguments):
            raise KeyError("private")
        return real(*arguments)

    monkeypatch.setattr(module, step, crash)
    write(tmp_path / "target", raw, model("odd", parents=[raw]))
    for _ in ("cold", "warm"):
        outcome = cli("build", "target", stand_ins=1)
        assert (outcome.code, "model/shop/odd.html" in outcome.err) == (0, True)
    page = (tmp_path / "site/model/shop/odd.html").read_text(encoding="utf-8")
    assert "could not be made" in page and "private" not in page
    assert broken_links(tmp_path / "site") == []


def test_many_warnings_of_one_kind_do_not_hide_another(build):
    dangling = [model(f"m{number}", parents=[f"model.shop.lost{number}"]) for number in range(60)]
    errors = build(*dangling, model("z", description="postgres://app:tiger@db")).outcome.err
    assert errors.count("That link is left out") == 25
    assert "looks like a credential" in errors
