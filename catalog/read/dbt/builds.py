"""What `catalog review` needs to know around a dbt build: where each node would be written, and what was."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

import msgspec

from catalog.read.dbt.decoding import decode_file

_TEST_OPTIONS = {
    "severity": "error", "where": "", "limit": "", "warn_if": "!= 0", "error_if": "!= 0", "fail_calc": "count(*)",
}  # fmt: skip


class _Config(msgspec.Struct, frozen=True):
    materialized: str | None = None
    database: str | None = None
    schema: str | None = None
    alias: str | None = None
    target_schema: str | None = None
    incremental_strategy: str | None = None
    location: object = None
    location_root: object = None
    external_location: object = None
    include_full_name_in_path: object = None
    pre_hook: object = msgspec.field(default=None, name="pre-hook")
    post_hook: object = msgspec.field(default=None, name="post-hook")


class Written(msgspec.Struct, frozen=True):
    """A node or a source of a manifest."""

    resource_type: str = ""
    name: str = ""
    fqn: tuple[str, ...] = ()
    database: str | None = None
    schema: str | None = None
    alias: str | None = None
    identifier: str | None = None
    relation_name: str | None = None
    config: _Config = _Config()

    @property
    def has_table(self) -> bool:
        """A test has one only if it stores its failures."""
        is_built = self.resource_type in ("model", "seed", "snapshot", "function")
        return self.config.materialized != "ephemeral" and (is_built or bool(self.relation_name))

    @property
    def place(self) -> tuple[str, ...]:
        """Its database, schema and name, without quotes and in lower case."""
        parts = (self.database, self.schema, self.alias or self.identifier or self.name)
        return tuple((part or "").strip('"`[]').casefold() for part in parts)

    @property
    def hooks(self) -> list[str]:
        """The SQL of its `pre-hook` and `post-hook`."""
        listed = (one for one in (self.config.pre_hook, self.config.post_hook) if isinstance(one, list))
        return [str(hook.get("sql") if isinstance(hook, dict) else hook) for hooks in listed for hook in hooks]

    @property
    def files(self) -> str:
        """Where its config says that its files go, whatever its schema. Empty if it does not say."""
        is_by_name = self.config.location_root and not self.config.include_full_name_in_path
        root = is_by_name and f"{self.config.location_root}/{self.place[-1]}"
        return str(self.config.location or self.config.external_location or root or "") if self.has_table else ""


class Executed(msgspec.Struct, frozen=True):
    unique_id: str
    status: str = ""
    compiled_code: str | None = None


class _Manifest(msgspec.Struct, frozen=True):
    nodes: dict[str, Written] = {}
    sources: dict[str, Written] = {}
    functions: dict[str, Written] = {}


class _Test(msgspec.Struct, frozen=True):
    fqn: tuple[str, ...] = ()
    raw_code: str | None = None
    config: dict[str, Any] = {}
    given: Any = None
    expect: Any = None
    overrides: Any = None

    @property
    def definition(self) -> list[object]:
        """What decides whether it passes. dbt 1 and dbt 2 write an unset option and a severity differently."""
        options = (str(self.config.get(name) or default).casefold() for name, default in _TEST_OPTIONS.items())
        overrides = {name: value for name, value in (self.overrides or {}).items() if value}
        return [(self.raw_code or "").strip(), self.given, self.expect, overrides, *options]


class _Tests(msgspec.Struct, frozen=True):
    nodes: dict[str, _Test] = {}
    unit_tests: dict[str, _Test] = {}


class _Results(msgspec.Struct, frozen=True):
    results: tuple[Executed, ...] = ()


def written_by(manifest: Path, label: str) -> dict[str, Written]:
    found = decode_file(manifest, label, _Manifest)
    return found.nodes | found.sources | found.functions


def edited_tests(old: Path, new: Path) -> dict[str, tuple[str, ...]]:
    """Gives the `fqn` of each test that both manifests have, and whose SQL, options or fixtures differ."""
    was, now = (
        {id_: one for id_, one in (found.nodes | found.unit_tests).items() if id_.startswith(("test.", "unit_test."))}
        for found in (decode_file(path, str(path), _Tests) for path in (old, new))
    )
    return {id_: test.fqn for id_, test in now.items() if id_ in was and was[id_].definition != test.definition}


def add_macros(manifest: Path, package: str, macros: Mapping[str, str]) -> None:
    """Rewrites a manifest as if a package had these macros too. They are given as their code, by name."""
    entries = {
        f"macro.{package}.{name}": {
            "unique_id": f"macro.{package}.{name}", "name": name, "resource_type": "macro", "package_name": package,
            "path": "", "original_file_path": "", "macro_sql": code, "depends_on": {"macros": []},
            "description": "", "meta": {}, "arguments": [],
        }
        for name, code in macros.items()
    }  # fmt: skip
    manifest.write_bytes(_with_macros(manifest, entries))


def remove_macros(manifest: Path, package: str, names: Collection[str]) -> None:
    """Rewrites a manifest as if a package lacked these macros. What called one now calls dbt's macro of that name."""
    content = _with_macros(manifest, {f"macro.{package}.{name}": None for name in names})
    for name in names:
        content = content.replace(f'"macro.{package}.{name}"'.encode(), f'"macro.dbt.{name}"'.encode())
    manifest.write_bytes(content)


def _with_macros(manifest: Path, changes: Mapping[str, object]) -> bytes:
    parts = decode_file(manifest, str(manifest), dict[str, msgspec.Raw])
    macros = {**msgspec.json.decode(parts.get("macros", b"{}"), type=dict[str, msgspec.Raw]), **changes}
    return msgspec.json.encode({**parts, "macros": {id_: one for id_, one in macros.items() if one is not None}})


def with_places_of(manifest: Path, production: Path, but_for: Collection[str]) -> bytes:
    """Gives a manifest in which each node's table is the one that production has, except for some nodes."""
    parts, theirs = decode_file(manifest, str(manifest), dict[str, msgspec.Raw]), written_by(production, "The baseline")
    nodes = msgspec.json.decode(parts["nodes"], type=dict[str, dict[str, Any]])
    for id_ in (nodes.keys() & theirs.keys()).difference(but_for):
        nodes[id_] |= {part: getattr(theirs[id_], part) for part in ("database", "schema", "alias", "relation_name")}
    return msgspec.json.encode({**parts, "nodes": nodes})


def executed_in(results: Path) -> tuple[Executed, ...]:
    return decode_file(results, str(results), _Results).results
