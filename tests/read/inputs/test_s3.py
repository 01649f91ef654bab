import pytest

from catalog.read.inputs import s3
from catalog.support import aws, limits
from catalog.support.errors import CatalogError
from catalog.support.reporter import Reporter


def download(url, folder):
    reporter = Reporter()
    s3.download(url, folder, reporter)
    return {path.name: path.read_bytes() for path in folder.iterdir()}, list(reporter.warnings)


@pytest.mark.parametrize("key", ["prod/target", "prod/target/", "prod/target/manifest.json", "prod"])
def test_the_artifacts_come_and_nothing_else(bucket, tmp_path, key):
    wanted = ["manifest.json", "catalog.json", "sources.json", "run_results.json", "run_results_build.json"]
    for name in [*wanted, "index.html", "run_results/old.json", "run_results_..\\..\\x.json"]:
        bucket.put(f"prod/target/{name}", name.encode())
    bucket.put("prod/target-old/catalog.json", b"other")
    assert download(bucket.url(key), tmp_path) == ({name: name.encode() for name in wanted}, [])


def test_only_the_manifest_is_required(bucket, tmp_path):
    bucket.put("manifest.json", b"{}")
    assert download(bucket.url(), tmp_path) == ({"manifest.json": b"{}"}, [])


def test_a_missing_manifest_or_bucket_is_named(bucket, tmp_path):
    with pytest.raises(CatalogError, match=r"prod/manifest\.json does not exist"):
        download(bucket.url("prod"), tmp_path)
    with pytest.raises(CatalogError, match="NoSuchBucket"):
        download("s3://no-such-bucket/prod", tmp_path)


def test_an_oversized_artifact_is_refused_before_it_is_read(bucket, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_ARTIFACT_BYTES", 10)
    bucket.put("manifest.json", b"x" * 11)
    with pytest.raises(CatalogError, match="over the limit"):
        download(bucket.url(), tmp_path)
    assert not list(tmp_path.iterdir())


def test_credentials_that_cannot_list_still_read(bucket, tmp_path, monkeypatch):
    def refuse_as_s3_does(http_response, parsed, model, **_):
        if model.name == "ListObjectsV2" or http_response.status_code == 404:
            http_response.status_code = parsed["ResponseMetadata"]["HTTPStatusCode"] = 403
            parsed["Error"] = {"Code": "AccessDenied", "Message": "Access Denied"}

    for name in ("manifest.json", "catalog.json", "run_results.json"):
        bucket.put(name, b"{}")
    bucket.client.meta.events.register("after-call.s3", refuse_as_s3_does)
    monkeypatch.setattr(aws, "client", lambda service: bucket.client)
    files, warnings = download(bucket.url(), tmp_path)
    assert sorted(files) == ["catalog.json", "manifest.json", "run_results.json"]
    assert len(warnings) == 1 and "sources.json was left out" in warnings[0]
    with pytest.raises(CatalogError, match="AccessDenied"):
        download(bucket.url("elsewhere"), tmp_path)
