"""What a change would break."""

from collections import Counter

from catalog.commands.answers.common import Answer, Part, Some, as_of, name_of, some, some_if_any, url_of
from catalog.commands.answers.lineage import MOST, gaps_downstream, resolve_in_graph
from catalog.commands.impact.queried import queried
from catalog.commands.impact.report import own_use_in_words, why_affected
from catalog.model.addresses import explorer_page
from catalog.model.kinds import group_of
from catalog.model.nouns import noun_of
from catalog.query.impact import Affected
from catalog.query.usage import use_in_words
from catalog.render.site import Site
from catalog.support.wording import counted

_MOST_COLUMNS = 8


class Dependant(Part, frozen=True):
    name: str
    why: str
    kind: str = ""
    """Where the list's name does not say it, as for a dataset or a visual."""
    reads_it_directly: bool = False
    is_uncertain: bool = False
    columns: Some[str] | None = None
    owner: str = ""


class Impact(Answer, frozen=True):
    name: str
    tables: Some[Dependant]
    dashboards: Some[Dependant]
    metrics: Some[Dependant]
    tests: Some[str]
    others: Some[Dependant] | None = None
    owners: Some[str] | None = None
    own_use: str = ""
    use: str = ""
    queried_downstream: Some[str] | None = None


def impact(site: Site, name: str, limit: int = MOST) -> Impact:
    node, column = resolve_in_graph(site, name)
    nodes, found = site.catalog.nodes, site.query.impacts.of(node.id, [column] if column else None)
    direct = set(site.query.children(node.id))
    if column:
        direct = {use.node_id for use in site.query.uses.by_column(node.id).get(column, ())}
    groups: dict[str, list[Affected]] = {"table": [], "dashboard": [], "metric": [], "other": []}
    for one in sorted(found.nodes, key=lambda one: (one.id not in direct, not one.certain, not one.columns)):
        groups[group_of(nodes[one.id].kind)].append(one)
    owners = Counter(nodes[one.id].owner for one in found.nodes)
    tests = sorted(found.tests, key=lambda one: (one.via != node.id, not one.certain))
    unknown = list(gaps_downstream(site, [node.id, *(one.id for one in found.nodes)]))
    if unsure := sum(not one.certain for one in found.nodes):
        unknown.append(f"Column lineage has gaps, so {counted(unsure, 'item')} may or may not be affected.")
    if node.usage is None:
        unknown.append("Queries and dashboards that were neither declared in dbt nor collected are not seen.")
    read = [one for one in queried(site.catalog, node, column or "", found.nodes) if one.id != node.id]

    def dependant(one: Affected) -> Dependant:
        return Dependant(
            name=name_of(site, one.id),
            why=why_affected(site.query, one),
            kind="" if (noun := noun_of(nodes[one.id])) in groups else noun,
            reads_it_directly=one.id in direct,
            is_uncertain=not one.certain,
            columns=some_if_any(one.columns, _MOST_COLUMNS, str),
            owner=nodes[one.id].owner,
        )

    return Impact(
        name=name_of(site, node.id, column),
        tables=some(groups["table"], limit, dependant),
        dashboards=some(groups["dashboard"], limit, dependant),
        metrics=some(groups["metric"], limit, dependant),
        tests=some(tests, limit, lambda one: site.catalog.tests[one.id].name + " (uncertain)" * (not one.certain)),
        others=some_if_any(groups["other"], limit, dependant),
        owners=some_if_any([owner for owner, _ in owners.most_common() if owner], limit, str),
        own_use=own_use_in_words(node, column or ""),
        use=use_in_words(site.catalog, node, column or ""),
        queried_downstream=some_if_any(read, limit, lambda one: f"{one.name}: {one.use}"),
        as_of=as_of(site),
        unknown=tuple(unknown),
        url=url_of(site, explorer_page(node.id, column)),
    )
