"""Collections from files, one after another."""

import hashlib
import random
import shutil
from pathlib import Path

import msgspec
import pytest

from catalog.commands.collect.usage.keys import KEY_FILE, KEY_VARIABLE, Key
from catalog.query.usage import use_in_words
from catalog.read.usage import Tally, read_usage
from catalog.support.errors import CatalogError
from tests.fixtures import artifacts as dbt
from tests.fixtures.usage import Shop, entries, row, usage_of

SQL = "select amount from orders"


@pytest.fixture
def shop(tmp_path):
    return Shop(tmp_path)


def test_overlaps_late_rows_and_reruns_count_once(tmp_path):
    chance = random.Random(1)
    rows = [row(f"{SQL} where id = {at % 7}", f"user{chance.randrange(9)}", at / 3) for at in range(80)]
    whole = Shop(tmp_path).collect(*rows)
    (tmp_path / "parts").mkdir()
    shop = Shop(tmp_path / "parts")
    for part in (rows[50:], rows[20:60:2], chance.sample(rows, 30), rows[:55], rows[:55]):
        found = shop.collect(*part)
    assert found == whole and usage_of(found, "orders").reads.queries == 80 and "Added 0 queries" in shop.said


def test_rows_that_are_alike_all_count(shop):
    shop.collect(row(SQL), row(SQL))
    assert usage_of(shop.collect(row(SQL), row(SQL), row(SQL)), "orders").reads.queries == 3


def test_the_queries_of_ignored_users_are_reported_as_such(shop):
    shop.collect(
        row(SQL), row("select 1"), row(SQL, "Monitoring"), row(SQL, "monitoring"), ignore_users=("monitoring",)
    )
    assert shop.said.endswith("1 were dbt's own or read none of its tables. `ignore_users` left out 2 more.")


def test_the_file_stops_growing(shop):
    for first in (200, 100, 0):
        found = shop.collect(*(row(SQL, f"user{ago}", ago) for ago in range(first, first + 100)))
    (history,) = read_usage([str(shop.out)])
    assert len(history.days) == len(history.readers) == 91
    assert sum(day.counted is not None for day in history.days.values()) == 36
    assert usage_of(found, "orders").reads.readers == 30 and found.usage.is_complete
    shop.collect(row(SQL, "user50", 50))
    assert read_usage([str(shop.out)]) == [history]


def test_a_gap_between_exports_is_not_covered(shop):
    shop.collect(row(SQL, "ana", 40), row(SQL, "bo", 20))
    usage = shop.collect(row(SQL, "ana", 3), row(SQL, "bo")).usage
    assert sum(usage.covered) == 14 and not usage.is_complete


def test_a_table_that_is_new_to_the_catalog_is_not_called_unread(shop):
    shop.collect(row("select id from returns", "ana", 5), row(SQL, "bo", 1))
    shop.catalog = dbt.read(*entries(), dbt.model("returns", built={"id": "text"}))
    found = shop.collect(row(SQL))
    assert usage_of(found, "returns") is None and usage_of(found, "customers").reads.queries == 0


@pytest.fixture
def new_machine(monkeypatch, tmp_path_factory):
    """Takes away the key that earlier collections left in the user's home folder, as a fresh CI runner does."""
    return lambda: monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))


def test_the_key_that_hashes_names_stays_out_of_the_store(shop):
    shop.collect(row(SQL, "ana", 3), row(SQL, "bo", 2))
    found = shop.collect(row(SQL, "bo", 1), row(SQL, "cy"))
    assert usage_of(found, "orders").reads.exact_readers == 3 and not shop.setup.reporter.warnings
    assert [file.name for file in shop.out.iterdir()] == ["usage.json"]


def test_a_new_machine_counts_a_whole_export_again_and_nothing_twice(shop, new_machine):
    rows = [row(SQL, "bo", 1), row(SQL), row(SQL, "cy", -1)]
    shop.collect(*rows[:2])
    new_machine()
    reads = usage_of(shop.collect(*rows), "orders").reads
    assert (reads.queries, reads.exact_readers) == (3, 3) and not shop.setup.reporter.warnings
    assert "They replace 2 that were counted with another key" in shop.said


def test_new_machines_add_up_partial_exports_and_give_the_least_number_of_readers(shop, new_machine):
    rows = [row(SQL, f"user{at % 5}", at / 4) for at in reversed(range(24))]
    for part in (rows[:5], rows[5:10], rows[8:17], rows[16:], rows[20:22]):
        new_machine()
        shop.collect(*part)
        found = shop.collect(*part)
    reads = usage_of(found, "orders").reads
    assert (reads.queries, reads.readers, reads.exact_readers) == (24, 5, None)
    assert "by at least 5 people" in use_in_words(found, found.nodes["model.shop.orders"])
    assert KEY_VARIABLE in str(shop.setup.reporter.warnings)


