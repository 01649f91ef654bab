"""`catalog serve`, as a process of its own."""

import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager, suppress
from urllib.error import HTTPError

import pytest

from catalog.support.watching import Watcher
from tests.fixtures.artifacts import model, write
from tests.fixtures.demo import run_dbt
from tests.render.test_customising import save

ORDERS = "model/shop/orders.html"


class Served:
    def __init__(self, port, log, process):
        self.port, self.log, self.process = port, log, process

    def _wait(self, words, read):
        for _ in range(600):
            assert self.process.poll() is None, self.said()
            with suppress(OSError):
                if words in read():
                    return
            time.sleep(0.2)
        pytest.fail(f"No {words!r}. It said: {self.said()}")

    def get(self, path, asker="", **headers):
        root = f"http://127.0.0.1:{self.port}/"
        request = urllib.request.Request(root + path, headers=headers | ({"Referer": root + asker} if asker else {}))
        with urllib.request.urlopen(request) as page:
            return page.read().decode()

    def said(self):
        return self.log.read_text(encoding="utf-8")

    def shows(self, words):
        self._wait(words, lambda: self.get(ORDERS))

    def says(self, words):
        self._wait(words, self.said)


@contextmanager
def serving(folder, *arguments):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [sys.executable, "-m", *(argument.format(port=port) for argument in arguments)]
    with (folder / "said.txt").open("w") as log:
        process = subprocess.Popen(command, cwd=folder, stdout=log, stderr=log)
        try:
            yield Served(port, folder / "said.txt", process)
        finally:
            process.terminate()
            process.wait(60)


@pytest.mark.parametrize("command", ["catalog serve --port {port}", "mkdocs serve --livereload -a 127.0.0.1:{port}"])
@pytest.mark.slow
def test_it_survives_dbt_clean_and_says_what_to_run_when_a_file_is_saved(tmp_path, command):
    save(tmp_path / "dbt_project.yml", "name: shop\nmodel-paths: [sql]")
    save(tmp_path / "mkdocs.yml", "site_name: Shop\nplugins: [catalog]")
    save(tmp_path / "docs/guide.md", "# Guide")
    write(tmp_path / "target", model("orders", description="First words"))
    with serving(tmp_path, *command.split()) as served:
        served.shows("First words")
        shutil.rmtree(tmp_path / "target")
        served.says("manifest.json does not exist")
        write(tmp_path / "target", model("orders", description="Second words"))
        served.shows("Second words")
        save(tmp_path / "sql/orders.yml", "models: []")
        served.says("sql/orders.yml changed. The catalog shows that once dbt has read it.")


@pytest.mark.slow
def test_with_generate_it_starts_without_a_target_and_follows_the_project(tmp_path):
    save(tmp_path / "dbt_project.yml", "name: shop\nprofile: shop")
    save(tmp_path / "profiles.yml", "shop: {target: dev, outputs: {dev: {type: duckdb, path: shop.duckdb}}}")
    save(tmp_path / "models/orders.sql", "select 1 as first_id")
    with serving(tmp_path, "catalog", "serve", "target", "--generate", "--port", "{port}") as served:
        served.shows("first_id")
        run_dbt(tmp_path, "clean")
        save(tmp_path / "models/orders.yml", "models: [{name: orders, description: Second words}]")
        served.shows("Second words")
        served.says("Rebuilt.")
        assert served.said().count("Rebuilt.") == 1


@pytest.mark.parametrize("release", ["1.11", "2.0"])
@pytest.mark.slow
def test_after_an_edit_to_yaml_or_a_doc_block_dbt_only_parses(tmp_path, use_dbt, release):
    dbt = use_dbt(release)
    hook = "on-run-start: [\"{% do run_query('select 1') %}\"]"
    save(tmp_path / "dbt_project.yml", f"name: shop\nprofile: shop\n{hook}")
    save(tmp_path / "profiles.yml", "shop: {target: dev, outputs: {dev: {type: duckdb, path: db/shop.duckdb}}}")
    save(tmp_path / "models/raw.sql", "select 1::smallint as id")
    # Only dbt can render this, so the column's origin shows that the compiled SQL was kept.
    save(tmp_path / "models/orders.sql", "select id as {{ target.name }}_id from {{ ref('raw') }}")
    save(tmp_path / "models/docs.md", "{% docs about %}First words{% enddocs %}")
    described = "models: [{name: orders, description: '{{ doc(\"about\") }}', %s}]"
    save(tmp_path / "models/orders.yml", described % "columns: []")
    save(tmp_path / "mkdocs.yml", "plugins: [catalog]")
    (tmp_path / "db").mkdir()
    run_dbt(tmp_path, "run", dbt=dbt)
    with serving(tmp_path, "catalog", "serve", "--generate", "--port", "{port}") as served:
        served.shows("First words")
        before = served.get("exports/column_lineage.csv")
        assert "dev_id" in before
        # From here on, any query would fail.
        (tmp_path / "db").rename(tmp_path / "away")
        save(tmp_path / "models/docs.md", "{% docs about %}Second words{% enddocs %}")
        served.shows("Second words")
        save(tmp_path / "mkdocs.yml", "site_name: Renamed\nplugins: [catalog: {lineage: {timeout: 60}}]")
        served.shows("Renamed")
        column = "columns: [{name: dev_id, description: The key, data_tests: [unique]}], config: {tags: [daily]}"
        save(tmp_path / "models/orders.yml", described % column)
        served.shows("The key")
        assert (served.get("exports/column_lineage.csv"), "Error" in served.said()) == (before, False), served.said()
        assert "smallint" in served.get("model/shop/orders.md").lower()
        (tmp_path / "away").rename(tmp_path / "db")
        save(tmp_path / "models/orders.yml", described % "config: {alias: moved}")
        served.shows("catalog.json does not list it" if release == "1.11" else "moved")


