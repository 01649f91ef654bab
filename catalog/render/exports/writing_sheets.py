"""The workbook's sheets for business terms, and for the columns to describe first."""

from collections.abc import Iterator

from catalog.model.addresses import node_page
from catalog.model.details import TermDetails, TermPlace
from catalog.render.exports.cells import joined
from catalog.render.exports.import_key import column_key
from catalog.render.exports.xlsx_format import Field, Sheet
from catalog.render.site import Site
from catalog.render.to_describe import TITLE, undescribed_of
from catalog.support.markdown import to_plain

_MOST_TO_DESCRIBE = 1000


def writing_sheets(site: Site, site_root: str) -> Iterator[tuple[Sheet, str]]:
    """Gives those of the two that have rows, each with its line for the overview."""
    page = Field("Page", 50, is_link=bool(site_root))
    terms = [
        (
            node.title,
            to_plain(node.description),
            joined(node.details.synonyms),
            node.owner,
            joined(_place_title(site, place) for place in sorted(node.details.places, key=lambda place: place.is_copy)),
            site_root + node_page(node.id),
        )
        for node in site.catalog.nodes.values()
        if isinstance(node.details, TermDetails)
    ]
    if terms:
        about = [Field("Term", 30), Field("Meaning", 70), Field("Also called", 30), Field("Owner", 20)]
        sheet = Sheet("Terms", [*about, Field("Found in", 60), page], terms, len(terms))
        yield sheet, f"{len(terms):,} in all: what the company's words mean, and where each is found."
    if found := undescribed_of(site)[:_MOST_TO_DESCRIBE]:
        rows = [
            (
                node.title,
                column.name,
                "",
                covers,
                column.data_type,
                site_root + node_page(node.id),
                column_key(node, column),
            )
            for node, column, covers in found
        ]
        about = [Field("Table", 36), Field("Column", 32), Field("Description", 70), Field("Columns covered", 19)]
        sheet = Sheet(TITLE, [*about, Field("Data type", 20), page, Field("Import key", 38)], rows, len(rows), 2)
        covered = sum(one.covers for one in found)
        yield sheet, f"Describe these {len(rows):,} columns to cover {covered:,}, as their copies inherit the text."


def _place_title(site: Site, place: TermPlace) -> str:
    return ".".join(filter(None, (site.catalog.nodes[place.node_id].title, place.column)))
