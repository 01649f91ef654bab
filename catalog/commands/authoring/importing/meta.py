"""Reads and writes what an import keeps in `meta`: an owner, `certified` and a column's sensitive mark."""

import re
from collections.abc import Sequence

from catalog.commands.authoring.editor import Keys, NotWrittenError
from catalog.commands.authoring.entries import (
    Properties,
    YamlEntry,
    check_may_add_column,
    declared_columns,
    may_erase_comment,
    version_of,
)
from catalog.commands.authoring.jinja_text import escaped, rendered
from catalog.enrich.lineage.sensitivity import marks
from catalog.model.columns import Column
from catalog.model.nodes import Node
from catalog.support.lexer import jinja_pieces
from catalog.support.wording import listed

CERTIFIED = "certified"
_FIRST_WITH_CONFIG_META = (1, 10)
_ANSWERS = dict.fromkeys(("yes", "y", "true", "x", "1"), True) | dict.fromkeys(("no", "n", "false", "0"), False)


def answer_in(typed: str) -> bool | None:
    return _ANSWERS.get(typed.casefold())


def own_value(properties: Properties, node: Node, key: str) -> object:
    """Gives what the node's entry has for a key of `meta`, or None."""
    entry = properties.find(node)
    holders = filter(None, (version_of(entry, node), entry)) if entry else ()
    values = (holder.get(*map(str, _place(properties, holder, node, key))) for holder in holders)
    return next((value for value in values if value not in (None, "")), None)


def own_owner(properties: Properties, node: Node, key: str) -> str:
    """Gives the name in the node's entry. Empty where the owner comes from elsewhere, such as a group."""
    if isinstance(owner := own_value(properties, node, key), list):
        raise NotWrittenError("YAML gives a list of owners, which one cell cannot replace")
    if (name := rendered(str(owner or ""))) is None:
        raise NotWrittenError("the name is computed by Jinja, so make this edit in dbt")
    return name


def write_meta(properties: Properties, node: Node, key: str, value: str | bool, versions_alike: set[str]) -> str:
    """Sets a key of a node's `meta`, or a dashboard's owner, and says where."""
    if _is_set_in_code(properties, node, key):
        raise NotWrittenError(f"`config` in {node.path} sets `{key}`, and overrides YAML")
    entry = holder = properties.find_or_add(node)
    if version := version_of(entry, node):
        is_for_all = {v for v, _ in entry.listed("versions", by="v")} <= versions_alike
        if version.get("config", "meta", key) is not None or not is_for_all:
            if entry.get("meta"):
                raise NotWrittenError("its versions share one `meta`, so give all of them the same value")
            holder = version
    place = _place(properties, holder, node, key)
    address = holder.get(*map(str, place[:-1]), "email") if place[-1] == "name" else None
    spelt = escaped(value) if isinstance(value, str) else value
    holder.set(place, spelt, after="description" if holder.get("description") else "name")
    return entry.file.label + (f", where the owner's e-mail address is still {address}" if address else "")


def new_marks(properties: Properties, node: Node, column: Column, typed: str, labels: Sequence[str]) -> list[str]:
    """Gives the sensitive marks that a cell asks for and the column lacks."""
    holder = _column_entry(properties, node, column)
    meta = {**(holder.get("meta") or {}), **(holder.get("config", "meta") or {})} if holder else {}
    present = {*(marks((), meta, labels) or ()), *(column.sensitivity.labels if column.sensitivity else ())}
    if answer_in(typed) and labels:
        return [] if present else [labels[0]]
    by_word = {label.casefold(): label for label in labels}
    words = [word for word in map(str.strip, re.split(r"[,;\n]", typed.casefold())) if word]
    if answer_in(typed) is False:
        raise NotWrittenError("an import never removes a sensitive mark. Make this edit in dbt")
    if not words or not by_word.keys() >= set(words):
        raise NotWrittenError(f'"{typed}" is not a sensitive mark, so type {" or ".join(("yes", *labels))}')
    wanted = list(dict.fromkeys(map(by_word.__getitem__, words)))
    if dropped := sorted(present.difference(wanted)):
        raise NotWrittenError(f"an import never removes a sensitive mark. Remove {listed(dropped, 5)} in dbt")
    return [label for label in wanted if label not in present]


def write_marks(properties: Properties, node: Node, column: Column, labels: Sequence[str]) -> str:
    """Marks a column as sensitive, and says where."""
    if not (holder := _column_entry(properties, node, column)):
        check_may_add_column(node, column)
        new = properties.new_column(column.name, column.parent)
        if may_erase_comment(node, column):
            if not column.comment:
                raise NotWrittenError("a new entry could erase its comment in the warehouse, so describe it too")
            new["description"] = escaped(column.comment)
        entry = properties.find_or_add(node)
        holder = (version_of(entry, node) or entry).add("columns", [new])
    for label in labels:
        place = _meta_place(holder, properties.project.release < _FIRST_WITH_CONFIG_META)
        holder.set((*place, label), True, after="description" if holder.get("description") else "name")
    is_shared = node.version and "versions" not in holder.keys
    return holder.file.label + (", for every version that has the column" if is_shared else "")


def _column_entry(properties: Properties, node: Node, column: Column) -> YamlEntry | None:
    entry = properties.find(node)
    return declared_columns(entry, node).get(column.name) if entry else None


def _is_set_in_code(properties: Properties, node: Node, key: str) -> bool:
    """Tells whether `config()` sets a key of `meta`, be it in the model's own code or in a macro that it calls."""
    if not node.code:
        return False
    tags = (text for kind, text in jinja_pieces(node.code.source) if kind not in ("text", "comment"))
    code = node.code.source if node.code.language == "python" else "\n".join(tags)
    sets_meta = re.search(r"""\bmeta["']?\s*[=:,]""", code)
    if sets_meta and re.search(rf"""["']{re.escape(key)}["']\s*:|\b{re.escape(key)}\s*=""", code):
        return True
    # A macro or a variable hides the key, but then dbt has a value that none of the project's YAML gives.
    if key not in node.meta or not (sets_meta or node.macros) or own_value(properties, node, key) is not None:
        return False
    return not properties.files.project_gives(key, node.meta[key])


def _place(properties: Properties, holder: YamlEntry, node: Node, key: str) -> Keys:
    if node.traits.is_dashboard:
        return "owner", "name"
    is_too_old = not node.traits.is_built and properties.project.release < _FIRST_WITH_CONFIG_META
    keys = (*_meta_place(holder, is_too_old), key)
    return (*keys, "name") if isinstance(holder.get(*keys), dict) else keys


def _meta_place(holder: YamlEntry, is_too_old: bool) -> tuple[str, ...]:
    # dbt refuses an entry that has `meta` both on its own and under `config`.
    is_bare = not holder.get("config", "meta") and (holder.get("meta") or is_too_old)
    return ("meta",) if is_bare else ("config", "meta")
