"""Refuses a build that would put one of its tables in production. guarded_project.py checks the SQL as it runs."""

from collections.abc import Collection, Mapping
from operator import attrgetter

from catalog.read.dbt.builds import Written
from catalog.read.inputs.user_dbt import Dbt
from catalog.support.errors import CatalogError
from catalog.support.wording import listed, printable

_MODELS = ("model", "seed")
_asked_place = attrgetter("database", "schema", "alias")


def fixed_snapshots(selected: Collection[str], new: Mapping[str, Written], old: Mapping[str, Written]) -> list[str]:
    """Finds the snapshots that are written to the same place on every target, or may be."""
    places = {one.place for one in old.values() if one.has_table}
    return [
        id_
        for id_ in selected
        if (one := new.get(id_)) and one.resource_type == "snapshot"
        if one.place in places or (one.config.target_schema and (id_ not in old or old[id_].place[:2] == one.place[:2]))
    ]


def is_productions_target(new: Mapping[str, Written], old: Mapping[str, Written]) -> bool:
    """Tells whether this target puts every model where production has it, apart from those that the author moved."""
    unmoved = _unmoved(new, old)
    models = sum(one.resource_type in _MODELS and one.has_table and id_ in new for id_, one in old.items())
    # If most models are configured for another place, their configuration depends on the target.
    return 2 * len(unmoved) > models and all(was.place == now.place for was, now in unmoved)


def in_production(
    selected: Collection[str], new: Mapping[str, Written], old: Mapping[str, Written], *, stores_failures: bool = False
) -> list[Written]:
    """Finds the tables that would get one of production's names or files, or be added to one of its schemas."""
    places = {one.place for one in old.values() if one.has_table}
    schemas = production_schemas(new, old)
    files = {one.files for one in old.values()} - {""}
    nodes = (new[id_] for id_ in selected if id_ in new and new[id_].resource_type != "source")
    tables = (one for one in nodes if one.has_table or (stores_failures and one.resource_type == "test"))
    return [one for one in tables if one.place in places or one.place[:2] in schemas or one.files in files]


def production_schemas(new: Mapping[str, Written], old: Mapping[str, Written]) -> set[tuple[str, ...]]:
    """Gives the (database, schema) pairs in which this target must not create a table."""
    # Some targets share production's schemas, and keep apart by a prefix on each table's name.
    unmoved = _unmoved(new, old)
    if any(was.place[2] != now.place[2] for was, now in unmoved):
        return {now.place[:2] for was, now in unmoved if was.place == now.place}
    return {one.place[:2] for one in old.values() if one.has_table and one.resource_type in _MODELS}


def _unmoved(new: Mapping[str, Written], old: Mapping[str, Written]) -> list[tuple[Written, Written]]:
    """Pairs the old and new versions of the models whose configuration asks for the same place on both sides."""
    pairs = ((old[id_], now) for id_, now in new.items() if id_ in old and now.resource_type in _MODELS)
    return [
        (was, now)
        for was, now in pairs
        if was.has_table and now.has_table and _asked_place(was.config) == _asked_place(now.config)
    ]


def hook_refusal(nodes: Collection[Written]) -> CatalogError:
    names = listed(sorted(printable(one.name) for one in nodes), 5)
    return CatalogError(
        f"Nothing was built, because a hook of {names} sends SQL with "
        "`adapter.execute`, `adapter.add_query` or `dbt.statement`, and a review cannot check that such SQL leaves "
        "production alone. Use `run_query` in the hook's macro, or leave the model out with `-- --exclude NAME`."
    )


def _name(table: Written) -> str:
    return ".".join(filter(None, table.place))


def refusal(tables: Collection[Written], is_whole_target: bool, dbt: Dbt, tried: Collection[str]) -> CatalogError:
    """Says what would be written, and which target to pass. `tried` are the targets known to be production's."""
    names = listed(sorted(printable(_name(one)) for one in tables), 5) or "this target is production's"
    if is_whole_target:
        others = _targets(dbt, tried)
        example = next((name for name in others if name.casefold() == "ci"), others[0] if others else "ci")
        advice = f"Pass a target with a schema of its own, such as `--target {printable(example)}`."
        advice += f" The profile also has {listed(list(map(printable, others)), 6)}." if others[1:] else ""
    else:
        advice = (
            "This target builds those tables where production has them. Pass another `--target`, make "
            "their schema or location depend on the target, or leave them out with `-- --exclude NAME`."
        )
    return CatalogError(f"Nothing was built, because dbt would write to production: {names}. {advice}")


def _targets(dbt: Dbt, tried: Collection[str]) -> list[str]:
    """Names the profile's other targets."""
    profile = dbt.read_profile()
    used = {*tried, *([] if {"--target", "-t"} & set(dbt.arguments) else [profile.default_target])}
    return [name for name in profile.targets if name not in used]
