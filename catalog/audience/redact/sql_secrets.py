"""Finds the values that dbt gave to `env_var` in models and macros, by comparing them with what dbt made of them.

dbt 2 keeps no record of the variables that it read, so this is the only way to find one that only SQL uses.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from catalog.audience.redact.env_calls import secret_variable, secret_variables, texts_in
from catalog.model.catalog import Catalog, Project
from catalog.model.nodes import Node
from catalog.model.tests import Test
from catalog.support.lexer import jinja_pieces, sql_pieces

_SET = re.compile(r"\{%-?\s*set\s+(\w+)\s*=(.*?)%\}", re.DOTALL)
_ONE_TAG_MACRO = re.compile(r"\{%-?\s*macro\s+(\w+)[^%]*%\}\s*(\{\{[^{}]*\}\})\s*\{%-?\s*endmacro")
_NAME = re.compile(r"""'[^']*'|"[^"]*"|(\w+)""")
_SIGNATURE = re.compile(r"\{%-?\s*macro\s+(?:\w+__)?(\w+)\s*\((.*?)\)\s*-?%\}", re.DOTALL)
_ARGUMENT_PIECE = re.compile(r"""'[^']*'|"[^"]*"|.""", re.DOTALL)
_KEYWORD = re.compile(r"\s*(\w+)\s*=(?!=)")
_WORD_IN_LITERAL = re.compile(r"""[^\s'"]{8,}""")
_ORDINARY = re.compile(r"[A-Za-z_.-]+\d{0,4}|[\d.:TZ+-]+")
"""A name, a number or a date, which a `var` or a query is more likely to have given than a secret."""
_NEIGHBOURING_CHARACTERS = 40
_DEEPEST_CALL = 5


def variables_in_sql(catalog: Catalog, project: Project, through_vars: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    """`through_vars` has the variable that each `var` stands for."""
    macros = {id_ for id_, macro in catalog.macro_sources.items() if secret_variable(macro.sql, through_vars)}
    items: list[Node | Test] = [*catalog.nodes.values(), *catalog.tests.values()]
    for item in items:
        if item.project != project.name or not item.code:
            continue
        source = item.code.source + (str(item.arguments) if isinstance(item, Test) and item.arguments else "")
        reads_secret = "var" in source and secret_variable(source, through_vars)
        if not reads_secret and not macros:
            continue
        reached = catalog.macros_reached(item.macros)
        if not reads_secret and macros.isdisjoint(reached):
            continue
        templates = _Templates([source, *(catalog.macro_sources[id_].sql for id_ in reached)], through_vars)
        yield from _between_known_text(item.code.compiled, templates)
        yield from _in_literals(item.code.compiled, templates)
        if isinstance(item, Node):
            yield from _in_config(item, project.folder, templates)


class _Templates:
    """A node's code, and that of the macros that it reaches."""

    def __init__(self, texts: Sequence[str], through_vars: Mapping[str, str]) -> None:
        self.texts, self._through_vars = texts, through_vars
        self.variables = sorted({name for text in texts for name in secret_variables(text, through_vars)})
        self._aliases: dict[str, str] = {}
        """The variable whose value each Jinja name holds."""
        assignments = [found for pattern in (_ONE_TAG_MACRO, _SET) for text in texts for found in pattern.findall(text)]
        assignments += _arguments_passed(texts)
        for _ in range(_DEEPEST_CALL):
            self._aliases |= {name: variable for name, value in assignments if (variable := self.variable(value))}

    def variable(self, expression: str) -> str:
        """Names the secret variable that an expression reads, directly or through a name that holds its value."""
        indirect = (self._aliases.get(name, "") for name in _NAME.findall(expression))
        return secret_variable(expression, self._through_vars) or next(filter(None, indirect), "")

    def contain(self, value: str) -> bool:
        return any(value in text for text in self.texts)


def _arguments_passed(texts: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Gives each parameter of a macro with an expression that is passed for it."""
    for macro, signature in {found for text in texts for found in _SIGNATURE.findall(text)}:
        parameters = [one.partition("=")[0].strip() for one in _split_arguments(signature)]
        for text in texts:
            # The second form is `adapter.dispatch('macro')(…)`.
            for call in re.finditer(rf"""\b{macro}(?:\s*|['"][^()]*\)\s*)\(""", text):
                for parameter, argument in zip(parameters, _split_arguments(text, call.end()), strict=False):
                    yield keyword[1] if (keyword := _KEYWORD.match(argument)) else parameter, argument


def _split_arguments(text: str, start: int = 0) -> Iterator[str]:
    depth = 0
    for piece in _ARGUMENT_PIECE.finditer(text, start):
        depth += (piece[0] in ("(", "[", "{")) - (piece[0] in (")", "]", "}"))
        if depth < 0 or (depth == 0 and piece[0] == ","):
            yield text[start : piece.start()]
            start = piece.end()
        if depth < 0:
            return
    yield text[start:]


def _in_literals(compiled: str, templates: _Templates) -> Iterator[tuple[str, str]]:
    """Takes each unusual word in a string that no template holds, however Jinja passed it on or changed it."""
    strings = (text for kind, text in sql_pieces(compiled) if kind == "string")
    for word in {word for text in strings for word in _WORD_IN_LITERAL.findall(text)}:
        if _is_unusual(word) and not templates.contain(word):
            yield from ((variable, word) for variable in templates.variables)


def _is_unusual(word: str) -> bool:
    return not _ORDINARY.fullmatch(word) and " " not in word


def _between_known_text(compiled: str, templates: _Templates) -> Iterator[tuple[str, str]]:
    """Looks in compiled SQL for the text that stands on each side of a tag, and takes what is between."""
    for template in templates.texts:
        pieces = list(jinja_pieces(template))
        for (_, earlier), (_, tag), (_, later) in zip(pieces, pieces[1:], pieces[2:], strict=False):
            if tag.startswith("{{") and (variable := templates.variable(tag)):
                before = earlier[-_NEIGHBOURING_CHARACTERS:].rpartition("\n")[2].lstrip()
                after = later[:_NEIGHBOURING_CHARACTERS].partition("\n")[0].rstrip()
                pattern = rf"""{re.escape(before)}([^\s'"]+){re.escape(after)}"""
                values = re.findall(pattern, compiled) if before else ()
                yield from ((variable, value) for value in values if not templates.contain(value))


def _in_config(node: Node, folder: str, templates: _Templates) -> Iterator[tuple[str, str]]:
    """Gives the texts of each `config()` argument that reads a secret, apart from those that the project spells out."""
    made = {**node.config, "tags": node.tags, "meta": node.meta}
    for key, written in node.unrendered_config.items():
        if isinstance(written, str) and (variable := templates.variable(written)):
            # dbt merges the tags and meta of YAML with those of `config()`.
            yaml = ""
            for path in ("dbt_project.yml", node.yaml_path) if folder else ():
                with suppress(OSError):
                    yaml += Path(folder, path).read_text("utf-8-sig", "replace")
            values = (one.text for one in texts_in(made.get(key)) if folder or _is_unusual(one.text))
            yield from ((variable, value) for value in values if value not in yaml and not templates.contain(value))
