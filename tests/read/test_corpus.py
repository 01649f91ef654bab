import json

from catalog.audience.redact import make_publishable
from catalog.support.reporter import Reporter
from tests.fixtures import artifacts as dbt


def test_every_enabled_node_test_and_edge_is_read_and_nothing_is_taken_for_a_credential(corpus_set):
    manifest = json.loads((corpus_set / "manifest.json").read_bytes())
    sections = (
        "nodes",
        "sources",
        "exposures",
        "metrics",
        "semantic_models",
        "saved_queries",
        "unit_tests",
        "functions",
    )
    enabled = {
        id_: entry
        for section in sections
        for id_, entry in (manifest.get(section) or {}).items()
        if entry.get("config", {}).get("enabled") is not False and not id_.startswith("operation.")
    }
    reporter = Reporter()
    catalog = make_publishable(dbt.read_inputs(corpus_set, reporter=reporter), True, True, reporter)
    nodes = {id_: node for id_, node in catalog.nodes.items() if node.kind not in ("macro", "doc")}
    assert nodes.keys() | catalog.tests.keys() == enabled.keys()
    for id_, node in nodes.items():
        assert set(node.parents) == set(enabled[id_].get("depends_on", {}).get("nodes", ())) - {id_}
    assert [warning for warning in reporter.warnings if "dbt docs generate" not in warning] == []
