"""Gives a manifest from `dbt parse` the compiled SQL of an earlier one, unless an edit may have changed that SQL."""

import re
from pathlib import Path
from typing import Any

import msgspec

from catalog.read.dbt.decoding import decode_file
from catalog.support.lexer import JINJA_STRING, jinja_pieces

_Entry = dict[str, Any]
_FROM_COMPILING = ("compiled", "compiled_code", "compiled_path", "extra_ctes", "extra_ctes_injected", "depends_on")
_SHAPES_SQL = ("checksum", "relation_name", "raw_code", "macro_sql", "version", "latest_version")
_ONLY_DESCRIBES = (
    "description", "meta", "tags", "docs", "group", "access", "persist_docs", "freshness", "loaded_at_field",
)  # fmt: skip
_READS_YAML = re.compile(r"(?<![\w.])(graph\b|model\b(?!\.(name|package_name)\b)|config\s*\.)")
"""The names through which Jinja can read a description, a tag or `meta`. dbt_utils reads the name for warnings."""
_STRING = re.compile(JINJA_STRING, re.DOTALL)


def add_compiled_sql(parsed: Path, earlier: Path) -> bool:
    """Rewrites `parsed`. False if dbt has to compile again, as when YAML adds, moves or configures a table."""
    new, old = (decode_file(path, str(path), dict[str, Any]) for path in (parsed, earlier))
    if _what_shapes_sql(new) != _what_shapes_sql(old) or _has_sql_from_yaml(old):
        return False
    for id_, node in new["nodes"].items():
        if (before := old["nodes"].get(id_)) and _shape_of(before) == _shape_of(node):
            node |= {key: before[key] for key in _FROM_COMPILING if key in before}
    parsed.write_bytes(msgspec.json.encode(new))
    return True


def _what_shapes_sql(manifest: _Entry) -> dict[str, object]:
    """Leaves out tests, which have no columns and no lineage."""
    entries = (item for section in ("nodes", "sources", "macros") for item in (manifest.get(section) or {}).items())
    return {id_: _shape_of(entry) for id_, entry in entries if not id_.startswith("test.")}


def _has_sql_from_yaml(manifest: _Entry) -> bool:
    """Tells whether a model, or a macro that it calls, may write SQL from YAML, as one that masks columns does."""
    macros = manifest.get("macros") or {}
    # dbt's own macros, such as `is_incremental`, read only how a table is built.
    built_in = ("macro.dbt.", f"macro.dbt_{manifest['metadata'].get('adapter_type')}.")
    pending = [node for id_, node in manifest["nodes"].items() if id_.startswith(("model.", "snapshot."))]
    reached: set[str] = set()
    while pending:
        entry = pending.pop()
        if _reads_yaml(entry.get("raw_code") or entry.get("macro_sql") or ""):
            return True
        called = set((entry.get("depends_on") or {}).get("macros") or ()) - reached
        reached |= called
        pending += [macros[id_] for id_ in called if id_ in macros and not id_.startswith(built_in)]
    return False


def _reads_yaml(code: str) -> bool:
    pieces = jinja_pieces(code) if _READS_YAML.search(code) else ()
    tags = (text for kind, text in pieces if kind in ("expression", "statement"))
    return any(_READS_YAML.search(_STRING.sub("''", tag)) for tag in tags)


def _shape_of(entry: _Entry) -> object:
    config = {key: value for key, value in (entry.get("config") or {}).items() if key not in _ONLY_DESCRIBES}
    parents = set((entry.get("depends_on") or {}).get("nodes") or ())
    return [entry.get(key) for key in _SHAPES_SQL], config, parents
