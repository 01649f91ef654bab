"""After an edit to YAML, the preview keeps compiled SQL only if the edit cannot have changed it."""

import pytest

from catalog.read.dbt.compiled_sql import add_compiled_sql
from tests.fixtures.artifacts import macro, model, write


@pytest.mark.parametrize(
    ("code", "is_kept"),
    [
        ("select model.id, graph from model {# model.meta #}", True),
        ("{{ config(tags=['model']) }} select {{ row.model }}, {{ model.name }}, {{ log('graph') }}", True),
        ("{% for column in model.columns.values() %}{{ column.meta.mask }}{% endfor %}", False),
        ("{{ graph['nodes'] }}", False),
        ("{{ config.get('meta') }}", False),
    ],
)
@pytest.mark.parametrize("place", ["model", "macro"])
def test_sql_that_may_come_from_yaml_is_compiled_again(tmp_path, code, is_kept, place):
    inner = macro("inner", code if place == "macro" else "1")
    outer = macro("outer", "{{ inner() }}", macros=[inner])
    built_in = macro("is_incremental", "{{ model.config.materialized }}", package="dbt")
    unused = macro("unused", "{{ graph.nodes }}")

    def manifest(name, **fields):
        orders = model("orders", raw_code=code if place == "model" else "1", macros=[outer, built_in], **fields)
        return write(tmp_path / name, inner, outer, built_in, unused, orders) / "manifest.json"

    earlier, parsed = manifest("old", compiled_code="select 42"), manifest("new", compiled_code=None, meta={"a": 1})
    assert add_compiled_sql(parsed, earlier) == is_kept
    assert ("select 42" in parsed.read_text()) == is_kept
