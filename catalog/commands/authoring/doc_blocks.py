"""Reads and edits the `{% docs %}` blocks of a project."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cached_property

from catalog.commands.authoring.editor import NotWrittenError
from catalog.commands.authoring.files import ProjectFiles
from catalog.commands.authoring.jinja_text import DOC_CALL, escaped, rendered
from catalog.model.nodes import Node
from catalog.read.dbt.terms import PREFIX
from catalog.support.lexer import jinja_pieces

_TAG = re.compile(r"\{%-?\s*(?:docs\s+(?P<name>\w+)|enddocs)\s*-?%\}")


class DocBlocks:
    """The doc blocks of the root project. Those of installed packages cannot be edited."""

    def __init__(self, files: ProjectFiles, own_nodes: Iterable[Node], package: str) -> None:
        self._files = files
        self._package = package
        self._paths = {node.name: node.path for node in own_nodes if node.kind == "doc"}

    def is_own(self, package: str, name: str) -> bool:
        return package in ("", self._package) and name in self._paths

    def text(self, package: str, name: str) -> str | None:
        """Gives a block's text before any edit, or None if it is not here or only dbt can render it."""
        content = self._files.original(self._paths[name]) if self.is_own(package, name) else ""
        span = _span(content, name)
        return rendered(content[span].replace("\r\n", "\n")) if span else None

    def edited_text(self, path: str, name: str) -> str | None:
        """Gives the text of a block in this file with the edits so far, or None as `text` does."""
        content = self._files.text(path)
        span = _span(content, name)
        return rendered(content[span].replace("\r\n", "\n")) if span else None

    def has_one_use(self, name: str) -> bool:
        # dbt itself uses blocks such as `__overview__`.
        return self._uses[name] == 1 and not name.startswith("__")

    def write(self, name: str, text: str, path: str = "") -> str:
        """Replaces a block's text, and gives its file."""
        path = path or self._paths[name]
        content = self._files.text(path)
        if not (span := _span(content, name)):
            raise NotWrittenError(f"the doc block `{name}` is no longer in {path}")
        line_break = "\r\n" if "\r\n" in content else "\n"
        # A brace just before the closing tag would become part of it.
        put = escaped(text).replace("\n", line_break) + " " * (text.endswith("{") and content[span.stop] == "{")
        self._files.set_text(path, content[: span.start] + put + content[span.stop :])
        return path

    @cached_property
    def _uses(self) -> Counter[str]:
        texts = [*map(self._files.original, self._files.yaml_paths), *self._files.package_texts()]
        # YAML's own quoting doubles or escapes the quotes of a call.
        plain = (text.replace("''", "'").replace('\\"', '"') for text in texts)
        return Counter(match["doc"] for text in plain for match in re.finditer(DOC_CALL, text))


def _span(content: str, name: str) -> slice | None:
    """Finds a block's text, without the blanks around it."""
    start, end = None, 0
    for kind, text in jinja_pieces(content):
        end += len(text)
        if kind != "statement" or not (tag := _TAG.fullmatch(text)):
            continue
        if tag["name"] and name in (tag["name"], re.sub(f"(?i)^{PREFIX}", PREFIX, tag["name"])):
            start = end
        elif not tag["name"] and start is not None:
            body = content[start : end - len(text)]
            first = start + len(body) - len(body.lstrip())
            return slice(first, first + len(body.strip()))
    return None
