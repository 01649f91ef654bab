"""What all answers share: names that can be asked about, capped lists, dates, and statuses as they read now."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Generic, TypeVar

from catalog.enrich.health.wording import span
from catalog.model.columns import ColumnRef
from catalog.model.nodes import Node
from catalog.render.pages.links import links_of, type_in_words
from catalog.render.site import Site
from catalog.support.errors import CatalogError
from catalog.support.frozen import Frozen
from catalog.support.markdown import to_plain
from catalog.support.wording import counted

T = TypeVar("T")
S = TypeVar("S")
SUMMARY = 200
_LONGEST_NAME = 400
_SUGGESTIONS = 5


class Part(Frozen, frozen=True, omit_defaults=True):
    """A part of an answer. Its empty fields are left out of the JSON."""


class Some(Part, Generic[T], frozen=True):
    items: tuple[T, ...]
    total: int
    left_out: int = 0


class Answer(Part, frozen=True, kw_only=True):
    as_of: str
    unknown: tuple[str, ...] = ()
    url: str = ""


class Mention(Part, frozen=True):
    name: str
    kind: str
    health: str = ""
    owner: str = ""
    steps: int = 0
    about: str = ""


def some(items: Sequence[S], limit: int, make: Callable[[S], T]) -> Some[T]:
    """Applies `make` to the first `limit` items, and counts the rest."""
    return Some(tuple(map(make, items[:limit])), len(items), max(0, len(items) - limit))


def some_if_any(items: Sequence[S], limit: int, make: Callable[[S], T]) -> Some[T] | None:
    return some(items, limit, make) if items else None


def cut(text: str, limit: int) -> str:
    """Shortens a text. A summary only trails off, and a long text says how much was left out."""
    if len(text) <= limit:
        return text
    rest = f" ({counted(len(text) - limit, 'more character')})" if limit > SUMMARY else ""
    return f"{text[:limit].rstrip()}…{rest}"


def plain(markdown: str, limit: int = SUMMARY) -> str:
    return cut(to_plain(markdown), limit)


def dated(at: datetime | None) -> str:
    return f"{at.astimezone(UTC):%Y-%m-%d %H:%M} UTC" if at else ""


def as_of(site: Site) -> str:
    """Gives the date of the oldest manifest. Results carry dates of their own."""
    times = (project.made_at("manifest.json") for project in site.catalog.projects.values())
    return dated(min(filter(None, times), default=None)) or "unknown"


def url_of(site: Site, page: str) -> str:
    return site.url and site.url + page


def status_now(site: Site, node: Node) -> str:
    """Gives a status with its caveat, and with its age once it is old, as templates/js/runs/15-status.js does."""
    health = node.health
    if health.at is None:
        return f"{health.label}, undated" if health.status == "ok" else health.label
    age = datetime.now(UTC) - health.at
    if age <= timedelta(hours=site.settings.health.old_after_hours):
        return health.label
    return f"{health.label}, {span(age.total_seconds())} old"


def doubts_about_health(site: Site, nodes: Iterable[Node]) -> tuple[str, ...]:
    """Says what a count or a list of statuses leaves out."""
    healths, hours = [node.health for node in nodes if node.traits.is_main], site.settings.health.old_after_hours
    limit = datetime.now(UTC) - timedelta(hours=hours)
    counts = {
        "Nothing is known of the health of": sum(one.status == "unknown" for one in healths),
        "Some checks have not run for": sum(one.status == "ok" and bool(one.caveat or not one.at) for one in healths),
        f"Results are over {counted(hours, 'hour')} old, and may no longer hold, for": sum(
            one.at is not None and one.at < limit for one in healths
        ),
    }
    return tuple(f"{words} {count:,} of {counted(len(healths), 'item')}." for words, count in counts.items() if count)


def name_of(site: Site, node_id: str, column: str = "") -> str:
    """Gives a name that leads back to this node: its title or, where that would mean another, its id."""
    node, name = site.catalog.nodes[node_id], node_id
    if node.is_in_graph:
        with suppress(CatalogError):
            short = node.name if node.is_collected else node.title
            name = short if site.query.find_column(short) == (node, None) else node_id
    return f"{name}.{column}" if column else name


def column_name(site: Site, ref: ColumnRef) -> str:
    return name_of(site, ref.node_id, ref.column)


def mention(site: Site, node_id: str, *, steps: int = 0, about: str = "") -> Mention:
    node = site.catalog.nodes[node_id]
    name = name_of(site, node_id)
    title = links_of(site).node(node_id).title if node.label and name == node_id else ""
    health = status_now(site, node) if node.is_in_graph else ""
    about = ": ".join(filter(None, (title, about)))
    return Mention(name, type_in_words(node), health, node.owner, steps, about)


def resolve(site: Site, name: str) -> tuple[Node, str]:
    """Finds what `NAME[.COLUMN]` means. Raises CatalogError, with near names, if it means nothing."""
    if not name.strip() or len(name) > _LONGEST_NAME:
        raise CatalogError(f"Give a name of 1 to {_LONGEST_NAME} characters, as in `orders` or `orders.total`.")
    if node := site.catalog.nodes.get(name):
        return node, ""
    try:
        node, column = site.query.find_column(name)
    except CatalogError as error:
        hits = [hit for hit in site.query.search(name, _SUGGESTIONS).hits if hit.id in site.catalog.nodes]
        for other in (site.catalog.nodes[hit.id] for hit in hits):
            if not other.is_in_graph and name.strip().casefold() in (other.name.casefold(), other.title.casefold()):
                return other, ""
        near = ", ".join(f"`{name_of(site, hit.id, hit.column)}`" for hit in hits)
        raise CatalogError(f"{error} A search finds: {near}." if near else str(error)) from error
    return node, column or ""
