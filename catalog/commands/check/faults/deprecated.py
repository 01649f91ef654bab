"""Nodes that read a model that is past its deprecation date."""

from collections.abc import Iterator
from datetime import UTC, datetime

from catalog.commands.check.findings import CheckInputs, Finding


def find(inputs: CheckInputs) -> Iterator[Finding]:
    nodes, today = inputs.catalog.nodes, datetime.now(UTC).date().isoformat()
    retired = {node.id for node in nodes.values() if node.deprecation_date and node.deprecation_date < today}
    for node in nodes.values():
        for parent in (nodes[id_] for id_ in node.parents if id_ in retired and node.id not in retired):
            text = f"{node.title} reads {parent.title}, which was deprecated on {parent.deprecation_date}."
            yield Finding(
                "deprecated", node.id, f"{text} Use the model or version that replaces it.", subject=parent.id
            )
