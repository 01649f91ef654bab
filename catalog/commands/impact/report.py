"""What `catalog impact` prints."""

from collections.abc import Iterator, Sequence

from catalog.commands.impact.queried import Queried, queried
from catalog.commands.impact.rebuild import rebuild_commands
from catalog.model.catalog import Catalog
from catalog.model.kinds import RANKS, group_of
from catalog.model.nodes import Node
from catalog.model.nouns import label_of, noun_of
from catalog.model.tests import Test
from catalog.query import Query
from catalog.query.impact import Affected
from catalog.query.usage import use_in_words
from catalog.support.frozen import Frozen, replace
from catalog.support.wording import counted, listed, printable


class Item(Frozen, frozen=True):
    id: str
    name: str
    type: str
    status: str
    """`affected` or `may be affected`."""
    reason: str
    why: str
    via: str
    owner: str = ""
    listed_under: str = ""
    """Its heading in the text, such as `Semantic models`."""


class ColumnItem(Frozen, frozen=True):
    id: str
    table: str
    column: str


class Report(Frozen, frozen=True):
    id: str
    name: str
    column: str | None
    columns: tuple[ColumnItem, ...]
    models: tuple[Item, ...]
    """Every table and dataset. A source is here when another project builds it."""
    tests: tuple[Item, ...]
    metrics: tuple[Item, ...]
    exposures: tuple[Item, ...]
    others: tuple[Item, ...]
    held_up: tuple[str, ...]
    """The ids of the models that do not depend on it, but that dbt skips while one that does is broken."""
    command: str
    """The `dbt build` line for the project that the table is in."""
    commands: dict[str, str]
    """The same for each project."""
    own_use: str = ""
    """How the column's own table needs it, in its SQL or its configuration. Empty if it does not."""
    use: str = ""
    """Who queries it, that nobody does, or why that is not known. Empty if no query history was collected."""
    queried: tuple[Queried, ...] = ()
    """The table or column itself, and those downstream, that have queries in the history. The most used first."""


def report(query: Query, node: Node, column: str | None) -> Report:
    catalog, impacts = query.catalog, query.impacts
    impact = impacts.of(node.id, None if column is None else [column])
    groups: dict[str, list[Item]] = {"table": [], "metric": [], "dashboard": [], "other": []}
    columns: list[ColumnItem] = []
    for one in sorted(impact.nodes, key=lambda one: (not one.certain, catalog.nodes[one.id].title, one.id)):
        affected = catalog.nodes[one.id]
        group = group_of(affected.kind)
        item = _item(one, affected.title, affected.kind, why_affected(query, one), affected.owner_label)
        groups[group].append(replace(item, listed_under=_heading(affected, one, column)))
        columns += [ColumnItem(one.id, affected.title, name) for name in one.columns if affected.is_table]
    tests = [_item(one, *_test_words(catalog, catalog.tests[one.id], one)) for one in impact.tests]
    commands = rebuild_commands(catalog, [node.id, *(item.id for item in groups["table"])])
    return Report(
        id=node.id,
        name=node.title,
        column=column,
        columns=tuple(columns),
        models=tuple(groups["table"]),
        tests=tuple(sorted(tests, key=lambda test: (test.status, test.why, test.name, test.id))),
        metrics=tuple(groups["metric"]),
        exposures=tuple(groups["dashboard"]),
        others=tuple(groups["other"]),
        held_up=tuple(impacts.held_up(impact)),
        command=commands.get(node.project, ""),
        commands=commands,
        own_use=own_use_in_words(node, column or ""),
        use=use_in_words(catalog, node, column or ""),
        queried=tuple(queried(catalog, node, column or "", impact.nodes)),
    )


def own_use_in_words(node: Node, column: str) -> str:
    if column in node.row_keys:
        return f"{node.title} itself uses it to choose which rows dbt adds or replaces."
    return f"The configuration of {node.title} names it." if column in node.configured_columns else ""


def _item(one: Affected, name: str, type_: str, why: str, owner: str = "") -> Item:
    return Item(
        id=one.id,
        name=name,
        type=type_,
        status="affected" if one.certain else "may be affected",
        reason=one.reason,
        why=why,
        via=one.via,
        owner=owner,
    )


def _heading(node: Node, one: Affected, column: str | None) -> str:
    if node.kind == "visual" and column is not None and one.certain:
        return "Visuals that show it" if one.reason == "value" else "Visuals that it only filters or sorts"
    if node.traits.is_dashboard:
        return "Dashboards" if node.provenance else "Exposures"
    return "Tables outside dbt" if node.is_collected and noun_of(node) == "table" else label_of(node, 2)


