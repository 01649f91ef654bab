"""What the search dialog shows of each hit. templates/js/search/search.d.ts has the same shapes."""

from collections.abc import Iterator

from catalog.model.addresses import column_anchors, node_page, node_stem
from catalog.model.nodes import Node
from catalog.query.search.entries import Entries, Target
from catalog.query.search.index import Index
from catalog.query.search.pages import Guide
from catalog.query.search.refs import LENGTH
from catalog.query.search.words import fold
from catalog.render.pages.links import type_in_words
from catalog.render.site import Site
from catalog.render.titles import places_of, titles_of
from catalog.support.wording import listed

TABLES_PER_PART = 200
_CARD_TEXT = 1500
"""A card holds this much of a description. The rest is found, but not quoted."""
_LABEL_TEXT = 80


class Cards:
    def __init__(self, site: Site, index: Index, entries: Entries) -> None:
        self._nodes, self._tables_by_column = site.catalog.nodes, entries.tables_by_column
        self._index, self._titles, self._places = index, titles_of(site), places_of(site)
        self._layers = site.catalog.layer_positions()
        tables = [node for node in site.catalog.tables() if node.listed]
        self._odd_anchors = {node.id: _odd_anchors(node) for node in tables}
        self._usual_places = {node.id: self._place_at(node, "") for node in tables}

    def by_ref(self) -> Iterator[tuple[str, object]]:
        """Gives each card by its ref. A table's columns follow its card, under the ref with a `/` added."""
        for ref, target in self._index.targets.items():
            subject, text = target.subject, target.text[:_CARD_TEXT]
            if isinstance(subject, Guide):
                yield ref, {"title": subject.title, "page": subject.path, "type": "page", "layer": -1, "text": text}
            elif target.column:
                # Only the name's main card counts its tables, so that a new table changes one card.
                tables = len(self._tables_by_column[fold(target.column)]) if len(ref) == LENGTH else 0
                place = self._place(subject, target.column)
                yield ref, (target.column, place, text, tables, _labels(target), target.aliases)
            else:
                yield ref, self._of_node(self._nodes[subject], target, text)
                if (columns := self._index.columns.get(ref)) is not None:
                    odd = self._odd_anchors[subject]
                    pairs = zip(*columns, strict=True)
                    yield f"{ref}/", [(name, own, odd[name]) if name in odd else (name, own) for name, own in pairs]

    def table_lists(self) -> Iterator[tuple[str, object]]:
        """Gives the tables of each column name that several share, in parts."""
        for key, uses in self._tables_by_column.items():
            for part, start in enumerate(range(0, len(uses), TABLES_PER_PART) if len(uses) > 1 else ()):
                shown = uses[start : start + TABLES_PER_PART]
                yield f"{key} {part}", [self._place(node.id, column.name) for node, column in shown]

    def _of_node(self, node: Node, target: Target, text: str) -> dict[str, object]:
        card = {
            "title": node.title if target.dashboards else self._titles[node.id],
            "page": node_page(node.id),
            "type": type_in_words(node),
            "on": ", ".join(filter(None, (listed(target.dashboards, 2), self._places.get(node.id)))),
            "aliases": target.aliases,
            "fields": target.fields,
            "relation": node.relation.dotted if node.relation else "",
            "labels": _labels(target),
            "text": text,
            "deprecated": node.deprecation_date,
        }
        return {key: value for key, value in card.items() if value} | {"layer": self._layers.get(node.layer, -1)}

    def _place(self, node_id: str, column: str) -> tuple[str | int, ...]:
        anchor = self._odd_anchors[node_id].get(column)
        return self._place_at(self._nodes[node_id], anchor) if anchor else self._usual_places[node_id]

    def _place_at(self, node: Node, anchor: str) -> tuple[str | int, ...]:
        stem, layer, title = node_stem(node.id), self._layers.get(node.layer, -1), self._titles[node.id]
        deprecated = node.deprecation_date
        is_obvious = stem.endswith(f"/{title}") and not anchor and not deprecated
        return (stem, layer) if is_obvious else (stem, layer, title, anchor, deprecated)


def _odd_anchors(node: Node) -> dict[str, str]:
    """Gives the anchors that the browser cannot tell from the columns' names."""
    anchors = column_anchors(column.name for column in node.columns)
    return {name: anchor for name, anchor in anchors.items() if anchor != f"column-{fold(name)}"}


def _labels(target: Target) -> list[str]:
    return [f"{key} {value}"[:_LABEL_TEXT] for key, value in target.labels]
