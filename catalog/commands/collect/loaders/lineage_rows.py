"""Reads the rows of a CSV export of Unity Catalog's `table_lineage` or `column_lineage`."""

import csv
import re
from collections.abc import Iterator

from catalog.commands.collect.sources import Source
from catalog.support.csv_header import read_header
from catalog.support.errors import CatalogError

_NEEDED = ("source_table_full_name", "target_table_full_name", "entity_type", "entity_id")
_ROUNDED = re.compile(r"\d[.,]\d+E\+\d+", re.IGNORECASE)


def read_rows(export: Source) -> Iterator[dict[str, str]]:
    """Gives each row's cells by their headings, without the empty ones. Databricks writes those as `null`."""
    try:
        with export.open_csv() as file:
            number, delimiter, headings, missing = read_header(file, _NEEDED)
            if missing:
                raise CatalogError(
                    f"{export} is not an export of table_lineage or column_lineage: its header lacks "
                    f"{', '.join(missing)}. The query is in docs/reference/loaders.md."
                )
            reader = csv.reader(file, delimiter=delimiter, skipinitialspace=True)
            line = number + 1
            for cells in reader:
                if any(re.search(r"[\r\n]", cell) and cell.count(delimiter) >= len(_NEEDED) - 1 for cell in cells):
                    raise CatalogError(
                        f"{export}, line {line}, has a quote that is not closed, which hides the rows after it. "
                        "Download it again as CSV."
                    )
                line = number + reader.line_num + 1
                row = {
                    heading: value
                    for heading, cell in zip(headings, cells, strict=False)
                    if (value := cell.strip()) and value.lower() != "null"
                }
                if row and row.get("entity_id", "").lower() != "entity_id":
                    _check(f"{export}, line {number + reader.line_num},", row, cells, headings)
                    yield row
    except UnicodeDecodeError as error:
        raise CatalogError(f"{export} is not UTF-8 text. Download it again as CSV, or save it as CSV UTF-8.") from error
    except csv.Error as error:
        raise CatalogError(f"{export} is damaged: {error}. Download it again as CSV.") from error


def _check(where: str, row: dict[str, str], cells: list[str], headings: list[str]) -> None:
    if any(headings[len(cells) :]) or any(map(str.strip, cells[len(headings) :])):
        raise CatalogError(f"{where} has {len(cells)} cells under {len(headings)} headings. Download it again as CSV.")
    if _ROUNDED.fullmatch(row.get("entity_id", "")):
        raise CatalogError(
            f"{where} has the entity_id {row['entity_id']}, which a spreadsheet rounded. Use the file as downloaded."
        )
