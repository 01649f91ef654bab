"""Every change between two catalogs, with its explanation and its impact."""

import dataclasses
from collections.abc import Iterator, Sequence
from functools import partial

from catalog import pipeline
from catalog.commands.diff.accept import with_keys
from catalog.commands.diff.branches import Branches
from catalog.commands.diff.causes import with_causes
from catalog.commands.diff.changes import Change, Review, change_to, label
from catalog.commands.diff.doubts import not_judged, unchecked_names, unseen_seeds, unseen_variables
from catalog.commands.diff.earlier_rows import EarlierRows
from catalog.commands.diff.excerpts import Excerpts
from catalog.commands.diff.inherited import with_inherited
from catalog.commands.diff.other_projects import with_other_projects
from catalog.commands.diff.places import place_changes
from catalog.commands.diff.profiles import with_profiles
from catalog.commands.diff.project_files import with_seed_checksums
from catalog.commands.diff.reach import Reach
from catalog.commands.diff.readers import Readers
from catalog.commands.diff.renames import renamed_tables, with_new_ids
from catalog.commands.diff.restrictions import lifted_restrictions
from catalog.commands.diff.safeguards import weakened_safeguards
from catalog.commands.diff.semantic import semantic_changes
from catalog.commands.diff.sides import comparable
from catalog.commands.diff.table_changes import TableChanges
from catalog.commands.diff.tables import Tables
from catalog.commands.diff.usage import with_use
from catalog.commands.diff.variables import with_variables
from catalog.commands.diff.weakened_tests import weakened_tests
from catalog.model.catalog import Catalog
from catalog.read import read_catalog
from catalog.read.connections import connection_of
from catalog.read.profiles import read_profiles
from catalog.settings.setup import Setup
from catalog.support.frozen import replace


def review_inputs(
    old_input: str, setup: Setup, configured: Sequence[str] = (), old_collected: Sequence[str] = ()
) -> Review:
    """Compares the old artifacts with the setup's own. The other projects among `configured` count as readers."""
    setup = dataclasses.replace(setup, may_run_dbt=False)
    old = pipeline.read(setup.for_stored([old_input]), shows_results=False)
    new = read_catalog(setup, shows_results=False, trial_errors=True)
    old_connection = partial(connection_of, setup.for_stored([old_input]))
    before = read_profiles(old, old_collected or setup.settings.collected, connection_of=old_connection)
    after = pipeline.stored_profiles(new, setup)
    if old_collected and not (before and after):
        side = "OLD is in --old-collected" if not before else "NEW is in --collected"
        setup.reporter.warn(f"The data is not compared, as no profile of {side}.")
    return with_profiles(review_catalogs(old, new, setup, configured), new, before, after)


def review_catalogs(old: Catalog, new: Catalog, setup: Setup, configured: Sequence[str] = ()) -> Review:
    """Compares two catalogs as they were read. The other projects among `configured` count as readers."""
    own = {*old.projects, *new.projects}
    old, new, notes = with_other_projects(old, new, configured, setup)
    found = review(old, new, setup, own)
    return replace(found, notes=(*notes, *found.notes))


def review(old: Catalog, new: Catalog, setup: Setup, projects: set[str] | None = None) -> Review:
    """Finds every change between two catalogs as they were read, in the order of their tables' ids.

    In a project that is not among `projects`, only a model that breaks is reported.
    """
    old, new = with_variables(*with_seed_checksums(old, new), setup)
    uncompiled = {node.id for side in (old, new) for node in side.tables() if node.code and not node.code.compiled}
    old, new = comparable(old, new, dataclasses.replace(setup, settings=replace(setup.settings, collected=())))
    # Again, as only lineage shows which of a seed's columns are read.
    old, new = with_seed_checksums(old, new)
    tables = Tables(with_new_ids(old, renamed_tables(old, new)), new, setup.settings.lineage)
    joined_old = pipeline.add_collected(tables.old, setup) if setup.settings.collected else tables.old
    reach = Reach(tables, Branches(tables, setup), joined_old)
    foreign = {node.id for node in {**new.nodes, **old.nodes}.values() if projects and node.project not in projects}
    found = _changes(tables, reach, setup)
    changes = [change for change in found if change.id not in foreign or change.kind == "reader_broken"]
    changes += _failed_builds(tables, reach, changes)
    changes = list(with_use(with_causes(changes, tables, uncompiled), reach.old))
    reached = _reached(changes)
    return Review(
        changes=tuple(sorted(with_inherited(with_keys(changes), tables), key=lambda change: change.id)),
        failed_tests=tuple(tables.evidence.failed_tests()),
        unfinished=tables.evidence.unfinished(),
        row_counts=tuple(tables.evidence.row_counts(reached)),
        notes=(
            *unseen_variables(tables, uncompiled - foreign),
            *unseen_seeds(tables, foreign),
            *unchecked_names(tables),
        ),
        edges=tuple(_edges((tables.old, reach.wide.catalog), reached)),
        edited=tuple(sorted(one.new.title for one in tables.diffs.values() if one.is_rewritten and one.new.is_derived)),
    )


def _changes(tables: Tables, reach: Reach, setup: Setup) -> Iterator[Change]:
    settings = setup.settings
    excerpts, earlier_rows = Excerpts(tables, settings.sql), EarlierRows(tables, reach.branches)
    yield from place_changes(tables, reach)
    weakened = [*weakened_safeguards(tables, settings.lineage.sensitive), *lifted_restrictions(tables)]
    of_table = TableChanges(tables, reach, excerpts, earlier_rows, weakened).of
    for diff in tables.diffs.values():
        yield from (
            of_table(diff.old, diff) if diff.old else [change_to(diff.new, "table_added", f"A new {diff.new.kind}.")]
        )
    yield from Readers(tables, reach, earlier_rows).broken()
    yield from not_judged(tables, reach, earlier_rows)
    yield from semantic_changes(tables.old, tables.new, reach, excerpts)
    yield from weakened
    yield from weakened_tests(tables, excerpts)


def _failed_builds(tables: Tables, reach: Reach, changes: list[Change]) -> Iterator[Change]:
    """Reports what the new side's own run could not build, where no other change says why."""
    explained = {name for change in changes for name in change.used_by}
    for node in tables.new.tables():
        result = tables.evidence.result(node)
        if result and result.status == "error" and label(node) not in explained:
            text = "dbt failed to build it. dbt's log says why."
            yield change_to(node, "build_failed", text, reach.affected(node.id), [label(node)])


def _reached(changes: list[Change]) -> set[str]:
    return {id_ for change in changes for id_ in (change.id, *(one.id for one in change.affected))}


def _edges(sides: Sequence[Catalog], reached: set[str]) -> Iterator[tuple[str, str]]:
    for id_ in sorted(reached):
        parents = {parent for side in sides if id_ in side.nodes for parent in side.nodes[id_].parents}
        yield from ((parent, id_) for parent in sorted(parents & reached))
