import pytest

from tests.fixtures.artifacts import exposure, model, source, write

RAW = source("people", columns=["id"])


def dated(date):
    return model("users", "select id from {people}", parents=[RAW], deprecation_date=f"{date}T00:00:00+00:00")


@pytest.mark.parametrize(
    ("fault", "entries", "is_found"),
    [
        ("direct-table", [model("report", "select id from raw.people")], True),
        ("direct-table", [model("report", "select id from legacy.staff")], True),
        ("direct-table", [model("report", "select table_name from information_schema.tables")], False),
        (
            "direct-table",
            [model("report", "with t as (select id from {people}) select * from t", parents=[RAW])],
            False,
        ),
        ("deprecated", [dated("2020-01-01"), model("report", parents=[dated("2020-01-01")])], True),
        ("deprecated", [dated("2020-01-01"), exposure("report", [dated("2020-01-01")])], True),
        ("deprecated", [dated("2999-01-01"), model("report", parents=[dated("2999-01-01")])], False),
    ],
)
def test_a_fault_fails_only_when_it_is_named_and_new(cli, tmp_path, fault, entries, is_found):
    folder = write(tmp_path / "target", RAW, *entries)
    unnamed = cli("check", folder)
    assert (unnamed.code, f"[{fault}]" in unnamed.out) == (0, is_found)
    assert cli("check", folder, "--fail-on", fault).code == is_found
    assert cli("check", folder, "--fail-on", fault, "--baseline", folder).code == 0
