"""Writes a description where it changes that one table or column, and no other."""

from collections.abc import Mapping
from dataclasses import dataclass

from catalog.commands.authoring.editor import NotWrittenError
from catalog.commands.authoring.entries import (
    Properties,
    YamlEntry,
    check_may_add_column,
    declared_columns,
    includes,
    version_of,
)
from catalog.commands.authoring.importing.edits import Edit
from catalog.commands.authoring.jinja_text import DocCall, escaped, parts_of, rendered, sole_doc_call, with_calls

_TESTS = ("tests", "data_tests")


@dataclass(frozen=True)
class Description:
    """The description that an edit is about, as the project's files have it."""

    properties: Properties
    edit: Edit

    def own_text(self) -> str:
        """Gives the description as dbt would render it now. Empty where YAML has none."""
        holder = self._holder()
        template = str(holder.get("description") or "") if holder else ""
        text = rendered(template, self._doc_text)
        if text and holder and holder.get("v") is not None:
            text = rendered(text)
        if text is None:
            raise NotWrittenError("its description is computed by Jinja, so make this edit in dbt")
        return text.strip()

    def write(self, text: str, versions_alike: set[str]) -> str:
        """Writes the text, and says where. `versions_alike` are the model's versions that get this same text."""
        node, column = self.edit.node, self.edit.column
        if column and not self._holder():
            check_may_add_column(node, column)
        entry = self.properties.find_or_add(node)
        holder, version = self._holder(), version_of(entry, node)
        if version and holder and not self._versions_using(entry, holder) <= versions_alike:
            self._override(version, holder, text)
        elif holder and (inside := self._inside_own_block(holder, text)):
            return f"the doc block `{inside[0]}` in {self.properties.docs.write(*inside)}"
        elif holder:
            _describe(holder, text, self._calls(holder))
        elif column:
            (version or entry).add(
                "columns", [self.properties.new_column(column.name, column.parent) | {"description": escaped(text)}]
            )
        return entry.file.label

    def _holder(self) -> YamlEntry | None:
        """Finds the YAML entry from which dbt takes this description."""
        node, column = self.edit.node, self.edit.column
        if not (entry := self.properties.find(node)):
            return None
        if column:
            return declared_columns(entry, node).get(column.name)
        version = version_of(entry, node)
        return version if version and version.get("description") else entry

    def _versions_using(self, entry: YamlEntry, holder: YamlEntry) -> set[str]:
        versions: Mapping[str, YamlEntry] = dict(entry.listed("versions", by="v"))
        if "versions" in holder.keys[len(entry.keys) :]:
            return set()
        if not self.edit.column:
            return {name for name, version in versions.items() if not version.get("description")}
        column = holder.get("name")
        return {name for name, one in versions.items() if includes(one, column) and not one.named("columns", column)}

    def _override(self, version: YamlEntry, holder: YamlEntry, text: str) -> None:
        if not self.edit.column:
            _describe(version, text, self._calls(holder))
            return
        # A version's column replaces the model's whole, but dbt runs the tests of both.
        kept = {key: value for key, value in holder.get().items() if key not in (*_TESTS, "description")}
        version.add("columns", [{"name": kept["name"], "description": with_calls(text, self._calls(holder))} | kept])

    def _calls(self, holder: YamlEntry) -> list[tuple[DocCall, str]]:
        """Gives the description's calls of `doc()`, each with its block's text, the longest first."""
        parts = parts_of(str(holder.get("description") or "")) or ()
        calls = [(one, self._doc_text(one.package, one.name) or "") for one in parts if isinstance(one, DocCall)]
        return sorted(calls, key=lambda call: -len(call[1]))

    def _inside_own_block(self, holder: YamlEntry, text: str) -> tuple[str, str] | None:
        """Gives a doc block and its new text, if the whole edit is inside one that nothing else uses."""
        parts, docs = parts_of(str(holder.get("description") or "")) or [], self.properties.docs
        if holder.file.is_shared((*holder.keys, "description")):
            return None
        texts = [part if isinstance(part, str) else self._doc_text(part.package, part.name) or "" for part in parts]
        for at, part in enumerate(parts):
            if isinstance(part, DocCall) and docs.is_own(part.package, part.name) and docs.has_one_use(part.name):
                before, after = "".join(texts[:at]).lstrip(), "".join(texts[at + 1 :]).rstrip()
                inside = text[len(before) : len(text) - len(after)]
                # Words that were only added beside the call belong to the YAML around it.
                is_beside = (before or after) and texts[at] in inside
                if inside and not is_beside and before + inside.strip() + after == text:
                    return part.name, inside
        return None

    def _doc_text(self, package: str, name: str) -> str | None:
        docs = self.properties.docs
        if docs.is_own(package, name):
            return docs.text(package, name)
        # The catalog lacks a package's doc blocks. If the call is the whole description, the manifest has its text.
        holder = self._holder()
        is_whole = holder and sole_doc_call(str(holder.get("description")))
        return (self.edit.column or self.edit.node).description if is_whole else None


def _describe(holder: YamlEntry, text: str, calls: list[tuple[DocCall, str]]) -> None:
    if holder.get("v") is None:
        holder.set(("description",), with_calls(text, calls), after="name")
    else:
        # dbt renders a version's own description twice.
        holder.set(("description",), with_calls(text, calls, lambda part: escaped(escaped(part))), after="v")
