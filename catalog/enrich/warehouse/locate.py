"""Gives every table its production name, correctly quoted, and a link to it."""

from catalog.enrich.warehouse.consoles import Console, console_for
from catalog.enrich.warehouse.names import quoted_name, reads_a_file, stored_parts
from catalog.enrich.warehouse.production import ProductionNames
from catalog.model.catalog import Catalog
from catalog.settings.warehouse import WarehouseSettings
from catalog.support.frozen import replace
from catalog.support.reporter import Reporter


def add_warehouse(catalog: Catalog, settings: WarehouseSettings, reporter: Reporter) -> Catalog:
    """Gives each table its production name and its link.

    It must run after column lineage, which finds tables by the names in the compiled SQL.
    """
    consoles = _usable_consoles(catalog, settings, reporter)
    production = ProductionNames(settings)
    changed = []
    for node in catalog.tables():
        # A file has no schema to map and no console. In a link, a password in its URL would be encoded past masking.
        if node.relation is None or reads_a_file(node.relation):
            continue
        adapter = catalog.project_of(node).adapter
        relation = production.relation(node.relation, adapter)
        # dbt's own spelling, where the manifest has it, is the one known to work.
        if not relation.quoted:
            relation = replace(relation, quoted=quoted_name(*stored_parts(relation, adapter), adapter))
        if console := consoles.get(adapter):
            relation = replace(relation, url=console.url(node, relation, adapter, settings))
        if relation is not node.relation:
            changed.append(replace(node, relation=relation))
    return catalog.with_nodes(changed)


def _usable_consoles(catalog: Catalog, settings: WarehouseSettings, reporter: Reporter) -> dict[str, Console]:
    consoles = {}
    for adapter in sorted({project.adapter for project in catalog.projects.values()}):
        console = console_for(adapter, settings)
        if console and (missing := console.missing(settings)):
            options = " and ".join(f"`warehouse.{name}`" for name in missing)
            reporter.note(f"To link each table to {console.name}, set {options} in mkdocs.yml.")
        elif console:
            consoles[adapter] = console
    return consoles
