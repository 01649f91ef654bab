"""Builds jobs and datasets from OpenLineage's events."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from sys import intern

from catalog.audience.masking import TextMasker
from catalog.commands.collect.loaders.events import ColumnLineage, Dataset, Documentation, Event, InputField, Job
from catalog.commands.collect.loaders.flows import Flows, Write
from catalog.commands.collect.loaders.naming import dataset_node, linked_dataset, located_dataset, without_credentials
from catalog.commands.collect.loaders.run import Key
from catalog.commands.collect.loaders.runs import Latest, latest_runs
from catalog.model.lineage import VALUE_KINDS, EdgeKind
from catalog.model.outside import UNKNOWN_OUTPUT, OutsideColumn, OutsideEdge, OutsideNode
from catalog.model.table_names import NameIndex, TableName
from catalog.support.files import folders_around
from catalog.support.frozen import replace
from catalog.support.secrets import own_secrets

_ROW_USES: dict[str, EdgeKind] = {"JOIN": "join", "FILTER": "filter", "GROUP_BY": "group", "SORT": "mention"}
_UNKNOWN_OUTPUT_NOTE = (
    "These instances of a mapped task did not report what they write, so the tables that they feed are unknown."
)


def nodes_of_events(events: Iterable[Event | None]) -> tuple[OutsideNode, ...]:
    """None stands for an event that was too damaged to read."""
    with latest_runs(event for event in events if not (event and event.is_from_dbt)) as latest:
        graph = _Graph(_aliases(latest()))
        for one in latest():
            graph.add(one)
    return graph.flows.nodes()


def _aliases(latest: Iterable[Latest]) -> dict[str, OutsideNode]:
    """Finds the table that a path stands for, by the path's id. Other jobs may know it by either name."""
    aliases: dict[str, OutsideNode] = {}
    for one in latest:
        for dataset in (dataset for event in one.events for dataset in _datasets(event)):
            if links := dataset.facets and dataset.facets.symlinks and dataset.facets.symlinks.identifiers:
                names = [dataset_node(*dataset.key), *(linked_dataset(*link.key) for link in links)]
                if tables := [node for node in names if node.tables]:
                    table = replace(tables[0], tables=tuple(dict.fromkeys(node.tables[0] for node in tables)))
                    aliases.update((node.id, table) for node in names)
    return aliases


def _datasets(event: Event) -> tuple[Dataset, ...]:
    return (*(event.inputs or ()), *(event.outputs or ()), *filter(None, (event.dataset,)))


class _Graph:
    def __init__(self, aliases: dict[str, OutsideNode]) -> None:
        self.flows = Flows()
        self._aliases = aliases
        self._named = cache(dataset_node)

    def add(self, latest: Latest) -> None:
        events = latest.events
        outputs = [dataset for event in events for dataset in event.outputs or ()]
        originals = self._copied_from_other_servers(
            [dataset for event in events for dataset in event.inputs or ()], outputs
        )

        def node_of(key: Key) -> OutsideNode:
            node = located_dataset(*key) if key in originals else self._named(*key)
            # A partition of a table's folder is that table.
            ids = (node.id, *(folders_around(node.id) if node.type == "file" else ()))
            return next((self._aliases[id_] for id_ in ids if id_ in self._aliases), node)

        def id_of(key: Key) -> str:
            return self.flows.add_dataset(node_of(key))

        for dataset in (dataset for event in events for dataset in _datasets(event)):
            self.flows.add_dataset(_with_facets(node_of(dataset.key), dataset))
        writes = {id_of(dataset.key): Write() for dataset in outputs}
        for dataset in outputs:
            if lineage := dataset.facets and dataset.facets.column_lineage:
                writes[id_of(dataset.key)].edges |= {
                    OutsideEdge(id_of(source.key), intern(source.field), intern(column), kind)
                    for source, column, kind in _uses(lineage)
                }
        if jobs := [event.job for event in events if event.job]:
            inputs = {id_of(dataset.key) for event in events for dataset in event.inputs or ()}
            # With no edges, a table that the job both writes and reads may feed any other that it writes.
            for id_ in writes.keys() - inputs:
                writes[id_].sources |= set() if writes[id_].edges else inputs & writes.keys()
            self.flows.add_job(_job_node(jobs, latest), inputs, writes)

    def _copied_from_other_servers(self, inputs: Sequence[Dataset], outputs: Sequence[Dataset]) -> set[Key]:
        """Finds the tables that are copied to one of the same name on another server, and are not that table."""
        written = {dataset.key for dataset in outputs}
        copies = NameIndex((table, key) for key in written for table in self._named(*key).tables)
        servers = {without_credentials(namespace) for namespace, _ in written}

        def is_copied(table: TableName) -> bool:
            return bool(copies.find(table, ("schema",) if table.database else ("database",)))

        return {
            dataset.key
            for dataset in inputs
            if any(map(is_copied, self._named(*dataset.key).tables))
            and without_credentials(dataset.namespace) not in servers
        }


def _with_facets(node: OutsideNode, dataset: Dataset) -> OutsideNode:
    if not (facets := dataset.facets):
        return node
    fields = (facets.schema.fields or ()) if facets.schema else ()
    mask = TextMasker(own_secrets()).mask
    columns = (OutsideColumn(intern(one.name), intern(one.type or ""), mask(one.description or "")) for one in fields)
    return replace(node, description=_text(facets.documentation), columns=tuple(columns))


def _job_node(seen: Sequence[Job], latest: Latest) -> OutsideNode:
    facets = [job.facets for job in reversed(seen) if job.facets]
    job_type = next((one.job_type for one in facets if one.job_type), None)
    name = TextMasker().mask(f"{seen[0].name}[{latest.instance}]" if latest.instance else seen[0].name)
    description = next(filter(None, (_text(one.documentation) for one in facets)), "")
    return OutsideNode(
        f"job.{without_credentials(seen[0].namespace).replace('.', '_') or 'default'}.{name}",
        "job",
        name,
        system=(job_type.integration or "").title() if job_type else "",
        type=(job_type.job_type or "").lower().replace("_", " ").replace("sql", "SQL") if job_type else "",
        description=_UNKNOWN_OUTPUT_NOTE if latest.instance == UNKNOWN_OUTPUT else description,
        last_run=latest.last_run,
    )


def _text(documentation: Documentation | None) -> str:
    return TextMasker(own_secrets()).mask(documentation.description or "") if documentation else ""


def _uses(lineage: ColumnLineage) -> Iterator[tuple[InputField, str, EdgeKind]]:
    """Gives each input column with the column that it makes, if any, and how."""
    for source in lineage.dataset or ():
        subtypes = [(one.subtype or "").upper() for one in source.transformations or ()] or [""]
        yield from ((source, "", _ROW_USES.get(subtype, "filter")) for subtype in subtypes)
    for column, made in (lineage.fields or {}).items():
        for source in made.input_fields or ():
            subtypes = [(one.subtype or "").upper() for one in source.transformations or ()]
            # A condition or a window is called indirect, but the value depends on it as it does in a model's SQL.
            values = set(subtypes or [(made.transformation_type or "").upper()]) - _ROW_USES.keys()
            kinds = {_ROW_USES[subtype] for subtype in subtypes if subtype in _ROW_USES}
            if values == {"IDENTITY"}:
                kinds.add("copy" if source.field.casefold() == column.casefold() else "rename")
            elif values:
                kinds.add("derived")
            yield from ((source, column if kind in VALUE_KINDS else "", kind) for kind in kinds)
