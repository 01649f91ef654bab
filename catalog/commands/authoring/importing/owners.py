"""Reads and writes the owner that a node's own YAML entry names."""

import re

from catalog.commands.authoring.editor import Keys, NotWrittenError
from catalog.commands.authoring.entries import Entry, Properties, version_of
from catalog.commands.authoring.templates import escaped, rendered
from catalog.model.nodes import Node

_FIRST_WITH_CONFIG_META = (1, 10)


def own_owner(properties: Properties, node: Node, key: str) -> str:
    """Gives the name in the node's entry. Empty where the owner comes from elsewhere, such as a group."""
    entry = properties.find(node)
    for holder in filter(None, (version_of(entry, node), entry)) if entry else ():
        owner = holder.get(*map(str, _place(properties, holder, node, key)))
        if isinstance(owner, list):
            raise NotWrittenError("YAML gives a list of owners, which one cell cannot replace")
        if owner:
            if (name := rendered(str(owner))) is None:
                raise NotWrittenError("Jinja works out the name, which an import would replace")
            return name
    return ""


def write_owner(properties: Properties, node: Node, key: str, name: str, versions_alike: set[str]) -> str:
    """Writes the name, and says where."""
    if node.code and re.search(rf"""\bmeta\s*=[^)]*["']{re.escape(key)}["']""", node.code.source):
        raise NotWrittenError(f"`config` in {node.path} names the owner, and overrides YAML")
    entry = holder = properties.find_or_add(node)
    if version := version_of(entry, node):
        is_for_all = {v for v, _ in entry.listed("versions", by="v")} <= versions_alike
        if version.get("config", "meta", key) or not is_for_all:
            if entry.get("meta"):
                raise NotWrittenError("its versions share one `meta`, so give all of them the same owner")
            holder = version
    place = _place(properties, holder, node, key)
    address = holder.get(*map(str, place[:-1]), "email") if place[-1] == "name" else None
    holder.set(place, escaped(name), after="description" if holder.get("description") else "name")
    return entry.file.label + (f", where the address beside it is still {address}" if address else "")


def _place(properties: Properties, holder: Entry, node: Node, key: str) -> Keys:
    if node.traits.is_dashboard:
        return "owner", "name"
    # dbt refuses an entry that has `meta` both on its own and under `config`.
    is_too_old = not node.traits.is_built and properties.project.release < _FIRST_WITH_CONFIG_META
    is_bare = not holder.get("config", "meta") and (holder.get("meta") or is_too_old)
    keys = ("meta", key) if is_bare else ("config", "meta", key)
    return (*keys, "name") if isinstance(holder.get(*keys), dict) else keys
