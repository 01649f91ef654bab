"""Layers: the few stages that data passes through, from raw to what people use."""

import re
from collections import Counter
from collections.abc import Mapping
from fnmatch import fnmatchcase
from functools import cache
from statistics import fmean

from catalog.model.catalog import Catalog
from catalog.model.kinds import KINDS
from catalog.model.nodes import Node
from catalog.support.frozen import replace
from catalog.support.reporter import Reporter

OTHER = "other"
_MOST_MODEL_LAYERS = 8
_LAYERS_OF_KINDS = [traits.layer for traits in KINDS.values() if traits.layer]
_USUAL_NAMES = (
    "raw landing ingest ingestion bronze",
    "base",
    "staging stage stg prep",
    "intermediate int silver cleansed transform",
    "certified conformed curated core warehouse",
    "marts mart datamarts gold",
    "reporting reports presentation serving",
)
_RANKS = {name: rank for rank, names in enumerate(_USUAL_NAMES) for name in names.split()}


def with_layers(catalog: Catalog, configured: Mapping[str, tuple[str, ...]], reporter: Reporter) -> Catalog:
    if configured:
        layers = _configured(catalog, configured)
        used = set(layers.values())
        for name in configured:
            if name not in used:
                reporter.warn(f"No table is in the layer `{name}`. Check its folders and schemas under `layers`.")
        unconfigured = [name for name in _LAYERS_OF_KINDS if name not in configured]
        order = [name for name in dict.fromkeys([*unconfigured, *configured, OTHER]) if name in used]
    else:
        layers = _inferred(catalog)
        order = _in_order_of_flow(catalog, layers)
    changed = catalog.with_nodes(replace(catalog.nodes[id_], layer=layer) for id_, layer in layers.items())
    return replace(changed, layers=tuple(order))


def _schema(node: Node) -> str:
    return node.relation.schema.lower() if node.relation else ""


def _configured(catalog: Catalog, configured: Mapping[str, tuple[str, ...]]) -> dict[str, str]:
    """Assigns the layers that the options define.

    The longest folder that fits wins, and any folder wins over a schema.
    """
    rules = [
        (pattern.replace("\\", "/").removeprefix("./").strip("/ ").lower(), layer)
        for layer, patterns in configured.items()
        for pattern in patterns or (layer,)
    ]
    rules.sort(key=lambda rule: -rule[0].removeprefix("models/").count("/"))

    @cache
    def layer_of(folder: str, schema: str, fallback: str) -> str:
        from_top = (
            layer
            for pattern, layer in rules
            if fnmatchcase(f"{folder.partition('/')[2]}/", f"{pattern}/*") or fnmatchcase(f"{folder}/", f"{pattern}/*")
        )
        at_any_depth = (layer for pattern, layer in rules if fnmatchcase(f"{folder}/", f"*/{pattern}/*"))
        by_schema = (layer for pattern, layer in rules if fnmatchcase(schema, pattern))
        return next(from_top, "") or next(at_any_depth, "") or next(by_schema, fallback)

    # A source's file lies beside the models that read it, which says nothing about its own layer.
    return {
        node.id: layer_of(
            node.traits.layer if node.is_loaded else node.folder.lower(), _schema(node), node.traits.layer or OTHER
        )
        for node in catalog.tables()
    }


def _inferred(catalog: Catalog) -> dict[str, str]:
    layers = {node.id: node.traits.layer for node in catalog.tables() if node.traits.layer}
    by_project: dict[str, list[Node]] = {}
    for node in catalog.nodes.values():
        if node.is_table and not node.traits.layer:
            by_project.setdefault(node.project, []).append(node)
    of_models: dict[str, str] = {}
    for models in by_project.values():
        root = catalog.project_of(models[0]).root_package
        own = [model for model in models if model.package == root] or models
        of_models |= {model.id: _usual_folder(model) or model.package for model in models}
        of_models |= _by_folder_or_schema(own)
    sizes = Counter(of_models.values())
    if len(sizes) > _MOST_MODEL_LAYERS:
        kept = sorted(sizes, key=lambda name: (_rank(name) is None, -sizes[name], name))[: _MOST_MODEL_LAYERS - 1]
        of_models = {id_: layer if layer in kept else OTHER for id_, layer in of_models.items()}
    return layers | of_models


def _by_folder_or_schema(models: list[Node]) -> dict[str, str]:
    """Guesses each model's layer.

    Folders, unless only the schemas have the usual names of layers, or only they tell the models apart.
    """
    by_folder = {model.id: _usual_folder(model) or next(iter(_folders(model)), "models") for model in models}
    folders, schemas = set(by_folder.values()), {_schema(model) for model in models} - {""}
    usual_folders, usual_schemas = ({_rank(name) for name in names} - {None} for names in (folders, schemas))
    if len(schemas) > 1 and not usual_folders and (len(folders) == 1 or len(usual_schemas) > 1):
        return {model.id: _schema(model) or by_folder[model.id] for model in models}
    return by_folder


def _folders(model: Node) -> list[str]:
    """Lists a model's folders. Those below the project's `models` folder."""
    return [folder for folder in model.path.split("/")[1:-1] if folder.strip(". ")]


def _usual_folder(model: Node) -> str:
    """Finds a model's folder that is named like a layer.

    A layer's folder may lie inside a domain's, as in `finance/staging`.
    """
    return next((folder for folder in _folders(model) if _rank(folder) is not None), "")


@cache
def _rank(name: str) -> int | None:
    """The position of a usual name, also when it follows a number or a prefix, as in `01_staging` or `dev_marts`."""
    return _RANKS.get(re.split(r"[^a-z]", name.lower())[-1])


def _in_order_of_flow(catalog: Catalog, layers: Mapping[str, str]) -> list[str]:
    """Orders the layers.

    By how far downstream their tables lie. Layers with usual names keep the usual order among themselves.
    """
    depths: dict[str, int] = {}
    by_layer: dict[str, list[int]] = {}
    for id_ in catalog.graph.order:
        node = catalog.nodes[id_]
        depth = depths[id_] = max((depths.get(parent, 0) + 1 for parent in node.parents), default=0)
        if id_ in layers:
            by_layer.setdefault(layers[id_], []).append(depth)
    order = sorted(by_layer, key=lambda name: (name != "sources", name != "seeds", fmean(by_layer[name]), name))
    usual = iter(sorted((name for name in order if _rank(name) is not None), key=lambda name: _rank(name) or 0))
    return [name if _rank(name) is None else next(usual) for name in order]