def test_the_key_in_the_environment_matches_readers_on_any_machine(shop, new_machine, monkeypatch):
    monkeypatch.setenv(KEY_VARIABLE, "a long and random key")
    shop.collect(row(SQL, "ana", 3), row(SQL, "bo", 2))
    new_machine()
    assert usage_of(shop.collect(row(SQL, "bo", 1), row(SQL, "cy")), "orders").reads.exact_readers == 3


def test_hashes_of_names_are_erased_if_their_key_stays_in_the_store(shop, monkeypatch):
    shutil.copytree(Path(__file__).parents[3] / "stored" / "collected-usage", shop.out)
    key = Key((shop.out / KEY_FILE).read_bytes().strip())
    assert f"{key.hash('ana'):016x}" in (shop.out / "usage.json").read_text()
    monkeypatch.setenv(KEY_VARIABLE, "a long and random key")
    found = shop.collect(row(SQL, "ana", -1))
    assert f"{key.hash('ana'):016x}" not in (shop.out / "usage.json").read_text()
    assert usage_of(found, "orders").reads.queries == 2


@pytest.mark.parametrize("command", [("export", "--collected"), ("collect", "usage", "--from", "history.csv", "--out")])
def test_a_damaged_file_gives_one_error_with_advice_that_works(shop, cli, tmp_path, command):
    shop.collect(row(SQL))
    (shop.out / "usage.json").write_text('{"format": "catalog-usage", "ver')
    dbt.write(tmp_path / "target", *entries())
    done = cli(*command, shop.out, tmp_path / "target")
    assert done.code and done.err.count("usage.json") == 1 and "move it away" in done.err


def test_nothing_of_a_query_or_a_name_is_stored(shop, monkeypatch):
    monkeypatch.setenv(KEY_VARIABLE, "a long and random key")
    name = "ana.plant@example.com"
    shop.collect(
        row(f"{SQL} where id = 'PLANT' -- {name}", name),
        row('select "PLANT" as plant, id from orders, plant.plant', name),
        row("select ((( 'PLANT' from orders", name),
        row(f'{SQL} -- Hex query metadata: {{"project_name": "PLANT", "user_email": "{name}"}}', name),
    )
    (file,) = shop.out.iterdir()
    text = (file.read_text() + shop.said + str(shop.setup.reporter.warnings)).lower()
    hashes = [hashlib.new(kind, name.encode()).hexdigest()[:8] for kind in ("md5", "sha1", "sha256", "blake2b")]
    assert "hex" in text and not any(word in text for word in ("plant", "example.com", "select", *hashes))


@pytest.mark.parametrize(
    "text",
    [
        f"\ufeffHistory\r\n\r\nSTART_TIME;User Name;QUERY_TEXT\r\n\r\n04.03.2026 12:00;ana;{SQL}\r\n;;\r\n",
        f"query_text,user_name,start_time,executions\n{SQL},ana,2026-03-04 12:00:00.123456 UTC,1.0",
        f"query_text,user_name,start_time,status\n{SQL},ana,2026-03-04 04:00:00.000 -0800,SUCCESS\n"
        f"{SQL},bo,2026-03-04,FAIL",
        f"query_text\tuser_name\tstart_time\n{SQL}\tana\t3/4/2026 12:00 PM\nselect 1\tbo\t2/28/2026 1:00 AM",
        f"query_text,user_name,start_time,schema_name,executions\n{SQL},ana,1772625600000,NULL,1.00E+00",
    ],
)  # fmt: skip
def test_an_export_as_people_save_it_is_the_same_export(shop, text):
    shop.collect(row(SQL))
    shop.export.write_bytes(text.encode())
    assert usage_of(shop.collect_file(), "orders").reads.queries == 1 and "1 had been seen before" in shop.said


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("", "holds no query"),
        ("select 1,ana,PLANT", "line 2, has no time"),
        ("select 1,ana,03/04/2026", "the day or the month"),
        ("select 1,ana,2999-01-01", "in the future"),
        ("select 1,ana,2026-01-01,PLANT", "no whole number"),
        ("select a, b, PLANT,ana,2026-01-01", "5 cells under 4"),
        ('"select PLANT,ana,2026-01-01\nselect 1,bo,2026-01-01', "line 2, is not valid CSV"),
    ],
)
def test_a_bad_export_names_its_fault_and_changes_nothing(shop, rows, cause):
    shop.export.write_text(f"query_text,user_name,start_time,executions\n{rows}")
    with pytest.raises(CatalogError, match=cause) as error:
        shop.collect_file()
    assert "PLANT" not in str(error.value) and not shop.out.exists()


