"""Works out each model's layer where none are configured: from its folders, its schema, its name and the graph."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import TypeVar

from catalog.model.catalog import Catalog
from catalog.model.layers import ASIDE, OTHER, TOOLING, Stage, stage_of
from catalog.model.nodes import Node

Key = TypeVar("Key", bound=Hashable)

_MOST_LAYERS = 8
_FEWEST_TO_SPLIT = 5
_PREFIXES = {
    "raw": "raw", "bronze": "bronze", "silver": "silver", "gold": "gold",
    **dict.fromkeys(("base", "src", "stg", "staging"), "staging"),
    **dict.fromkeys(("int", "itm", "intermediate"), "intermediate"),
    **dict.fromkeys(("dim", "fct", "fact", "mart", "obt", "agg"), "marts"),
    **dict.fromkeys(("rpt", "report"), "reporting"),
}  # fmt: skip
_FIRST_WORD = re.compile(r"[a-z]+(?=[_.]|$)")
_HELPER_STAGES = (Stage.STAGING, Stage.INTERMEDIATE)
_NOT_LAYER_NAMES = frozenset({"", "tmp", "temp", "util", "utils", "utilities", "helpers"})
_TOOLING_PACKAGES = frozenset({
    "elementary", "dbt_artifacts", "dbt_project_evaluator", "re_data", "dbt_snowflake_monitoring", "snowflake_spend",
    "dbt_bigquery_monitoring", "logging", "dbt_dataquality", "dq_tools", "dbt_observability", "fivetran_log",
})  # fmt: skip


def infer_layers(catalog: Catalog) -> dict[str, str]:
    """Gives each table's layer by its id."""
    layers = {node.id: TOOLING if _is_tooling(catalog, node) else node.traits.layer for node in catalog.tables()}
    models = [node for node in catalog.tables() if not layers[node.id]]
    found: dict[str, str] = {}
    for members in _grouped(models, lambda model: model.project).values():
        found |= _Project(catalog, members).layers()
    sizes = Counter(layer for layer in found.values() if layer not in ASIDE)
    if len(sizes) > _MOST_LAYERS:
        kept = sorted(sizes, key=lambda name: (stage_of(name) is None, -sizes[name], name))[: _MOST_LAYERS - 1]
        found = {id_: layer if layer in kept else OTHER for id_, layer in found.items()}
    return layers | found


