"""What the author edited: source, macros, configuration and a source's place."""

import ast
import re
from collections.abc import Mapping
from functools import cache, cached_property

from catalog.commands.diff.project_files import changed_variables, own_folder, variables
from catalog.commands.diff.template import OF_THE_RUN, VARIABLE, Template
from catalog.commands.diff.tokens import config_arguments, same_template
from catalog.model.catalog import Catalog
from catalog.model.nodes import Node, Relation
from catalog.model.tests import Test
from catalog.support.frozen import Frozen

_COSMETIC = frozenset({"description", "docs", "enabled", "group", "meta", "persist_docs", "tags"})
WRITING_OPTIONS = frozenset({
    "pre_hook", "post_hook", "sql_header", "unique_key", "incremental_strategy", "incremental_predicates",
    "merge_update_columns", "merge_exclude_columns", "event_time", "begin", "lookback", "batch_size",
    "strategy", "updated_at", "check_cols", "hard_deletes", "invalidate_hard_deletes",
})  # fmt: skip
"""The options that change what ends up in a table without changing its query."""
SEED_OPTIONS = frozenset({"column_types", "delimiter"})
"""The options that change what is loaded from a seed's file."""
_PARTS = ("database", "schema", "identifier")
_JINJA = re.compile(r"\{[{%].*[%}]\}", re.DOTALL)


class Edit(Frozen, frozen=True):
    source: bool = False
    """The node's own code, or a seed's data."""
    macros: tuple[str, ...] = ()
    """The ids of edited macros that it calls, directly or through others."""
    options: tuple[str, ...] = ()
    """The names of the configuration that differs."""
    is_repointed: bool = False
    """It is a source that now points at another table."""
    variables: bool = False
    """dbt_project.yml gives it other `vars`, and one side has no compiled SQL to show what they do."""

    @property
    def touches_code(self) -> bool:
        return self.source or bool(self.macros) or self.is_repointed or self.variables


