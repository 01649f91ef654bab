"""Safeguards that a change weakens: tests, marks, contracts, freshness rules, exposures and access."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from catalog.commands.diff.changes import Change, change_to
from catalog.commands.diff.columns import missing
from catalog.commands.diff.names import quoted, quoted_list
from catalog.commands.diff.tables import TableDiff, Tables
from catalog.commands.diff.tokens import template_keys
from catalog.enrich.lineage.sensitivity import marks
from catalog.model.columns import ColumnFinder
from catalog.model.details import ExposureDetails, ModelDetails, SourceDetails
from catalog.model.nodes import Node

_ACCESS = ("private", "protected", "public")


def weakened_safeguards(tables: Tables, labels: Sequence[str]) -> Iterator[Change]:
    for diff in tables.diffs.values():
        if diff.old:
            yield from _table_marks(diff.old, diff.new, labels)
            yield from _marks(diff.old, diff, labels)
            yield from _contract(diff.old, diff)
            yield from _freshness(diff.old, diff.new)
            yield from _access(diff.old, diff)
    old, new = tables.old, tables.new
    dashboards = (node for node in new.nodes.values() if node.traits.is_dashboard)
    arrived = Counter(_dashboard(node) for node in dashboards if node.id not in old.nodes)
    for node in old.nodes.values():
        if not node.traits.is_dashboard:
            continue
        if node.id not in new.nodes and arrived[_dashboard(node)]:
            arrived[_dashboard(node)] -= 1
        elif node.id not in new.nodes:
            yield change_to(
                node, "safeguard_removed", "The exposure was removed, so later changes will not be checked against it."
            )
        elif (now := new.nodes.get(node.id)) and set(now.parents) < set(node.parents):
            names = [new.nodes[id_].title for id_ in node.parents if id_ in new.nodes and id_ not in now.parents]
            text = f"The exposure no longer lists {quoted_list(names)}."
            yield from [change_to(now, "safeguard_removed", text)] if names else []


def _dashboard(node: Node) -> tuple[str, frozenset[str]]:
    """Gives its address and its parents, by which a renamed exposure is recognised."""
    return node.details.url if isinstance(node.details, ExposureDetails) else "", frozenset(node.parents)


def _table_marks(old: Node, new: Node, labels: Sequence[str]) -> Iterator[Change]:
    was, now = (marks(node.tags, node.meta, labels) for node in (old, new))
    if lost := [label for label in was or () if label not in (now or ())]:
        text = f"It is no longer marked {quoted_list(lost)}."
        yield change_to(new, "safeguard_removed", text, before=", ".join(lost))
    elif now is None and was is not None:
        yield change_to(new, "safeguard_removed", "It is now marked as not sensitive.")


def _marks(old: Node, diff: TableDiff, known: Sequence[str]) -> Iterator[Change]:
    """Reports a mark where it was deleted or set to false, and not in each column that inherited it."""
    marked = [column for column in old.columns if column.sensitivity]
    if not marked:
        return
    columns = {column.name: column for column in diff.new.columns}
    finder, removed = ColumnFinder(columns), ColumnFinder(diff.shape.removed)
    for was in marked:
        assert was.sensitivity
        now = columns.get(finder.find(diff.shape.renamed.get(was.name, was.name)) or "")
        kept = now.sensitivity.labels if now and now.sensitivity else ()
        labels = [label for label in was.sensitivity.labels if label in known and label not in kept]
        is_cleared = now is not None and not missing(labels, now.meta) and bool(missing(labels, was.meta))
        if labels and not removed.find(was.name) and (not was.sensitivity.inherited or is_cleared):
            text = f"Column {quoted(was.name)} is no longer marked {quoted_list(labels)}."
            yield change_to(diff.new, "safeguard_removed", text, column=was.name, before=", ".join(labels))


def _contract(old: Node, diff: TableDiff) -> Iterator[Change]:
    new = diff.new
    if old.has_contract and not new.has_contract:
        yield change_to(new, "safeguard_removed", "Its contract is no longer enforced.", before="contract")
    elif old.has_contract:
        kept = {(one.type, _folded(one.columns, {}), template_keys(one.expression)) for one in new.constraints}
        for one in old.constraints:
            is_kept = (one.type, _folded(one.columns, diff.shape.renamed), template_keys(one.expression)) in kept
            if not is_kept and len(missing(one.columns, diff.shape.removed)) == len(one.columns):
                on = f" on {quoted_list(one.columns)}" if one.columns else ""
                text = f"The constraint {quoted(one.type)}{on} was removed or changed."
                yield change_to(new, "safeguard_removed", text, column=", ".join(one.columns), before=one.type)


def _folded(names: tuple[str, ...], renamed: Mapping[str, str]) -> frozenset[str]:
    return frozenset(renamed.get(name, name).casefold() for name in names)


def _freshness(old: Node, new: Node) -> Iterator[Change]:
    was, now = old.details, new.details
    if not isinstance(was, SourceDetails) or not isinstance(now, SourceDetails):
        return
    limits = {
        "warn_after": (was.warn_after_seconds, now.warn_after_seconds),
        "error_after": (was.error_after_seconds, now.error_after_seconds),
    }
    parts = [
        f"`{name}` was removed" if after is None else f"`{name}` went from {before / 3600:g} to {after / 3600:g} hours"
        for name, (before, after) in limits.items()
        if before is not None and (after is None or after > before)
    ]
    is_checked = any(before is not None for before, _ in limits.values())
    if is_checked and not parts and (option := _loaded_at_option(old)) and not _loaded_at_option(new):
        parts.append(f"`{option}` was removed")
    if parts:
        text = f"Its freshness rule is weaker: {' and '.join(parts)}."
        yield change_to(new, "safeguard_removed", text, before="freshness")


def _loaded_at_option(source: Node) -> str:
    """Names the option by which dbt finds when a source was last loaded."""
    if source.config.get("loaded_at_query"):
        return "loaded_at_query"
    return "loaded_at_field" if isinstance(source.details, SourceDetails) and source.details.loaded_at_field else ""


def _access(old: Node, diff: TableDiff) -> Iterator[Change]:
    new = diff.new
    if isinstance(old.details, ModelDetails) and isinstance(new.details, ModelDetails):
        before, after = old.details.access or "protected", new.details.access or "protected"
        if before in _ACCESS and after in _ACCESS[_ACCESS.index(before) + 1 :]:
            text = f"Its access went from {quoted(before)} to {quoted(after)}."
            yield change_to(new, "access_widened", text, before=before, after=after)
    if "grants" in diff.edit.options and (granted := _grants(new) - _grants(old)):
        # The grantees are configured values, and may come from the environment.
        privileges = sorted({privilege for privilege, _ in granted})
        yield change_to(new, "access_widened", f"It grants {quoted_list(privileges)} to more roles.", before="grants")


def _grants(node: Node) -> set[tuple[str, str]]:
    grants = node.config.get("grants")
    return {
        (privilege.lstrip("+"), str(role).casefold())
        for privilege, roles in (grants.items() if isinstance(grants, Mapping) else ())
        for role in (roles if isinstance(roles, list) else [roles])
    }
