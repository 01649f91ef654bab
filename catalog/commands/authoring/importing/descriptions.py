"""Writes a description where it changes that one table or column, and no other."""

from collections.abc import Mapping
from dataclasses import dataclass

from catalog.commands.authoring.editor import NotWrittenError
from catalog.commands.authoring.entries import Entry, Properties, declared_columns, includes, version_of
from catalog.commands.authoring.importing.edits import Edit
from catalog.commands.authoring.templates import escaped, rendered, sole_doc_call

_TESTS = ("tests", "data_tests")


@dataclass(frozen=True)
class Description:
    """The description that an edit is about, as the project's files have it."""

    properties: Properties
    edit: Edit

    def own_text(self) -> str:
        """Gives what dbt would make of it now. Empty where YAML has none."""
        holder = self._holder()
        template = str(holder.get("description") or "") if holder else ""
        text = rendered(template, self._doc_text)
        if text and holder and holder.get("v") is not None:
            text = rendered(text)
        if text is None:
            raise NotWrittenError("Jinja works out its text, which an import would replace")
        return text.strip()

    def write(self, text: str, versions_alike: set[str]) -> str:
        """Writes the text, and says where. `versions_alike` are the model's versions that get this same text."""
        node, column = self.edit.node, self.edit.column
        if column and not self._holder():
            self._check_may_add_column()
        entry = self.properties.find_or_add(node)
        holder, version = self._holder(), version_of(entry, node)
        if version and holder and not self._versions_using(entry, holder) <= versions_alike:
            self._override(version, holder, text)
        elif holder and (block := self._own_block(holder)):
            return f"the doc block `{block}` in {self.properties.docs.write(block, text)}"
        elif holder:
            _describe(holder, text)
        elif column:
            (version or entry).add(
                "columns", [self.properties.new_column(column.name) | {"description": escaped(text)}]
            )
        return entry.file.label

    def _holder(self) -> Entry | None:
        """Finds the mapping whose `description` counts."""
        node, column = self.edit.node, self.edit.column
        if not (entry := self.properties.find(node)):
            return None
        if column:
            return declared_columns(entry, node).get(column.name)
        version = version_of(entry, node)
        return version if version and version.get("description") else entry

    def _check_may_add_column(self) -> None:
        if self.edit.column and self.edit.column.declared:
            raise NotWrittenError("its entry is no longer in YAML under that name, so run dbt again")
        if self.edit.node.has_contract:
            raise NotWrittenError("the model's contract does not list it")

    def _versions_using(self, entry: Entry, holder: Entry) -> set[str]:
        versions: Mapping[str, Entry] = dict(entry.listed("versions", by="v"))
        if "versions" in holder.keys[len(entry.keys) :]:
            return set()
        if not self.edit.column:
            return {name for name, version in versions.items() if not version.get("description")}
        column = holder.get("name")
        return {name for name, one in versions.items() if includes(one, column) and not one.named("columns", column)}

    def _override(self, version: Entry, holder: Entry, text: str) -> None:
        if not self.edit.column:
            _describe(version, text)
            return
        # A version's column replaces the model's whole, but dbt runs the tests of both.
        kept = {key: value for key, value in holder.get().items() if key not in (*_TESTS, "description")}
        version.add("columns", [{"name": kept["name"], "description": escaped(text)} | kept])

    def _own_block(self, holder: Entry) -> str:
        """Names the doc block that holds this description and no other."""
        call, docs = sole_doc_call(str(holder.get("description") or "")), self.properties.docs
        is_own = call and docs.is_own(*call) and docs.has_one_use(call[1])
        return call[1] if call and is_own and not holder.file.is_shared((*holder.keys, "description")) else ""

    def _doc_text(self, package: str, name: str) -> str | None:
        docs = self.properties.docs
        if docs.is_own(package, name):
            return docs.text(package, name)
        # The catalog has no package's blocks, but the manifest has what one came to.
        holder = self._holder()
        is_whole = holder and sole_doc_call(str(holder.get("description")))
        return (self.edit.column or self.edit.node).description if is_whole else None


def _describe(holder: Entry, text: str) -> None:
    if holder.get("v") is None:
        holder.set(("description",), escaped(text), after="name")
    else:
        # dbt renders a version's own description twice.
        holder.set(("description",), escaped(escaped(text)), after="v")
