"""`catalog collect profiles`: what is in each table, asked through the user's own dbt."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from catalog import pipeline
from catalog.audience.selection import selected_ids
from catalog.commands.collect.profiles.counts import count, scans_of
from catalog.commands.collect.profiles.measures import measure, measure_queries
from catalog.commands.collect.profiles.sql import Queries, partition_filter
from catalog.commands.collect.profiles.store import save
from catalog.commands.collect.profiles.suggestions import suggestions
from catalog.commands.collect.profiles.values import ValueColumns, find_values
from catalog.commands.current_artifacts import read_for_queries
from catalog.commands.scan_sizes import Size, Sizes
from catalog.commands.warehouse_queries import Runner
from catalog.enrich.profiles.rules import ValueRules
from catalog.model.catalog import Catalog
from catalog.model.columns import ColumnRef
from catalog.model.nodes import Node
from catalog.model.profiles import Values
from catalog.read.inputs.user_dbt import dbt_for, named_target
from catalog.read.profiles import PROFILES, StoredTable, matched
from catalog.settings.setup import Setup
from catalog.support.errors import CatalogError
from catalog.support.frozen import replace
from catalog.support.place import open_place
from catalog.support.reporter import Reporter
from catalog.support.wording import counted, listed, printable

_NAMED = 50


@dataclass(frozen=True)
class Request:
    out: str
    values: str
    """The selection of tables that are to have values."""
    limit: Size
    any_size: bool
    dry_run: bool


@dataclass(frozen=True)
class _Plan:
    catalog: Catalog
    tables: Sequence[Node]
    sizes: Sizes
    value_ids: set[str]
    rules: ValueRules | None
    """None if no values are asked for or stored."""

    def queries(self, node: Node) -> Queries:
        assert node.relation
        adapter = self.catalog.project_of(node).adapter
        return Queries(adapter, node.relation, partition_filter(node, adapter))

    def value_columns(self, tables: Sequence[Node]) -> Iterator[ValueColumns]:
        for node in tables:
            if node.id in self.value_ids and (rules := self.rules):
                columns = [
                    c for c in node.columns if c.in_warehouse and not c.parent and not rules.is_withheld(node, c)
                ]
                listings = {column.name: found for column in columns if (found := rules.listing(node, column))}
                yield ValueColumns(node, self.queries(node), columns, listings)


def collect_profiles(setup: Setup, request: Request, catalog: Catalog | None = None) -> str:
    """Profiles the selected tables, or on a dry run plans to, and gives what to print: a summary, then advice."""
    place = open_place(request.out)
    catalog = catalog or read_for_queries(setup, dry_run=request.dry_run)
    plan = _plan(catalog, setup, request)
    if request.dry_run:
        return "\n\n".join(_dry_run_sql(plan, request)) or "-- No table would be profiled."
    tables: dict[str, StoredTable] = {}
    for name, project in catalog.projects.items():
        if nodes := [node for node in plan.tables if node.project == name]:
            if not project.folder:
                raise CatalogError(f"Profiling runs dbt, which needs {name}'s own folder. Give that as the input.")
            tables |= _profile(
                nodes, plan, setup, request, Runner(dbt_for(Path(project.folder), setup), setup.reporter)
            )
    tried = [node for node in plan.tables if request.any_size or not plan.sizes.refusal(node)]
    if not tables and (tried or plan.sizes.unreadable):
        raise CatalogError("No table could be profiled. Give dbt the target that the artifacts are from, after `--`.")
    save(tables, plan.catalog, plan.rules, place, setup.reporter)
    with_values = sum(column.values is not None for table in tables.values() for column in table.columns.values())
    kept = f"with values for {counted(with_values, 'column')}" if request.values else "counts only"
    summary = f"Profiled {counted(len(tables), 'table')} in {place}, {kept}."
    return f"{summary}\n\n{suggestions(plan.catalog, list(plan.value_columns(tried)), tables)}".strip()


def _profile(nodes: list[Node], plan: _Plan, setup: Setup, request: Request, runner: Runner) -> dict[str, StoredTable]:
    """Profiles the tables of one project."""
    if not request.any_size:
        plan.sizes.ask(nodes, runner)
        nodes = _readable(nodes, plan, runner)
        skipped = _skipped(nodes, plan.sizes, setup.reporter)
        nodes = [node for node in nodes if node.id not in skipped]
    scans = [scan for node in nodes for scan in scans_of(node, plan.queries(node))]
    counts = count(scans, runner, is_default_target=not named_target(setup))
    for id_, table in islice(counts.items(), 1):
        if (expected := plan.catalog.project_of(plan.catalog.nodes[id_]).target) not in ("", table.target):
            setup.reporter.warn(
                f"dbt queried the target `{table.target}`, and the artifacts are from `{expected}`, so a build from "
                f"them will not show these profiles. Pass --target {expected}."
            )
    wanted = list(plan.value_columns(nodes))
    tables = counts | dict(_with_values(counts, wanted, find_values(wanted, counts, runner)))
    return tables | {id_: replace(tables[id_], measures=own) for id_, own in measure(wanted, counts, runner).items()}


def _plan(catalog: Catalog, setup: Setup, request: Request) -> _Plan:
    settings = setup.settings
    stored = [table for file in PROFILES.read_all([request.out]) for table in file.content.tables]
    needs_rules = bool(request.values) or any(table.has_values for table in stored)
    # BigQuery estimates nothing, so only lineage can tell that a view also reads a table that dbt does not know.
    if needs_rules or any(project.adapter == "bigquery" for project in catalog.projects.values()):
        catalog = pipeline.add_column_lineage(catalog, setup)
    ids = selected_ids(catalog, settings.select, settings.exclude, settings.selector)
    tables = [node for node in catalog.tables() if node.id in ids and node.materialized != "ephemeral"]
    if not (tables := [node for node in tables if node.relation and not node.is_stub]):
        raise CatalogError("The selection matches no table or view. Check it with `dbt ls`.")
    value_ids = selected_ids(catalog, request.values) if request.values else set()
    if request.values and not any(node.id in value_ids for node in tables):
        raise CatalogError("--values matches none of the selected tables. Widen one of the two selections.")
    if unseen := [node.title for node in tables if not node.is_catalogued]:
        setup.reporter.warn(
            f"Skipped, as catalog.json does not list them: {listed(unseen, _NAMED)}. If they exist, pass --generate."
        )
    # Rows that were counted in another target say nothing of this one's.
    target = named_target(setup)
    same = (one for one in stored if (one.target == target if target else one.is_default_target))
    sizes = Sizes(catalog, request.limit, {id_: one.rows for id_, one in matched(catalog, same, target).items()})
    rules = ValueRules(catalog, settings.lineage.sensitive) if needs_rules else None
    tables = [node for node in tables if node.is_catalogued]
    if not request.any_size:
        # The others wait for the warehouse's estimate.
        settled = [node for node in tables if not sizes.questions([node])]
        skipped = _skipped(settled, sizes, setup.reporter)
        tables = [node for node in tables if node.id not in skipped]
    return _Plan(catalog, tables, sizes, value_ids, rules)


def _readable(tables: Sequence[Node], plan: _Plan, runner: Runner) -> list[Node]:
    """Leaves out the tables that could not be sized because they cannot be read, and gives the warehouse's reason."""
    failed = [node for node in tables if node.id in plan.sizes.unreadable]
    answers = runner.run([plan.queries(node).trial([]) for node in failed], "Finding what failed")
    lost = set()
    for node, answer in zip(failed, answers, strict=True):
        if answer.rows is None:
            runner.reporter.warn(f"{node.title} was not profiled. The warehouse said: {answer.error}")
            lost.add(node.id)
    return [node for node in tables if node.id not in lost]


