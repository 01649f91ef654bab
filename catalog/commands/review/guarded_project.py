"""A view of the project in which dbt checks each SQL statement before it sends it, and leaves out writes to production.

dbt defers a `ref` in a hook like any other, so `delete from {{ ref('orders') }}` acts on production unless `orders` is
being built. A hook can also compute a name. Only the SQL that dbt has rendered shows what it would write to, so the
check runs inside dbt: it is the macros in sql_guard.sql.
"""

import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from catalog.commands.review.hooks import Macros
from catalog.commands.warehouse_queries import jinja_text
from catalog.read.dbt.builds import add_macros, remove_macros, written_by
from catalog.read.inputs.project_file import ProjectFile
from catalog.read.inputs.project_view import PACKAGE_LISTS, RUN_HOOKS, project_files, project_view
from catalog.read.inputs.user_dbt import Dbt
from catalog.support.errors import CatalogError

SQL_GUARD = Path(__file__).with_name("sql_guard.sql")
_FOLDER = "catalog_guard"
_CHECKED_HOOK = "{% set catalog_hook %}HOOK{% endset %}{{ catalog_run_hook(catalog_hook) }}"
_MACRO = re.compile(r"(\{% macro (\w+).*?endmacro %\})", re.DOTALL)


class GuardedProject:
    def __init__(self, dbt: Dbt, state: Path, scratch: Path) -> None:
        """`state` is the copy of production's manifest that dbt compares with and defers to."""
        self._state = state
        self._tables = {one.place for one in written_by(state, "The baseline").values() if one.has_table}
        if dbt.major_version >= 2 and any((dbt.project / name).is_file() for name in PACKAGE_LISTS):
            # dbt 2 installs missing packages as it starts, and the view needs them.
            dbt.run("parse", "--target-path", scratch / "parsed")
        self._root = (files := project_files(dbt))[0]
        self._package = str(self._root.options.get("name"))
        self.macros = Macros(files)
        self._own_macros = Macros([self._root]).names
        if "statement" in self._own_macros:
            raise CatalogError(
                "The project has its own macro `statement`, and a review needs to replace that macro to keep hooks "
                "from writing to production. Rename it, or run dbt yourself and use `catalog diff`."
            )
        self.unchecked_hooks: list[str] = []
        """Such as `shop.on-run-end`, for each hook that was taken out because its SQL cannot be checked."""
        # The view links only to what exists, and dbt's log has to outlast the view.
        with suppress(OSError):
            (dbt.project / "logs").mkdir(exist_ok=True)
        self.dbt = project_view(dbt, scratch / "guarded", self._changes)
        (self.dbt.project / _FOLDER).mkdir()
        self.protect(())

    def protect(self, schemas: Iterable[tuple[str, ...]]) -> None:
        """Protects production's tables and sources, and any name in these schemas."""
        text = macros_for([*self._tables, *((*schema, "*") for schema in schemas)])
        # dbt refuses two macros of one name, and a project may have its own `should_full_refresh`.
        self._guard = {name: code for code, name in _MACRO.findall(text) if name not in self._own_macros}
        text = "\n".join(self._guard.values())
        (self.dbt.project / _FOLDER / SQL_GUARD.name).write_text(text, encoding="utf-8")
        # Otherwise `state:modified` would select every model that runs a query.
        add_macros(self._state, self._package, self._guard)

    def remove_from(self, manifest: Path) -> None:
        """Takes the guard out of a manifest that dbt wrote in the view, as it is no part of the pull request."""
        remove_macros(manifest, self._package, self._guard)

    def _changes(self, file: ProjectFile) -> dict[str, object]:
        changes: dict[str, object] = {}
        for phase in RUN_HOOKS:
            hooks = [str(hook) for hook in _as_list(file.options.get(phase) or [])]
            checked = [hook for hook in hooks if not self.macros.bypasses_guard(hook)]
            self.unchecked_hooks += [f"{file.options.get('name')}.{phase}"] * (checked != hooks)
            changes[phase] = [_CHECKED_HOOK.replace("HOOK", hook) for hook in checked]
        if file.path == self._root.path:
            changes["macro-paths"] = [*_as_list(file.options.get("macro-paths", "macros")), _FOLDER]
        return changes


def macros_for(places: Iterable[tuple[str, ...]]) -> str:
    """Gives the guard's macros, for these places of production's."""
    names = jinja_text("".join(f"|{'.'.join(place)}" for place in sorted(places)) + "|")
    production = f"{{% macro catalog_production() %}}{{% do return({names}) %}}{{% endmacro %}}"
    return f"{SQL_GUARD.read_text('utf-8')}\n{production}\n"


def _as_list(value: object) -> list[object]:
    return value if isinstance(value, list) else [value]
