"""The home page, and llms.txt, which is the home page for assistants."""

from collections import Counter
from collections.abc import Iterator

from catalog.model import addresses
from catalog.model.kinds import KINDS
from catalog.model.layers import ASIDE, stage_of
from catalog.model.nodes import Node
from catalog.model.nouns import heading_of, in_sentence, label_of
from catalog.query.favourites import most_used, starting_points
from catalog.query.usage import queries_of, rounded_down
from catalog.render.output import File, Page
from catalog.render.pages.facets import facet_link, groups_of
from catalog.render.pages.indexes import IndexLink
from catalog.render.pages.links import Link, NodeLink, links_of
from catalog.render.pages.navigation import Navigation, navigation_of
from catalog.render.pages.problems import Problems, When, problem_rows, when
from catalog.render.run_data import listed_statuses
from catalog.render.site import Site
from catalog.support.frozen import Frozen
from catalog.support.markdown import escape, summary

_PROBLEMS = 4
_MOST_USED = 6
_FEWEST_STARTS = 3
_EXPORTS = {
    "tables.csv": "every table, with its owner and health",
    "columns.csv": "every column, with its type and meaning",
    "lineage.csv": "what feeds what",
    "column_lineage.csv": "which column is made from which",
}
_ARTIFACT_HOLDS = {
    "manifest.json": "Descriptions and lineage",
    "catalog.json": "Columns and types",
    "run_results.json": "Runs and tests",
    "sources.json": "Freshness of sources",
}


class Layer(Frozen, frozen=True):
    link: Link
    colour: str
    tables: int
    troubled: int
    fed_by: tuple[str, ...]
    stage: int
    """Layers of one stage stand above each other, as none of them feeds another."""


class Favourite(Frozen, frozen=True):
    link: NodeLink
    summary: str
    dashboards: int
    children: int
    queries: int
    """Rounded down, so that each day's usage does not rewrite the page."""


class ArtifactRow(Frozen, frozen=True):
    project: str
    name: str
    holds: str
    at: When | None
    note: str


class Home(Frozen, frozen=True):
    counts: tuple[IndexLink, ...]
    columns: int
    tests: int
    has_results: bool
    problems: Problems
    layers: tuple[Layer, ...]
    aside: tuple[IndexLink, ...]
    """The layers that are not a step in the flow of data, such as utilities."""
    favourites: tuple[Favourite, ...]
    starts: tuple[Favourite, ...]
    overviews: dict[str, str]
    artifacts: tuple[ArtifactRow, ...]
    versions: str
    navigation: Navigation


def _collected_words(left_out: int) -> str:
    return "Lineage outside dbt" + (f" ({left_out:,} left out as unconnected)" if left_out else "")


def home_page(site: Site) -> Iterator[Page | File]:
    catalog = site.catalog
    projects = catalog.projects.values()
    old = site.settings.health.old_after_hours
    favourites, starts = _favourites(site)
    model = Home(
        counts=_counts(site),
        columns=sum(len(table.columns) for table in catalog.tables()),
        tests=len(catalog.tests),
        has_results=any(node.health.has_results for node in catalog.nodes.values()),
        problems=problem_rows(site, _PROBLEMS),
        layers=_layers(site),
        aside=tuple(
            IndexLink(facet_link(site, "layer", name), len(tables))
            for name, tables in groups_of(site)["layer"].items()
            if name in ASIDE
        ),
        favourites=favourites,
        starts=starts,
        overviews={project.name: project.overview for project in projects if project.overview.strip()},
        artifacts=tuple(
            ArtifactRow(
                project.name if len(projects) > 1 else "",
                a.name,
                _ARTIFACT_HOLDS.get(a.name, "Results"),
                when(a.generated_at, old),
                a.note,
            )
            for project in projects
            for a in project.artifacts
        )
        + tuple(
            ArtifactRow("", f"{one.kind}.json", _collected_words(one.left_out), when(one.at, old), "")
            for one in catalog.collections
        ),
        versions=", ".join(sorted({f"dbt {p.dbt_version}" + (p.adapter and f" on {p.adapter}") for p in projects})),
        navigation=navigation_of(site),
    )
    yield Page(site.home, site.title, "home", model)
    yield listed_statuses(site, site.home, (item.link.path for item in (*favourites, *starts)))


