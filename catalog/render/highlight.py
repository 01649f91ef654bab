"""Code as highlighted HTML, with its refs as links."""

import html
import re
from collections.abc import Mapping
from functools import lru_cache
from itertools import starmap

from catalog.support.lexer import Kind, Syntax, jinja_pieces, template_pieces

_KEYWORDS = frozenset(
    """
    all and any array as asc between by case cast create cross current_date current_timestamp delete desc distinct
    else end except exists false filter first following from full group having ilike in inner insert intersect
    interval into is join last lateral left like limit merge natural not null nulls offset on or order outer over
    partition pivot preceding qualify range recursive right rows select set table then top true unbounded union
    unnest unpivot update using values when where window with within
    """.split()  # noqa: SIM905
)
# Pygments takes ten times as long over SQL, and knows nothing of refs. The dialect is not known here, so a string ends
# with its line, and a misread quote spoils no more than that.
_SQL = Syntax(quotes="' \"", name_quotes="", doubling=False, open_quote="is text on its line")
_CLASSES = {"comment": "c", "string": "s", "expression": "j", "statement": "j"}
_TOKEN = re.compile(r"\d[\d.]*|\w+\(?|\W+")
"""A number, a word with the bracket that makes it a call, or what lies between them."""
_CALL = re.compile(r"(?<![\w.])(?:\w+\.)?(\w+)\(([^()]{0,300}\))?")
"""A call in Jinja or Python: its name, and its arguments with the closing bracket if they are simple."""


def highlight(code: str, language: str = "sql", links: Mapping[str, str] | None = None, root: str = "") -> str:
    """Marks code up as HTML.

    `links` gives the page for the text of a call such as `ref('orders')`, or for a macro's name.
    """
    if language == "python":
        return _python(code)

    def mark(kind: Kind, text: str) -> str:
        if kind == "string" and "{" in text and len(pieces := list(jinja_pieces(text))) > 1:
            return "".join(starmap(mark, pieces))
        if kind == "text":
            return "\n".join(map(_mark_line, text.split("\n")))
        if links and _CLASSES[kind] == "j":
            text = _CALL.sub(lambda call: _link(call, links, root), text)
        return f'<span class="{_CLASSES[kind]}">{text}</span>'

    return "".join(starmap(mark, template_pieces(html.escape(code.strip(), quote=False), _SQL)))


@lru_cache(maxsize=16384)
def _mark_line(line: str) -> str:
    """A model's compiled SQL repeats most lines of its source, and its children repeat many."""
    return "".join(map(_mark_token, _TOKEN.findall(line)))


@lru_cache(maxsize=16384)
def _mark_token(token: str) -> str:
    word, bracket, _ = token.partition("(")
    if token[0].isdecimal():
        return f'<span class="m">{token}</span>'
    if word.lower() in _KEYWORDS:
        return f"<b>{word}</b>{bracket}"
    return f'<span class="nf">{word}</span>(' if bracket and (token[0].isalnum() or token[0] == "_") else token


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
