import json

import pytest

from tests.fixtures.artifacts import data_test, exposure, model, source, write

RAW = source("people", columns={"id": "The key.", "email": {"tags": ["pii"]}, "age": ""})


def people(columns, sql="select id, age from {people}", built=("id", "age"), **fields):
    fields = {"patch_path": "shop://models/schema.yml", **fields}
    return model("users", sql, parents=[RAW], columns=columns, built=built and list(built), **fields)


@pytest.fixture
def check(cli, tmp_path):
    def run(entries, *flags, baseline=None):
        write(tmp_path / "target", RAW, *entries)
        if baseline is not None:
            flags = (*flags, "--baseline", write(tmp_path / "old", RAW, *baseline))
        outcome = cli("check", "target", "--format", "json", *flags)
        assert outcome.out, outcome.err
        findings = json.loads(outcome.out)["findings"]
        return outcome.code, [(one["level"], one["kind"], one["column"]) for one in findings]

    return run


def test_an_inherited_description_counts_and_the_threshold_is_inclusive(check):
    assert check([people([])], "--min-described", "50") == (0, [])
    assert check([people([])], "--min-described", "50.1%") == (1, [("error", "undescribed-column", "age")])


def test_models_with_a_test_an_owner_and_a_description(check):
    good = people([], description="Users.", meta={"owner": "Sales"})
    entries = [good, data_test("unique", good, "id"), model("bare")]
    flags = ("--min-tested", "--min-owned", "--min-described-models")
    assert check(entries, *(f"{flag}=50" for flag in flags)) == (0, [])
    code, findings = check(entries, *(f"{flag}=51" for flag in flags))
    assert (code, {kind for _, kind, _ in findings}) == (1, {"untested-model", "unowned-model", "undescribed-model"})
    assert check(entries, "--min-tested=100", "--select", "users") == (0, [])


def test_a_fault_fails_only_if_it_is_named_or_nothing_is(check):
    entries = [people({"gone": "Was here."})]
    assert check(entries) == (1, [("error", "stale-columns", "gone")])
    assert check(entries, "--min-described=10") == (0, [("warning", "stale-columns", "gone")])
    assert check(entries, "--fail-on=sensitive")[0] == 0
    assert check(entries, "--min-described=10", "--fail-on=stale-columns")[0] == 1


def test_the_sql_decides_what_is_stale_when_the_catalog_is_old_or_missing(check):
    assert check([people(["AGE"], built=["id"])]) == (0, [])
    assert check([people(["age", "gone"], built=False)]) == (1, [("error", "stale-columns", "gone")])
    assert check([people(["age", "unknown"], built=False, compiled_code=None, raw_code="{{ var('x') }}")]) == (0, [])
    assert check([people(["gone"], package="installed")]) == (0, [("warning", "stale-columns", "gone")])


def test_broken_links(check):
    links = {
        "id": "[ok](#!/source/source.shop.raw.people) [web](https://example.com)",
        "age": "[x](#!/model/model.shop.no)",
    }
    assert check([people(links)]) == (1, [("error", "broken-links", "age")])


def test_sensitive_columns_that_reach_a_dashboard(check, tmp_path):
    sql, built = "select id, lower(email) as contact from {people}", ["id", "contact"]
    leaky, hashed = people([], sql, built), people({"contact": {"meta": {"pii": False}}}, sql, built)
    assert check([leaky]) == (0, [])
    assert check([leaky, exposure("board", [leaky])]) == (1, [("error", "sensitive", "contact")])
    assert check([leaky, exposure("mailer", [leaky], type="application")]) == (0, [("warning", "sensitive", "contact")])
    assert check([hashed, exposure("board", [hashed])]) == (0, [])
    (tmp_path / "mkdocs.yml").write_text("plugins:\n- catalog:\n    check: {sensitive_allowed: board}\n")
    assert check([leaky, exposure("board", [leaky])]) == (0, [])


def test_a_baseline_fails_only_what_got_worse(check):
    old = [people({"gone": "Was here."}), model("described", columns={"id": "A key."})]
    assert check(old, "--min-described=100", "--min-tested=100", baseline=old) == (0, [])
    assert check(old[:1], baseline=old) == (0, [])
    worse = [*old, model("fresh", columns=["id"])]
    assert check(worse, baseline=old) == (1, [("error", "undescribed-column", "id")])
    assert check(worse, "--min-described=10", baseline=old) == (0, [])
    assert check([people({"gone": "x", "lost": "x"}), old[1]], baseline=old) == (
        1,
        [("error", "stale-columns", "lost")],
    )


def test_columns_that_only_one_sides_catalog_lists_are_not_new_gaps(check):
    def table(built):
        return model("script", "def model(): ...", language="python", columns={"id": "A key."}, built=built)

    assert check([table(["id", "other"])], "--min-described=100", baseline=[table(False)]) == (0, [])


def test_rules_hold_parts_of_the_project_to_their_own_thresholds(check, tmp_path):
    entries = [people([], folder="marts"), model("bare", columns=["id"], folder="staging")]
    rules = "plugins:\n- catalog:\n    check:\n      rules:\n      - {select: 'path:models/marts', min_described: %d}\n"
    (tmp_path / "mkdocs.yml").write_text(rules % 50)
    assert check(entries) == (0, [])
    (tmp_path / "mkdocs.yml").write_text(rules % 60)
    assert check(entries) == (1, [("error", "undescribed-column", "age")])


def test_findings_name_the_file_and_line_and_cannot_write_commands(cli, tmp_path, monkeypatch):
    project, name = tmp_path / "dbt", "100%\n::error::x"
    write(project / "target", RAW, people(["gone", name], patch_path="shop://models/a,b.yml"))
    (project / "dbt_project.yml").write_text("name: shop\n")
    (project / "models").mkdir()
    (project / "models/a,b.yml").write_bytes(
        b"\xef\xbb\xbfmodels:\r\n  - name: other\r\n    columns: [{name: gone}]\r\n"
        b"  - name: users\r\n    columns:\r\n      - name: GONE\r\n"
    )
    text = cli("check", "dbt").out
    assert "error: dbt/models/a,b.yml:6: users.gone is in YAML" in text
    assert "\n::" not in text
    monkeypatch.setenv("GITHUB_WORKSPACE", str(tmp_path))
    monkeypatch.chdir(project)
    commands = [line for line in cli("check", "--format", "github").out.splitlines() if line.startswith("::")]
    assert [line.partition(" is in")[0] for line in commands] == [
        "::error file=dbt/models/a%2Cb.yml,line=4,title=stale-columns::users.100%25%0A::error::x",
        "::error file=dbt/models/a%2Cb.yml,line=6,title=stale-columns::users.gone",
    ]


@pytest.mark.parametrize(
    ("flags", "message"),
    [(["--min-tested=101"], "from 0 to 100"), (["--min-tested=nan"], "from 0 to 100"), (["-s", "typo"], "typo")],
)
def test_a_check_that_could_never_fail_or_pass_is_refused(cli, tmp_path, flags, message):
    outcome = cli("check", write(tmp_path / "target", model("one")), *flags)
    assert outcome.code == 2
    assert message in outcome.err


def test_the_demo_has_no_faults(cli, demo):
    outcome = cli("check", demo)
    assert outcome.code == 0, outcome.out
