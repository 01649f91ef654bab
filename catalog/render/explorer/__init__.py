"""The data behind the lineage explorer and a column's path, loaded on demand. It holds nothing about a run's timing."""

from collections.abc import Iterator

from catalog.render.explorer.columns import column_records
from catalog.render.explorer.folders import folder_records, folders_of, overview
from catalog.render.explorer.nodes import Neighbours, node_records
from catalog.render.explorer.selectable import selectable_records
from catalog.render.output import File, data_file
from catalog.render.pages.links import links_of
from catalog.render.shards import sharded
from catalog.render.site import Site


def explorer_files(site: Site) -> Iterator[File]:
    neighbours = Neighbours(site.query)
    folders = folders_of(neighbours)
    yield data_file("lineage/overview", overview(neighbours, folders))
    yield from sharded("lineage/folders", folder_records(neighbours, folders), 64_000)
    yield from sharded("lineage/nodes", node_records(neighbours, links_of(site)), 48_000)
    yield from sharded("lineage/columns", column_records(neighbours), 128_000)
    yield from sharded("lineage/selectable", selectable_records(neighbours), 256_000)
