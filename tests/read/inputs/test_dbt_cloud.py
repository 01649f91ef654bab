import json
from types import SimpleNamespace

import pytest

from catalog.read.inputs import dbt_cloud, dbt_cloud_api
from catalog.support import limits
from catalog.support.errors import CatalogError
from catalog.support.reporter import Reporter
from tests.fixtures.artifacts import catalog_json, data_test, manifest_json, model, read_inputs, run_results_json
from tests.fixtures.dbt_cloud import TOKEN, serving


def step(command, status=10, *files, label=None):
    name = command if command[0].isupper() else f"Invoke dbt with `dbt {command}`"
    return name, status, {f"{file}.json": (label or command).encode() for file in ("manifest", *files)}


DOCS = step("Generate docs", 10, "catalog", "run_results")


@pytest.fixture
def pauses(monkeypatch):
    taken = []
    monkeypatch.setattr(dbt_cloud_api, "time", SimpleNamespace(sleep=taken.append))
    return taken


@pytest.fixture
def cloud(monkeypatch, pauses):
    with serving() as server:
        monkeypatch.setenv("DBT_CLOUD_HOST", server.url)
        monkeypatch.setenv("DBT_CLOUD_API_TOKEN", TOKEN)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        for name in ("DBT_HOST", "DBT_TOKEN", "DBT_HOST_PREFIX", "MULTICELL_ACCOUNT_PREFIX"):
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setattr(dbt_cloud_api, "PAUSES_SECONDS", (0, 0))
        yield server


@pytest.fixture
def download(tmp_path):
    def run(spec="dbt-cloud://1/2", reporter=None):
        dbt_cloud.download(spec, tmp_path, reporter or Reporter())
        return {path.stem: path.read_text() for path in tmp_path.iterdir()}

    return run


def test_each_file_comes_from_the_step_that_really_made_it(cloud, download):
    cloud.add_run(10, step("docs generate", 10, "catalog", label="old"))
    cloud.add_run(
        20,
        step("source freshness", 10, "sources"),
        step("--warn-error run -s docs", 10, "run_results"),
        step("run-operation grant", 10, "run_results"),
        step("test", 20, "run_results"),
        step("snapshot", 30, "run_results"),
        DOCS,
    )
    cloud.add_run(10, step("build", 10, "run_results", label="another job"), job=3)
    cloud.add_run(30, step("build", 30, label="cancelled"))
    cloud.add_run(3, step("build", 3, label="running"))
    assert download() == {
        "manifest": "Generate docs",
        "catalog": "Generate docs",
        "sources": "source freshness",
        "run_results_step5": "--warn-error run -s docs",
        "run_results_step7": "test",
    }


def test_a_run_that_failed_before_its_docs_borrows_only_the_catalog(cloud, download):
    cloud.add_run(10, step("build", 10, "run_results", label="old"), DOCS)
    cloud.add_run(20, step("build", 20, "run_results"), step("source freshness"), ("Generate docs", 30, {}))
    assert download() == {"manifest": "build", "run_results_step4": "build", "catalog": "Generate docs"}


def test_pages_past_unfinished_runs_and_warns_of_one_without_artifacts(cloud, download):
    cloud.add_run(10, DOCS)
    cloud.add_run(20)
    for _ in range(230):
        cloud.add_run(30)
    reporter = Reporter()
    assert download(reporter=reporter)["manifest"] == "Generate docs"
    assert ["run 2 ended before" in warning for warning in reporter.warnings] == [True]


@pytest.mark.parametrize(
    ("faults", "waited"),
    [
        ([(429, {"Retry-After": "86400"}), (503, {})], [300, 0]),
        ([(429, {}), (429, {"Retry-After": "7"})], [300, 7]),
        ([(0, {}), (200, {"Content-Length": "100"})], [0, 0]),
    ],
)
def test_passing_faults_are_waited_out(cloud, download, pauses, faults, waited):
    cloud.add_run(10, DOCS)
    cloud.faults = faults
    assert "manifest" in download()
    assert pauses == waited


def test_a_download_that_breaks_off_starts_over(cloud, download):
    cloud.add_run(10, DOCS)
    cloud.downloads_to_cut = 2
    assert download()["manifest"] == "Generate docs"
    assert cloud.downloads_to_cut == 0


def test_a_job_with_no_docs_step_gives_its_catalog_even_after_a_failed_run(cloud, download, tmp_path):
    cloud.add_run(10, step("build", 10, "catalog", label="first"), step("source freshness"))
    assert download()["catalog"] == "first"
    (tmp_path / "catalog.json").unlink()
    cloud.add_run(20, step("build", 20, label="second"))
    assert download() == {"manifest": "second", "catalog": "first"}