def test_hidden_text_makes_usage_unknown(shop):
    found = shop.collect(row(SQL), row("<REDACTED>", "bo"))
    assert usage_of(found, "orders") is None and "hides the text" in found.usage.problem


def test_version_1_is_added_to(shop):
    shutil.copytree(Path(__file__).parents[3] / "stored" / "collected-usage", shop.out)
    found = shop.collect(row(SQL), row("select * from customers", "bo", 1), row(SQL, "ana", 2))
    reads = usage_of(found, "orders").reads
    assert (reads.queries, reads.readers) == (2, 1) and "2 had been seen before" in shop.said
    assert not (shop.out / KEY_FILE).exists()
    assert usage_of(shop.collect(row(SQL, "ana", -1)), "orders").reads.exact_readers == 1


def test_version_1_with_views_and_earlier_readers_is_added_to(shop):
    shutil.copytree(Path(__file__).parents[3] / "stored" / "usage-after-key-change", shop.out)
    found = shop.collect(row(SQL, "bo", 1), row("select * from bi.people", "bo", -1))
    reads = usage_of(found, "orders").reads
    assert (reads.queries, reads.readers, reads.exact_readers) == (3, 2, None)
    assert usage_of(found, "customers") is None


def test_readers_come_back_from_either_stored_form():
    chance = random.Random(2)
    tallies = {
        bits: Tally.of(1, 0, bits) for bits in (sum({1 << chance.randrange(400) for _ in range(n)}) for n in range(60))
    }
    assert {type(tally.readers) for tally in tallies.values()} == {bytes, tuple}
    assert all(msgspec.json.decode(msgspec.json.encode(one), type=Tally).bits == bits for bits, one in tallies.items())


@pytest.mark.parametrize("production_was_first", [False, True])
def test_a_collection_with_another_targets_artifacts_takes_no_query_from_production(tmp_path, production_was_first):
    *models, raw = entries()
    in_ci = [dbt.model(one["name"], schema="ci", built=one["built"]) for one in models]
    production, ci = Shop(tmp_path), Shop(tmp_path, catalog=dbt.read(*in_ci, raw, adapter="postgres"))
    earlier, later = row("select id from main.orders", days_ago=1), row("select amount from main.orders", "ben")
    of_source = row("select id from raw.events", "ben")
    if production_was_first:
        production.collect(earlier)
    ci.collect(earlier, later, of_source)
    found = production.collect(earlier, later, of_source)
    assert usage_of(found, "orders").reads.queries == 2
    assert found.nodes["source.shop.raw.events"].usage.reads.queries == 1


def test_productions_export_is_refused_with_a_developers_artifacts(shop, cli, tmp_path):
    *models, raw = entries()
    # Like a source, this snapshot has one name on every target.
    shared = raw, dbt.snapshot("kept", schema="snapshots", built={"id": "text"})
    shop.collect(*(row(f"select id from {name}", name) for name in ("main.orders", "raw.events", "snapshots.kept")))
    dbt.write(tmp_path / "dev", *(dbt.model(one["name"], schema="dev", built=one["built"]) for one in models), *shared)
    dbt.write(tmp_path / "prod", *entries())
    before = (shop.out / "usage.json").read_bytes()
    done = cli("collect", "usage", tmp_path / "dev", "--from", shop.export, "--out", shop.out)
    assert done.code == 2 and "read orders in other schemas" in done.err and "--target prod" in done.err
    assert (shop.out / "usage.json").read_bytes() == before
    # A quiet day on which only a developer's copy is read is no mistake.
    shop.collect(row("select id from dev.orders", days_ago=-1), row("select 1", "ben", -1))
    shop.export.write_text(shop.export.read_text(encoding="utf-8").replace("ben", "cy"), encoding="utf-8")
    assert cli("collect", "usage", tmp_path / "prod", "--from", shop.export, "--out", shop.out).code == 0


def test_users_who_are_named_after_they_were_counted_are_pointed_out(shop, monkeypatch):
    monkeypatch.setattr(shop.setup.reporter, "note", (notes := []).append)
    options = {"service_accounts": {"bi": "Looker", "etl": "Airflow"}, "ignore_users": ("monitoring",)}
    shop.collect(row(SQL), row(SQL, "etl"), **options)
    shop.collect(row(SQL, "bi", -1), row(SQL, "monitoring", -1))
    assert notes == []
    shop.collect(*(row(SQL, user, -2) for user in ("ana", "bi", "etl", "monitoring")), **options)
    assert len(notes) == 1 and "Earlier queries by bi, monitoring count as a person's" in notes[0]
