"""An address for every relation that a BI tool can work out from its name, and that leads to the table's page."""

import re
from collections.abc import Iterator
from functools import lru_cache
from html import escape

from catalog.model.addresses import node_page, root_from, segment
from catalog.model.nodes import Node, Relation
from catalog.render.output import File
from catalog.render.site import Site

CHOICES_SHOWN = 50
_LONGEST_PART = 200
# Windows keeps some names for devices, so their first letter is spelt out too.
_UNSAFE = re.compile(r"[^a-z0-9_-]|^(?=(?:con|prn|aux|nul|com\d|lpt\d)$).")


def relation_page(relation: Relation) -> str:
    parts = (relation.database, relation.schema, relation.name)
    return f"relation/{'/'.join(_part(part) for part in parts if part)}.html"


@lru_cache(maxsize=1024)
def _part(name: str) -> str:
    """Spells one part of a relation's address.

    In lower case, with `~` and two hex digits for each byte of any other character than a-z, 0-9, `_` and `-`.
    """
    spelt = _UNSAFE.sub(lambda match: "~" + match[0].encode(errors="replace").hex("~"), name.lower())
    return spelt if len(spelt) <= _LONGEST_PART else segment(name.lower())


def relation_files(site: Site) -> Iterator[File]:
    by_path: dict[str, list[Node]] = {}
    for node in site.catalog.tables():
        if node.relation and node.relation.name:
            by_path.setdefault(relation_page(node.relation), []).append(node)
    for path, nodes in by_path.items():
        yield File(path, _redirect_page(_best(nodes), root_from(path)).encode(errors="replace"))


def _best(nodes: list[Node]) -> list[Node]:
    """Chooses the nodes that a relation's address leads to.

    What builds a table says more about it than a source that reads it, unless only their letter case agrees.
    """
    builders = [node for node in nodes if node.traits.is_built]
    names = {node.relation.dotted for node in nodes if node.relation and node.relation.in_warehouse}
    return builders if builders and len(names) <= 1 else nodes


def _redirect_page(nodes: list[Node], root: str) -> str:
    """Writes the page at a relation's address.

    It forwards without a script. Where several nodes have the name, it lets the reader choose.
    """
    forward = f'<meta http-equiv="refresh" content="0; url={root}{node_page(nodes[0].id)}">' if len(nodes) == 1 else ""
    items = [
        f'<li><a href="{root}{node_page(node.id)}">{escape(f"{node.title} ({node.kind} in {node.package})")}</a></li>'
        for node in nodes[:CHOICES_SHOWN]
    ]
    if len(nodes) > CHOICES_SHOWN:
        items.append(f"<li>and {len(nodes) - CHOICES_SHOWN:,} more</li>")
    return (
        f'<!doctype html><html lang="en"><head><meta charset="utf-8">{forward}'
        '<meta name="viewport" content="width=device-width"><meta name="robots" content="noindex">'
        f"<title>{escape(nodes[0].title)}</title></head><body><ul>{''.join(items)}</ul></body></html>\n"
    )
