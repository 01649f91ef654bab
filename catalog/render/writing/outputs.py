"""Everything that a site holds, as tasks that can run side by side."""

from collections.abc import Iterator, Sequence
from functools import partial

from catalog.model.addresses import node_page, node_stem
from catalog.render.explorer import explorer_files
from catalog.render.exports.csv_files import columns_csv, csv_files
from catalog.render.exports.workbook import workbook_files
from catalog.render.output import File, Output, Page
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
from catalog.render.profile_data import profile_files
from catalog.render.run_data import run_files
from catalog.render.search import search_files
from catalog.render.site import Site
from catalog.render.writing.stand_in import FATAL, stand_in

_NODES_PER_TASK = 50


def outputs_of(site: Site) -> list[Output]:
    """Lists the tasks that make a site. The long tasks come first, so that no process is left with one at the end."""
    data: list[Output] = [
        workbook_files,
        search_files,
        csv_files,
        explorer_files,
        run_files,
        profile_files,
        tree_files,
        relation_files,
    ]
    return [*data, explorer_page, downloads_page, llms_file, _images, *_page_outputs(site)]


def markdown_pages(site: Site) -> Iterator[Page]:
    """The pages that make sense without the site's scripts and files."""
    items = (item for output in _page_outputs(site) for item in output(site))
    return (item for item in items if isinstance(item, Page) and item.has_markdown)


def _page_outputs(site: Site) -> list[Output]:
    ids = list(site.catalog.nodes)
    batches = (ids[start : start + _NODES_PER_TASK] for start in range(0, len(ids), _NODES_PER_TASK))
    return [
        home_page, health_pages, sensitive_pages, reconciliation_files, browse_page, glossary_pages, diagram_pages,
        users_pages, undescribed_page, *(partial(index_pages, facet=facet) for facet in FACET_NAMES),
        *(partial(_node_files, ids=batch) for batch in batches),
    ]  # fmt: skip


def _node_files(site: Site, ids: Sequence[str]) -> Iterator[Page | File]:
    for node in map(site.catalog.nodes.__getitem__, ids):
        try:
            yield page_of(site, node)
        except FATAL:
            raise
        except Exception as error:
            yield stand_in(node_page(node.id), node.title, error)
        if node.is_table:
            yield File(f"{node_stem(node.id)}.csv", columns_csv(site, node))


def _images(site: Site) -> Iterator[File]:
    return (File(path, content) for path, content in site.images.items())
