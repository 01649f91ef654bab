"""The one place that makes paths, anchors and links. Paths are relative to the site's root."""

import hashlib
import re
import unicodedata
from collections.abc import Iterable
from functools import cache, lru_cache
from urllib.parse import quote

RECORD = ".catalog-site.json"
HOME = "index.html"
GUEST_HOME = "catalog.html"
"""The home page, in a site that has an index.html of its own."""
BROWSE = "browse/index.html"
HEALTH = "browse/health.html"
SENSITIVE = "browse/sensitive.html"
GLOSSARY = "browse/glossary.html"
UNDESCRIBED = "browse/describe-first.html"
UNUSED = "browse/unused.html"
UNUSED_COLUMNS = "browse/unused-columns.html"
EXPLORER = "browse/lineage.html"
RELATIONSHIPS = "browse/relationships.html"
RECONCILIATION = "browse/reconciliation.html"
DOWNLOADS = "browse/downloads.html"
DATA = "catalog-data"
ASSETS = "catalog-assets"

_PLAIN = re.compile(r"[a-z0-9_][a-z0-9_-]{0,99}")
_RESERVED = re.compile(r"con|prn|aux|nul|com\d|lpt\d|index")
_LONGEST_ANCHOR = 300
_UNSAFE_IN_ANCHOR = re.compile(r"[^\w-]+")


@lru_cache(maxsize=4096)
def segment(text: str) -> str:
    """Makes one part of a path that is safe on every file system and in a URL, and different for every different text.

    Plain lower-case names stay as they are. Any other gets a hash after a `~`, which no plain name holds.
    """
    if _PLAIN.fullmatch(text) and not _RESERVED.fullmatch(text):
        return text
    ascii_text = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode().lower()
    readable = re.sub(r"[^a-z0-9_]+", "-", ascii_text)[:60].strip("-") or "x"
    return f"{readable}~{hashlib.sha256(text.encode('utf-8', 'replace')).hexdigest()[:10]}"


@cache
def node_stem(node_id: str) -> str:
    """Gives the path of a node's files, without a suffix.

    `model/shop/orders` for `model.shop.orders`: always three parts, and from the id alone.
    """
    kind, package, name = [*node_id.split(".", 2), "", ""][:3]
    parts = name.split(".")
    is_plain = len(name) <= 120 and all(map(_PLAIN.fullmatch, parts)) and not _RESERVED.fullmatch(parts[0])
    return f"{segment(kind)}/{segment(package)}/{name if is_plain else segment(name)}"


def node_page(node_id: str) -> str:
    return f"{node_stem(node_id)}.html"


def index_page(facet: str, value: str) -> str:
    """The list of the nodes with one kind, layer, folder, tag, owner, package or schema."""
    return f"browse/{facet}/{segment(value)}.html"


def facet_page(facet: str) -> str:
    """The list of all layers, all tags, and so on."""
    return f"browse/{facet}/index.html"


def asset_path(name: str, suffix: str, content: bytes) -> str:
    """Gives the path of a style sheet, a script or an image.

    The name has a hash of the content, so that browsers can cache it for ever.
    """
    return f"{ASSETS}/{segment(name)}.{hashlib.sha256(content).hexdigest()[:10]}{suffix}"


def markdown_path(page: str) -> str:
    """The Markdown beside a page. An anchor is kept."""
    path, mark, anchor = page.partition("#")
    return f"{path.removesuffix('.html')}.md{mark}{anchor}"


def explorer_page(node_id: str, column: str = "") -> str:
    return f"{EXPLORER}#node={_quoted(node_id)}" + (f"&column={_quoted(column)}" if column else "")


def _quoted(text: str) -> str:
    return text if text.isascii() and text.replace(".", "").isidentifier() else quote(text, safe="")


def column_anchors(names: Iterable[str]) -> dict[str, str]:
    """The anchor of each column of one node, without the `#`. A name that needs no change keeps its anchor."""
    wanted = {name: _anchor(name) for name in names}
    if len(set(wanted.values())) == len(wanted):
        return wanted
    reserved = set(wanted.values())
    uses: dict[str, int] = {}
    for name in sorted(wanted, key=lambda name: (wanted[name] != f"column-{name}", name)):
        anchor = wanted[name]
        number = uses.get(anchor, 0) + 1
        while number > 1 and f"{anchor}-{number}" in reserved:
            number += 1
        uses[anchor] = number
        wanted[name] = anchor if number == 1 else f"{anchor}-{number}"
    return wanted


@lru_cache(maxsize=16384)
def _anchor(name: str) -> str:
    return f"column-{_UNSAFE_IN_ANCHOR.sub('-', name.lower())[:_LONGEST_ANCHOR]}"


def root_from(path: str) -> str:
    """What a link on the page at `path` starts with, to reach the site's root."""
    return "../" * path.count("/")