@pytest.mark.slow
def test_a_busy_port_is_reported_before_anything_is_read(cli):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        outcome = cli("serve", "--port", str(busy.getsockname()[1]))
    assert (outcome.code, outcome.out, "Choose another --port" in outcome.err) == (2, "", True)


@pytest.mark.slow
def test_a_broken_template_leaves_the_last_good_site_even_where_it_was_not_yet_made(tmp_path):
    save(tmp_path / "mkdocs.yml", "plugins: [catalog: {templates: mine, inputs: [target]}]")
    template = '{%% extends "default/node.html.jinja" %%}{%% block facts %%}%s{%% endblock %%}'
    save(tmp_path / "mine/node.html.jinja", template % "Good")
    write(tmp_path / "target", model("orders", description="First words"))
    with serving(tmp_path, "catalog", "serve", "--port", "{port}") as served:
        served.says("Serving")
        save(tmp_path / "mine/node.html.jinja", template % "{{ page.no_such_field }}")
        served.says("The last good site is still served.")
        write(tmp_path / "target", model("orders", description="Second words"))
        assert all(words in served.get(ORDERS) for words in ("Good", "First words"))
        save(tmp_path / "mine/node.html.jinja", template % "Better")
        served.shows("Better")
        served.shows("Second words")


@pytest.mark.slow
def test_it_follows_what_mkdocs_yml_names_even_before_that_exists(tmp_path):
    save(tmp_path / "mkdocs.yml", "plugins: [catalog: {inputs: [target]}]")
    write(tmp_path / "target", model("orders"))
    with serving(tmp_path, "catalog", "serve", "--port", "{port}") as served:
        served.says("Serving")
        save(tmp_path / "mkdocs.yml", "INHERIT: base.yml\nplugins: [catalog: {inputs: [target], templates: mine}]")
        served.says("'base.yml' does not exist")
        save(tmp_path / "base.yml", "site_name: Inherited\ntheme: {name: material, custom_dir: theme}")
        served.says("which is no folder")
        (tmp_path / "mine").mkdir()
        served.says("custom_dir")
        save(tmp_path / "theme/note.txt", "Mine")
        served.shows("Inherited")
        assert served.get("note.txt") == "Mine"


@pytest.mark.slow
def test_an_older_page_is_not_given_a_newer_catalogs_data(tmp_path):
    write(tmp_path / "target", model("orders", description="First words"))
    with serving(tmp_path, "catalog", "serve", "target", "--port", "{port}") as served:
        served.shows("First words")
        assert "Browse" in served.get("browse")
        for path in ("model/shop/none.html", "../target/manifest.json"):
            with pytest.raises(HTTPError, match="404"):
                served.get(path)
        assert served.get(ORDERS, Host=f"localhost:{served.port}")
        with pytest.raises(HTTPError, match="403"):
            served.get(ORDERS, Host="localhost.example.com")
        assert served.get("catalog-data/runs/index.js", asker=ORDERS)
        write(tmp_path / "target", model("orders", description="Second words"))
        served.says("Rebuilt.")
        with pytest.raises(HTTPError, match="409"):
            served.get("catalog-data/runs/index.js", asker=ORDERS)
        served.shows("Second words")
        assert served.get("catalog-data/runs/index.js", asker=ORDERS)


def test_an_open_page_reloads_and_can_search_the_new_catalog(tmp_path, chromium):
    write(tmp_path / "target", model("orders", description="First words"))
    with serving(tmp_path, "catalog", "serve", "target", "--port", "{port}") as served, chromium.new_page() as page:
        served.says("Serving")
        page.goto(f"http://127.0.0.1:{served.port}/{ORDERS}")
        write(tmp_path / "target", model("orders", description="Second words"), model("refunds"))
        page.get_by_text("Second words").first.wait_for()
        page.wait_for_load_state()
        page.keyboard.press("/")
        page.keyboard.type("refunds")
        page.locator(".cat-hit-title", has_text="refunds").wait_for()


def test_a_change_is_reported_once_and_only_when_writing_has_stopped(tmp_path):
    watcher = Watcher([tmp_path / "not/yet"])
    save(tmp_path / "not/yet/a.yml", "a")
    save(tmp_path / "not/yet/.a.yml.swp", "a")
    assert [watcher.changes() for _ in range(3)] == [[], [tmp_path / "not/yet/a.yml"], []]
