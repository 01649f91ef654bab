"""What can be found: each node, column and page, with the names and the terms that find it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from catalog.model.catalog import Catalog
from catalog.model.columns import Column
from catalog.model.details import ExposureDetails, SourceDetails
from catalog.model.kinds import group_of
from catalog.model.nodes import Node
from catalog.model.nouns import noun_of
from catalog.model.shown import Shown
from catalog.query.search import standing
from catalog.query.search.matches import Matcher, Matches, combined, in_columns, meta_values, plain
from catalog.query.search.pages import Guide, own_pages
from catalog.query.search.refs import RefMaker
from catalog.query.search.urls import url_in
from catalog.query.search.words import fold, squash
from catalog.query.terms import synonyms_of, terms_by_place
from catalog.support.frozen import Frozen

_NAMING_KEY = re.compile(r"synonym|alias|^aka$|known.?as|(business|display|friendly).?name|^label$", re.IGNORECASE)
_CALL = re.compile(r"\w+\(")
_OTHER_NAME = 0.55
"""The weight of an alias. It is below 1, so that a node's own name ranks before another node's alias."""
_OTHER_DESCRIPTION = 0.9
"""The weight of a column's further descriptions. It is below 1, so that its name leads to its best table."""

Labels = tuple[tuple[str, str], ...]
"""Such as ("tag", "finance"), or a key and a value in `meta`."""


class Target(Frozen, frozen=True, array_like=True):
    """What a ref stands for: a node, a column of a node, or a page."""

    subject: str | Guide
    """A node's id, or a page."""
    description: str
    """As it was written. A page has its own text."""
    column: str = ""
    labels: Labels = ()
    aliases: tuple[str, ...] = ()
    fields: tuple[str, ...] = ()
    """Those that a visual or a dashboard shows."""
    dashboards: tuple[str, ...] = ()
    """The titles of those that a visual or a sheet is on."""

    @property
    def text(self) -> str:
        """The plain text, which is not kept: it would be a second copy of every description."""
        return " ".join(self.subject.text.split()) if isinstance(self.subject, Guide) else plain(self.description)


class Entry(NamedTuple):
    ref: str
    target: Target
    standing: float
    names: dict[tuple[str, str], float]
    """Each key under which a whole name is looked up and its spelling, with the share of the standing that it gets."""
    matches: Matches