class Edits:
    def __init__(self, old: Catalog, new: Catalog) -> None:
        self._old, self._new = old, new
        self._variables = cache(variables)
        self._macros = {
            id_
            for id_, macro in new.macro_sources.items()
            if id_ in old.macro_sources and not same_template(old.macro_sources[id_].sql, macro.sql)
        }

    def of(self, old: Node, new: Node) -> Edit:
        if new.is_loaded:
            return Edit(options=self._options(old, new), is_repointed=any(self._moved_parts(old, new)))
        macros = set(self.macros_of(new))
        if old.macros != new.macros and same_source(old, new):
            # A macro of the project's own has taken the place of a package's.
            macros |= {id_ for id_ in new.macros if id_ not in self._old.macro_sources and _overrides(id_, old)}
        is_edited, options = not same_source(old, new), self._options(old, new)
        return Edit(is_edited, tuple(sorted(macros)), options, variables=self._has_other_variables(old, new))

    def _has_other_variables(self, old: Node, new: Node) -> bool:
        if not old.code or not new.code or (old.code.compiled and new.code.compiled):
            return False
        if (now := self._variables(self._new.project_of(new).folder, new.package)) is None:
            return False
        template = Template(self._new, new)
        if (was := self._variables(own_folder(self._old, old, self._new), old.package)) is not None:
            return bool(template.may_read(changed_variables(was, now), now))
        values = [now.get(name) for name in template.variables_written]
        texts = [str(value) for value in values if isinstance(value, str | int) and "{{" not in str(value)]
        sql = old.code.compiled
        return bool(sql) and not all(re.search(rf"(?<!\w){re.escape(text)}(?!\w)", sql) for text in texts)

    def macros_of(self, item: Node | Test) -> list[str]:
        """Gives the edited macros that it calls, directly or through others."""
        return sorted(self._macros.intersection(self._new.macros_reached(item.macros))) if self._macros else []

    def is_surely_repointed(self, old: Node, new: Node) -> bool:
        """Tells whether the author moved a source, and its other place cannot be due to the target alone."""
        parts = self._moved_parts(old, new)
        is_stated = any(part == "identifier" or part in new.unrendered_config for part in parts)
        return is_stated or (bool(parts) and not self._target_moves)

    def _moved_parts(self, old: Node, new: Node) -> list[str]:
        if not old.relation or not new.relation:
            return []
        moved = []
        for part, was, now in zip(_PARTS, _place(old.relation), _place(new.relation), strict=True):
            if was == now:
                continue
            if part in old.unrendered_config and part in new.unrendered_config:
                is_moved = _is_edited(old.unrendered_config[part], new.unrendered_config[part])
            elif part == "database" and "schema" in old.unrendered_config and "schema" in new.unrendered_config:
                is_moved = part in old.unrendered_config or part in new.unrendered_config
            else:
                is_moved = not any(was.replace(before, after) == now for before, after in self._target_moves)
            moved += [part] * is_moved
        return moved

    @cached_property
    def _target_moves(self) -> set[tuple[str, str]]:
        """(old, new) for the databases and schemas of models, where the two runs differ."""
        return {
            (was, now)
            for node in self._new.tables()
            if node.traits.is_built and node.relation and (old := self._old.nodes.get(node.id)) and old.relation
            if all(old.config.get(part) == node.config.get(part) for part in _PARTS[:2])
            for was, now in zip(_place(old.relation)[:2], _place(node.relation)[:2], strict=True)
            if was != now
        }

    def _options(self, old: Node, new: Node) -> tuple[str, ...]:
        """Finds the options that differ, except where unedited Jinja gave each target or run its own value."""
        was, now = _keyed(old.config), _keyed(new.config)
        names = sorted(name for name in {*was, *now} - _COSMETIC if was.get(name) != now.get(name))
        if not names:
            return ()
        # dbt records the arguments of a config() call already rendered, so those are read from the code.
        old_call, new_call = (config_arguments(node.code.source if node.code else "") for node in (old, new))
        old_written, new_written = _keyed(old.unrendered_config), _keyed(new.unrendered_config)

        def is_edited(name: str) -> bool:
            if name not in old_call and name not in new_call:
                return not (old_written or new_written) or _is_edited(old_written.get(name), new_written.get(name))
            if old_call.get(name) != new_call.get(name) or _is_variable(new_call[name]):
                return True
            return not OF_THE_RUN.search(new_call[name]) and not Template(self._new, new).depends_on_run

        return tuple(filter(is_edited, names))


def same_source(old: Node, new: Node) -> bool:
    if new.traits.is_file:
        return old.checksum == new.checksum
    if not old.code or not new.code or not (old.code.source and new.code.source):
        return True
    if new.code.language == "python":
        return old.code.source == new.code.source or _python_tree(old.code.source) == _python_tree(new.code.source)
    return same_template(old.code.source, new.code.source)


def _python_tree(source: str) -> str:
    try:
        return ast.dump(ast.parse(source))
    except (SyntaxError, ValueError, RecursionError):
        return source


def _overrides(macro_id: str, old: Node) -> bool:
    return any(id_.rpartition(".")[2] == macro_id.rpartition(".")[2] for id_ in old.macros)


def _is_edited(old_written: object, new_written: object) -> bool:
    """Tells whether a value that came out differently was changed by the author, directly or through a `var`."""
    jinja = _JINJA.search(str(new_written))
    return old_written != new_written or bool(jinja and _is_variable(jinja[0]))


def _is_variable(jinja: str) -> bool:
    return bool(VARIABLE.search(jinja)) and not OF_THE_RUN.search(jinja)


def _keyed(config: Mapping[str, object]) -> dict[str, object]:
    return {name.replace("-", "_"): value for name, value in config.items()}


def _place(relation: Relation) -> tuple[str, ...]:
    return tuple(part.casefold() for part in (relation.database, relation.schema, relation.name))
