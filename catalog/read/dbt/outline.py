"""The little that is needed to choose between artifacts: when each was written, and which tables it is about.

A file that cannot be read gives nothing here. It is reported if it is chosen, and then read in full.
"""

import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Literal

import msgspec

from catalog.read.dbt.decoding import decode_file
from catalog.read.dbt.values import moment
from catalog.support.errors import CatalogError

_HEAD_BYTES = 4096


class _Checksum(msgspec.Struct, frozen=True):
    checksum: str | None = None


class _Table(msgspec.Struct, frozen=True):
    relation_name: str | None = None
    checksum: _Checksum | None = None


class _Metadata(msgspec.Struct, frozen=True):
    generated_at: str | None = None
    dbt_version: str | None = None
    invocation_id: str | None = None


class _Arguments(msgspec.Struct, frozen=True):
    target: str | None = None


class Outline(msgspec.Struct, frozen=True):
    metadata: _Metadata | None = None
    args: _Arguments | None = None
    nodes: dict[str, _Table] | None = None
    sources: dict[str, _Table] | None = None
    errors: list[object] | None = None
    """What a catalog.json says that dbt could not read from the warehouse."""
    elapsed_time: float | None = None
    """How long the nodes in a run_results.json took."""

    @property
    def ids(self) -> set[str]:
        return {*(self.nodes or ()), *(self.sources or ())}

    @property
    def target(self) -> str:
        """The target that a run_results.json names."""
        return (self.args and self.args.target) or ""

    def has_same_models(self, other: "Outline") -> bool:
        """Tells whether two manifests build in the same place. Snapshots often do so on every target."""
        models = {id_: table for id_, table in (self.nodes or {}).items() if id_.startswith("model.")}
        return _agree(models, other.nodes or {})

    def has_same_sources(self, other: "Outline") -> bool:
        return _agree(self.sources or {}, other.sources or {})

    def has_moved(self, relations: Mapping[str, str]) -> bool:
        """Tells whether any of these nodes, given as id and table name, has another table here."""
        tables = (self.nodes or {}) | (self.sources or {})
        pairs = ((relations.get(id_), table.relation_name) for id_, table in tables.items())
        return any(one and other and _plain(one) != _plain(other) for one, other in pairs)

    def changed_since(self, older: "Outline") -> frozenset[str]:
        """Gives the nodes that are new since an older manifest, or that have other code or another table."""
        before = (older.nodes or {}) | (older.sources or {})
        now = (self.nodes or {}) | (self.sources or {})
        return frozenset(id_ for id_, table in now.items() if before.get(id_) != table)


def outline(path: Path) -> Outline:
    try:
        return decode_file(path, str(path), Outline)
    except CatalogError:
        return Outline()


def written_at(path: Path) -> datetime | None:
    """Gives the date in an artifact. The file's own date would change with each copy."""
    return moment(metadata_value(path, "generated_at") or None)


def metadata_value(path: Path, key: Literal["generated_at", "dbt_version", "invocation_id"]) -> str:
    with suppress(OSError), path.open("rb") as file:
        # dbt puts the metadata near the start, which saves reading a large file.
        if found := re.search(rb'"%b"\s*:\s*"([^"]+)"' % key.encode(), file.read(_HEAD_BYTES)):
            return found[1].decode("ascii", "replace")
    return getattr(outline(path).metadata, key, None) or ""


def is_from_dbt_2(artifact: Path) -> bool:
    return metadata_value(artifact, "dbt_version").partition(".")[0] not in ("", "0", "1")


def _agree(ours: Mapping[str, _Table], theirs: Mapping[str, _Table]) -> bool:
    """Tells whether half or more of the tables in both have the same name. A few may have been moved by an edit."""
    pairs = ((table.relation_name, theirs[id_].relation_name) for id_, table in ours.items() if id_ in theirs)
    same = [_plain(one) == _plain(other) for one, other in pairs if one and other]
    return 2 * sum(same) >= len(same)


def _plain(relation: str) -> str:
    return re.sub(r'["`\[\]]', "", relation).casefold()