class Entries:
    """Makes the entries. Going through them fills `tables_by_column` and `columns`."""

    def __init__(self, catalog: Catalog, guides: Sequence[Guide]) -> None:
        self._catalog, self._guides = catalog, guides
        self._standings = standing.standings(catalog)
        self._children = {node.id: len(catalog.graph.children(node.id)) for node in catalog.tables()}
        self._terms = terms_by_place(catalog)
        self._refs, self._shown = RefMaker(), Shown(catalog)
        self.matcher = Matcher()
        self.tables_by_column: dict[str, list[tuple[Node, Column]]] = defaultdict(list)
        """By folded name, the best table first."""
        self.columns: dict[str, tuple[list[str], list[str]]] = {}
        """As in `Index`."""
        self._column_refs: dict[str, dict[str, str]] = defaultdict(dict)
        """By a table's id and a column's name, the ref of that column as the table describes it."""
        self._column_terms: dict[str, tuple[list[str], list[str]]] = defaultdict(lambda: ([], []))

    def __iter__(self) -> Iterator[Entry]:
        nodes = [node for node in self._catalog.nodes.values() if node.listed]
        for node in nodes:
            for column in node.columns if node.is_table else ():
                self.tables_by_column[fold(column.name)].append((node, column))
        for key in sorted(self.tables_by_column):
            yield from self._columns(key)
        repeats = _repeated_doc_blocks(nodes)
        yield from (self._node(node) for node in nodes if node.id not in repeats)
        yield from map(self._page, [*own_pages(self._catalog), *sorted(self._guides, key=lambda guide: guide.path)])

    def _node(self, node: Node) -> Entry:
        relation, text, matcher = node.relation, plain(node.description), self.matcher
        synonyms, labels = _synonyms_and_labels(node)
        synonyms += synonyms_of(node)
        labels += self._term_labels(node.id, "")
        labels += (("owner", node.owner), ("schema", relation.schema if relation else ""))
        dashboards = tuple(one.title for one in self._shown.dashboards_of(node.id)) if node.traits.is_part else ()
        labels += (*_outside_labels(node), *(("dashboard", title) for title in dashboards))
        aliases = sorted({node.name, relation.name if relation else "", *synonyms} - {"", node.title})
        source = node.details.source_name if isinstance(node.details, SourceDetails) else ""
        whole = aliases if source else [node.title, *aliases]
        names = _whole_names(whole, _OTHER_NAME) | _whole_names([node.name] if source else [node.name, node.title], 1)
        for first in filter(None, (node.package, source)):
            names[qualified(first, node.name), fold(node.id)] = 1
        if relation:
            names[qualified(relation.schema, relation.name), fold(relation.dotted)] = 1
        fields = () if node.is_table else tuple(column.name for column in node.columns)
        names = _whole_names(list(filter(self._is_named_outside, fields)), _OTHER_NAME) | names | self._urls(node)
        sort = node.details.type if isinstance(node.details, ExposureDetails) else ""
        sort = sort or (node.provenance.type if node.provenance else "")
        in_names, in_texts = self._column_terms.pop(node.id, ([], []))
        in_names += (term for name in fields for term in matcher.in_names([name]))
        matches = combined(
            matcher.in_names(whole, has_prefix=True),
            matcher.in_labels([*(value for _, value in labels), source, sort, node.traits.noun or node.traits.label]),
            matcher.in_text(text),
            in_columns(Counter(in_names), Counter(in_texts)),
        )
        labels = tuple(label for label in labels if label[1])
        target = Target(node.id, node.description, "", labels, tuple(aliases), fields, dashboards)
        ref = self._refs.ref(_filter_of(node), node.name, node.id)
        if node.is_table:
            refs = self._column_refs.pop(node.id, {})
            column_names = [column.name for column in node.columns]
            self.columns[ref] = column_names, list(map(refs.__getitem__, column_names))
        return Entry(ref, target, self._standings[node.id], names, matches)

    def _is_named_outside(self, field: str) -> bool:
        """Tells a field that a BI tool made or renamed. A column's name in dbt should find tables first."""
        tables = self.tables_by_column.get(fold(field), ())
        return all(table.is_collected for table, _ in tables) and not _CALL.match(field)

    def _urls(self, node: Node) -> dict[tuple[str, str], float]:
        """Gives the keys of its URLs, but for one that opens what it is part of, as a visual's may open its sheet."""
        children = self._catalog.graph.children(node.id) if node.provenance else ()
        taken = {text for id_ in children for text in _urls_of(self._catalog.nodes[id_])}
        urls = ((url_in(text), text) for text in _urls_of(node) if text not in taken)
        return {(url.keys[-1], fold(text)): 1 for url, text in urls if url and url.keys}

    def _page(self, page: Guide) -> Entry:
        target = Target(page, "")
        matches = combined(self.matcher.in_names([page.title]), self.matcher.in_text(target.text))
        ref = self._refs.ref("page", page.title, page.path)
        return Entry(ref, target, standing.PAGE, _whole_names([page.title], 1), matches)

    def _columns(self, key: str) -> Iterator[Entry]:
        """One entry for a name, whatever the number of its tables, and one more for each other way it is described."""
        uses, matcher = self.tables_by_column[key], self.matcher
        uses.sort(key=self._rank_of_use)
        first = self._refs.ref("column", key, key)
        in_name = matcher.in_names(sorted({column.name for _, column in uses}))
        made: dict[object, tuple[str, list[str]]] = {}
        for node, column in uses:
            synonyms, labels = _synonyms_and_labels(column) if column.meta or column.tags else ((), ())
            labels += self._term_labels(node.id, column.name) if self._terms else ()
            if (said := (column.description, synonyms, labels)) not in made:
                ref, text = self._refs.variant(first, node.id) if made else first, plain(column.description)
                share = standing.DESCRIBED_COLUMN if text else standing.UNDESCRIBED_COLUMN
                in_synonyms = matcher.in_names(synonyms) if synonyms else {}
                in_labels = matcher.in_labels(value for _, value in labels) if labels else {}
                in_description = matcher.in_text(text)
                own_terms = [*in_synonyms, *in_labels, *in_description]
                names = {} if made else _whole_names([key], 1)
                yield Entry(
                    ref,
                    Target(node.id, column.description, column.name, labels, synonyms),
                    self._standings[node.id] * share * (_OTHER_DESCRIPTION if made else 1),
                    _whole_names(synonyms, _OTHER_NAME) | names if synonyms else names,
                    combined(in_synonyms | in_name, in_labels, in_description) if own_terms or not made else {},
                )
                made[said] = ref, own_terms
            self._column_refs[node.id][column.name], in_text = made[said]
            of_names, of_texts = self._column_terms[node.id]
            of_names += in_name
            of_texts += in_text

    def _term_labels(self, node_id: str, column: str) -> Labels:
        terms = self._terms.get((node_id, column), ())
        return tuple(("term", name) for term in terms for name in (term.title, *synonyms_of(term)))

    def _rank_of_use(self, use: tuple[Node, Column]) -> tuple[bool, float, bool, int]:
        node, column = use
        is_inherited = column.description_kind == "inherited"
        return not column.description, -self._standings[node.id], is_inherited, -self._children[node.id]


