"""Finds the values that dbt gave to `env_var`, for a process that does not have those variables itself.

An MCP client starts its server with almost no environment. The project still shows where each variable went.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

import msgspec

from catalog.audience.redact.env_calls import Text, secret_variable, texts_in
from catalog.audience.redact.sql_secrets import variables_in_sql, with_guesses_masked
from catalog.model.catalog import Catalog, Project
from catalog.model.details import SourceDetails
from catalog.read.inputs.folders import target_folder
from catalog.read.inputs.kept import PARSE
from catalog.read.inputs.project_file import ProjectFile

_TAG = re.compile(r"(\{\{.*?\}\}|\{%.*%\}|\{#.*?#\})", re.DOTALL)
_MOST_TEXTS = 1_000_000
"""With aliases, a small YAML file can stand for an endless number of texts."""


class _ParsedFile(msgspec.Struct):
    yaml: msgspec.Raw = msgspec.field(default=msgspec.Raw(), name="dfy")
    """A YAML file's content as it was written."""


class _LastParse(msgspec.Struct):
    env_vars: dict[str, str] = {}
    files: dict[str, _ParsedFile] = {}


def variables_in_projects(catalog: Catalog) -> Iterator[tuple[str, str]]:
    """Gives the names and values of variables, from as much of each project as is at hand."""
    for project in catalog.projects.values():
        through_vars = _through_vars(project)
        parse_files = {Path(project.parse_file)} if project.parse_file else set()
        if project.folder:
            parse_files.add(target_folder(Path(project.folder)) / PARSE)
            yield from _from_yaml_files(catalog, project, through_vars)
        for path in sorted(parse_files):
            yield from _from_parse_file(catalog, project, path)
        yield from variables_in_sql(catalog, project, through_vars)


def without_guessed_secrets(catalog: Catalog) -> Catalog:
    """Masks, in compiled SQL alone, what may be a secret that `variables_in_projects` could not find for certain."""
    for project in catalog.projects.values():
        catalog = with_guesses_masked(catalog, project, _through_vars(project))
    return catalog


def _through_vars(project: Project) -> dict[str, str]:
    """Gives the secret variable that each of the project's `vars` stands for."""
    written = ProjectFile(Path(project.folder)).variables(project.root_package) if project.folder else {}
    return {name: variable for name, value in written.items() if (variable := secret_variable(str(value), {}))}


def _from_parse_file(catalog: Catalog, project: Project, path: Path) -> Iterator[tuple[str, str]]:
    """dbt 1 records most variables that it read. It omits those in descriptions, but keeps each YAML file's content."""
    with suppress(OSError, msgspec.DecodeError):
        parse = msgspec.msgpack.decode(path.read_bytes(), type=_LastParse)
        yield from parse.env_vars.items()
        for file in () if project.folder else parse.files.values():
            if b"env_var" in bytes(file.yaml):
                written = list(texts_in(msgspec.msgpack.decode(file.yaml)))
                yield from _from_yaml(catalog, project, written, {})


def _from_yaml_files(catalog: Catalog, project: Project, through_vars: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    project_file = ProjectFile(Path(project.folder))
    folders = (*project_file.property_folders, project_file.packages_folder)
    for path in (project_file.path, *(path for one in folders for path in one.rglob("*.y*ml"))):
        written = _texts_of_file(path, through_vars)
        if path == project_file.path:
            # Its settings apply to any node, whatever the project's own `name` is.
            written = [one._replace(names=()) for one in written]
        yield from _from_yaml(catalog, project, written, through_vars)


def _from_yaml(
    catalog: Catalog, project: Project, written: Sequence[Text], through_vars: Mapping[str, str]
) -> Iterator[tuple[str, str]]:
    """Compares each text of a YAML file that calls `env_var` with what dbt rendered, to find the variable's value."""
    literal = {one.text for one in written}
    for template in (one for one in written if one.keys and secret_variable(one.text, through_vars)):
        pattern, variables = _pattern(template.text, through_vars)
        for made in _rendered_from(catalog, project, template.keys, template.names):
            if made not in literal and "{{" not in made and (match := pattern.fullmatch(made)):
                yield from zip(variables, match.groups(), strict=True)


def _texts_of_file(path: Path, through_vars: Mapping[str, str]) -> list[Text]:
    """Parses only a file that reads a secret, which few do."""
    import yaml

    with suppress(OSError, yaml.YAMLError, ValueError, RecursionError):
        content = path.read_text("utf-8-sig", "replace")
        if "var" in content and secret_variable(content, through_vars):
            return list(
                islice(texts_in(yaml.load(content, getattr(yaml, "CSafeLoader", yaml.SafeLoader))), _MOST_TEXTS)
            )
    return []


def _pattern(template: str, through_vars: Mapping[str, str]) -> tuple[re.Pattern[str], list[str]]:
    """Gives a pattern that matches the rendered template, and the variable that each of its groups captures."""
    pieces = _TAG.split(template)
    # With no words around it, only the lack of spaces tells a secret from another text under the same key.
    secret = r"(.+?)" if "".join(pieces[::2]).strip() else r"(\S+)"
    pattern, variables = "", []
    for number, piece in enumerate(pieces):
        if number % 2 == 0:
            pattern += r"\s*".join(map(re.escape, re.split(r"\s+", piece)))
        elif piece.startswith("{{") and (variable := secret_variable(piece, through_vars)):
            pattern += secret
            variables.append(variable)
        else:
            pattern += ".*?"
    return re.compile(pattern, re.DOTALL), variables


def _rendered_from(catalog: Catalog, project: Project, keys: Sequence[str], names: Sequence[str]) -> Iterator[str]:
    """Gives the catalog's texts that may have been made from one in YAML: those of the same entry, under its key."""
    nodes = [
        node
        for node in catalog.nodes.values()
        if node.project == project.name
        if not names or names[0] == (node.details.source_name if isinstance(node.details, SourceDetails) else node.name)
    ]
    ids = {node.id for node in nodes}
    tests = [test for test in catalog.tests.values() if test.table_id in ids or test.name in names]
    # A field may have a longer name than its key, as `source_description` and `owner_email` do.
    key = "owner" if "owner" in keys[-2:] else keys[-1].lstrip("+")
    return (made.text for made in texts_in((*nodes, *tests)) if made.keys and key in made.keys[-1])
