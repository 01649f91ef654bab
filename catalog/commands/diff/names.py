"""Names as a comment writes them."""

from collections.abc import Sequence

from catalog.support.markdown import code_span
from catalog.support.wording import listed, printable

_NAME_CHARS = 120


def quoted(name: str, limit: int = _NAME_CHARS) -> str:
    """Puts a name in a code span, where it is only text: GitHub makes no mention, link or reference of it."""
    return code_span(printable(name if len(name) <= limit else f"{name[:limit]}…"))


def quoted_list(names: Sequence[str], limit: int = 12) -> str:
    return listed([quoted(name) for name in names], limit)
