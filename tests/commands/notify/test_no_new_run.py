"""A dbt that cannot connect, parse or start leaves no results, or those of its last run."""

import pytest

from tests.fixtures.artifacts import run_results_json, save
from tests.fixtures.runs import ORDERS, hour, write_run

pytestmark = pytest.mark.usefixtures("no_channels")


@pytest.fixture
def notify(cli):
    return lambda folder, *flags: cli("notify", folder, "--history", "history", *flags)


def subjects(slack):
    return [text.splitlines()[0].strip("*") for text in slack.texts]


@pytest.mark.parametrize("results", [{}, {"orders": "success"}])
def test_no_new_run_is_not_nothing_new(notify, slack, tmp_path, results):
    folder = write_run(tmp_path, 0, **results)
    notify(folder)
    outcome = notify(folder)
    assert (outcome.code, slack.texts) == (0, [])
    assert "no new run" in outcome.out
    assert "Nothing new" not in outcome.out


def test_a_run_that_was_expected_is_missed_once_and_recovers(notify, cli, slack, tmp_path):
    folder = write_run(tmp_path, 0, orders="success")
    cli("record", folder, "--history", "history")
    assert notify(folder, "--expect-run").out == "Nothing new.\n"
    for _ in range(2):
        assert "no new run" in notify(folder, "--expect-run").out
    notify(write_run(tmp_path, 1), "--expect-run")
    assert subjects(slack) == ["shop: 1 broke"]
    assert "No new run was seen" in slack.texts[0]
    notify(write_run(tmp_path, 2, orders="success"), "--expect-run")
    assert subjects(slack) == ["shop: 1 broke", "shop: 1 recovered"]


def test_a_freshness_check_does_not_stand_in_for_the_build_that_followed(notify, slack, tmp_path):
    notify(write_run(tmp_path, 0, payments="pass"), "--expect-run")
    assert not slack.texts
    checked, crashed = write_run(tmp_path, 1, payments="pass"), write_run(tmp_path, 2)
    (checked / "sources.json").rename(crashed / "sources.json")
    notify(crashed, "--expect-run")
    assert subjects(slack) == ["shop: 1 broke"]


def test_a_run_that_was_recorded_before_docs_overwrote_it_counts(notify, cli, slack, tmp_path):
    folder = write_run(tmp_path, 0, orders="success")
    cli("record", folder, "--history", "history")
    save(folder / "run_results.json", run_results_json({ORDERS: "success"}, which="generate", at=hour(1).isoformat()))
    assert notify(folder, "--expect-run").out == "Nothing new.\n"


@pytest.mark.parametrize("manifest", [None, '{"nodes": '])
def test_artifacts_that_cannot_be_read_are_told_once(notify, slack, tmp_path, manifest):
    project = tmp_path / "project"
    (project / "target").mkdir(parents=True)
    (project / "dbt_project.yml").write_text("name: shop", encoding="utf-8")
    if manifest:
        (project / "target/manifest.json").write_text(manifest, encoding="utf-8")
    assert (notify(project).code, slack.texts) == (2, [])
    for _ in range(2):
        outcome = notify(project, "--expect-run")
        assert (outcome.code, "manifest.json" in outcome.err) == (2, True)
    for file in write_run(tmp_path, 0, orders="success").iterdir():
        file.replace(project / "target" / file.name)
    assert notify(project, "--expect-run").code == 0
    assert subjects(slack) == ["shop: 1 broke", "shop: 1 recovered"]