def qualified(first: str, last: str) -> str:
    """Gives the key of a name such as `schema.table`."""
    return f".{squash(first)}.{squash(last)}"


def _filter_of(node: Node) -> str:
    """Gives the filter under which the search dialog lists a node."""
    if node.is_table and noun_of(node) != "table":
        return "dataset"
    return "dashboard" if node.traits.is_part else group_of(node.kind)


def _urls_of(node: Node) -> list[str]:
    declared = node.details.url if isinstance(node.details, ExposureDetails) else ""
    return [text for text in (node.provenance.url if node.provenance else "", declared) if text]


def _outside_labels(node: Node) -> Labels:
    """Names the tool that holds or loads a node. For a dashboard that was not collected, only its URL tells."""
    if node.provenance:
        return (("system", node.provenance.system),)
    if isinstance(node.details, SourceDetails):
        return (("loader", node.details.loader),)
    return tuple(("address", url.details[0]) for url in map(url_in, _urls_of(node)) if url)


def _whole_names(names: Sequence[str], share: float) -> dict[tuple[str, str], float]:
    return {(squash(name), fold(name)): share for name in names}


def _synonyms_and_labels(item: Node | Column) -> tuple[tuple[str, ...], Labels]:
    values = list(meta_values(item.meta))
    synonyms = (name.strip() for key, text in values if _NAMING_KEY.search(key) for name in text.split(","))
    labels = (*(("tag", tag) for tag in item.tags), *(pair for pair in values if not _NAMING_KEY.search(pair[0])))
    return tuple(filter(None, synonyms)), labels


def _repeated_doc_blocks(nodes: list[Node]) -> set[str]:
    """Finds the doc blocks to leave out of search.

    One that is the whole description of a table or a column would only repeat that hit.
    """
    docs = [node for node in nodes if node.kind == "doc"]
    tables = [node for node in nodes if node.is_table] if docs else []
    said = {table.description.strip() for table in tables}
    said.update(column.description.strip() for table in tables for column in table.columns)
    return {doc.id for doc in docs if doc.description.strip() in said}
