"""dbt renders descriptions and `meta` as Jinja. This keeps text from being run, and reads the simple cases back."""

import re
from collections.abc import Callable

DOC_CALL = r"""\bdoc\(\s*(?:["'](?P<package>\w+)["']\s*,\s*)?["'](?P<doc>[^"']+)["']\s*\)"""
_OPENING = re.compile(r"\{[{%#]")
_KNOWN = re.compile(
    rf"""\{{\{{-?\s*(?:{DOC_CALL}|'(?P<single>[^'\\]*)'|"(?P<double>[^"\\]*)")\s*-?\}}\}}"""
    r"|\{%\s*raw\s*%\}(?P<raw>.*?)\{%\s*endraw\s*%\}",
    re.DOTALL,
)


def escaped(text: str) -> str:
    """Gives the template that renders as this text. Unlike `raw`, it holds for any text and inside a doc block."""
    return _OPENING.sub(lambda match: f"{{{{ '{match[0]}' }}}}", text)


def rendered(template: str, doc: Callable[[str, str], str | None] = lambda package, name: None) -> str | None:
    """Gives what dbt makes of a template, or None if only dbt can work that out."""
    if _OPENING.search(_KNOWN.sub(" ", template)):
        return None
    pieces: list[str | None] = []
    done = 0
    for match in _KNOWN.finditer(template):
        literal = match["single"] or match["double"] or match["raw"] or ""
        pieces += [
            template[done : match.start()],
            doc(match["package"] or "", match["doc"]) if match["doc"] else literal,
        ]
        done = match.end()
    return None if None in pieces else "".join(filter(None, pieces)) + template[done:]


def sole_doc_call(template: str) -> tuple[str, str] | None:
    """Gives the package and the name of the doc block, if calling it is all that a template does."""
    match = _KNOWN.fullmatch(template.strip())
    return (match["package"] or "", match["doc"]) if match and match["doc"] else None
