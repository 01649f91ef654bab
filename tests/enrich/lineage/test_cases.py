"""The cases in cases/, each against its expected edges."""

import pytest

from tests.fixtures.lineage import load_cases, trace_sql


@pytest.mark.parametrize(("dialect", "case"), load_cases())
def test_edges(dialect, case):
    result, edges = trace_sql(case["sql"], dialect, built=case.get("built", ()))
    assert (result.failure, result.gaps, result.direct_tables) == ("", (), ())

    def named(edge):
        return f"{'=' * (edge.kind in ('copy', 'rename'))}{edge.from_id}.{edge.from_column.lower()}"

    values = [(name.lower(), {named(edge) for edge in edges if edge.to_column == name}) for name in result.columns]
    assert values == [(name, set(sources.split())) for name, sources in case["columns"].items()]
    for kind in ("join", "filter", "group", *(["mention"] if "mention" in case else [])):
        assert {named(edge) for edge in edges if edge.kind == kind} == set(case.get(kind, "").split()), kind
    assert all(expression for _, _, expression in result.formulas)
