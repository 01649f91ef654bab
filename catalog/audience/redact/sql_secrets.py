"""Finds the values that dbt gave to `env_var` in models and macros, by comparing them with what dbt made of them.

dbt 2 keeps no record of the variables that it read, so this is the only way to find one that only SQL uses.
A value that is found for certain is masked everywhere. A guess is masked only in the compiled SQL that it stands in,
since it may as well be a time zone or a campaign's name from a `var`, which descriptions and comparisons need.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from catalog.audience.redact.env_calls import secret_variable, secret_variables, texts_in
from catalog.model.catalog import Catalog, Project
from catalog.model.nodes import Code, Node
from catalog.model.tests import Test
from catalog.support.frozen import replace
from catalog.support.lexer import jinja_pieces, sql_pieces
from catalog.support.secrets import secrets_among
from catalog.support.walking import walk

_SET = re.compile(r"\{%-?\s*set\s+(\w+)\s*=(.*?)%\}", re.DOTALL)
_ONE_TAG_MACRO = re.compile(r"\{%-?\s*macro\s+(\w+)[^%]*%\}\s*(\{\{[^{}]*\}\})\s*\{%-?\s*endmacro")
_NAME = re.compile(r"""'[^']*'|"[^"]*"|(\w+)""")
_SIGNATURE = re.compile(r"\{%-?\s*macro\s+(?:\w+__)?(\w+)\s*\((.*?)\)\s*-?%\}", re.DOTALL)
_ARGUMENT_PIECE = re.compile(r"""'[^']*'|"[^"]*"|.""", re.DOTALL)
_CONFIG_CALL = re.compile(r"\bconfig\s*\(")
_KEYWORD = re.compile(r"\s*(\w+)\s*=(?!=)")
_WORD_IN_LITERAL = re.compile(r"""[^\s'"]{8,}""")
_ORDINARY = re.compile(r"[A-Za-z_.-]+\d{0,4}|[\d.:TZ+-]+")
"""A name, a number or a date, which a `var` or a query is more likely to have given than a secret."""
_NEIGHBOURING_CHARACTERS = 40
_TELLING_CHARACTERS = 5
"""With fewer characters around a tag, such as a pair of quotes alone, any string would fit its place."""
_DEEPEST_CALL = 5


