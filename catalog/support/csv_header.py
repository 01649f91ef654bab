"""Finds the header of a CSV file as people save it: under a title, with any separator and in any letter case."""

import csv
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

_LINES_SEARCHED = 20


class Header(NamedTuple):
    line: int
    delimiter: str
    headings: list[str]
    """In lower case, with underscores between their words."""
    missing: list[str]
    """The needed headings that it lacks."""


def read_header(lines: Iterator[str], needed: Sequence[str]) -> Header:
    """Reads up to the first line that has all the needed headings. If none has, gives the one that lacks fewest."""
    best = Header(0, ",", [], list(needed))
    for number, line in enumerate(islice(lines, _LINES_SEARCHED), 1):
        delimiter = max(",;\t|", key=line.count)
        cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
        headings = [re.sub(r"[\s-]+", "_", cell.strip().lower()) for cell in cells]
        header = Header(number, delimiter, headings, [name for name in needed if name not in headings])
        if not header.missing:
            return header
        best = min(best, header, key=lambda one: len(one.missing))
    return best
