"""Layers: the few stages that data passes through, from raw to what people use."""

from collections.abc import Mapping
from fnmatch import fnmatchcase
from functools import cache
from statistics import fmean

from catalog.model.catalog import Catalog
from catalog.model.kinds import KINDS
from catalog.model.layers import ASIDE, OTHER, stage_of
from catalog.read.layer_inference import infer_layers, schema_of
from catalog.support.frozen import replace
from catalog.support.reporter import Reporter

_LAYERS_OF_KINDS = [traits.layer for traits in KINDS.values() if traits.layer]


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
        layers = infer_layers(catalog)
        order = _in_order_of_flow(catalog, layers)
    changed = catalog.with_nodes(replace(catalog.nodes[id_], layer=layer) for id_, layer in layers.items())
    return replace(changed, layers=tuple(order))


def _configured(catalog: Catalog, configured: Mapping[str, tuple[str, ...]]) -> dict[str, str]:
    """Assigns the configured layers. The longest folder that fits wins, and any folder wins over a schema."""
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
            node.traits.layer if node.is_loaded else node.folder.lower(), schema_of(node), node.traits.layer or OTHER
        )
        for node in catalog.tables()
    }


def _in_order_of_flow(catalog: Catalog, layers: Mapping[str, str]) -> list[str]:
    """Orders the layers by how far downstream their tables lie. Those with usual names keep their usual order."""
    depths: dict[str, int] = {}
    by_layer: dict[str, list[int]] = {}
    for id_ in catalog.graph.order:
        node = catalog.nodes[id_]
        depth = depths[id_] = max((depths.get(parent, 0) + 1 for parent in node.parents), default=0)
        if id_ in layers:
            by_layer.setdefault(layers[id_], []).append(depth)
    order = sorted(
        by_layer, key=lambda name: (name in ASIDE, name != "sources", name != "seeds", fmean(by_layer[name]), name)
    )
    usual = iter(sorted((name for name in order if stage_of(name) is not None), key=lambda name: stage_of(name) or 0))
    return [name if stage_of(name) is None else next(usual) for name in order]
