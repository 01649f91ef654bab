"""What changed in metrics and semantic models."""

from collections.abc import Iterator

from catalog.commands.diff.changes import Change, change_to, label
from catalog.commands.diff.excerpts import Excerpts
from catalog.commands.diff.names import quoted_list
from catalog.commands.diff.reach import Reach
from catalog.commands.diff.tokens import template_keys
from catalog.model.catalog import Catalog
from catalog.model.details import MetricDetails, SavedQueryDetails, SemanticModelDetails
from catalog.model.nodes import Node


def semantic_changes(old: Catalog, new: Catalog, reach: Reach, excerpts: Excerpts) -> Iterator[Change]:
    for was in old.nodes.values():
        now = new.nodes.get(was.id)
        if now and was.traits.is_metric and _keys(_metric(was)) != _keys(_metric(now)):
            before, after = excerpts.texts(*(_metric(one, with_inputs=False) for one in (was, now)))
            before, after = (before, after) if before or after else excerpts.texts(_metric(was), _metric(now))
            affected = tuple(one for one in reach.downstream([now]) if one.id != now.id)
            text = "The metric's definition changed."
            yield change_to(now, "metric_changed", text, affected, before=before, after=after, is_sql=True)
        elif isinstance(was.details, SemanticModelDetails):
            yield from _semantic_model(was, now, new, reach, excerpts)


def _metric(node: Node, with_inputs: bool = True) -> list[str]:
    details = node.details
    if not isinstance(details, MetricDetails):
        return []
    own = [details.type, details.definition, *(f"where {one}" for one in details.filters)]
    own += (note.line for note in details.notes)
    return [*own, *(sql for _, sql in details.expressions)] if with_inputs else own


def _keys(texts: list[str]) -> list[tuple[str, ...]]:
    return sorted(map(template_keys, texts))


def _semantic_model(was: Node, now: Node | None, new: Catalog, reach: Reach, excerpts: Excerpts) -> Iterator[Change]:
    """Reports its dimensions and entities. A change to a measure is one to the metrics that use it."""
    before, after = _fields(was), _fields(now)
    names = [name for name, text in before.items() if _keys([text]) != _keys([after.get(name, "")])]
    if not names:
        return
    needed = {node.id: _needed(node, was, new) for node in new.nodes.values()}
    users = [new.nodes[id_] for id_, fields in needed.items() if not fields.isdisjoint(names)]
    broken = [node for node in users if needed[node.id] - after.keys()]
    removed = [name for name in names if name not in after]
    parts = [("These were removed", removed), ("These are defined differently", [n for n in names if n in after])]
    text = " ".join(f"{what}: {quoted_list(found)}." for what, found in parts if found)
    old_sql, new_sql = excerpts.texts(
        [before[name] for name in names], [after[name] for name in names if name in after]
    )
    yield change_to(
        now or was, "semantic_model_changed", text, reach.downstream(users), map(label, broken),
        before=old_sql, after=new_sql, is_sql=True,
    )  # fmt: skip


def _fields(node: Node | None) -> dict[str, str]:
    fields = node.details.fields if node and isinstance(node.details, SemanticModelDetails) else ()
    return {
        one.name: f"{one.name} ({one.type}): {one.expression or one.name}" for one in fields if one.role != "measure"
    }


def _needed(node: Node, model: Node, new: Catalog) -> set[str]:
    """Gives the fields of a semantic model that a metric or a saved query names."""
    named = set(node.details.named_fields if isinstance(node.details, MetricDetails | SavedQueryDetails) else ())
    own = named and named.intersection(_names(model, "dimension", "entity"))
    if not own or not named.isdisjoint(_names(model, "entity")):
        return own
    # It goes through none of this model's entities, so it may mean another's dimension of the same name.
    others = (one for one in new.nodes.values() if not named.isdisjoint(_names(one, "entity")))
    return own.difference(*(_names(one, "dimension") for one in others))


def _names(node: Node, *roles: str) -> Iterator[str]:
    fields = node.details.fields if isinstance(node.details, SemanticModelDetails) else ()
    return (one.name for one in fields if one.role in roles)