def _test_words(catalog: Catalog, test: Test, one: Affected) -> tuple[str, str, str]:
    table = catalog.nodes.get(test.table_id) or catalog.nodes[one.via]
    return test.name, f"{test.kind} test", f"tests {table.title}"


def why_affected(query: Query, one: Affected) -> str:
    node, via = query.catalog.nodes[one.id], query.catalog.nodes[one.via]
    if one.via not in node.parents and one.id in query.shown.unplaced:
        return f"may use any column. {node.lineage.reason if node.lineage else ''}".strip()
    if via.traits.is_part:
        return f"through its {via.kind} {via.title}"
    why = (
        f"shows {_shown(node, one.columns)}"
        if one.reason == "value" and not node.is_table
        else _how(query.catalog, one)
    )
    if node.traits.is_part and one.reason == "reads":
        why = f"depends on it through a filter, a sort or the rows of {via.title}"
    dashboards = [one.title for one in query.shown.dashboards_of(node.id)] if node.traits.is_part else []
    return f"on {listed(dashboards, 3)}, {why}" if dashboards else why


def _shown(node: Node, columns: Sequence[str]) -> str:
    """Names a visual's fields, or the aggregation where that is of the field itself, as `avg(price)` is."""
    formulas = node.lineage.formulas if node.lineage else {}
    expressions = (formulas[name].expression if name in formulas else "" for name in columns)
    return listed([text if name in text else name for name, text in zip(columns, expressions, strict=True)], 5)


def _how(catalog: Catalog, one: Affected) -> str:
    parent, node = catalog.nodes[one.via], catalog.nodes[one.id]
    via = parent.title
    if parent.traits.shares_names:
        return f"reads the {parent.traits.label.lower()} {via}"
    if node.traits.shares_names:
        return f"is a {node.traits.label.lower()} of the table {via}"
    if parent.traits.is_built and not parent.is_table:
        return f"calls {via}"
    if one.reason == "untraced":
        has_gap = node.lineage and node.lineage.status != "traced"
        return f"reads {via}. {node.lineage.reason}" if node.lineage and has_gap else f"reads {via}"
    return {
        "value": f"has columns made from {via}" + (", and its rows depend on it" if one.all_columns else ""),
        "rows": f"its rows depend on it, through {via}",
        "mention": f"names the column of {via}, and breaks if it goes",
        "reads": f"reads {via}",
    }[one.reason]


def as_text(found: Report) -> str:
    return "\n".join(map(printable, _lines(found)))


def _lines(found: Report) -> Iterator[str]:
    subject = f"{found.name}.{found.column}" if found.column else found.name
    sections: dict[str, list[Item]] = {}
    for group in (found.models, found.metrics, found.exposures, found.others):
        # A sheet would only repeat its visuals and its dashboard.
        for item in sorted((one for one in group if one.type != "sheet"), key=_text_order):
            sections.setdefault(item.listed_under, []).append(item)
    sections["Tests"] = list(found.tests)
    if any(sections.values()) or found.queried or found.columns or found.own_use:
        yield f"What depends on {subject}"
    else:
        yield f"Nothing {'in the lineage ' * bool(found.use)}depends on {subject}."
    for sentence in filter(None, (found.own_use, found.use)):
        yield from ("", sentence)
    if others := [one for one in found.queried if one.id != found.id]:
        yield from ("", f"Queried downstream ({len(others):,})", *(f"  {one.name}: {one.use}" for one in others))
    if found.columns:
        yield from ("", f"Columns made from it ({len(found.columns):,})")
        yield from (f"  {column.table}.{column.column}" for column in found.columns)
    for heading, items in sections.items():
        if items:
            yield from ("", f"{heading} ({len(items):,})", *_rows(items))
    if count := len(found.held_up):
        models = counted(count, "more model")
        yield from ("", f"Not affected, but skipped by dbt while the models above are broken: {models}.")
    for project, command in found.commands.items():
        yield from ("", f"Rebuild in {project} with" if len(found.commands) > 1 else "Rebuild with", f"  {command}")


def _text_order(item: Item) -> tuple[int, bool]:
    """Within a kind, what has the column's values comes first."""
    return RANKS[item.type], item.reason != "value"


def _rows(items: Sequence[Item]) -> Iterator[str]:
    width = min(48, max(len(item.name) for item in items))
    for item in items:
        doubt = "" if item.status == "affected" else f"{item.status}: "
        owner = f" (owner: {item.owner})" if item.owner else ""
        yield f"  {item.name:{width}}  {doubt}{item.why}{owner}"
