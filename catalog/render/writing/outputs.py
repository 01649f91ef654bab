"""Everything that a site holds, as tasks that can run side by side, or one at a time for a preview."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from catalog.model import addresses
from catalog.model.addresses import node_page, node_stem
from catalog.model.nodes import Node
from catalog.render.explorer import explorer_files
from catalog.render.exports.csv_files import column_csv_files, node_csv_files
from catalog.render.exports.workbook import workbook_files
from catalog.render.fact_data import fact_files
from catalog.render.output import File, LargeFile, Page
from catalog.render.pages.diagram import diagram_pages
from catalog.render.pages.downloads import downloads_page
from catalog.render.pages.explorer import explorer_page
from catalog.render.pages.facets import FACET_NAMES
from catalog.render.pages.glossary import glossary_pages
from catalog.render.pages.health import health_pages
from catalog.render.pages.home import home_page, llms_file
from catalog.render.pages.indexes import browse_page, index_pages, users_pages
from catalog.render.pages.node import page_of
from catalog.render.pages.reconciliation import reconciliation_files
from catalog.render.pages.relations import relation_files
from catalog.render.pages.sensitive import sensitive_pages
from catalog.render.pages.tree import tree_files
from catalog.render.pages.undescribed import undescribed_page
from catalog.render.pages.unused import unused_pages
from catalog.render.profile_data import profile_files
from catalog.render.run_data import run_files
from catalog.render.search import search_files
from catalog.render.site import Site
from catalog.render.usage_data import usage_files
from catalog.render.writing.stand_in import FATAL, stand_in


class Task(NamedTuple):
    """One call of an output."""

    output: Callable[..., Iterable[File | LargeFile | Page]]
    """A plain function. It is given the site, and then the arguments."""
    paths: tuple[str, ...] = ("*",)
    """Where its files can be, with `*` for any text. The preview runs it only when asked for such a path."""
    arguments: tuple[object, ...] = ()


def tasks_of(site: Site) -> list[Task]:
    """Lists the tasks that make a site. Those that need most memory come first."""
    tables_csv = {f"{node_stem(node.id).partition('/')[0]}/*.csv" for node in site.catalog.tables()}
    return [
        Task(search_files, _data("search")),
        Task(workbook_files, ("exports/*.xlsx",)),
        Task(column_csv_files, ("exports/column*.csv", *sorted(tables_csv))),
        Task(explorer_files, _data("lineage")),
        Task(tree_files, _data("tree")),
        Task(relation_files, ("relation/*",)),
        Task(node_csv_files, ("exports/*.csv",)),
        Task(run_files, _data("runs")),
        Task(profile_files, _data("profiles")),
        Task(usage_files, _data("usage")),
        Task(fact_files, _data("facts")),
        Task(explorer_page, _like(addresses.EXPLORER)),
        Task(downloads_page, _like(addresses.DOWNLOADS)),
        Task(llms_file, ("*llms.txt",)),
        Task(_images, (f"{addresses.ASSETS}/*",)),
        *_overview_tasks(site),
        *_node_tasks(site.catalog.nodes.values()),
    ]


def markdown_pages(site: Site) -> Iterator[Page]:
    """The pages that make sense without the site's scripts and files."""
    tasks = (*_overview_tasks(site), *_node_tasks(site.catalog.nodes.values()))
    return (page for page in _pages(site, tasks) if page.has_markdown)


def sample_pages(site: Site) -> Iterator[Page]:
    """Gives a page for each template and for each kind of node, on which to try the user's templates."""
    others = [Task(explorer_page), Task(downloads_page), *_overview_tasks(site)]
    yield from {page.template: page for page in _pages(site, others)}.values()
    yield from _pages(site, _node_tasks({node.kind: node for node in site.catalog.nodes.values()}.values()))


def _pages(site: Site, tasks: Iterable[Task]) -> Iterator[Page]:
    return (item for task in tasks for item in task.output(site, *task.arguments) if isinstance(item, Page))


def _overview_tasks(site: Site) -> list[Task]:
    return [
        Task(undescribed_page, _like(addresses.UNDESCRIBED)),
        Task(sensitive_pages, _like(addresses.SENSITIVE)),
        Task(home_page, _like(site.home)),
        Task(health_pages, _like(addresses.HEALTH)),
        Task(reconciliation_files, (*_like(addresses.RECONCILIATION), "exports/reconciliation*")),
        Task(browse_page, _like(addresses.BROWSE)),
        Task(glossary_pages, _like(addresses.GLOSSARY)),
        Task(users_pages, _listing("users")),
        Task(unused_pages, _like(addresses.UNUSED)),
        *(Task(index_pages, _listing(facet), (facet,)) for facet in FACET_NAMES),
        Task(diagram_pages, ("browse/*relationships*",)),
    ]


def _node_tasks(nodes: Iterable[Node]) -> Iterator[Task]:
    return (Task(_node_page, _files_of(node), (node,)) for node in nodes)


def _files_of(node: Node) -> tuple[str, ...]:
    return node_page(node.id), addresses.markdown_path(node_page(node.id))


def _like(page: str) -> tuple[str, ...]:
    """Matches the pages whose names start as this one's does, with their Markdown and their `listed_statuses`."""
    pattern = f"{page.removesuffix('.html')}*"
    return pattern, f"{addresses.DATA}/runs/pages/{pattern}"


def _data(folder: str) -> tuple[str, ...]:
    return (f"{addresses.DATA}/{folder}/*",)


def _listing(facet: str) -> tuple[str, ...]:
    return *_like(f"browse/{facet}/"), *_data(f"index/{facet}")


def _node_page(site: Site, node: Node) -> Iterator[Page]:
    try:
        yield page_of(site, node)
    except FATAL:
        raise
    except Exception as error:
        yield stand_in(node_page(node.id), node.title, error)


def _images(site: Site) -> Iterator[File]:
    return (File(path, content) for path, content in site.images.items())
