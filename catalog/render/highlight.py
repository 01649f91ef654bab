"""Code as highlighted HTML, with its refs as links."""

import html
import re
from collections.abc import Mapping

_KEYWORDS = frozenset(
    """
    all and any array as asc between by case cast create cross current_date current_timestamp delete desc distinct
    else end except exists false filter first following from full group having ilike in inner insert intersect
    interval into is join last lateral left like limit merge natural not null nulls offset on or order outer over
    partition pivot preceding qualify range recursive right rows select set table then top true unbounded union
    unnest unpivot update using values when where window with within
    """.split()  # noqa: SIM905
)
# Pygments takes ten times as long over SQL, and knows nothing of refs. An unclosed token runs to the end of the text
# or of its line, so that nothing is scanned twice.
_TOKEN = re.compile(
    r"""(?P<c>--[^\n]*|/\*.*?(?:\*/|\Z)|\{\#.*?(?:\#\}|\Z))
    | (?P<j>\{\{.*?(?:\}\}|\Z)|\{%.*?(?:%\}|\Z))
    | (?P<s>'[^'\n{]*'|"[^"\n{]*")
    | (?P<m>\d[\d.]*)
    | (?P<word>[^\W\d]\w*)(?P<call>\()?""",
    re.VERBOSE | re.DOTALL,
)
_CALL = re.compile(r"(?<![\w.])(?:\w+\.)?(\w+)\(([^()]{0,300}\))?")
"""A call in Jinja or Python: its name, and its arguments with the closing bracket if they are simple."""


def highlight(code: str, language: str = "sql", links: Mapping[str, str] | None = None, root: str = "") -> str:
    """Marks code up as HTML.

    `links` gives the page for the text of a call such as `ref('orders')`, or for a macro's name.
    """
    if language == "python":
        return _python(code)

    def mark(match: re.Match[str]) -> str:
        if word := match["word"]:
            if word.lower() in _KEYWORDS:
                return f"<b>{word}</b>{match['call'] or ''}"
            return f'<span class="nf">{word}</span>(' if match["call"] else word
        text = match[0]
        if match.lastgroup == "j" and links:
            text = _CALL.sub(lambda call: _link(call, links, root), text)
        return f'<span class="{match.lastgroup}">{text}</span>'

    return _TOKEN.sub(mark, html.escape(code.strip(), quote=False))


def _link(call: re.Match[str], links: Mapping[str, str], root: str) -> str:
    if page := links.get(call[0]):
        return f'<a href="{root}{page}">{call[0]}</a>'
    if page := links.get(call[1]):
        name, bracket, rest = call[0].partition("(")
        return f'<a href="{root}{page}">{name}</a>{bracket}{rest}'
    return call[0]


def _python(code: str) -> str:
    import pygments
    from pygments.formatters.html import HtmlFormatter
    from pygments.lexers.python import PythonLexer

    return pygments.highlight(code.strip(), PythonLexer(), HtmlFormatter(nowrap=True)).rstrip()
