"""Says how far each model was traced, why no further, and what to do about it."""

from collections.abc import Sequence

from catalog.enrich.lineage.jobs import Trace
from catalog.enrich.lineage.planner import Planner
from catalog.model.catalog import Catalog
from catalog.model.lineage import ColumnEdge, Formula, Lineage
from catalog.model.nodes import Node
from catalog.support.frozen import replace
from catalog.support.limits import MAX_SQL_CHARS
from catalog.support.reporter import Reporter
from catalog.support.wording import listed

_STUB = Lineage("untraced", "It belongs to another project.", "Pass that project's artifacts as one more input.")
_PYTHON = Lineage(
    "untraced",
    "It is a Python model, and only SQL can be traced.",
    "Describe its columns in YAML, so that the models that read it can be traced.",
)
_NOT_COMPILED = Lineage(
    "untraced",
    "The manifest has no compiled SQL for it.",
    "Build the catalog with `--generate`, which has dbt compile it.",
)
_TOO_LONG = Lineage(
    "untraced", f"Its compiled SQL is longer than {MAX_SQL_CHARS:,} characters.", "Split it into smaller models."
)
_CHECK_DIALECT = (
    "If the SQL runs, check `lineage.dialect` in mkdocs.yml, or move the unusual part to a model of its own."
)
_ALLOW_MORE_TIME = "Raise `lineage.timeout` in mkdocs.yml, or split the model."
_REFRESH = "Build the models, and then the catalog with `--generate`. Or list the columns in YAML."
_GENERATE = "Build the models, and then the catalog with `--generate`."
_NAME_COLUMNS = "Name the columns in the SQL."
_DECLARE = "Declare each table that it names directly as a source, and read it with `source()` or `ref()`."
_MOST_NAMES = 3


def obstacle(node: Node) -> Lineage | None:
    """Gives the `untraced` lineage of a model that cannot be traced at all, or None if it can be."""
    if node.is_stub:
        return _STUB
    if node.code and node.code.language == "python":
        return _PYTHON
    if not node.code or not node.code.compiled.strip():
        return _NOT_COMPILED
    return _TOO_LONG if len(node.code.compiled) > MAX_SQL_CHARS else None


def lacks_sql(lineage: Lineage | None) -> bool:
    return lineage is not None and lineage.advice == _NOT_COMPILED.advice


def not_rendered(trace: Trace) -> Lineage:
    """Says why a model's own source could not stand in for compiled SQL."""
    cause = trace.failure.replace("the compiled SQL", "its source, rendered")
    return Lineage("untraced", f"{_NOT_COMPILED.reason} {cause}", _NOT_COMPILED.advice)


def is_unreadable(lineage: Lineage | None) -> bool:
    return lineage is not None and lineage.advice in (_CHECK_DIALECT, _ALLOW_MORE_TIME, _TOO_LONG.advice)


def failed(trace: Trace) -> Lineage:
    return Lineage("untraced", trace.failure, _ALLOW_MORE_TIME if trace.timed_out else _CHECK_DIALECT)


def traced(trace: Trace, edges: tuple[ColumnEdge, ...], formulas: dict[str, Formula]) -> Lineage:
    reasons = list(trace.gaps)
    advice = [_REFRESH if trace.lacks_columns else _NAME_COLUMNS] if reasons else []
    if trace.reads_outside:
        tables = listed([f"`{name}`" for name in trace.direct_tables], _MOST_NAMES)
        reasons.append(f"It reads {tables} without `ref` or `source`.")
        advice.append(_DECLARE)
    return Lineage(
        "traced" if not reasons else "partial" if trace.columns or edges else "untraced",
        " ".join(reasons),
        " ".join(advice),
        edges,
        formulas,
        trace.direct_tables,
        knows_all_uses=trace.reads_outside and not trace.gaps,
        carried=trace.carried,
        own_filters=trace.own_filters,
    )


def may_be_wider(lineage: Lineage) -> Lineage:
    """Says that a `*` stands for what YAML lists, which is often only the columns that someone described."""
    reason = "It selects `*` from a table whose columns are known only from YAML, so it may have more."
    return replace(lineage, status="partial", reason=reason, advice=_GENERATE, knows_all_uses=True)


def report(catalog: Catalog, tables: Sequence[Node], planner: Planner, reporter: Reporter) -> None:
    """Names the models that were not traced, in one message for each kind of gap."""
    lineages = sorted((node.title, node.id, node.lineage) for node in tables if node.lineage)
    if names := [name for name, _, lineage in lineages if lacks_sql(lineage)]:
        models = listed(names, _MOST_NAMES)
        reporter.note(f"No compiled SQL, and so no column lineage, for {models}. {_NOT_COMPILED.advice}")
    if names := [name for name, _, lineage in lineages if is_unreadable(lineage)]:
        models = listed(names, _MOST_NAMES)
        reporter.warn(f"No column lineage for {models}: the SQL could not be read. Each model's page says why.")
    for project in catalog.projects.values():
        if project.adapter and not planner.dialect(project.name):
            reporter.note(
                f"The adapter `{project.adapter}` is unknown, so its SQL is read as standard SQL. "
                "Set `lineage.dialect` in mkdocs.yml to the closest dialect."
            )
