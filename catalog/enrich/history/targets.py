"""Which of a project's histories a set of artifacts belongs to.

dbt names its target only in run_results.json, and only when it was asked for one. Without a name, the schemas that the
models are built in tell production from a laptop.
"""

import re
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Self

from catalog.enrich.history.files import RUNS, RunFile, UnreadableError, decode, digest, is_record, stamp_in
from catalog.model.addresses import segment
from catalog.model.catalog import Project
from catalog.model.history import to_millis
from catalog.model.origin import main_schema
from catalog.support.place import Place
from catalog.support.reporter import Reporter

DEFAULT = "default"
_LIKELIEST = (DEFAULT, "prod", "production")
_HASHED_DEFAULT = re.compile(rf"{DEFAULT}-[0-9a-f]{{8}}")
_RUNS_LOOKED_AT = 200
_DAYS_OF_A_JOB = 3


def as_stored(schema: str) -> str:
    """Spells a schema as the history does, where one without a database still has the dot before it."""
    return schema if "." in schema or not schema else f".{schema}"


def target_folder(project: Project, schemas: Counter[str], targets: Place, reporter: Reporter) -> str:
    if named := [invocation for invocation in project.invocations if invocation.target]:
        return segment(max(named, key=lambda invocation: to_millis(invocation.at) if invocation.at else 0).target)
    is_build = any(invocation.results for invocation in project.invocations)
    if not is_build and project.target:
        return segment(project.target)
    existing = targets.folders()
    apart = separate_folder(as_stored(main_schema(schemas)))
    # A build without a name may be a laptop's, so it never joins a named history. Freshness can never have a name.
    others = [folder for folder in existing if folder == apart or not _HASHED_DEFAULT.fullmatch(folder)]
    candidates = dict.fromkeys([DEFAULT] if is_build else [*filter(existing.__contains__, _LIKELIEST), *others])
    known = {folder: found for folder in candidates if schemas and (found := _Builds.of(targets.inside(folder)))}
    if fitting := _in_use({folder: builds for folder, builds in known.items() if builds.contain(schemas)}):
        if len(fitting) > 1:
            reporter.note(
                f"The artifacts of {project.name} name no target, and fit more than one history "
                f"({', '.join(fitting[:5])}). '{fitting[0]}' was used. To choose, set health.target in mkdocs.yml."
            )
        return fitting[0]
    if len(existing) == 1 and existing[0] in candidates and not known:
        return existing[0]
    chosen = apart if DEFAULT in known else DEFAULT
    if unused := [folder for folder in existing if folder != chosen]:
        reporter.note(
            f"dbt ran {project.name} without --target, so its past runs come from the history '{chosen}'. That is "
            f"right for a development build. To use another history ({', '.join(unused[:5])}), pass --target to dbt, "
            "or set health.target in mkdocs.yml."
        )
    return chosen


def separate_folder(difference: object) -> str:
    """Names a history for runs that must not join the usual one, after the schema or warehouse that sets them apart."""
    return f"{DEFAULT}-{digest(difference)[:8]}"


def has_production_history(targets: Place, named: str) -> bool:
    """Tells production's history from someone's try with `catalog build`, by its name or by runs on several days."""
    for folder in targets.folders():
        days = {stamp_in(name).partition("T")[0] for name in targets.inside(folder).sizes(RUNS) if is_record(name)}
        if folder in ("prod", "production", named and segment(named)) or len(days) >= _DAYS_OF_A_JOB:
            return True
    return False


def production_builds_elsewhere(targets: Place, schemas: Counter[str]) -> bool:
    """Tells whether production's last build used other schemas. With no usual name for it, any history counts."""
    folders = [folder for folder in targets.folders() if not _HASHED_DEFAULT.fullmatch(folder)]
    usual = [folder for folder in reversed(_LIKELIEST) if folder in folders][:1]
    known = [builds for folder in usual or folders if (builds := _Builds.of(targets.inside(folder)))]
    return bool(known) and not any(builds.contain(schemas) for builds in known)


@dataclass(frozen=True)
class _Builds:
    """When a history began, and when and where it was last built."""

    began: str
    last: str
    schemas: tuple[str, ...]

    @classmethod
    def of(cls, history: Place) -> Self | None:
        names = sorted(filter(is_record, history.sizes(RUNS)), reverse=True)
        for name in names[:_RUNS_LOOKED_AT]:
            # The archive reports a damaged file when it is opened.
            with suppress(UnreadableError):
                if built := decode(history.read(name) or b"", RunFile).model_schemas:
                    return cls(stamp_in(names[-1]), stamp_in(name), built)
        return None

    def contain(self, schemas: Counter[str]) -> bool:
        """Whether half of the models or more are in the schemas of the last build."""
        return 2 * sum(count for name, count in schemas.items() if as_stored(name) in self.schemas) >= schemas.total()


def _in_use(histories: Mapping[str, _Builds]) -> list[str]:
    """Leaves out a history with no build since another one began, as happens when a job starts to pass `--target`."""
    newest = max((builds.began for builds in histories.values()), default="")
    return [folder for folder, builds in histories.items() if builds.last >= newest]
