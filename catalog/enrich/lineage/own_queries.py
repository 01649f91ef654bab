"""Finds each `select … from {{ this }}` of a model, without parsing the rest.

Compiled SQL lacks those that a first build skips, and always lacks those that `run_query` sends.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from catalog.enrich.lineage.templates import CALLED, Templates
from catalog.model.nodes import Node
from catalog.support.lexer import JINJA_STRING, jinja_pieces, template_pieces
from catalog.support.walking import walk

JINJA = "__jinja"
"""Stands for what a Jinja expression writes."""
THIS = re.compile(r"\{\{[-+]?\s*this\s*-?\}\}")
_STRING = re.compile(JINJA_STRING, re.DOTALL)
_STRING_AND_THIS = re.compile(
    rf"({JINJA_STRING})(\s*~\s*this\b(?!\s*\.)(?=(?:\s*(~)\s*({JINJA_STRING})?)?))?", re.DOTALL
)
_SENDS_SQL = re.compile(r"\b(?:run_query|statement)\s*\(")
_OPENS_BLOCK = re.compile(r"\{%[-+]?\s*(?:call\b|set\s+\w+\s*[-+]?%\})")
_CLOSES_BLOCK = re.compile(r"\{%[-+]?\s*end(?:call|set)\b")
_NAMES_NO_COLUMN = re.compile(r"\A\{\{[-+]?\s*config\b.*|\b(?:ref|source|var|env_var)\s*\([^()]*\)", re.DOTALL)
_STATEMENT = re.compile(r"\{%[-+]?\s*(\w*)(.*)", re.DOTALL)
_OF_EVERY_NEXT_RUN = {"is_incremental", "should_full_refresh", "execute", "not", "and"}
_LANDMARK = re.compile(
    r"[();]|\bselect\b|(?P<this>\bfrom\s+__this\b)"
    r"(?=(?:\s+(?:as\s+)?(?P<alias>\w+))??\s*+(?:[);]|\Z|(?:where|group|having|qualify|order|limit|union)\b))",
    re.IGNORECASE,
)
_QUALIFIED = re.compile(r'(?<![\w."`])(\w++)\.(?:\w++|"[^"]*"|`[^`]*`)(?!\s*[(.])')


class OwnQuery(NamedTuple):
    selected: str
    """The select list, without its strings and the columns of other tables."""
    alias: str


def in_source(node: Node) -> Iterator[OwnQuery]:
    """Gives the queries that read no other table, and that no condition but `is_incremental` can leave out."""
    return _queries(node.code.source if node.code and node.code.language == "sql" else "")


def in_compiled(node: Node, sql: str) -> Iterator[OwnQuery]:
    name = node.relation.quoted or node.relation.dotted if node.relation else ""
    return _queries(sql.replace(name, "{{ this }}") if name and name in sql else "")


def text_of_sent_queries(templates: Templates, node: Node) -> str:
    """Gives all that a model's Jinja may put in a query, if it sends one that names its own table.

    A macro can join such a query from its arguments, so a column that is named here may or may not be read.
    """
    macros = {id_: text for id_, text in templates.macros(node).items() if not id_.startswith("macro.dbt.")}
    sources = [node.code.source if node.code else "", *macros.values()]
    if not any(map(_SENDS_SQL.search, sources)):
        return ""
    senders = _senders({id_.rpartition(".")[2]: text for id_, text in macros.items()})
    texts, names_itself, depth = [], False, 0
    for kind, text in (piece for source in sources for piece in jinja_pieces(source)):
        if kind in ("statement", "expression"):
            depth += bool(_OPENS_BLOCK.match(text)) - bool(_CLOSES_BLOCK.match(text))
            tag = _NAMES_NO_COLUMN.sub("", text)
            # Any other expression is written into the model's own SQL.
            if depth or kind == "statement" or not senders.isdisjoint(CALLED.findall(tag)):
                texts += _STRING.findall(tag)
            # Outside a block, a plain `{{ this }}` is part of the model's own SQL.
            names_itself |= bool(re.search(r"\bthis\b", tag) and (depth or not THIS.fullmatch(tag)))
        elif depth and kind == "text":
            texts.append(text)
    return " ".join(texts) if names_itself else ""


def _senders(macros: dict[str, str]) -> set[str]:
    """Gives the names of the macros that send SQL, by themselves or through others."""
    calls = {name: set(CALLED.findall(text)) for name, text in macros.items()}
    return set(walk(("run_query", "statement"), lambda callee: (name for name in calls if callee in calls[name])))


def _queries(template: str) -> Iterator[OwnQuery]:
    sql = "".join(_unconditional_sql(template))
    starts: list[int | None] = [None]
    for found in _LANDMARK.finditer(sql):
        if found[0] == "(":
            starts.append(None)
        elif found[0] == ")" and len(starts) > 1:
            starts.pop()
        else:
            if found["this"] and starts[-1]:
                alias = found["alias"] or ""
                yield OwnQuery(_without_other_tables(sql[starts[-1] : found.start()], alias), alias)
            starts[-1] = found.end() if found[0].casefold() == "select" else None


def _unconditional_sql(source: str) -> Iterator[str]:
    """Gives the SQL in pieces, with `;` wherever a statement breaks it off."""
    is_optional: list[bool] = []
    for kind, text in template_pieces(source):
        if kind == "statement" and (found := _STATEMENT.match(text)):
            keyword, words = found[1], set(re.findall(r"\w+", found[2]))
            if keyword == "if":
                is_optional.append(False)
            if is_optional and keyword in ("if", "elif"):
                is_optional[-1] |= not words <= _OF_EVERY_NEXT_RUN
            if is_optional and keyword == "endif":
                is_optional.pop()
        if any(is_optional):
            yield ";"
        elif kind in ("statement", "expression"):
            # As in `run_query('select max(id) from ' ~ this)`.
            for before, this, goes_on, after in _STRING_AND_THIS.findall(text):
                if this:
                    yield f";{before[1:-1]} __this {after[1:-1] or (', ' + JINJA if goes_on else '')};"
            yield ";" if kind == "statement" else " __this " if THIS.fullmatch(text) else JINJA
        else:
            yield {"comment": " ", "string": "''"}.get(kind, text)


def _without_other_tables(selected: str, alias: str) -> str:
    return _QUALIFIED.sub(lambda found: found[0] if found[1].casefold() == alias.casefold() else "null", selected)
