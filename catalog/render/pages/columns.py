"""The rows of a table's list of columns."""

from collections.abc import Sequence

from catalog.enrich.health.own import OUTDATED, reading_of
from catalog.enrich.lineage.terms import META_KEY
from catalog.enrich.profiles.listing import SHOW_VALUES
from catalog.model.addresses import explorer_page
from catalog.model.columns import Column, ColumnRef
from catalog.model.nodes import Node
from catalog.model.tests import Test
from catalog.query.checks import check_of
from catalog.render.facts import columns as column_facts
from catalog.render.facts.fact import labelled_texts
from catalog.render.facts.subjects import ColumnSubject, NodeSubject
from catalog.render.pages.facts import meta_text
from catalog.render.pages.links import ColumnLink, Link, Links, links_of
from catalog.render.pages.origins import Origin, columns_with_paths, origins_of
from catalog.render.pages.showings import ShownOn, shown_on
from catalog.render.pages.terms import term_links
from catalog.render.site import Site
from catalog.support.frozen import Frozen
from catalog.support.wording import listed

_MOST_VALUES = 30
_TEST_CLAIMS = {"not_null": "never empty", "accepted_values": "known values only", "relationships": "has a match"}
_TEST_OUTCOMES = {
    "pass": "passed",
    "warn": "warned",
    "fail": "failed",
    "error": "could not run",
    OUTDATED: "not run since the build",
}


class Mark(Frozen, frozen=True):
    """A key, constraint, tag or test: a few words in a pill, coloured by a status."""

    label: str
    status: str = ""


class ColumnRow(Frozen, frozen=True):
    name: str
    anchor: str
    type: str
    description: str
    description_note: str
    description_from: ColumnLink | None
    depth: int
    """How deep a nested field lies."""
    marks: tuple[Mark, ...]
    tests: tuple[Mark, ...]
    """Its tests, grouped into one mark for each result."""
    values: str
    terms: tuple[Link, ...]
    refers_to: tuple[ColumnLink, ...]
    sensitive_via: ColumnLink | None
    origin: Origin | None
    path: str
    """The explorer, opened on this column. Empty where there is nothing to follow."""
    shown: tuple[ShownOn, ...]


def column_rows(table: NodeSubject) -> tuple[ColumnRow, ...]:
    site, node = table.site, table.node
    facts = [fact for fact in column_facts.IN_EVERY_OUTPUT if not fact.changes_every_run]
    links = links_of(site)
    anchors = links.anchors(node.id)
    tests = _tests_by_column(node, site.query.tests_of(node.id))
    marks, targets = _key_marks(site, node)
    origins = origins_of(site, node)
    with_paths = columns_with_paths(site, node, origins)
    depths: dict[str, int] = {}
    rows = []
    for column in node.columns:
        name = column.name
        depth = depths[name] = depths.get(column.parent, -1) + 1 if column.parent else 0
        own_tests, terms = tests.get(name, ()), term_links(site, node.id, name)
        own_marks = _own_marks(column, table.columns_in_warehouse.get(name) is False, bool(terms))
        if facts:
            own_marks += [Mark(text, "tag") for text in labelled_texts(site, facts, ColumnSubject(table, column))]
        rows.append(
            ColumnRow(
                name=name,
                anchor=anchors[name],
                type=column.data_type,
                description=column.description,
                description_note=_description_note(column),
                description_from=_link(links, column.description_from),
                depth=depth,
                marks=(*marks.get(name, ()), *own_marks),
                tests=_test_marks(own_tests) if own_tests else (),
                values=_accepted_values(own_tests) if own_tests else "",
                terms=terms,
                refers_to=tuple(targets.get(name, ())),
                sensitive_via=_link(links, column.sensitivity.via) if column.sensitivity else None,
                origin=origins.get(name),
                path=explorer_page(node.id, name) if name in with_paths else "",
                shown=shown_on(site, ColumnRef(node.id, name)),
            )
        )
    return tuple(rows)


