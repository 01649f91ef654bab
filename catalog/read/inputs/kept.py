"""Keeps what `--generate` made for later commands, and chooses between that and what dbt wrote itself.

Each dbt target has a folder of its own inside dbt's target folder, so `dbt clean` removes it and git ignores it.
"""

import shutil
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import quote, unquote

from catalog.model.results import LONG_AGO
from catalog.read.dbt.files import CATALOG, MANIFEST, RUN_RESULTS, SOURCES
from catalog.read.dbt.outline import Outline, outline, written_at
from catalog.read.inputs.dbt_log import logged_target
from catalog.read.inputs.folders import GENERATED, Artifacts, in_folder
from catalog.support.reporter import Reporter

PARSE = "partial_parse.msgpack"
_NAMED = "target-"
_UNNAMED = "default"


def folder_for(target_folder: Path, target: str) -> Path:
    return target_folder / GENERATED / (_NAMED + quote(target, safe="") if target else _UNNAMED)


def keep(made: Path, target_folder: Path, target: str, reporter: Reporter) -> None:
    """Replaces the kept folder whole, so that a manifest is never found beside the catalog of another run."""
    kept = folder_for(target_folder, target)
    try:
        kept.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".", dir=target_folder) as swap:
            (new := Path(swap, "new")).mkdir()
            for name in (MANIFEST, CATALOG, PARSE):
                if (made / name).exists():
                    shutil.copy(made / name, new)
            if kept.exists():
                kept.rename(Path(swap, "old"))
            new.rename(kept)
    except OSError as error:
        reporter.note(f"What dbt generated cannot be kept in {kept} ({error.strerror}), so only this command has it.")


def with_kept(own: Artifacts, wanted: str, reporter: Reporter) -> Artifacts:
    """Gives the newest manifest and catalog of one target. `own` is what dbt wrote, and its manifest need not exist.

    The target is `wanted` if the command names one, and otherwise the one that dbt last ran on.
    """
    folder = own.manifest.parent
    dates = {path.parent: written_at(path) or LONG_AGO for path in folder.glob(f"{GENERATED}/*/{MANIFEST}")}
    if own.manifest.name != MANIFEST or not dates:
        return own
    own_date = (written_at(own.manifest) if own.manifest.exists() else LONG_AGO) or max(dates.values())
    target = wanted or outline(folder / RUN_RESULTS).target or logged_target(own)
    # If the run's target is not known, the names of the tables decide.
    candidates = [one for one in dates if not target or _target_of(one) in (target, "")]
    candidates.sort(key=lambda one: (_target_of(one) == target, dates[one]), reverse=True)
    own_outline = outline(own.manifest)
    for candidate in candidates:
        kept, kept_target = replace(in_folder(candidate), project=own.project), _target_of(candidate)
        kept_outline = outline(kept.manifest)
        is_newer = dates[candidate] > own_date or not own.manifest.exists()
        if own_outline.has_same_models(kept_outline) or (is_newer and wanted and wanted == kept_target):
            if is_newer:
                return _with_results(kept, kept_target, kept_outline, own, own_outline, reporter)
            return _with_catalog(own, kept, own_outline.changed_since(kept_outline))
    if not wanted and (others := sorted(_target_of(one) for one in dates if dates[one] > own_date and _target_of(one))):
        reporter.note(
            f"What --generate made for the target `{others[0]}` is not used, as dbt last ran on another. "
            f"To use it, pass --target {others[0]}."
        )
    return own


def with_own_results(generated: Artifacts, target: str, own: Artifacts, reporter: Reporter) -> Artifacts:
    """Adds dbt's own results to a generated manifest, unless they are about another target's tables."""
    return _with_results(generated, target, outline(generated.manifest), own, outline(own.manifest), reporter)


def _with_results(
    generated: Artifacts, target: str, tables: Outline, own: Artifacts, own_tables: Outline, reporter: Reporter
) -> Artifacts:
    results = []
    for path in own.results:
        if path.name == SOURCES:
            fits = tables.has_same_sources(own_tables)
        else:
            fits = tables.has_same_models(own_tables) or (bool(target) and outline(path).target == target)
        if fits:
            results.append(path)
        else:
            reporter.note(
                f"{path} is not used, as dbt last ran on other tables than those of "
                f"{f'the target `{target}`' if target else 'its default target'}. That matters only for showing its "
                "results. To show them, give dbt and `catalog` the same --target, or name the file with --results."
            )
    return replace(generated, results=tuple(results), target=target, is_generated=True)


def _with_catalog(own: Artifacts, kept: Artifacts, changed: frozenset[str]) -> Artifacts:
    """Gives dbt's newer manifest the kept catalog, unless dbt has written a newer one of those too."""
    if not kept.catalog:
        return own
    if own.catalog and not ((date := written_at(own.catalog)) and date < (written_at(kept.catalog) or LONG_AGO)):
        return own
    return replace(own, catalog=kept.catalog, changed_since_catalog=changed)


def _target_of(kept: Path) -> str:
    return unquote(kept.name.removeprefix(_NAMED)) if kept.name.startswith(_NAMED) else ""
