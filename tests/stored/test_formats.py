"""What users have stored opens whole. The files beside this one were written by a release: never change them."""

import gzip
import json
import re
import shutil
from pathlib import Path

import msgspec
import pytest

from catalog.commands.notify.state import AlertState
from catalog.enrich.history import files
from catalog.enrich.history.rollup import Rollup
from catalog.model.addresses import RECORD
from catalog.read.collected import OUTSIDE_FILES
from catalog.read.profiles import PROFILES
from catalog.render.writing.record import read_record
from catalog.support.place import open_place
from tests.fixtures.artifacts import model, source, write
from tests.fixtures.demo import ROOT
from tests.fixtures.runs import hour, write_run

HERE = Path(__file__).parent
TESTS = HERE.parent
HISTORIES = (
    TESTS / "enrich/history/format-1",
    HERE / "later-history",
    HERE / "first-alerts",
    HERE / "measured-history",
)
COLLECTED = {
    "quicksight": TESTS / "commands/collect/format-1/quicksight.json",
    "openlineage": HERE / "collected/openlineage.json",
    "unity-catalog": HERE / "collected/unity-catalog.json",
    "profiles": TESTS / "enrich/profiles/profiles-v1.json",
}
HISTORY_FILES = {
    "runs": files.RunFile, "catalogs": files.CatalogFile, "schemas": files.SchemaFile, "profiles": files.ProfileFile,
    "measures": files.MeasureFile, "default": Rollup, "prod": Rollup, "alerts": AlertState, "first-alerts": AlertState,
}  # fmt: skip


def lost(stored, opened, path=""):
    """The paths of the stored values that are not in what was opened. A later release may add others."""
    if isinstance(stored, dict) and isinstance(opened, dict):
        return [one for key, value in stored.items() for one in lost(value, opened.get(key), f"{path}/{key}")]
    if isinstance(stored, list) and isinstance(opened, list) and len(opened) >= len(stored):
        return [one for at, value in enumerate(stored) for one in lost(value, opened[at], f"{path}/{at}")]
    return [] if stored == opened else [path]


def plain(value):
    return json.loads(msgspec.json.encode(value))


def test_no_value_in_a_history_is_lost():
    stored = [path for history in HISTORIES for path in history.rglob("*.json.gz")]
    assert {path.parent.name for path in stored} == HISTORY_FILES.keys()
    for path in stored:
        opened = files.decode(path.read_bytes(), HISTORY_FILES[path.parent.name])
        assert not lost(json.loads(gzip.decompress(path.read_bytes())), plain(opened)), path


@pytest.mark.parametrize("file", [*OUTSIDE_FILES.values(), PROFILES], ids=lambda file: file.kind)
def test_no_collected_value_is_lost(file, tmp_path):
    stored = json.loads(Path(shutil.copy(COLLECTED[file.kind], tmp_path / file.name)).read_bytes())
    opened = file.read(open_place(str(tmp_path)))
    assert not lost([stored["content"], stored["collected_at"]], plain(opened))


def test_no_measure_in_a_profile_is_lost(tmp_path):
    stored = Path(shutil.copy(HERE / "collected/measured-profiles.json", tmp_path / PROFILES.name))
    assert not lost(json.loads(stored.read_bytes())["content"], plain(PROFILES.read(open_place(str(tmp_path))).content))


def test_collected_loaders_join_a_catalog(cli, tmp_path):
    rates = source("exchange_rates", database="warehouse", schema="raw_erp", built=["rate"])
    write(tmp_path / "shop", rates, source("people", schema="raw", built=["email"]))
    for start, reached in (("bank/rates.csv.eur_rate", "exchange_rates"), ("Ingest people", "raw.people")):
        assert reached in cli("impact", start, "shop", "--collected", HERE / "collected").out


def test_a_failure_that_the_first_release_told_of_is_not_told_again_but_its_recovery_is(cli, slack, tmp_path):
    shutil.copytree(HERE / "first-alerts", tmp_path / "history/shop/prod/alerts")
    for number, status in enumerate(["fail", "pass"]):
        assert cli("notify", write_run(tmp_path, number, unique=status), "--history", "history").code == 0
    (message,) = slack.texts
    assert "1 recovered" in message


def test_a_channel_goes_on_from_the_last_change_to_columns_that_it_heard_of(cli, slack, tmp_path):
    shutil.copytree(HERE / "later-history", tmp_path / "history")
    payments = source("payments", built=["id", "fee", "currency"])
    write(tmp_path / "shop", payments, model("orders", parents=[payments], status="success"), at=hour(2).isoformat())
    assert cli("notify", "shop", "--history", "history").code == 0
    (message,) = slack.texts
    assert "currency" in message
    assert not re.search(r"\bfee\b", message)


def test_a_site_of_the_first_release_is_known_as_ours_and_replaced(cli, tmp_path):
    site = tmp_path / "site"
    (site / "model/shop").mkdir(parents=True)
    (site / "model/shop/report.html").write_text("Old")
    shutil.copy(HERE / "site-record.json", site / RECORD)
    assert not lost(json.loads((site / RECORD).read_bytes()), plain(read_record(site)))
    assert cli("build", write(tmp_path / "shop", model("orders"))).code == 0
    assert [path.name for path in site.glob("model/shop/*.html")] == ["orders.html"]


def test_an_export_of_the_first_release_is_known_as_ours_and_replaced(cli, tmp_path):
    folder = Path(shutil.copytree(HERE / "export", tmp_path / "exports"))
    assert b"report" in (folder / "lineage.csv").read_bytes()
    assert cli("export", write(tmp_path / "shop", model("orders")), "--format", "csv").code == 0
    assert b"report" not in (folder / "lineage.csv").read_bytes()


def test_each_format_has_a_row_with_its_version_and_its_fixture():
    section = (ROOT / "docs/architecture.md").read_text("utf-8").partition("## Stored formats")[2].partition("\n## ")[0]
    rows = [line.split("|")[1:-1] for line in section.splitlines() if line.startswith("| ")][1:]
    named = set()
    for _, version, fixtures, _ in rows:
        paths = [TESTS / path for path in re.findall(r"\]\(\.\./tests/([^)]+)\)", fixtures)]
        assert version.strip()
        assert paths
        assert all(path.exists() for path in paths)
        named.update(paths)
    assert named >= {*HISTORIES, *COLLECTED.values(), HERE / "site-record.json", HERE / "export"}
