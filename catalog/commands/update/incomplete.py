"""Recognises a catalog.json for which dbt could not read every table. It must not replace a complete one."""

from dataclasses import replace

from catalog.read.dbt.outline import outline
from catalog.read.inputs.folders import Artifacts


def has_catalog_errors(artifacts: Artifacts) -> bool:
    return bool(artifacts.catalog and outline(artifacts.catalog).errors)


def unread_tables(artifacts: Artifacts, stored: Artifacts) -> set[str]:
    """Gives the tables that are still in the project, and that only the stored catalog.json lists."""
    if not (artifacts.catalog and stored.catalog):
        return set()
    return (outline(stored.catalog).ids & outline(artifacts.manifest).ids) - outline(artifacts.catalog).ids


def with_stored_columns(artifacts: Artifacts, stored: Artifacts) -> Artifacts:
    """Gives a run the stored catalog.json, except for the models that have been edited since it was made."""
    changed = outline(artifacts.manifest).changed_since(outline(stored.manifest))
    return replace(artifacts, catalog=stored.catalog, changed_since_catalog=changed)
