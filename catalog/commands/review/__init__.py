"""`catalog review`: the whole job for a pull request, from production's artifacts to one comment."""

import dataclasses
import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from catalog import pipeline
from catalog.commands.check import check_catalog
from catalog.commands.check.findings import Report
from catalog.commands.check.thresholds import minimums
from catalog.commands.diff.accept import accepted, with_keys
from catalog.commands.diff.changes import Review, change_to, label
from catalog.commands.diff.compare import review_catalogs
from catalog.commands.diff.names import quoted, quoted_list
from catalog.commands.diff.renames import renamed_tables, with_new_ids
from catalog.commands.diff.sides import comparable
from catalog.commands.review.build import Build, Builder, for_reading
from catalog.commands.review.data import compare_data
from catalog.commands.review.data.plans import Plan, plans_for
from catalog.commands.review.data.results import TableData
from catalog.commands.review.data.sides import Sides
from catalog.commands.review.dbt_output import ScreenedDbt
from catalog.commands.review.guarded_project import GuardedProject
from catalog.commands.review.inputs import PullRequest, baseline_address, project_input, read_pull_request
from catalog.commands.review.outcome import Outcome, Request, key_of
from catalog.commands.warehouse_queries import Runner, masked
from catalog.enrich.profiles.rules import ValueRules
from catalog.model.addresses import segment
from catalog.model.catalog import Catalog
from catalog.read import read_catalog
from catalog.read.dbt.files import MANIFEST, RUN_RESULTS
from catalog.read.inputs import located
from catalog.read.inputs.user_dbt import dbt_for, named_target
from catalog.read.store import stored_origin
from catalog.settings.check import Rule
from catalog.settings.named_input import split_name
from catalog.settings.setup import Setup
from catalog.support.errors import CatalogError
from catalog.support.frozen import replace
from catalog.support.wording import listed

QUERIES = "catalog-review"
"""The folder, in dbt's target folder, for the queries that list the differing rows."""
_RUN_BY_THE_WAREHOUSE = ("call", "execute")
"""What the guard reports in place of a name, for a stored procedure and for dynamic SQL."""


def review(configured: Setup, request: Request) -> Outcome:
    """Has dbt build what changed, compares the schema and the data with production's, and runs the checks."""
    name, folder = project_input(request.project, configured.settings)
    spec = f"{name}={folder}" if name else str(folder)
    dbt = dbt_for(folder, configured)
    address = split_name(request.baseline)[1] or baseline_address(name, dbt, configured.settings)
    if not request.baseline:
        pipeline.check_store(configured)
    settings = replace(configured.settings, inputs=(spec,))
    setup = dataclasses.replace(configured, settings=settings, generate=False)
    # One configured input alone is the project itself.
    readers = (*(configured.settings.inputs if len(configured.settings.inputs) > 1 else ()), *request.readers)
    with TemporaryDirectory(prefix="catalog-") as scratch:
        (state := Path(scratch, "production")).mkdir()
        old = _read_baseline(f"{name}={address}" if name else address, address, state, setup)
        origin = None if request.baseline else stored_origin(address)
        targets = [named_target(setup), (origin and origin.target) or ""]
        listing = Path(scratch, "listed")
        # dbt writes to a scratch folder, so that later commands still find the artifacts of the user's own run.
        screened = ScreenedDbt(**vars(dbt) | {"target_folder": Path(scratch, "target")}, listed=listing)
        project = GuardedProject(screened, state / MANIFEST, Path(scratch))
        builder = Builder(project, state, listing / MANIFEST, targets, setup.reporter)

        def examine(build: Build | None) -> tuple[PullRequest, Sides, list[Plan]]:
            new = read_pull_request(spec, dbt, builder, build, request, setup)
            sides = sides_of(old, new.catalog, new.built, setup, readers, build.full_builds if build else {})
            return new, sides, plans_for(sides)

        build = builder.build() if request.builds else None
        new, sides, plans = examine(build)
        if build and builder.selects_modified and (missed := _missed(plans, build)):
            first, build = build, builder.build(missed, build)
            if build.selected != first.selected:
                new, sides, plans = examine(build)
        if build and request.keeps_artifacts:
            _keep_build(builder, build, dbt.target_folder)
        data = _compared(sides, plans, Runner(for_reading(dbt), setup.reporter), request, setup)
        # This comes last, as it changes the tables that were compared.
        found = _with_failures(sides, builder.failing_when_run_again(build) if build else [])
    _save_queries(plans, data, dbt.target_folder / QUERIES)
    notes = (*new.notes, *_left_out(build, project.unchecked_hooks, list(screened.left_out)), *found.notes)
    found, tables = _accepted(replace(found, notes=notes), data, request.reasons)
    passed = [table.name for table in tables if table.status == "differs" and not table.read_by]
    # The note explains why the gate passes, so it has no place where another table fails that.
    if passed and "data" in request.gates and not any(table.read_by and table.status != "same" for table in tables):
        setup.reporter.note(
            f"--fail-on data does not fail on {listed(passed, 5)}, since no known dashboard or metric reads what "
            "differs directly from there. If a dashboard does, declare it as an exposure in dbt."
        )
    checks = _checks(sides, setup)
    rules = settings.check
    are_required = bool(rules.fail_on) or any(
        one is not None for rule in (rules, *rules.rules) for one in minimums(rule)
    )
    gates = (*request.gates, *["checks"] * are_required)
    return Outcome(found, tables, checks, bool(build and build.has_failed), gates)


