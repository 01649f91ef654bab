"""A grid of facts, with a column for each fact and a row for each subject: a CSV file, or a sheet of the workbook."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Generic, TypeVar

from catalog.render.exports.csv_format import Cell
from catalog.render.facts.fact import Fact
from catalog.render.facts.subjects import ColumnSubject, NodeSubject, TestSubject
from catalog.render.site import Site

S = TypeVar("S")
CellReader = Callable[[S], Cell]
PLAIN_TYPES = (str, int, float, int | None, float | None, Cell)
"""A value of these types goes into a cell as it is."""
_ROWS_AT_ONCE = 500


@dataclass(frozen=True)
class Grid(Generic[S]):
    name: str
    layout: str
    """Its code in import keys. Stored workbooks hold these, so one never changes its meaning."""
    facts: Sequence[Fact[S]]
    subjects: Callable[[Site], Iterable[S]]


def batches_of(readers: Collection[CellReader[S] | None], subjects: Iterable[S]) -> Iterator[list[list[Cell]]]:
    """Gives the columns of some rows at a time, which is quicker than row by row. A column with no reader is empty."""
    rest = iter(subjects)
    while batch := list(islice(rest, _ROWS_AT_ONCE)):
        yield [list(map(read, batch)) if read else [""] * len(batch) for read in readers]


def all_tables(site: Site) -> Iterator[NodeSubject]:
    return (NodeSubject(site, node) for node in site.catalog.tables())


def all_columns(site: Site) -> Iterator[ColumnSubject]:
    return (column for table in all_tables(site) for column in table.columns())


def all_metrics(site: Site) -> list[NodeSubject]:
    return [NodeSubject(site, node) for node in site.catalog.nodes.values() if node.traits.is_metric]


def all_dashboards(site: Site) -> list[NodeSubject]:
    return [NodeSubject(site, node) for node in site.catalog.nodes.values() if node.traits.is_dashboard]


def all_tests(site: Site) -> list[TestSubject]:
    return [TestSubject(site, test) for _, test in sorted(site.catalog.tests.items())]
