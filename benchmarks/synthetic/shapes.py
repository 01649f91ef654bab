"""Projects that are extreme in one way each, which is where a step that is not linear shows."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from benchmarks.synthetic.query import LANDING, Column, Query, Table, made, select


@dataclass(frozen=True)
class Shape:
    unit: str
    size: int
    tables: Callable[[int], Iterator[Table]]


def _sources(count: int) -> Iterator[Table]:
    for number in range(count):
        yield (source := _source(f"feed_{number}", f"system_{number // 1000}"))
    yield _child("stg_feed", source)


def _wide(columns: int) -> Iterator[Table]:
    yield (source := _source("list_contents", columns=columns))
    yield (staged := _child("stg_survey", source))
    yield _child("fct_survey", staged)


def _chain(depth: int) -> Iterator[Table]:
    yield (last := _source("start"))
    for number in range(depth):
        yield (last := _child(f"link_{number}", last))


def _hub(children: int) -> Iterator[Table]:
    yield (source := _source("calendar"))
    yield (hub := _child("hub", source))
    yield from (_child(f"spoke_{number}", hub) for number in range(children))


def _diamonds(count: int) -> Iterator[Table]:
    """Each diamond doubles the paths from the source to every column below it."""
    yield (top := _source("start"))
    for number in range(count):
        sides = [_child(f"{side}_{number}", top) for side in ("left", "right")]
        query = Query()
        left, right = map(query.read, sides)
        columns = [made(one.name, "", one, other) for one, other in zip(left.columns, right.columns, strict=True)]
        both = query.step("merged", columns, " union all ".join(select(columns, side.name) for side in (left, right)))
        top = query.model(f"merged_{number}", "marts", "main", both)
        yield from (*sides, top)


def _source(name: str, area: str = "main", columns: int = 10) -> Table:
    measures = (Column(f"measure_{number}", "numeric") for number in range(1, columns))
    return Table(name, LANDING, area, [Column("id", "bigint"), *measures])


def _child(name: str, parent: Table) -> Table:
    """Copies half of its parent's columns and derives the rest."""
    query = Query()
    rows = query.read(parent)
    columns = [made(column.name, "{0} + 1" if place % 2 else "", column) for place, column in enumerate(rows.columns)]
    return query.model(name, "marts", "main", query.step("shifted", columns, select(columns, rows.name)))


SHAPES = {
    "sources": Shape("sources", 100_000, _sources),
    "wide": Shape("columns in a table", 5_000, _wide),
    "chain": Shape("models in a chain", 2_000, _chain),
    "hub": Shape("children of a hub", 5_000, _hub),
    "diamonds": Shape("stacked diamonds", 128, _diamonds),
}
