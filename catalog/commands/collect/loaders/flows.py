"""Puts jobs between the datasets that they read and write, in the one shape that both collectors store."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field

from catalog.model.outside import OutsideColumn, OutsideEdge, OutsideNode
from catalog.support.frozen import replace

_NO_COLUMNS_READ = "It does not report every column that it reads."
_NO_COLUMNS_WRITTEN = "The job that writes it does not report where its columns come from."


@dataclass(slots=True)
class Write:
    """What is known of how one dataset is made."""

    sources: set[str] = field(default_factory=set)
    edges: set[OutsideEdge] = field(default_factory=set)


class Flows:
    def __init__(self) -> None:
        self._nodes: dict[str, OutsideNode] = {}
        self._writes: dict[str, Write] = {}
        self._untraced: set[str] = set()

    def add_dataset(self, node: OutsideNode) -> str:
        """Adds a dataset, or what is new about it, and gives its id."""
        if (known := self._nodes.setdefault(node.id, node)) != node:
            self._nodes[node.id] = replace(
                known,
                description=node.description or known.description,
                columns=node.columns or known.columns,
                tables=tuple(dict.fromkeys((*known.tables, *node.tables))),
            )
        return known.id

    def add_job(
        self, job: OutsideNode, inputs: Collection[str], writes: Mapping[str, Write], reads: Iterable[OutsideEdge] = ()
    ) -> None:
        """Adds a job. Values go straight from column to column, and the job mentions each that it reads.

        A dataset that the job both writes and reads is an intermediate result, so it is not a parent of the job.
        """
        edges = (*reads, *(edge for write in writes.values() for edge in write.edges))
        mentions = {OutsideEdge(edge.from_id, edge.from_column, "", "mention") for edge in edges}
        mentions = {edge for edge in mentions if edge.from_id not in writes}
        parents = set(inputs) - writes.keys()
        is_traced = parents <= {edge.from_id for edge in mentions} and all(write.edges for write in writes.values())
        self._nodes[job.id] = replace(
            job,
            parents=tuple(sorted(parents)),
            edges=tuple(sorted(mentions)),
            gaps=() if is_traced or not (parents or mentions) else (_NO_COLUMNS_READ,),
        )
        for id_, write in writes.items():
            self.add_write(id_, write)
            self._writes[id_].sources.add(job.id)

    def add_write(self, id_: str, write: Write) -> None:
        """Says how a dataset is made, whether or not a job is known to do it."""
        known = self._writes.setdefault(id_, Write())
        known.sources |= write.sources - {id_}
        known.edges |= {edge for edge in write.edges if edge.from_id != id_}
        if not write.edges or not write.sources - {id_} <= {edge.from_id for edge in write.edges}:
            self._untraced.add(id_)

    def nodes(self) -> tuple[OutsideNode, ...]:
        for id_, write in self._writes.items():
            self._nodes[id_] = replace(
                self._nodes[id_],
                parents=tuple(sorted(write.sources)),
                edges=tuple(sorted(write.edges)),
                gaps=(_NO_COLUMNS_WRITTEN,) if id_ in self._untraced else (),
            )
        named: dict[str, set[str]] = {}
        for node in self._nodes.values():
            for edge in node.edges:
                named.setdefault(edge.from_id, set()).add(edge.from_column)
                named.setdefault(node.id, set()).add(edge.to_column)
        return tuple(_with_columns(self._nodes[id_], named.get(id_, ())) for id_ in sorted(self._nodes))


def _with_columns(node: OutsideNode, names: Iterable[str]) -> OutsideNode:
    """Lists the columns that only edges name."""
    listed = {column.name.casefold() for column in node.columns}
    new = {name.casefold(): OutsideColumn(name) for name in sorted(names) if name and name.casefold() not in listed}
    return replace(node, columns=(*node.columns, *new.values())) if new else node
