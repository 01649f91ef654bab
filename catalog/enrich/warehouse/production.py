"""Artifacts from a CI run name CI's databases and schemas. Readers want production's."""

from functools import partial

from catalog.enrich.warehouse.names import quoted_name, stored_parts, unquoted_spelling
from catalog.model.nodes import Relation
from catalog.settings.warehouse import NameRules, WarehouseSettings
from catalog.support.frozen import replace


class ProductionNames:
    def __init__(self, settings: WarehouseSettings) -> None:
        self._has_rules = bool(settings.databases or settings.schemas)
        self._databases = NameRules(settings.databases)
        self._schemas = NameRules(settings.schemas)

    def relation(self, relation: Relation, adapter: str) -> Relation:
        if not self._has_rules:
            return relation
        old_database, old_schema, name = stored_parts(relation, adapter)
        spell = partial(unquoted_spelling, adapter=adapter)
        database, schema = self._databases.rename(old_database, spell), self._schemas.rename(old_schema, spell)
        if (database, schema) == (old_database, old_schema):
            return relation
        quoted = quoted_name(database, schema, name, adapter, like=relation.quoted)
        # The rows and size were those of CI's copy.
        return replace(
            relation, database=database, schema=schema, name=name, quoted=quoted, row_count=None, size_bytes=None
        )
