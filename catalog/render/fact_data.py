"""The facts of every output that change with every run, in data files, so that a new run changes no page.

templates/js/runs/26-facts.js adds them to a table's page.
"""

from collections.abc import Iterator, Sequence
from typing import TypeVar

from catalog.render.facts import columns, nodes
from catalog.render.facts.fact import Fact
from catalog.render.facts.subjects import NodeSubject
from catalog.render.output import File
from catalog.render.run_data import key_of
from catalog.render.shards import sharded
from catalog.render.site import Site, per_site

S = TypeVar("S")
_BYTES_PER_FILE = 20_000


@per_site
def has_fact_data(site: Site) -> bool:
    return bool(_changing(site, nodes.IN_EVERY_OUTPUT) or _changing(site, columns.IN_EVERY_OUTPUT))


def fact_files(site: Site) -> Iterator[File]:
    if not has_fact_data(site):
        return
    of_tables, of_columns = _changing(site, nodes.IN_EVERY_OUTPUT), _changing(site, columns.IN_EVERY_OUTPUT)
    entries = []
    for node in site.catalog.tables():
        table = NodeSubject(site, node)
        by_anchor = {columns.ANCHOR.get(it): texts for it in table.columns() if (texts := _texts(of_columns, it))}
        entries.append((key_of(node.id), {"table": _texts(of_tables, table), "columns": by_anchor}))
    yield from sharded("facts", entries, _BYTES_PER_FILE)


def _changing(site: Site, facts: Sequence[Fact[S]]) -> list[Fact[S]]:
    listed = (fact for fact in facts if fact.changes_every_run and fact.is_listed_on_page)
    return [fact.published(site) for fact in listed if fact.is_available(site)]


def _texts(facts: Sequence[Fact[S]], subject: S) -> list[tuple[str, str]]:
    return [(fact.label, text) for fact in facts if (text := fact.text(subject))]
