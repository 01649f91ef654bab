"""Refuses the manifest that dbt 2 writes even though a file did not parse.

That manifest lacks the file's models, tests, tags and `meta`, so what they hide would be shown. Nothing in it says so.
So where anything is hidden, a manifest of dbt 2 needs proof that parsing succeeded, from the artifacts or dbt's log.
"""

import re
from pathlib import Path

from catalog.read.dbt.files import SOURCES
from catalog.read.dbt.outline import is_from_dbt_2, metadata_value, outline
from catalog.read.inputs.dbt_log import unparsed_files
from catalog.read.inputs.folders import Artifacts
from catalog.settings import Settings
from catalog.settings.setup import Setup
from catalog.support.errors import CatalogError

_COMPILED_SQL = re.compile(rb'"compiled_code"\s*:\s*"[^"]')
_LOSS = "it lacks that file's models, tests, tags and `meta`, and what those hide would be shown"


def check_fully_parsed(artifacts: Artifacts, setup: Setup | None = None) -> None:
    """With a `setup` that hides nothing, a manifest that may or may not be whole passes with a note."""
    if not needs_log(artifacts):
        return
    files, label = unparsed_files(artifacts), artifacts.label(artifacts.manifest)
    if files:
        raise CatalogError(
            f"{label} is incomplete, as dbt 2 could not parse {files[0]}: {_LOSS}. "
            "Fix what `dbt parse` reports, and run dbt again."
        )
    if files is not None:
        return
    doubt = f"{label} may be incomplete: dbt 2 compiled and ran nothing, and its log is not here to say why."
    advice = "Use --generate or the manifest of `dbt compile`, or set DBT_LOG_PATH to the folder of its dbt.log."
    if not setup or _may_hide_anything(setup.settings):
        raise CatalogError(f"{doubt} If a file did not parse, {_LOSS}. {advice}")
    setup.reporter.note(f"{doubt} {advice}")


def _may_hide_anything(settings: Settings) -> bool:
    """Tags and `meta` decide what a selection leaves out, and which of the collected values are shown."""
    return any((settings.select, settings.exclude, settings.selector, settings.audiences, settings.collected))


def needs_log(artifacts: Artifacts) -> bool:
    """Tells whether the manifest is dbt 2's, and nothing in the artifacts shows that its command got past parsing."""
    manifest = artifacts.manifest
    if artifacts.is_generated or not is_from_dbt_2(manifest):
        return False
    invocation = metadata_value(manifest, "invocation_id")
    own_results = (path for path in artifacts.results if metadata_value(path, "invocation_id") == invocation)
    # A command that stops at parsing still writes a catalog.json, and a run_results.json in which no time has passed.
    if any(path.name == SOURCES or outline(path).elapsed_time for path in own_results):
        return False
    if _COMPILED_SQL.search(manifest.read_bytes()):
        return False
    # A package of macros has no table that could have lost its tags.
    found = outline(manifest).ids
    return not found or not all(id_.startswith("operation.") for id_ in found)


def may_be_half_parsed(artifacts: Artifacts) -> bool:
    """Tells whether the manifest is dbt 2's, and no results show that dbt ran a node."""
    return is_from_dbt_2(artifacts.manifest) and not any(outline(path).elapsed_time for path in _runs(artifacts))


def ran_no_node(artifacts: Artifacts) -> bool:
    """Tells whether dbt 2 was asked to run nodes, and ran none."""
    return bool(_runs(artifacts)) and may_be_half_parsed(artifacts)


def _runs(artifacts: Artifacts) -> list[Path]:
    return [path for path in artifacts.results if path.name != SOURCES]
