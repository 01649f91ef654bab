"""Gives a node that names no owner those of its file in CODEOWNERS, by GitHub's or GitLab's rules."""

import re
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from catalog.model.catalog import Catalog, Project
from catalog.support.frozen import replace

if TYPE_CHECKING:
    from codeowners import CodeOwners

NAME = "CODEOWNERS"

_FOLDERS = (".github", "", "docs", ".gitlab")
"""GitHub looks in the first three and GitLab in the last three, each in this order."""
_SECTION = re.compile(r"^\^?\[([^\]\n]+)\](?:\[\d*\])?(?:[ \t]+(.*)|\r?$)", re.MULTILINE)
_RULE = re.compile(r"((?:\\.|\S)+)(.*)")


@dataclass
class _Section:
    rules: list[str] = field(default_factory=list)
    exclusions: list[str] = field(default_factory=list)


def with_code_owners(catalog: Catalog, project: Project) -> Catalog:
    if not project.folder:
        return catalog
    folder = Path(project.folder).resolve()
    root = next((one for one in (folder, *folder.parents) if (one / ".git").exists()), folder)
    if not (file := next(filter(Path.is_file, (root / name / NAME for name in _FOLDERS)), None)):
        return catalog
    text = file.read_text("utf-8-sig", "replace")
    is_gitlab = file.parent != root / ".github" and bool(_SECTION.search(text) or any(root.glob(".gitlab*")))
    sections = [(_parsed(one.rules), _parsed(one.exclusions)) for one in _sections(text, is_gitlab)]

    @cache
    def owners(path: str) -> str:
        path = (folder / path).relative_to(root).as_posix()
        # Each section counts on its own, and in each the last rule that fits.
        found = (rules.of(path) for rules, exclusions in sections if not any(exclusions.matching_lines(path)))
        return ", ".join(dict.fromkeys(name for names in found for _, name in names))

    return catalog.with_nodes(
        replace(node, owner=owner, owner_from=NAME)
        for node in catalog.nodes.values()
        if not node.contact and node.package == project.root_package and node.traits.is_main
        if node.path and not Path(node.path).is_absolute() and (owner := owners(node.path))
    )


def _sections(text: str, is_gitlab: bool) -> list[_Section]:
    """Splits the file into lists of GitHub's rules, which are what the library reads."""
    sections, defaults = {"": (section := _Section())}, ""
    for line in map(str.strip, text.splitlines()):
        if line.startswith("#") or not (rule := _RULE.match(line)):
            continue
        pattern, owners = rule.groups()
        if not is_gitlab:
            # GitHub skips a line with a negation or a range, and ends one at a comment.
            section.rules += [] if re.search(r"^!|\[", pattern) else [pattern + owners.partition(" #")[0]]
        elif heading := _SECTION.match(line):
            section, defaults = sections.setdefault(heading[1].casefold(), _Section()), heading[2] or ""
        else:
            # In GitLab a path that does not start with a slash fits at any depth.
            path = re.sub(r"^(?![/*])", "**/", pattern.removeprefix("!"))
            rules = section.exclusions if pattern.startswith("!") else section.rules
            rules.append(f"{path} {owners if '@' in owners else defaults}")
    return list(sections.values())


def _parsed(rules: list[str]) -> "CodeOwners":
    from codeowners import CodeOwners

    def is_valid(rule: str) -> bool:
        try:
            CodeOwners(rule)
        except (ValueError, re.error):
            return False
        return True

    return CodeOwners("\n".join(filter(is_valid, rules)))
