"""The dbt command that rebuilds a set of tables."""

import re
import shlex
from collections import Counter
from collections.abc import Iterable

from catalog.model.catalog import Catalog
from catalog.model.details import SavedQueryDetails

_PLAIN = re.compile(r"\w[\w-]*")
# dbt splits a selection at these, or reads them as operators. Its wildcard for one character matches them.
_SPECIAL = re.compile(r"[\s,+@:*\[\]/\\]")


def rebuild_commands(catalog: Catalog, ids: Iterable[str]) -> dict[str, str]:
    """Writes a `dbt build` command for each project that has some of these tables."""
    # What a bare name can select in `dbt build`, which also runs the exports of a saved query.
    nodes = [
        node
        for node in catalog.nodes.values()
        if node.traits.is_built or node.traits.is_select or isinstance(node.details, SavedQueryDetails)
    ]
    meanings = Counter(node.name for node in nodes if not node.version)
    meanings.update(name for name, _ in {(node.name, node.package) for node in nodes if node.version})
    # A bare name also selects a package or a top folder of that name.
    folders = {part for node in nodes for part in node.fqn[: min(2, len(node.fqn) - 1 - bool(node.version))]}
    selected: dict[str, list[str]] = {}
    for node in map(catalog.nodes.__getitem__, ids):
        if node.is_table and node.traits.is_built and not node.is_stub:
            if _PLAIN.fullmatch(node.name) and meanings[node.name] == 1 and node.name not in folders:
                selector = f"{node.name}.v{node.version}" if node.version else node.name
            else:
                selector = _SPECIAL.sub("?", ".".join(node.fqn or (node.package, node.name)))
            selected.setdefault(node.project, []).append(selector)
    return {
        project: shlex.join(["dbt", "build", "--select", *dict.fromkeys(selectors)])
        for project, selectors in sorted(selected.items())
    }
