"""Opening an artifact, and telling which of dbt's four it is."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from msgspec import Raw

from catalog.read.dbt import shapes
from catalog.read.dbt.decoding import Entries, decode_file
from catalog.read.dbt.values import moment
from catalog.support.errors import CatalogError
from catalog.support.reporter import Reporter

MANIFEST, CATALOG, RUN_RESULTS, SOURCES = "manifest.json", "catalog.json", "run_results.json", "sources.json"
_SCHEMA = re.compile(r"/(manifest|catalog|run[-_]results|sources)/v\d")


@dataclass(frozen=True)
class OpenArtifact:
    kind: str
    """The name that dbt gives such a file."""
    content: shapes.ArtifactFile
    metadata: shapes.Metadata
    entries: Entries
    path: Path

    @property
    def generated_at(self) -> datetime | None:
        return moment(self.metadata.generated_at)

    def each(self, section: Mapping[str, Raw] | None) -> Iterator[tuple[str, shapes.Entry]]:
        for id_, raw in (section or {}).items():
            if (entry := self.entries.decode(id_, raw, shapes.Entry)) is not None:
                yield id_, entry


def open_artifact(path: Path, label: str, kinds: tuple[str, ...], reporter: Reporter) -> OpenArtifact:
    """Refuses a file that is none of `kinds`."""
    content = decode_file(path, label, shapes.ArtifactFile)
    entries = Entries(label, reporter)
    metadata = entries.decode("`metadata`", content.metadata, shapes.Metadata) or shapes.Metadata()
    kind = _kind(content, metadata)
    wanted = " or ".join(kinds)
    if kind not in kinds:
        found = f"holds dbt's {kind}, not its" if kind else "is not dbt's"
        raise CatalogError(f"{label} {found} {wanted}. Use the {wanted} that dbt writes in its target folder.")
    main_part = "nodes" if kind in (MANIFEST, CATALOG) else "results"
    if getattr(content, main_part) is None:
        raise CatalogError(f"{label} has no `{main_part}`, so it is not a whole {kind}. Have dbt write it again.")
    return OpenArtifact(kind, content, metadata, entries, path)


def _kind(content: shapes.ArtifactFile, metadata: shapes.Metadata) -> str:
    if match := _SCHEMA.search(metadata.dbt_schema_version):
        return f"{match[1].replace('-', '_')}.json"
    if content.nodes is not None:
        has_code = content.macros is not None or any(b'"resource_type"' in bytes(raw) for raw in content.nodes.values())
        return MANIFEST if has_code else CATALOG
    if content.results is not None:
        return SOURCES if any(b'"max_loaded_at"' in bytes(raw) for raw in content.results) else RUN_RESULTS
    return ""
