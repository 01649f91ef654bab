"""dbt's SQL with its Jinja, as tokens that are the same whatever the comments, spacing and case of keywords."""

import re
from functools import lru_cache
from typing import NamedTuple

_TAG = re.compile(
    r"\{#.*?(?:#\}|\Z)|\{\{-?\s*config\s*\(.*?(?:\)\s*-?\}\}|\Z)|\{\{.*?(?:\}\}|\Z)|\{%.*?(?:%\}|\Z)", re.DOTALL
)
_CONFIG = re.compile(r"\{\{-?\s*config\s*\(")
_IN_TAG = re.compile(r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|\w+|\S""", re.DOTALL)
_HOLE = re.compile("\0(\\d+)\0")
_SQL = r"""(?P<gap>(?:\s+|--[^\n]*|/\*.*?(?:\*/|\Z))*+)
    (?:(?P<exact>{string} | "[^"]*+" | `[^`]*+` | \$\$.*?\$\$ | (?<!:):\w[\w.]*+) | (?P<plain>[\w\0]+ | . | \Z))"""
_STANDARD_SQL = re.compile(_SQL.format(string=r"'(?:[^']|'')*+'"), re.DOTALL | re.VERBOSE)
_BACKSLASH_SQL = re.compile(_SQL.format(string=r"'(?:[^'\\]|''|\\.)*+'"), re.DOTALL | re.VERBOSE)


class Token(NamedTuple):
    key: str
    """What is compared."""
    text: str
    """As written, with the space and comments before it."""


def sql_tokens(sql: str) -> list[Token]:
    matches = _STANDARD_SQL.finditer(sql.replace("\r\n", "\n"))
    return [Token(key, match[0]) for match in matches if (key := _key(match))]


@lru_cache(maxsize=512)  # Each step asks again, and many models call the same macros.
def template_keys(source: str, *, backslash_escapes: bool = False) -> tuple[str, ...]:
    """Splits a template into keys that can be compared.

    Each Jinja tag is one key, in a standard spelling. `config()` is left out: its result is compared instead.
    """
    tags: list[str] = []

    def hole(match: re.Match[str]) -> str:
        if match[0].startswith("{#") or _CONFIG.match(match[0]):
            return ""
        tags.append(_standard_tag(match[0]))
        space = " " if match[0].startswith("{%") else ""
        return f"{space}\0{len(tags) - 1}\0{space}"

    sql = _TAG.sub(hole, source.replace("\0", "").replace("\r\n", "\n").removeprefix("\ufeff"))
    keys: list[str] = []
    for match in (_BACKSLASH_SQL if backslash_escapes else _STANDARD_SQL).finditer(sql):
        # A statement such as {% if %} runs even inside an SQL comment.
        keys += [tags[int(number)] for number in _HOLE.findall(match["gap"]) if tags[int(number)].startswith("{%")]
        if key := _key(match):
            keys.append(_HOLE.sub(lambda found: tags[int(found[1])], key))
    return tuple(keys)


def same_template(old: str, new: str) -> bool:
    """Tells whether two templates differ only in layout.

    Dialects disagree on whether a backslash escapes a quote, so both readings must find them the same.
    """
    if old == new:
        return True
    if template_keys(old) != template_keys(new):
        return False
    return "\\" not in old + new or template_keys(old, backslash_escapes=True) == template_keys(
        new, backslash_escapes=True
    )


def has_jinja(key: str) -> bool:
    return "{{" in key or "{%" in key


def words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.casefold()))


def _key(match: re.Match[str]) -> str:
    return match["exact"] or match["plain"].lower()


def _standard_tag(tag: str) -> str:
    pieces = _IN_TAG.findall(tag[2:-2].strip("-+"))
    inside = " ".join(f"'{piece[1:-1]}'" if len(piece) > 1 and piece[0] == '"' else piece for piece in pieces)
    return f"{tag[:2]} {inside} {tag[-2:]}"


def config_arguments(source: str) -> dict[str, str]:
    """Gives the arguments of a template's `config()` calls as they are written, in a standard spelling."""
    arguments: dict[str, str] = {}
    for tag in filter(_CONFIG.match, _TAG.findall(source)):
        pieces = _IN_TAG.findall(_standard_tag(tag))[4:]
        # The call takes keywords, or one dictionary.
        name, depth = "", -(pieces[:1] == ["{"])
        for at, piece in enumerate(pieces):
            depth += (piece in "([{") - (piece in ")]}")
            if depth < 0 or (depth == 0 and piece == ","):
                name = ""
            elif name:
                arguments[name] += f" {piece}"
            elif depth == 0 and piece in "=:":
                name = pieces[at - 1].strip("'").replace("-", "_")
                arguments.setdefault(name, "")
    return arguments
