"""Escapes text that dbt would run as Jinja, in descriptions and `meta`, and renders the simplest templates."""

import re
from collections.abc import Callable
from typing import NamedTuple

from catalog.support.lexer import jinja_pieces

DOC_CALL = r"""\bdoc\(\s*(?:["'](?P<package>\w+)["']\s*,\s*)?["'](?P<doc>[^"']+)["']\s*\)"""
_OPENING = re.compile(r"\{[{%#]")
_KNOWN = re.compile(
    rf"""\{{\{{-?\s*(?:{DOC_CALL}|'(?P<single>[^'\\]*)'|"(?P<double>[^"\\]*)")\s*-?\}}\}}|\{{%-?\s*(?:end)?raw\s*-?%\}}"""
)


def escaped(text: str) -> str:
    """Gives the template that renders as this text. Unlike `raw`, it holds for any text and inside a doc block."""
    return _OPENING.sub(lambda match: f"{{{{ '{match[0]}' }}}}", text)


class DocCall(NamedTuple):
    package: str
    name: str
    tag: str
    """The call as it is written."""


def rendered(template: str, doc: Callable[[str, str], str | None] = lambda package, name: None) -> str | None:
    """Renders a template as dbt would. None if it holds Jinja that only dbt can render."""
    if (parts := parts_of(template)) is None:
        return None
    texts = [part if isinstance(part, str) else doc(part.package, part.name) for part in parts]
    return None if None in texts else "".join(filter(None, texts))


def parts_of(template: str) -> list[str | DocCall] | None:
    """Splits a template into its texts and its calls of `doc()`. None if it holds other Jinja."""
    parts: list[str | DocCall] = []
    pieces = list(jinja_pieces(template))
    for at, (kind, text) in enumerate(pieces):
        if kind == "text":
            # A dash inside a tag's braces trims the blanks on that side of the tag.
            rest = text.lstrip() if at and pieces[at - 1][1][-3:-2] == "-" else text
            parts.append(rest.rstrip() if at + 1 < len(pieces) and pieces[at + 1][1][2:3] == "-" else rest)
        elif not (tag := _KNOWN.fullmatch(text)):
            return None
        elif tag["doc"]:
            parts.append(DocCall(tag["package"] or "", tag["doc"], text))
        else:
            parts.append(tag["single"] or tag["double"] or "")
    return parts


def with_calls(text: str, calls: list[tuple[DocCall, str]], escape: Callable[[str], str] = escaped) -> str:
    """Gives a template for a text, in which each call stands for its block's text wherever that is still whole."""
    for at, (call, block) in enumerate(calls):
        if block and (found := re.search(rf"(?<![^\W_]){re.escape(block)}(?![^\W_])", text)):
            before, after, others = text[: found.start()], text[found.end() :], calls[:at] + calls[at + 1 :]
            tag = call.tag.replace("{{-", "{{") if before[-1:].isspace() else call.tag
            tag = tag.replace("-}}", "}}") if after[:1].isspace() else tag
            # A brace just before the call would become part of it.
            start = re.sub(r"\{\Z", "{{ '{' }}", with_calls(before, others, escape))
            return start + tag + with_calls(after, others, escape)
    return escape(text)


def sole_doc_call(template: str) -> tuple[str, str] | None:
    """Gives the package and the name of the doc block, if calling it is all that a template does."""
    match = _KNOWN.fullmatch(template.strip())
    return (match["package"] or "", match["doc"]) if match and match["doc"] else None
