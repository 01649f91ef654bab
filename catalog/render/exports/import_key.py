"""The key in each exported row, by which `catalog import` knows the row and tells what a person has changed.

It is made only from what the row and its page show, so it gives away nothing that an audience does not see.
"""

import re
import unicodedata
from functools import lru_cache
from hashlib import blake2s
from typing import NamedTuple

from catalog.model.columns import Column
from catalog.model.nodes import Node
from catalog.support.markdown import to_plain

_FORMAT = "k1"
_KEY = re.compile(rf"{_FORMAT}-([0-9a-f]{{12}})-([oi])([0-9a-f]{{8}})(?:-([0-9a-f]{{8}}))?(?:-m([0-9a-f]{{8}}))?")
_INVISIBLE = re.compile("[\0-\x08\x0e-\x1f\x7f\u200b\ufeff\ufffe\uffff]")


class ImportKey(NamedTuple):
    subject: str
    is_inherited: bool
    description: str
    owner: str
    markup: str
    """Empty where the description had no links or formatting."""


def node_key(node: Node) -> str:
    return _key(subject_of(node.id), "o", node.description, f"-{digest(node.owner)}")


def column_key(node: Node, column: Column) -> str:
    origin = "o" if column.description_kind == "own" else "i"
    return _key(subject_of(node.id, column.name), origin, column.description)


def _key(subject: str, origin: str, description: str, owner: str = "") -> str:
    words, markup = _digests(description)
    return f"{_FORMAT}-{subject}-{origin}{words}{owner}{markup and f'-m{markup}'}"


@lru_cache(maxsize=16384)
def _digests(description: str) -> tuple[str, str]:
    return digest(to_plain(description)), markup_digest(description)


def parse_key(text: str) -> ImportKey | None:
    match = _KEY.fullmatch(text.strip().lower())
    return ImportKey(match[1], match[2] == "i", match[3], match[4] or "", match[5] or "") if match else None


def subject_of(node_id: str, column: str = "") -> str:
    """Stands for a node or a column. Letter case is left out, as it depends on whether catalog.json was read."""
    return blake2s(f"{node_id}\0{column.casefold()}".encode(errors="replace"), digest_size=6).hexdigest()


def markup_digest(markdown: str) -> str:
    """Stands for a description with its links and formatting, which its cell does not show. Empty if it has none."""
    plain = to_plain(markdown)
    return "" if plain == markdown or plain.split() == (words := markdown.split()) else digest(" ".join(words))


def digest(cell: str) -> str:
    """Stands for a cell's text, apart from the blanks and line ends that a spreadsheet may change as it saves."""
    text = unicodedata.normalize("NFC", cell if cell.isprintable() else _INVISIBLE.sub("", cell)).strip()
    if "  " in text or not text.isprintable():
        text = "\n".join(" ".join(line.split()) for line in text.splitlines())
    return blake2s(text.encode(errors="replace"), digest_size=4).hexdigest()
