"""What a node comes from and what uses it, down to the dashboards: as lists, and as a small drawing."""

from collections.abc import Sequence
from itertools import islice

from catalog.model.addresses import index_page
from catalog.model.nodes import Node
from catalog.query.descendants import Descendants
from catalog.query.feeding import inputs_of
from catalog.render.pages.drawing import Card, curve, fit, width_for
from catalog.render.pages.links import Capped, links_of
from catalog.render.site import Site
from catalog.support.frozen import Frozen, replace

MOST_LISTED = 40
_MOST_DRAWN = 6
_CARD_HEIGHT, _ROW, _GAP = 46, 56, 56


class Sketch(Frozen, frozen=True):
    width: int
    height: int
    cards: tuple[Card, ...]
    lines: str
    """SVG path data for the direct dependencies."""
    dashed_lines: str


class Neighbours(Frozen, frozen=True):
    parents: Capped
    children: Capped
    parents_label: str
    children_label: str
    hidden_parents: int
    hidden_children: int
    metrics: Capped
    dashboards: Capped
    """Like `metrics`, at any distance downstream."""
    sketch: Sketch | None


def neighbours_of(site: Site, node: Node) -> Neighbours | None:
    links = links_of(site)
    # A visual does not feed its sheet as a table does a model: the page's facts say where it stands.
    inputs, children = inputs_of(site.catalog, node).ids, [] if node.traits.is_part else site.query.users(node)
    if not (inputs or children or node.hidden_parents or node.hidden_children):
        return None
    parents, users = links.capped(inputs, MOST_LISTED), links.capped(children, MOST_LISTED)
    users = replace(users, path=users_page(node.id)) if users.more else users
    metrics, dashboards = _reached(site, site.query.metrics, node), _reached(site, site.query.dashboards, node)
    is_drawn = node.is_in_graph and (inputs or children)
    sketch = _sketch(site, node, parents, users, dashboards) if is_drawn else None
    return Neighbours(
        parents=parents,
        children=users,
        parents_label="Reads" if node.traits.is_job else "Comes from",
        children_label="Writes to" if node.traits.is_job else "Used by",
        hidden_parents=node.hidden_parents,
        hidden_children=node.hidden_children,
        metrics=metrics,
        dashboards=dashboards,
        sketch=sketch,
    )


def users_page(node_id: str) -> str:
    """Gives the index of what uses a node. Only a node with more than `MOST_LISTED` users has one."""
    return index_page("users", node_id)


def _reached(site: Site, descendants: Descendants, node: Node) -> Capped:
    shown = tuple(map(links_of(site).node, islice(descendants.of(node.id), MOST_LISTED)))
    return Capped(shown, descendants.count(node.id) - len(shown))


def _sketch(site: Site, node: Node, parents: Capped, children: Capped, dashboards: Capped) -> Sketch:
    distant = Capped(tuple(link for link in dashboards.links if link not in children.links), dashboards.more)
    stacks = [parents, Capped((links_of(site).node(node.id),)), children, distant]
    height = max(min(len(stack.links), _MOST_DRAWN) for stack in stacks) * _ROW
    columns, x = [], 2
    for index, stack in enumerate(stacks):
        columns.append(cards := _cards(stack, x, height, is_current=index == 1))
        x += cards[0].width + _GAP if cards else 0
    before, (current,), after, beyond = columns
    lines = [_line(card, current) for card in before] + [_line(current, card) for card in after]
    # The dashboards are reached through some of the children. Only the explorer shows which ones.
    dashed = [curve(card.x - _GAP + 12, height // 2, card.x, card.y + card.height // 2) for card in beyond]
    return Sketch(
        x - _GAP + 2, height, tuple(card for cards in columns for card in cards), "".join(lines), "".join(dashed)
    )


def _cards(stack: Capped, x: int, height: int, is_current: bool) -> Sequence[Card]:
    total = len(stack.links) + stack.more
    shown = stack.links[: _MOST_DRAWN - (total > _MOST_DRAWN)]
    notes = [
        (link.layer or link.type) + ("" if link.health in ("ok", "unknown") else f" · {link.health}") for link in shown
    ]
    width = width_for([link.title for link in shown] + notes)
    top = (height - min(total, _MOST_DRAWN) * _ROW + _ROW - _CARD_HEIGHT) // 2
    cards = [
        Card(
            x=x,
            y=top + row * _ROW,
            width=width,
            height=_CARD_HEIGHT,
            label=fit(link.title),
            note=fit(note),
            link=link,
            is_current=is_current,
        )
        for row, (link, note) in enumerate(zip(shown, notes, strict=True))
    ]
    if total > len(shown):
        cards.append(Card(x, top + len(shown) * _ROW, width, _CARD_HEIGHT, f"{total - len(shown):,} more", "not drawn"))
    return cards


def _line(start: Card, end: Card) -> str:
    return curve(start.x + start.width, start.y + start.height // 2, end.x, end.y + end.height // 2)
