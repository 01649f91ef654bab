"""The lineage explorer's page. Its scripts draw everything; without them it leads to the indexes."""

from collections.abc import Iterator

from catalog.model.addresses import EXPLORER
from catalog.render.output import Page
from catalog.render.pages.facets import facet_link, groups_of
from catalog.render.pages.links import Link
from catalog.render.site import Site
from catalog.support.frozen import Frozen


class Explorer(Frozen, frozen=True):
    layers: tuple[Link, ...]


def explorer_page(site: Site) -> Iterator[Page]:
    model = Explorer(tuple(facet_link(site, "layer", layer) for layer in groups_of(site)["layer"]))
    yield Page(EXPLORER, "Lineage", "explorer", model, scripts=("explorer",))
