"""All that matters about one table, column, metric, dashboard, term or hand-written page."""

from typing import cast

from catalog.commands.answers.columns import (
    ColumnFacts,
    Profile,
    column_facts,
    column_profile,
    notes_on,
    showings_of,
    table_profile,
)
from catalog.commands.answers.common import (
    Answer,
    Mention,
    Some,
    as_of,
    cut,
    mention,
    name_of,
    plain,
    resolve,
    some_if_any,
    url_of,
)
from catalog.commands.answers.joins import JoinStep, join_step
from catalog.commands.answers.lineage import Origin, gaps_downstream, gaps_upstream, origin_of
from catalog.commands.answers.trust import Health, TestResult, health_of, results_of
from catalog.model.addresses import node_page
from catalog.model.columns import ColumnRef
from catalog.model.nodes import Node
from catalog.query.feeding import inputs_of
from catalog.query.join_paths import steps_from
from catalog.query.search.pages import own_pages
from catalog.render.facts import columns, nodes, other_kinds
from catalog.render.facts.columns import ColumnFact, of_table
from catalog.render.facts.fact import labelled_texts
from catalog.render.facts.nodes import NodeFact
from catalog.render.facts.subjects import ColumnSubject, NodeSubject
from catalog.render.pages.links import links_of
from catalog.render.pages.node import NodePage, page_of
from catalog.render.site import Site
from catalog.support.frozen import replace
from catalog.support.wording import listed

_MOST_COLUMNS = 50
_MOST_NAMES = 250
_MOST = 15
_MOST_FACTS = 40
_LONGEST_FACT = 600
_LONGEST_TEXT = 4_000
_LONGEST_CODE = 12_000
_USES = {
    "copy": "copies it to", "rename": "renames it to", "derived": "uses it to make", "carried": "uses it to make",
    "field": "holds it in", "join": "joins on it", "filter": "filters on it", "group": "groups by it",
    "shape": "its rows depend on it", "metric": "measures it", "reads": "reads it", "sort": "sorts by it",
    "key": "uses it to choose which rows to add or replace", "option": "names it in its configuration",
    "mention": "mentions it", "untraced": "may use it",
}  # fmt: skip


class Description(Answer, frozen=True):
    name: str
    kind: str
    description: str = ""
    notices: tuple[str, ...] = ()
    facts: Some[str] | None = None
    health: Health | None = None
    tests: Some[TestResult] | None = None
    joins: Some[JoinStep] | None = None
    origin: Origin | None = None
    reads: Some[Mention] | None = None
    profile: Profile | None = None
    used_by: Some[Mention] | None = None
    columns: Some[ColumnFacts] | None = None
    other_columns: Some[str] | None = None
    code: str = ""


def describe(site: Site, name: str, *, code: bool = False, most_columns: int = _MOST_COLUMNS) -> Description:
    if guide := next((one for one in (*site.guides, *own_pages(site.catalog)) if one.path == name), None):
        text = cut(guide.text, _LONGEST_CODE)
        return Description(guide.title, "Page", text, as_of=as_of(site), url=url_of(site, guide.path))
    node, column = resolve(site, name)
    page = cast(NodePage, page_of(site, node).model)
    found = _of_column(site, node, page, column) if column else _of_node(site, node, page, most_columns)
    if code and not page.code:
        return replace(found, unknown=(*found.unknown, "This catalog holds no code for it."))
    return replace(found, code=cut(page.code.source, _LONGEST_CODE)) if code and page.code else found


def _of_node(site: Site, node: Node, page: NodePage, most_columns: int) -> Description:
    is_part = node.traits.is_part
    users = sorted([] if is_part else site.query.users(node), key=lambda id_: site.catalog.nodes[id_].is_table)
    unknown = [*page.column_notes, *gaps_upstream(site, [node.id], of_columns=False), *gaps_downstream(site, [node.id])]
    unknown += [] if node.description else ["Nobody has described it."]
    return Description(
        name=name_of(site, node.id),
        kind=page.kind,
        description=plain(node.description, _LONGEST_TEXT),
        notices=(*page.notices, *(page.location.notices if page.location else ())),
        facts=some_if_any(_facts(site, node, page), _MOST_FACTS, lambda fact: cut(fact, _LONGEST_FACT)),
        health=health_of(site, node),
        tests=results_of(site, site.query.tests_of(node.id)),
        joins=_joins(site, node),
        reads=some_if_any(inputs_of(site.catalog, node).ids, _MOST, lambda id_: mention(site, id_)),
        profile=table_profile(NodeSubject(site, node)),
        used_by=some_if_any(users, _MOST, lambda id_: mention(site, id_)),
        columns=some_if_any(page.columns, most_columns, lambda row: column_facts(row, node, with_formula=is_part)),
        other_columns=some_if_any(page.columns[most_columns:], _MOST_NAMES, lambda row: row.name),
        as_of=as_of(site),
        unknown=tuple(unknown),
        url=url_of(site, node_page(node.id)),
    )