def _link(links: Links, ref: ColumnRef | None) -> ColumnLink | None:
    return links.column(ref.node_id, ref.column) if ref else None


def _description_note(column: Column) -> str:
    if column.description_kind == "own" or not column.description:
        return ""
    if column.description_kind == "comment":
        return "From the comment in the warehouse"
    return "Description from" if column.description_from else "Inherited from an upstream column"


def _tests_by_column(node: Node, tests: Sequence[Test]) -> dict[str, list[Test]]:
    found: dict[str, list[Test]] = {}
    for test in tests:
        for column in test.columns if test.table_id == node.id else ():
            found.setdefault(column, []).append(test)
    return found


def _test_marks(tests: Sequence[Test]) -> tuple[Mark, ...]:
    claims: dict[str, dict[str, None]] = {}
    for test in tests:
        claims.setdefault(reading_of(test), {})[_claim(test)] = None
    return tuple(
        Mark(f"{'Tests' if len(said) > 1 else 'Test'} {_TEST_OUTCOMES.get(status, status)}: {', '.join(said)}", status)
        for status, said in claims.items()
    )


def _claim(test: Test) -> str:
    claim = _TEST_CLAIMS.get(test.generic_name) or check_of(test, {}).claim.removeprefix("should be ")
    if len(test.columns) > 1 and "together" not in claim and "combination" not in claim:
        claim += " with others"
    return f"{claim} (some rows)" if test.has_where else claim


def _accepted_values(tests: Sequence[Test]) -> str:
    values = next((test.accepted_values for test in tests if test.generic_name == "accepted_values"), ())
    return listed(values, _MOST_VALUES)


def _key_marks(site: Site, node: Node) -> tuple[dict[str, list[Mark]], dict[str, list[ColumnLink]]]:
    marks: dict[str, list[Mark]] = {}
    targets: dict[str, list[ColumnLink]] = {}
    keys = site.query.relationships.keys.get(node.id)
    primary = keys.primary if keys else ()
    for name in primary:
        marks[name] = [Mark("primary key" if len(primary) == 1 else "part of the primary key", "key")]
    for key in sorted(keys.unique, key=len) if keys else ():
        for name in key:
            marks.setdefault(name, [Mark("unique key" if len(key) == 1 else "part of a unique key", "key")])
    for constraint in node.constraints:
        if constraint.type == "not_null" and len(constraint.columns) == 1 and constraint.columns != primary:
            marks.setdefault(constraint.columns[0], []).append(Mark("required"))
    for join in site.query.relationships.joins_by_table.get(node.id, ()):
        is_foreign_key = join.from_id == node.id and join in site.query.relationships.declared
        for name, target in zip(join.from_columns, join.to_columns, strict=True) if is_foreign_key else ():
            targets.setdefault(name, []).append(links_of(site).column(join.to_id, target))
    for name in node.health.columns_at_risk:
        marks.setdefault(name, []).append(Mark("at risk", "at risk"))
    return marks, targets


def _own_marks(column: Column, is_absent: bool, has_terms: bool) -> list[Mark]:
    marks = [Mark("not in the warehouse", "warning")] if is_absent else []
    if column.seen_in_sql:
        marks.append(Mark("seen in SQL", "tag"))
    labels = column.sensitivity.labels if column.sensitivity else ()
    if column.sensitivity:
        marks.append(Mark(f"sensitive: {', '.join(labels)}" if labels else "sensitive", "sensitive"))
    if column.tags:
        marks += [Mark(tag, "tag") for tag in column.tags if tag not in labels]
    if column.meta:
        # These keys are instructions to the catalog, and the row already shows their effect.
        used = (*labels, SHOW_VALUES, *([META_KEY] if has_terms else []))
        marks += [Mark(f"{key}: {meta_text(value)}", "tag") for key, value in column.meta.items() if key not in used]
    return marks
