"""Several projects as one catalog, joined by their references and by the warehouse tables that they share."""

from catalog.model.catalog import Catalog, MacroSource, Project
from catalog.model.columns import ColumnFinder
from catalog.model.details import MetricDetails
from catalog.model.nodes import Node
from catalog.model.tests import Test
from catalog.read.combine.ids import Renaming, renamings
from catalog.read.combine.sources import joined_by_relation
from catalog.settings.warehouse import WarehouseSettings
from catalog.support.frozen import replace
from catalog.support.reporter import Reporter


def combine(catalogs: list[Catalog], reporter: Reporter, warehouse: WarehouseSettings) -> Catalog:
    """Joins several projects into one catalog.

    Each of `catalogs` holds one project, under a name of its own. Their order changes no id and no link.
    """
    if len(catalogs) == 1:
        return catalogs[0]
    by_name = {name: catalog for catalog in catalogs for name in catalog.projects}
    projects: dict[str, Project] = {}
    nodes: dict[str, Node] = {}
    tests: dict[str, Test] = {}
    macros: dict[str, MacroSource] = {}
    for name, ids in renamings(by_name, reporter).items():
        catalog = by_name[name]
        projects[name] = _project(catalog.projects[name], ids)
        nodes |= {ids.of(id_): _node(node, ids) for id_, node in catalog.nodes.items() if id_ not in ids.merged}
        tests |= {ids.of(id_): _test(test, ids) for id_, test in catalog.tests.items() if id_ not in ids.merged}
        macros |= {
            ids.of(id_): replace(macro, macros=ids.of_all(macro.macros))
            for id_, macro in catalog.macro_sources.items()
            if id_ not in ids.merged
        }
    combined = Catalog(
        projects=projects,
        nodes=dict(sorted(nodes.items())),
        tests={id_: _in_owners_spelling(test, nodes) for id_, test in sorted(tests.items())},
        macro_sources=dict(sorted(macros.items())),
    )
    return joined_by_relation(combined, reporter, warehouse)


def _project(project: Project, ids: Renaming) -> Project:
    """Gives a project's results their new ids.

    What a project ran of its copy of another's model says nothing about the owner's table.
    """
    invocations = tuple(
        replace(
            one,
            results={ids.of(id_): result for id_, result in one.results.items() if id_ not in ids.merged},
            freshness={ids.of(id_): check for id_, check in one.freshness.items() if id_ not in ids.merged},
        )
        for one in project.invocations
    )
    return replace(project, invocations=invocations)


def _node(node: Node, ids: Renaming) -> Node:
    details = node.details
    if isinstance(details, MetricDetails):
        details = replace(details, expressions=tuple((ids.of(table), sql) for table, sql in details.expressions))
    return replace(
        node,
        id=ids.of(node.id),
        parents=ids.of_all(node.parents),
        macros=ids.of_all(node.macros),
        constraints=tuple(replace(one, to_id=ids.of(one.to_id)) for one in node.constraints),
        details=details,
    )


def _test(test: Test, ids: Renaming) -> Test:
    return replace(
        test,
        id=ids.of(test.id),
        table_id=ids.of(test.table_id),
        to_id=ids.of(test.to_id),
        parents=ids.of_all(test.parents),
        macros=ids.of_all(test.macros),
    )


def _in_owners_spelling(test: Test, nodes: dict[str, Node]) -> Test:
    """Spells a test's columns as the table's own project does.

    A stub has no columns, so those of a test that names one could not be matched before.
    """

    def spelling(table_id: str, name: str) -> str:
        table = nodes.get(table_id)
        if table is None or table.project == test.project:
            return name
        return ColumnFinder(column.name for column in table.columns).find(name) or name

    columns = tuple(spelling(test.table_id, name) for name in test.columns)
    return replace(test, columns=columns, to_column=spelling(test.to_id, test.to_column))