def sides_of(
    old: Catalog,
    new: Catalog,
    built: frozenset[str],
    setup: Setup,
    readers: Sequence[str] = (),
    full_builds: Mapping[str, str] | None = None,
) -> Sides:
    """Compares two catalogs as they were read, and gathers what comparing their data needs."""
    found = review_catalogs(old, new, setup, readers)
    before, after = comparable(old, new, setup)
    renames = renamed_tables(before, after)
    sensitive = frozenset(
        (renames.get(ref.node_id, ref.node_id), ref.column.casefold())
        for side in (before, after)
        for ref in ValueRules(side, setup.settings.lineage.sensitive).withheld
    )
    before, old = with_new_ids(before, renames), with_new_ids(old, renames)
    return Sides(before, after, old, new, found, built, sensitive, full_builds or {})


def _checks(sides: Sides, setup: Setup) -> Report:
    """Runs every check but drift. An inventory lists production's tables, and the pull request's are not among them."""
    rules = setup.settings.check
    fail_on = rules.fail_on and tuple(name for name in rules.fail_on if name != "drift")
    if fail_on != rules.fail_on:
        setup.reporter.note("A review does not check for drift. Run `catalog check` on production for that.")
    settings = replace(setup.settings, inventory="", check=replace(rules, fail_on=fail_on))
    return check_catalog(sides.new, sides.old, dataclasses.replace(setup, settings=settings), Rule(), Path())


def _read_baseline(spec: str, address: str, state: Path, setup: Setup) -> Catalog:
    """Reads production's artifacts, and leaves their manifest in `state` for dbt to defer to."""
    stored = setup.for_stored([spec])
    with located(address, stored) as artifacts:
        catalog = read_catalog(stored, False, {spec: artifacts})
        shutil.copy(artifacts.manifest, state / MANIFEST)
    return catalog


def _missed(plans: Iterable[Plan], build: Build) -> list[tuple[str, ...]]:
    """Finds the edited tables that dbt does not see as modified, such as those whose `var` changed."""
    executed = {one.unique_id for one in build.executed}
    plans = [plan for plan in plans if plan.node.traits.is_built and plan.node.materialized != "ephemeral"]
    unbuilt = (plan.node for plan in plans if plan.node.id not in executed)
    return [node.fqn for node in unbuilt if node.name not in build.left_out]


def _compared(sides: Sides, plans: list[Plan], runner: Runner, request: Request, setup: Setup) -> list[TableData]:
    try:
        data = compare_data(sides, plans, runner, request.limit)
    except CatalogError as error:
        setup.reporter.warn(str(error))
        refused = [plan.refused("dbt could not query the warehouse") for plan in plans]
        data = compare_data(sides, refused, runner, None)
    return [replace(table, query=masked(table.query) if setup.settings.sql else "") for table in data]


def _with_failures(sides: Sides, failed: Sequence[str] | None) -> Review:
    if failed is None:
        note = "dbt could not run the incremental models a second time. dbt's log says why."
        return replace(sides.review, notes=(*sides.review.notes, note))
    text = "It builds from nothing, but then an incremental run of it fails. dbt's log says why."
    nodes = (sides.new.nodes[id_] for id_ in failed if id_ in sides.new.nodes)
    changes = with_keys([change_to(node, "build_failed", text, (), [label(node)]) for node in nodes])
    return replace(sides.review, changes=(*sides.review.changes, *changes))


def _save_queries(plans: Iterable[Plan], data: Iterable[TableData], folder: Path) -> None:
    """Writes each table's exact query to a file. Like dbt's compiled SQL, it may hold the value of a variable."""
    shutil.rmtree(folder, ignore_errors=True)
    wanted = {table.id for table in data if table.status != "same"}
    with suppress(OSError):
        for plan in plans:
            if plan.node.id in wanted and plan.comparison:
                folder.mkdir(parents=True, exist_ok=True)
                sql = plan.comparison.differing_rows()
                (folder / f"{segment(plan.node.id)}.sql").write_text(f"{sql}\n", encoding="utf-8")


def _keep_build(builder: Builder, build: Build, folder: Path) -> None:
    """Leaves in dbt's target folder what the build would have left there."""
    builder.copy_manifest(build, folder)
    (folder / RUN_RESULTS).unlink(missing_ok=True)
    if build.results:
        shutil.copy(build.results, folder)


def _left_out(build: Build | None, hooks: Sequence[str], writes: Sequence[str]) -> Iterator[str]:
    """Gives a note for each kind of thing that dbt was kept from doing, to protect production."""
    if build and build.left_out:
        names = quoted_list(build.left_out)
        yield f"Not built, as a snapshot with a fixed schema would be written in production: {names}."
    if tables := [name for name in writes if name not in _RUN_BY_THE_WAREHOUSE]:
        yield f"Some SQL of a hook or a macro was not run, as it would have changed production's {quoted_list(tables)}."
    for verb in (name for name in writes if name in _RUN_BY_THE_WAREHOUSE):
        yield f"A hook's or a macro's {quoted(verb)} statement was not run, as the review cannot tell what it changes."
    if build and build.results and hooks:
        yield f"A hook in {quoted_list(hooks)} was not run, as the review cannot check SQL sent by `adapter.execute`."


def _accepted(
    found: Review, data: Sequence[TableData], reasons: Mapping[str, str]
) -> tuple[Review, tuple[TableData, ...]]:
    tables = tuple(replace(table, accepted=reasons.get(key_of(table).casefold(), "")) for table in data)
    return accepted(found, reasons, filter(None, map(key_of, data))), tables
