"""Where a column is shown, in words: "Shown in Revenue by month, on Sales overview"."""

from catalog.model.addresses import node_page
from catalog.model.columns import ColumnRef
from catalog.render.pages.links import Link
from catalog.render.site import Site
from catalog.support.frozen import Frozen

_MOST_LINES = 4
_MOST_PARTS = 3


class ShownOn(Frozen, frozen=True):
    words: str
    parts: tuple[Link, ...]
    """The visuals or sheets. Empty for a dashboard of which only the columns are known."""
    more_parts: int
    dashboard: Link
    more: int = 0
    """On the last line, how many lines were left out."""


def shown_on(site: Site, column: ColumnRef) -> tuple[ShownOn, ...]:
    shown, nodes = site.query.shown, site.catalog.nodes
    if not (showings := shown.showings(column)):
        return ()
    groups: dict[tuple[int, str, str], list[str]] = {}
    for id_, is_filter, only_sorts in showings:
        for dashboard in shown.dashboards_of(id_):
            groups.setdefault((is_filter + only_sorts, dashboard.title, dashboard.id), []).extend(
                {id_} - {dashboard.id}
            )
    keys = sorted(groups)[:_MOST_LINES]
    lines = []
    for key in keys:
        use, title, id_ = key
        parts = sorted(groups[key], key=lambda part: (nodes[part].title, part))
        lines.append(
            ShownOn(
                ("Shown in" if parts else "Shown on", "Used to filter", "Used to sort")[use],
                tuple(Link(nodes[part].title, node_page(part)) for part in parts[:_MOST_PARTS]),
                max(0, len(parts) - _MOST_PARTS),
                Link(title, node_page(id_)),
                len(groups) - len(keys) if key == keys[-1] else 0,
            )
        )
    return tuple(lines)
