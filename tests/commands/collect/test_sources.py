"""A collector's `from`, as a path or an s3:// address, in a flag or in mkdocs.yml."""

import json
from pathlib import Path

import pytest

from catalog.commands.collect import sources
from catalog.commands.collect.sources import Source
from catalog.commands.update.policy import review_policy, update_policy
from catalog.settings import Settings
from catalog.settings.collect import CollectSettings, UnityCatalogOptions, UsageOptions
from catalog.support.errors import CatalogError
from tests.commands.collect.loaders.test_unity_catalog import TABLES
from tests.fixtures import artifacts as dbt
from tests.fixtures.usage import entries

# Only a later row tells that the day comes first, so the file is opened again in the middle of reading it.
HISTORY = "query_text,user_name,start_time\n" + "".join(
    f"select id from orders where 'é' = 'PLANT',user{day},{day}/03/2026 12:00\n" for day in range(10, 15)
)


def configure(**collect):
    dbt.write(Path("target"), *entries())
    Path("mkdocs.yml").write_text(json.dumps({"plugins": [{"catalog": {"store": "store", "collect": collect}}]}))


def test_exports_are_read_from_s3(cli, bucket, tmp_path, monkeypatch):
    monkeypatch.setattr(sources, "_PART_BYTES", 61)
    history, tables = bucket.url("exports/history.csv"), bucket.url("exports/tables.csv")
    bucket.put("exports/history.csv", HISTORY.encode())
    bucket.put("exports/tables.csv", TABLES.encode())
    configure(usage={"from": history}, unity_catalog={"from": [tables]})
    assert f"from {history}." in cli("update", "target", "--dry-run").out
    done = cli("update", "target")
    assert done.code == 0 and f"Added 5 queries from {history} to" in done.out, done
    assert "5 had been seen before" in cli("collect", "usage", "target", "--from", history).out
    assert cli("collect", "unity-catalog", "--from", tables).code == 0
    assert not any(b"PLANT" in path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())


@pytest.mark.parametrize("content", [b"", b"12345678", "é\r\n".encode() * 5])
def test_the_parts_make_up_the_file(content, bucket, monkeypatch):
    monkeypatch.setattr(sources, "_PART_BYTES", 4 if content.isascii() else 3)
    bucket.put("a.csv", content)
    with Source(bucket.url("a.csv")).open_csv() as file:
        assert file.read() == content.decode()


def test_a_file_that_is_replaced_while_it_is_read_is_refused(bucket, monkeypatch):
    monkeypatch.setattr(sources, "_PART_BYTES", 4)
    bucket.put("a.csv", b"old\nold\n")
    with Source(bucket.url("a.csv")).open_csv() as file:
        file.readline()
        bucket.put("a.csv", b"new\nnew\n")
        with pytest.raises(CatalogError, match="replaced"):
            file.readline()


@pytest.mark.parametrize("kind", ["usage", "unity_catalog", "openlineage"])
@pytest.mark.parametrize("address", ["missing.csv", "{bucket}missing.csv", "{bucket}", "gs://bucket/history.csv"])
def test_an_error_names_the_option_that_was_used(kind, address, cli, bucket):
    address = address.format(bucket=bucket.url())
    configure(**{kind: {"from": address}})
    done = cli("update", "target")
    assert done.code and f"`collect.{kind}.from`" in done.out and address in done.out and "--from" not in done.out, done
    done = cli("collect", kind.replace("_", "-"), *["target"] * (kind == "usage"), "--from", address)
    assert done.code and "--from" in done.err and "mkdocs.yml" not in done.err, done


def test_only_productions_job_may_read_the_exports_and_nothing_beside_them():
    usage, tables = UsageOptions("s3://raw/exports/history.csv"), UnityCatalogOptions(("s3://raw/tables.csv", "a.csv"))
    settings = Settings(store="s3://acme/store", collect=CollectSettings(usage=usage, unity_catalog=tables))
    granted = [
        (statement["Action"], resource)
        for statement in update_policy(settings)["Statement"]
        for resource in statement["Resource"]
        if ":raw" in resource
    ]
    assert granted == [(["s3:GetObject"], f"arn:aws:s3:::raw/{key}") for key in ("exports/history.csv", "tables.csv")]
    assert ":raw" not in str(review_policy(settings))
