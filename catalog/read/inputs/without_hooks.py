"""A view of a dbt project that has no `on-run-start` or `on-run-end` hooks.

dbt 2 runs those hooks even when it only compiles, and dbt 1 runs the queries of any macro that they call. Neither has
an option to stop it.
"""

from pathlib import Path

from catalog.read.inputs.project_view import RUN_HOOKS, has_unknown_packages, project_files, project_view
from catalog.read.inputs.user_dbt import Dbt


def without_hooks(dbt: Dbt, scratch: Path) -> Dbt:
    """Gives a dbt that runs none of the hooks of the project or its packages. `scratch` is an empty folder."""
    if has_unknown_packages(dbt) and dbt.major_version < 2:
        return dbt
    if not any(file.options.get(hook) for file in project_files(dbt) for hook in RUN_HOOKS):
        return dbt
    return project_view(dbt, scratch, lambda _: {hook: [] for hook in RUN_HOOKS})