@pytest.mark.parametrize("variable", ["DBT_HOST_PREFIX", "MULTICELL_ACCOUNT_PREFIX"])
def test_the_accounts_prefix_goes_once_before_dbt_host_and_no_other(monkeypatch, variable):
    monkeypatch.setenv(variable, " AB123\r\n")
    for host in ("us1.dbt.example", "https://ab123.us1.dbt.example/"):
        monkeypatch.setenv("DBT_HOST", host)
        assert dbt_cloud_api._origin("DBT_HOST") == "https://ab123.us1.dbt.example"
    monkeypatch.setenv("DBT_CLOUD_HOST", "own.dbt.example")
    assert dbt_cloud_api._origin("DBT_CLOUD_HOST") == "https://own.dbt.example"
    monkeypatch.setenv(variable, "other.example/")
    with pytest.raises(CatalogError, match=variable):
        dbt_cloud_api._origin("DBT_HOST")


@pytest.mark.parametrize(
    ("faults", "message"),
    [
        ([(429, {})] * 3, "rate limit"),
        ([(None, {})] * 3, "timed out"),
        ([(403, {})], "may not read this job"),
        ([(200, {})], "did not answer as dbt Cloud's API does"),
        ([(200, {"Content-Length": "100"})] * 3, "broke off"),
        ([(0, {})] * 3, "broke off"),
        ([], "no recent finished run"),
    ],
)
def test_lasting_faults_are_explained(cloud, download, monkeypatch, faults, message):
    if "timed" in message:
        monkeypatch.setattr(dbt_cloud_api, "TIMEOUT_SECONDS", (5, 0.1))
    cloud.faults = list(faults)
    with pytest.raises(CatalogError, match=message):
        download()


@pytest.mark.parametrize(
    ("variable", "value", "message"),
    [
        ("DBT_CLOUD_API_TOKEN", "dbtc_wrong", "token was refused"),
        ("DBT_CLOUD_API_TOKEN", "Token dbtc_wrong", "the token alone"),
        ("DBT_CLOUD_API_TOKEN", "", "needs a token"),
        ("DBT_CLOUD_HOST", "", "none is set"),
        ("DBT_CLOUD_HOST", "https://[", "is not a host"),
    ],
)
def test_bad_settings_are_explained_without_the_token(cloud, download, monkeypatch, variable, value, message):
    monkeypatch.setenv(variable, value)
    with pytest.raises(CatalogError, match=message) as raised:
        download()
    assert "dbtc_" not in str(raised.value)


def test_hosts_are_https_unless_on_loopback(monkeypatch):
    monkeypatch.setenv("HOST_SETTING", " ab123.us1.dbt.example/deploy/1 \r\n")
    assert dbt_cloud_api._origin("HOST_SETTING") == "https://ab123.us1.dbt.example"
    monkeypatch.setenv("HOST_SETTING", "http://ab123.us1.dbt.example")
    with pytest.raises(CatalogError, match="must use https"):
        dbt_cloud_api._origin("HOST_SETTING")


def test_dbts_own_variable_names_work_but_only_as_a_pair(cloud, download, monkeypatch):
    cloud.add_run(10, DOCS)
    monkeypatch.delenv("DBT_CLOUD_HOST")
    monkeypatch.setenv("DBT_HOST", cloud.url)
    with pytest.raises(CatalogError, match="DBT_CLOUD_HOST"):
        download()
    assert cloud.tokens_seen == []
    monkeypatch.delenv("DBT_CLOUD_API_TOKEN")
    monkeypatch.setenv("DBT_TOKEN", TOKEN + "\r\n")
    assert "manifest" in download()


def test_the_token_does_not_follow_a_redirect(cloud, download):
    cloud.add_run(10, DOCS)
    with serving() as storage:
        storage.faults = [(200, {})] * 2
        cloud.artifacts_at = storage.url
        assert download() == {"manifest": "<html>", "catalog": "<html>"}
        assert storage.tokens_seen == [None, None]


def test_a_wrong_address_or_account_and_an_oversized_file(cloud, download, monkeypatch):
    cloud.add_run(10, DOCS)
    with pytest.raises(CatalogError, match="Write dbt-cloud://ACCOUNT/JOB"):
        download("dbt-cloud://1/../2")
    with pytest.raises(CatalogError, match="Account 9 or its job was not found"):
        download("dbt-cloud://9/2")
    monkeypatch.setattr(limits, "MAX_ARTIFACT_BYTES", 5)
    with pytest.raises(CatalogError, match="over the limit"):
        download()


def test_a_failed_test_is_read_from_its_step_and_not_from_the_docs_step(cloud):
    orders = model("orders", columns=["id"])
    unique = data_test("unique", orders, "id")

    def files(which, status, **others):
        results = run_results_json({unique["unique_id"]: status}, which=which)
        contents = {"manifest": manifest_json(orders, unique), "run_results": results, **others}
        return {f"{name}.json": json.dumps(content).encode() for name, content in contents.items()}

    docs = ("Generate docs", 10, files("generate", "success", catalog=catalog_json(orders)))
    cloud.add_run(20, ("Invoke dbt with `dbt build`", 20, files("build", "fail")), docs)
    reporter = Reporter()
    catalog = read_inputs("dbt-cloud://1/2", reporter=reporter)
    assert catalog.tests[unique["unique_id"]].status == "fail"
    assert catalog.nodes[orders["unique_id"]].columns[0].in_warehouse
    assert not reporter.warnings