def node_layout(node: Node, page: NodePage) -> list[NodeFact]:
    """The facts that an answer lists before those of the page, which shows these in other ways."""
    other_versions = listed([one.title for one in page.other_versions], _MOST)
    return [
        nodes.TITLE.worded(lambda it: node.label),
        nodes.CERTIFIED.labelled("Certified by its team"),
        nodes.LAYER,
        nodes.VERSION.worded(lambda it: ", other versions: ".join(filter(None, (page.version, other_versions)))),
        nodes.QUOTED_RELATION,
        nodes.ROW_COUNT,
        nodes.USE,
        *(fact for fact in nodes.IN_EVERY_OUTPUT if fact.changes_every_run and node.is_table),
        nodes.PRIMARY_KEY,
        other_kinds.WEB_ADDRESS,
    ]


def column_layout() -> list[ColumnFact]:
    """The facts that an answer lists before the notes in the column's row."""
    return [
        columns.DATA_TYPE.labelled("Type").worded(lambda it: it.column.data_type or "unknown"),
        of_table(nodes.QUOTED_RELATION).labelled("Table in the warehouse"),
        of_table(nodes.OWNER.worded(lambda it: it.node.owner and it.node.owner_label)),
        columns.USE,
        *(fact for fact in columns.IN_EVERY_OUTPUT if fact.changes_every_run),
    ]


def _facts(site: Site, node: Node, page: NodePage) -> list[str]:
    keys = site.query.relationships.keys.get(node.id)
    facts = [
        *(("Unique", ", ".join(key)) for key in (keys.unique if keys else ()) if keys and key != keys.primary),
        ("About its source", plain(page.about_source)),
    ]
    for fact in (*page.facts, *page.details):
        links = listed([link.title for link in fact.links], _MOST)
        facts.append((fact.label, " ".join(filter(None, (links, fact.text, fact.sql)))))
    for place in page.found_in or ():
        facts.append((place.label, listed([link.title for link in place.links], _MOST, more=place.more)))
    for title, fields in page.fields.items():
        for one in fields:
            said = filter(None, (one.type, one.expression, plain(one.description)))
            facts.append((f"{title}, {one.name}", "; ".join(said) or "not described"))
    declared = labelled_texts(site, node_layout(node, page), NodeSubject(site, node))
    return [*declared, *(f"{label}: {text}" for label, text in facts if text)]


def _of_column(site: Site, node: Node, page: NodePage, name: str) -> Description:
    row, column = next(pair for pair in zip(page.columns, node.columns, strict=True) if pair[0].name == name)
    uses: dict[str, list[str]] = {}
    for use in site.query.uses.by_column(node.id).get(name, ()):
        uses.setdefault(use.node_id, []).append(f"{_USES[use.kind]} {use.column}".strip())
    for use in site.query.uses.of_every_column(node.id):
        uses.setdefault(use.node_id, ["may use it: which columns it reads is not known"])
    subject = ColumnSubject(NodeSubject(site, node), column)
    source = row.description_from.title if row.description_from else ""
    facts = (
        *labelled_texts(site, column_layout(), subject),
        f"{row.description_note} {source}".strip(),
        *notes_on(row),
        showings_of(row),
    )
    profile = column_profile(subject)
    unknown = [*page.column_notes, *gaps_downstream(site, [node.id])]
    unknown += [] if row.description else ["Nobody has described it."]
    unknown += [] if profile else ["It has no profile, so its values and its share of nulls are not known."]
    return Description(
        name=name_of(site, node.id, name),
        kind="Column",
        description=plain(row.description, _LONGEST_TEXT),
        notices=page.notices,
        facts=some_if_any([fact for fact in facts if fact], _MOST_FACTS, lambda fact: cut(fact, _LONGEST_FACT)),
        health=health_of(site, node),
        tests=results_of(site, [test for test in site.query.tests_of(node.id) if name in test.columns_in(node.id)]),
        joins=_joins(site, node, name),
        origin=origin_of(site, ColumnRef(node.id, name)),
        profile=profile,
        used_by=some_if_any(list(uses), _MOST, lambda id_: mention(site, id_, about=listed(uses[id_], _MOST))),
        as_of=as_of(site),
        unknown=tuple(unknown),
        url=url_of(site, links_of(site).column(node.id, name).path),
    )


def _joins(site: Site, node: Node, column: str = "") -> Some[JoinStep] | None:
    steps = steps_from(site.query.relationships, node.id)
    steps = [step for step in steps if not column or column in step.start[1]]
    return some_if_any(steps, _MOST, lambda step: join_step(site, step))