class _Project:
    """Infers one project's layers: from the usual names of folders and schemas, then prefixes, then the graph."""

    def __init__(self, catalog: Catalog, models: list[Node]) -> None:
        self._catalog = catalog
        self._root = catalog.project_of(models[0]).root_package
        self._models = models

    def layers(self) -> dict[str, str]:
        placed = self._by_folder()
        if not any(model.id in placed for model in self._models if model.package == self._root):
            placed = self._by_usual_schema() | placed
        spellings = _spellings(placed.values())
        for model in self._models:
            if (layer := _by_prefix(model)) and self._overrules(layer, placed.get(model.id), [model]):
                placed[model.id] = spellings.get(stage_of(layer), layer)
        if not placed and (by_schema := self._by_any_schema()):
            placed = by_schema
        rest = self._by_place(placed)
        spellings = _spellings(placed.values())
        rest = {id_: spellings.get(stage_of(layer), layer) for id_, layer in rest.items()}
        return placed | rest

    def _by_folder(self) -> dict[str, str]:
        """A layer's folder may lie inside a domain's, as in `finance/staging`."""
        placed: dict[str, str] = {}
        for models in _grouped(self._models, lambda model: (model.package, model.folder)).values():
            layer = ""
            for folder in _folders(models[0]):
                if stage_of(folder) is not None and self._overrules(folder, layer, models):
                    layer = folder
            placed |= {model.id: layer for model in models if layer}
        return placed

    def _overrules(self, layer: str, around: str | None, models: list[Node]) -> bool:
        """Tells whether an inner folder or a prefix wins over the outer folder, as `marts/intermediate` should."""
        if not around:
            return True
        is_step = stage_of(layer) in _HELPER_STAGES and (stage_of(around) or 0) > Stage.INTERMEDIATE
        return is_step and any(map(self._feeds_a_table, models))

    def _by_usual_schema(self) -> dict[str, str]:
        placed = {model.id: schema_of(model) for model in self._models if stage_of(schema_of(model)) is not None}
        return placed if len(_spellings(placed.values())) > 1 else {}

    def _by_any_schema(self) -> dict[str, str]:
        """Takes schemas for layers where nothing else tells the models apart."""
        placed = {model.id: schema_of(model) for model in self._models if schema_of(model)}
        return placed if len(set(placed.values())) > 1 and len(set(map(_area, self._models))) == 1 else {}

    def _by_place(self, placed: Mapping[str, str]) -> dict[str, str]:
        """Places the rest. A top folder is a layer of the project's own naming, unless folders are domains."""
        areas = _grouped(self._models, _area)
        are_domains = self._are_tops_domains(areas, placed)
        layers: dict[str, str] = {}
        for (package, top), models in areas.items():
            rest = [model for model in models if model.id not in placed]
            is_domain = (
                are_domains or len(rest) < len(models) or top.lower() in _NOT_LAYER_NAMES or package != self._root
            )
            if rest and all(model.is_stub for model in rest):
                layers |= {model.id: package for model in rest}
            elif placed and self._is_unconnected(models):
                layers |= {model.id: OTHER for model in rest}
            elif (placed and is_domain) or (len(areas) == 1 and len(rest) >= _FEWEST_TO_SPLIT):
                for neighbours in _grouped(rest, lambda model: model.folder).values():
                    layers |= self._by_position(neighbours)
            else:
                layers |= {model.id: top or ("models" if package == self._root else package) for model in rest}
        return layers

    def _are_tops_domains(self, areas: Mapping[tuple[str, str], list[Node]], placed: Mapping[str, str]) -> bool:
        """Tells whether no top folder is named as a layer, while one holds several layers."""
        tops = {top: models for (package, top), models in areas.items() if top and package == self._root}
        held = ({placed[model.id] for model in models if model.id in placed} for models in tops.values())
        return all(stage_of(top) is None for top in tops) and any(len(layers) > 1 for layers in held)

    def _by_position(self, models: list[Node]) -> dict[str, str]:
        """Places the models of one folder. One that feeds others is still a mart if its folder also has a leaf."""
        has_leaf = any(map(self._is_leaf, models))

        def layer(model: Node) -> str:
            parents = [self._catalog.nodes[parent] for parent in model.parents]
            if not parents and not self._catalog.graph.children(model.id):
                return OTHER
            if self._is_leaf(model):
                return "marts"
            if not any(parent.is_derived for parent in parents):
                return "staging"
            return "marts" if has_leaf and model.materialized != "ephemeral" else "intermediate"

        return {model.id: layer(model) for model in models}

    def _is_unconnected(self, models: list[Node]) -> bool:
        """Tells whether no data of the warehouse enters or leaves some models."""
        ids = {model.id for model in models}
        touched = {id_ for model in models for id_ in (*model.parents, *self._catalog.graph.children(model.id))}
        return all(self._catalog.nodes[id_].traits.is_file for id_ in touched - ids)

    def _readers(self, model: Node) -> list[Node]:
        return [self._catalog.nodes[child] for child in self._catalog.graph.children(model.id)]

    def _feeds_a_table(self, model: Node) -> bool:
        return any(reader.is_table for reader in self._readers(model))

    def _is_leaf(self, model: Node) -> bool:
        return not self._feeds_a_table(model) or any(reader.traits.is_consumer for reader in self._readers(model))


def _is_tooling(catalog: Catalog, node: Node) -> bool:
    return node.package in _TOOLING_PACKAGES and catalog.is_installed(node)


def _grouped(models: Iterable[Node], key: Callable[[Node], Key]) -> dict[Key, list[Node]]:
    groups = defaultdict[Key, list[Node]](list)
    for model in models:
        groups[key(model)].append(model)
    return groups


def _spellings(layers: Iterable[str]) -> dict[Stage | None, str]:
    """Gives the project's commonest name for each stage."""
    ranked = sorted(Counter(layers).items(), key=lambda pair: (pair[1], pair[0]))
    return {stage_of(name): name for name, _ in ranked if stage_of(name) is not None}


def _by_prefix(model: Node) -> str:
    word = _FIRST_WORD.match(model.name.lower())
    return _PREFIXES.get(word[0], "") if word else ""


def schema_of(model: Node) -> str:
    return model.relation.schema.lower() if model.relation else ""


def _folders(model: Node) -> list[str]:
    """Lists a model's folders below the project's `models` folder."""
    return [folder for folder in model.path.split("/")[1:-1] if folder.strip(". ")]


def _area(model: Node) -> tuple[str, str]:
    return model.package, next(iter(_folders(model)), "")
