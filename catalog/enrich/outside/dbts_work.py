"""Removes collected jobs that only run dbt. Such a job would otherwise look like a reader of every source."""

from collections.abc import Mapping, Set

from catalog.model.outside import OutsideNode
from catalog.support.frozen import replace


def without_dbts_work(outside: Mapping[str, OutsideNode], built: Set[str]) -> dict[str, OutsideNode]:
    """Drops the jobs that write only tables in `built`, and what other jobs read only to write those."""
    nodes = dict(outside)
    outputs: dict[str, list[OutsideNode]] = {}
    for node in outside.values():
        for parent in node.parents:
            if outside[parent].kind == "job":
                outputs.setdefault(parent, []).append(node)
    for job_id, written in outputs.items():
        if all(node.id in built for node in written):
            del nodes[job_id]
        elif for_dbt := {parent for node in written if node.id in built for parent in node.parents}:
            for_dbt -= {parent for node in written if node.id not in built for parent in node.parents}
            nodes[job_id] = replace(
                job := outside[job_id],
                parents=tuple(parent for parent in job.parents if parent not in for_dbt),
                edges=tuple(edge for edge in job.edges if edge.from_id not in for_dbt),
            )
    return nodes | {id_: replace(outside[id_], parents=(), edges=()) for id_ in built}
