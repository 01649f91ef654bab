"""Reads and writes the meaning and the owner in a business term's doc block."""

import re
from dataclasses import dataclass

from catalog.commands.authoring.doc_blocks import DocBlocks
from catalog.commands.authoring.editor import NotWrittenError
from catalog.model.nodes import Node
from catalog.read.dbt.terms import PREFIX, split_fields

_OWNER = re.compile(r"^([ \t]*owner[ \t]*:[ \t]*).*", re.IGNORECASE | re.MULTILINE)


@dataclass(frozen=True)
class TermBlock:
    docs: DocBlocks
    term: Node

    def meaning(self) -> str:
        return self._parts()[2].strip()

    def owner(self) -> str:
        return self._parts()[0].get("owner", "")

    def write_meaning(self, text: str) -> str:
        # A first line such as `Owner: …` would be read as one of the term's fields.
        return self._write(self._parts()[1], text.replace(":", "\\:", 1) if split_fields(text)[1] else text)

    def write_owner(self, name: str) -> str:
        fields, top, meaning = self._parts()
        top = _OWNER.sub(lambda line: line[1] + name, top) if "owner" in fields else f"{top.strip()}\nOwner: {name}"
        return self._write(top, meaning)

    def _parts(self) -> tuple[dict[str, str], str, str]:
        """Gives the fields, the lines that hold them and the rest, with the edits so far."""
        if (text := self.docs.edited_text(self.term.path, self._name)) is None:
            raise NotWrittenError(f"its doc block is no longer in {self.term.path}, or its text is computed by Jinja")
        fields, end = split_fields(text)
        return fields, text[:end], text[end:]

    def _write(self, top: str, meaning: str) -> str:
        text = f"{top.strip()}\n\n{meaning.strip()}".strip()
        return f"the doc block `{self._name}` in {self.docs.write(self._name, text, self.term.path)}"

    @property
    def _name(self) -> str:
        return PREFIX + self.term.name
