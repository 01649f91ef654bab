"""Finds sensitive columns that reach a dashboard, and gaps in lineage that could hide one."""

from collections.abc import Iterator, Sequence

from catalog.commands.check.findings import CheckInputs, Finding
from catalog.enrich.lineage.sensitivity import marks
from catalog.enrich.suspects import Suspects
from catalog.model.catalog import Catalog
from catalog.model.columns import ColumnRef
from catalog.model.details import ExposureDetails, MetricDetails
from catalog.model.nodes import Node
from catalog.model.shown import Shown, is_upload
from catalog.support.wording import counted

_READ_BY_PROGRAMS = ("application", "ml")


def find(inputs: CheckInputs) -> Iterator[Finding]:
    catalog, allowed = inputs.catalog, inputs.settings.check.sensitive_allowed
    suspects, shown = Suspects(catalog, inputs.settings.lineage.sensitive), Shown(catalog)
    unread = _unread_inputs(catalog, shown)
    for node in catalog.nodes.values():
        if isinstance(node.details, ExposureDetails) and node.name not in allowed and node.title not in allowed:
            yield from _faults_of(catalog, node, node.details, suspects, shown, unread.get(node.id))


def not_checked(inputs: CheckInputs, _: Sequence[Node]) -> Iterator[str]:
    catalog, labels = inputs.catalog, inputs.settings.lineage.sensitive
    if not any(marks(n.tags, n.meta, labels) or any(c.sensitivity for c in n.columns) for n in catalog.tables()):
        yield "no table or column is marked as sensitive."
    elif not any(node.traits.is_dashboard for node in catalog.nodes.values()):
        yield "the project declares no dashboard."
    elif count := len(Shown(catalog).unplaced):
        yield f"the inputs of {counted(count, 'collected node')} could not be read."


def _unread_inputs(catalog: Catalog, shown: Shown) -> dict[str, Node]:
    """Gives, by the id of each node that it feeds, something that could not be read and may hold sensitive data."""
    unread = [catalog.nodes[id_] for id_ in shown.unplaced if not is_upload(catalog.nodes[id_])]
    if not unread or not any(column.sensitivity for table in catalog.tables() for column in table.columns):
        return {}
    return {id_: node for node in unread for id_ in catalog.graph.downstream([node.id])}


def _faults_of(
    catalog: Catalog, exposure: Node, details: ExposureDetails, suspects: Suspects, shown: Shown, unread: Node | None
) -> Iterator[Finding]:
    """Where it is not known which columns a dashboard shows, each column of a table that it reads counts.

    What only the query history says is a warning, since any user of the warehouse can write a query's comment.
    """
    dashboard = f"the {details.type or 'dashboard'} {exposure.title}"
    allow = f"or list {exposure.name} under check.sensitive_allowed."

    def finding(table: Node, text: str, column: str = "") -> Finding:
        is_from_queries = table.id in exposure.undeclared_parents
        text += " Only comments in the query history say that it reads this table." * is_from_queries
        only_warns = is_from_queries or details.type in _READ_BY_PROGRAMS
        return Finding("sensitive", table.id, text, column, exposure.id, "warning" if only_warns else "error")

    if unread:
        text = f"Sensitive data may reach {dashboard}: it is not known what {unread.title} reads."
        yield finding(unread, f"{text} Fix the cause that its page gives and collect again, {allow}")
    for id_, names in _columns_read(catalog, exposure, shown).items():
        table = catalog.nodes[id_]
        doubts = [suspects.tables.get(id_)] if names is None or not table.columns else []
        for column in (column for column in table.columns if names is None or column.name in names):
            if column.sensitivity:
                labels = ", ".join(column.sensitivity.labels)
                text = f"{table.title}.{column.name} is sensitive ({labels}) and reaches {dashboard}."
                yield finding(
                    table, f"{text} Remove it, or hash it and set `pii: false` in its `meta`, {allow}", column.name
                )
            else:
                doubts.append(suspects.columns.get(ColumnRef(id_, column.name)))
        if why := next(filter(None, doubts), None):
            text = f"Sensitive data may reach {dashboard} through {table.title}: {why}."
            yield finding(table, f"{text} If it is safe, set `pii: false` in the `meta` of it or its columns, {allow}")


def _columns_read(catalog: Catalog, exposure: Node, shown: Shown) -> dict[str, set[str] | None]:
    """Gives the columns that a dashboard reads of each table: None for all of them."""
    wanted = shown.columns_of(exposure)
    for parent in (catalog.nodes[id_] for id_ in exposure.parents):
        if isinstance(parent.details, MetricDetails):
            for id_, _ in parent.details.expressions:
                wanted.setdefault(id_, set())
            # Where a metric's SQL could not be parsed, the columns that it names are all that is known.
            for ref in (*parent.details.columns, *parent.named_columns):
                if (names := wanted.setdefault(ref.node_id, set())) is not None:
                    names.add(ref.column)
    return {id_: names for id_, names in wanted.items() if id_ in catalog.nodes}
