"""Finds the text that people typed beside a workbook's cells: comments, notes and text boxes."""

from collections.abc import Iterator
from typing import NamedTuple
from xml.etree.ElementTree import Element


class Comment(NamedTuple):
    place: str
    """Such as `a comment on C7`, or `a text box`."""
    text: str


def xlsx_comments(parts: list[Element]) -> Iterator[Comment]:
    """Reads the parts of an .xlsx file that one sheet links to."""
    threads = [one for part in parts for one in part.iterfind("{*}threadedComment")]
    for one in threads:
        yield Comment(f"a comment on {one.get('ref')}", one.findtext("{*}text", ""))
    # Excel also saves each thread as a note for its older versions, behind a paragraph of its own.
    in_threads = {one.get("ref") for one in threads}
    for part in parts:
        for note in part.iterfind("{*}commentList/{*}comment"):
            if note.get("ref") not in in_threads:
                yield Comment(f"a comment on {note.get('ref')}", _runs(note))
        for box in part.iterfind(".//{*}txBody"):
            yield Comment("a text box", " ".join(map(_runs, box.iterfind("{*}p"))))


def ods_comments(table: Element) -> Iterator[Comment]:
    """Reads one sheet of an OpenDocument file."""
    number = 1
    for row in table.iterfind(".//{*}table-row"):
        for note in row.iterfind(".//{*}annotation"):
            yield Comment(f"a comment in row {number}", _paragraphs(note))
        number += int(attribute(row, "number-rows-repeated") or 1)
    for kind in ("text-box", "custom-shape"):
        yield from (Comment("a text box", _paragraphs(box)) for box in table.iterfind(f".//{{*}}{kind}"))


def attribute(element: Element, name: str) -> str:
    """Gives an attribute that may be in any XML namespace."""
    return next((value for key, value in element.items() if key.endswith(f"}}{name}")), "")


def _runs(element: Element) -> str:
    return "".join(run.text or "" for run in element.iterfind(".//{*}t"))


def _paragraphs(element: Element) -> str:
    return " ".join("".join(paragraph.itertext()) for paragraph in element.iterfind(".//{*}p"))