def _counts(site: Site) -> tuple[IndexLink, ...]:
    alike: dict[tuple[str, str], list[Node]] = {}
    for kind, nodes in groups_of(site)["kind"].items():
        for node in sorted(nodes, key=label_of) if KINDS[kind].is_main else ():
            alike.setdefault((kind, label_of(node)), []).append(node)
    return tuple(
        IndexLink(facet_link(site, "kind", kind, in_sentence(label_of(nodes[0], len(nodes)))), len(nodes))
        for (kind, _), nodes in alike.items()
    )


def llms_file(site: Site) -> Iterator[File]:
    def line(title: str, path: str, note: str = "") -> str:
        return f"- [{escape(title)}]({site.url}{addresses.markdown_path(path)})" + (f": {escape(note)}" if note else "")

    kinds = groups_of(site)["kind"]
    favourites, starts = _favourites(site)
    first = [line("Overview", site.home), line("Health", addresses.HEALTH, "what is failing or late now")]
    if "metric" in kinds or "term" in kinds:
        first.append(line("Glossary", addresses.GLOSSARY, "what each metric and business term means"))
    sections = {
        "Start here": first,
        "Indexes": [line(heading_of(kinds[kind]), addresses.index_page("kind", kind)) for kind in kinds],
        "Most used": [line(item.link.title, item.link.path, item.summary) for item in favourites],
        "Where to start": [line(item.link.title, item.link.path, item.summary) for item in starts],
        "Guides": [line(guide.title, guide.path) for guide in site.guides],
        "Exports": [f"- [{name}]({site.url}exports/{name}): {holds}" for name, holds in _EXPORTS.items()],
    }
    about = "A data catalog. Every page has a Markdown twin: replace `.html` in its address with `.md`."
    parts = [f"## {heading}\n\n" + "\n".join(lines) for heading, lines in sections.items() if lines]
    name = "llms.txt" if site.home == addresses.HOME else "catalog-llms.txt"
    yield File(name, "\n\n".join([f"# {escape(site.title)}", f"> {about}", *parts]).encode() + b"\n")


def _layers(site: Site) -> tuple[Layer, ...]:
    nodes, layers = site.catalog.nodes, []
    stages: dict[str, int] = {}
    for name, tables in groups_of(site)["layer"].items():
        if name in ASIDE:
            continue
        feeders = Counter(nodes[parent].layer for table in tables for parent in table.parents)
        fed_by = tuple(layer for layer in site.catalog.layers if layer != name and feeders[layer])
        # Common names give an order, such as staging before marts, even if neither layer reads the other.
        earlier = [layer for layer in stages if layer in fed_by or _is_earlier(layer, name)]
        stages[name] = max((stages[layer] + 1 for layer in earlier), default=0)
        troubled = sum(table.health.status in ("failing", "at risk") for table in tables)
        layers.append(
            Layer(
                facet_link(site, "layer", name),
                links_of(site).colour(name),
                len(tables),
                troubled,
                fed_by,
                stages[name],
            )
        )
    return tuple(layers)


def _is_earlier(layer: str, than: str) -> bool:
    first, second = stage_of(layer), stage_of(than)
    return first is not None and second is not None and first < second


def _favourites(site: Site) -> tuple[tuple[Favourite, ...], tuple[Favourite, ...]]:
    """Chooses the most used models, and others to start with. The others matter where little use is known."""
    query = site.query

    def card(node: Node) -> Favourite:
        uses = query.dashboards.count(node.id), len(query.children(node.id)), rounded_down(queries_of(node))
        return Favourite(links_of(site).node(node.id), summary(node.description), *uses)

    used = most_used(query, _MOST_USED)
    is_enough = len(used) == _MOST_USED and (queries_of(used[0]) or query.dashboards.count(used[0].id))
    others = [] if is_enough else starting_points(query, max(_MOST_USED - len(used), _FEWEST_STARTS), used)
    return tuple(map(card, used)), tuple(map(card, others))
