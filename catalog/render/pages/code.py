"""A node's code, and the pages that its refs and macro calls lead to."""

import re

from catalog.model.addresses import node_page
from catalog.model.details import ModelDetails, SourceDetails
from catalog.model.nodes import Node
from catalog.render.site import Site
from catalog.support.frozen import Frozen

_REFERENCE = re.compile(r"(ref|source|function)\(([^()]{0,300})\)")
_ARGUMENT = re.compile(r"""(?:(\w+)\s*=\s*)?(?:'([^']*)'|"([^"]*)"|([\d.]+))""")


class CodeListing(Frozen, frozen=True):
    title: str
    language: str
    source: str
    compiled: str
    links: dict[str, str]
    """The page for the text of each call, or for a macro's name."""


def listing_of(site: Site, node: Node) -> CodeListing | None:
    if not node.code or not node.code.source.strip():
        return None
    nodes = site.catalog.nodes
    links = {nodes[id_].name: node_page(id_) for id_ in node.macros if id_ in nodes}
    parents: dict[str, list[Node]] = {}
    for id_ in node.parents:
        parents.setdefault(nodes[id_].name, []).append(nodes[id_])
    for call in _REFERENCE.finditer(node.code.source):
        if target := _target(call[1], call[2], parents):
            links[call[0]] = node_page(target.id)
    title = "Python" if node.code.language == "python" else "SQL"
    return CodeListing(title, node.code.language, node.code.source, node.code.compiled, links)


def _target(function: str, arguments: str, parents: dict[str, list[Node]]) -> Node | None:
    """The one parent that a call names. None if its arguments are computed, or fit several."""
    given = [(match[1], match[2] or match[3] or match[4] or "") for match in _ARGUMENT.finditer(arguments)]
    version = next((value for key, value in given if key in ("v", "version")), "")
    names = [value for key, value in given if key not in ("v", "version")]
    fitting = []
    for parent in parents.get(names[-1], ()) if names else ():
        details = parent.details
        if isinstance(details, SourceDetails):
            fits = function == "source" and details.source_name == names[0]
        else:
            fits = function != "source" and (len(names) == 1 or parent.package == names[0])
            if isinstance(details, ModelDetails) and details.version:
                fits = fits and details.version == (version or details.latest_version)
        if fits:
            fitting.append(parent)
    return fitting[0] if len(fitting) == 1 else None