def variables_in_sql(catalog: Catalog, project: Project, through_vars: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    """`through_vars` has the variable that each `var` stands for."""
    for item, code, templates in _readers_of_secrets(catalog, project, through_vars):
        yield from _between_known_text(code.compiled, templates)[0]
        if isinstance(item, Node):
            yield from _in_config(item, project.folder, templates)


def with_guesses_masked(catalog: Catalog, project: Project, through_vars: Mapping[str, str]) -> Catalog:
    """Where compiled SQL holds a secret whose place is not certain, masks all in it that could be that secret."""
    changed = []
    for item, code, templates in _readers_of_secrets(catalog, project, through_vars):
        certain, guesses = _between_known_text(code.compiled, templates)
        if unplaced := sorted(set(templates.variables) - {variable for variable, _ in certain}):
            guesses += [(variable, word) for word in _in_literals(code.compiled, templates) for variable in unplaced]
        if guesses:
            changed.append(replace(item, code=replace(code, compiled=secrets_among(guesses).mask(code.compiled))))
    catalog = catalog.with_nodes(item for item in changed if isinstance(item, Node))
    return catalog.with_tests(item for item in changed if isinstance(item, Test))


def _readers_of_secrets(
    catalog: Catalog, project: Project, through_vars: Mapping[str, str]
) -> Iterator[tuple[Node | Test, Code, "_Templates"]]:
    """Gives each model and test whose compiled SQL is made from a template that reads a secret."""
    items: list[Node | Test] = [*catalog.nodes.values(), *catalog.tests.values()]
    sources = {item.id: _source(item) for item in items}
    sources |= {id_: macro.sql for id_, macro in catalog.macro_sources.items()}
    reading = {id_ for id_, source in sources.items() if "var" in source and secret_variable(source, through_vars)}
    ephemeral = {node.id: node for node in catalog.nodes.values() if node.materialized == "ephemeral"}
    for item in items if reading else ():
        if item.project == project.name and item.code:
            # dbt writes the SQL of ephemeral parents into their child's.
            above = walk(item.parents, lambda id_: ephemeral[id_].parents if id_ in ephemeral else ())
            parts = [item, *(ephemeral[id_] for id_ in above if id_ in ephemeral)]
            ids = [*(part.id for part in parts), *catalog.macros_reached(id_ for part in parts for id_ in part.macros)]
            if not reading.isdisjoint(ids):
                yield item, item.code, _Templates([sources[id_] for id_ in ids], through_vars)


def _source(item: Node | Test) -> str:
    arguments = str(item.arguments) if isinstance(item, Test) and item.arguments else ""
    return item.code.source + arguments if item.code else ""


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
    for macro, signature in dict.fromkeys(found for text in texts for found in _SIGNATURE.findall(text)):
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


def _in_literals(compiled: str, templates: _Templates) -> list[str]:
    """Takes each unusual word in a string that no template holds, however Jinja passed it on or changed it."""
    strings = (text for kind, text in sql_pieces(compiled) if kind == "string")
    words = {word for text in strings for word in _WORD_IN_LITERAL.findall(text)}
    return [word for word in sorted(words) if _is_unusual(word) and not templates.contain(word)]


def _is_unusual(word: str) -> bool:
    return not _ORDINARY.fullmatch(word) and " " not in word


def _between_known_text(compiled: str, templates: _Templates) -> tuple[list[tuple[str, str]], list[tuple[str, str]]]:
    """Looks in compiled SQL for the text that stands on each side of a tag, and takes what is between.

    Gives the variables and values that are certain, and then those that are guesses.
    """
    certain: list[tuple[str, str]] = []
    guesses: list[tuple[str, str]] = []
    for template in templates.texts:
        pieces = list(jinja_pieces(template))
        for (_, earlier), (_, tag), (_, later) in zip(pieces, pieces[1:], pieces[2:], strict=False):
            if tag.startswith("{{") and (variable := templates.variable(tag)):
                before = earlier[-_NEIGHBOURING_CHARACTERS:].rpartition("\n")[2].lstrip()
                after = later[:_NEIGHBOURING_CHARACTERS].partition("\n")[0].rstrip()
                pattern = rf"""{re.escape(before)}([^\s'"]+){re.escape(after)}"""
                fitting = set(re.findall(pattern, compiled)) if before else set()
                is_certain = len(fitting) == 1 and len((before + after).replace(" ", "")) >= _TELLING_CHARACTERS
                (certain if is_certain else guesses).extend(
                    (variable, value) for value in sorted(fitting) if not templates.contain(value)
                )
    return certain, guesses


def _in_config(node: Node, folder: str, templates: _Templates) -> Iterator[tuple[str, str]]:
    """Gives the texts of each `config()` argument that reads a secret, apart from those that the project spells out."""
    made = {**node.config, "tags": node.tags, "meta": node.meta}
    source = node.code.source if node.code else ""
    for written in (one for call in _CONFIG_CALL.finditer(source) for one in _split_arguments(source, call.end())):
        if (keyword := _KEYWORD.match(written)) and (variable := templates.variable(written[keyword.end() :])):
            # dbt merges the tags and meta of YAML with those of `config()`.
            yaml = ""
            for path in ("dbt_project.yml", node.yaml_path) if folder else ():
                with suppress(OSError):
                    yaml += Path(folder, path).read_text("utf-8-sig", "replace")
            texts = (one for one in texts_in(made.get(keyword[1])) if all(map(templates.contain, one.keys)))
            values = (one.text for one in texts if folder or _is_unusual(one.text))
            yield from ((variable, value) for value in values if value not in yaml and not templates.contain(value))