def _skipped(tables: Sequence[Node], sizes: Sizes, reporter: Reporter) -> set[str]:
    """Names each table that is too large or of unknown size, and gives their ids."""
    for node in tables:
        if why := sizes.refusal(node):
            raising = ", or raise --max-rows and --max-gb" if sizes.of(node).is_known else ""
            reporter.warn(f"Skipped {node.title} {why}. To scan it, pass --any-size{raising}.")
    return {node.id for node in tables if sizes.refusal(node)}


def _with_values(
    counts: Mapping[str, StoredTable], wanted: Sequence[ValueColumns], found: Mapping[ColumnRef, Values]
) -> Iterator[tuple[str, StoredTable]]:
    for id_ in (one.node.id for one in wanted if one.node.id in counts):
        columns = {name: replace(c, values=found.get(ColumnRef(id_, name))) for name, c in counts[id_].columns.items()}
        yield id_, replace(counts[id_], columns=columns, has_values=True)


def _dry_run_sql(plan: _Plan, request: Request) -> Iterator[str]:
    for id_, sql in () if request.any_size else plan.sizes.questions(plan.tables).items():
        yield f"-- The size of {printable(plan.catalog.nodes[id_].title)}, which decides what is scanned\n{sql};"
    for node in plan.tables:
        for scan in scans_of(node, plan.queries(node)):
            yield f"-- {printable(f'{node.title}: {plan.sizes.of(node)}')}\n{scan.sql};"
    for one in plan.value_columns(plan.tables):
        assert plan.rules
        notes = [f"Values of {one.node.title}. A histogram then counts the rows below round numbers in each range."]
        notes += [f"None for {c.name}: {why}." for c in one.node.columns if (why := plan.rules.why_none(one.node, c))]
        queries = [*one.first_queries(), *measure_queries(one)]
        yield "\n".join([*(f"-- {printable(note)}" for note in notes), *(f"{sql};" for sql in queries)])
