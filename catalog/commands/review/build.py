"""Has the user's dbt build what a pull request changed, and nothing of production's."""

import json
import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from catalog.commands.review import guard
from catalog.commands.review.guarded_project import GuardedProject
from catalog.commands.warehouse_queries import masked
from catalog.read.dbt.builds import Executed, Written, edited_tests, executed_in, with_places_of, written_by
from catalog.read.dbt.files import MANIFEST, RUN_RESULTS
from catalog.read.dbt.outline import outline, written_at
from catalog.read.inputs.folders import dbt_variable
from catalog.read.inputs.kept import PARSE
from catalog.read.inputs.user_dbt import Dbt
from catalog.support.errors import CatalogError
from catalog.support.reporter import Reporter

_SELECTING = ("--select", "-s", "--models", "-m", "--selector")
_SELECTION = (*_SELECTING, "--exclude", "--resource-type", "--exclude-resource-type", "--indirect-selection")
_BUILD_ONLY = (
    "--full-refresh", "-f", "--fail-fast", "-x", "--no-fail-fast", "--empty", "--sample", "--store-failures", "--show",
    "--event-time-start", "--event-time-end",
)  # fmt: skip
_PARTIAL_INPUTS = ("--empty", "--sample")
_BUILT_INCREMENTALS = "result:success,config.materialized:incremental"
_NO_SUCH_TARGET = re.compile(r"does not have a target named|target '.*' not found in profile")


@dataclass(frozen=True)
class Build:
    results: Path | None = None
    """None if there was nothing to build."""
    executed: tuple[Executed, ...] = ()
    has_failed: bool = False
    left_out: tuple[str, ...] = ()
    """The names of the snapshots that were not built."""
    full_builds: dict[str, str] = field(default_factory=dict)
    """The SQL of each incremental model, as it is without `is_incremental()`."""
    selected: frozenset[str] = frozenset()


def for_reading(dbt: Dbt) -> Dbt:
    """Gives a dbt without the user's options that only a build takes."""
    return replace(dbt, arguments=_without(dbt.arguments, (*_SELECTION, *_BUILD_ONLY)))


@dataclass(frozen=True)
class Builder:
    project: GuardedProject
    state: Path
    """A folder with production's manifest."""
    parsed: Path
    """Where `dbt ls` writes its manifest."""
    production_targets: Sequence[str]
    reporter: Reporter

    @property
    def dbt(self) -> Dbt:
        return self.project.dbt

    @property
    def selects_modified(self) -> bool:
        """The user has passed no selection to dbt, so the review builds `state:modified+`."""
        return _without(self.dbt.arguments, _SELECTING) == self.dbt.arguments

    def build(self, also: Sequence[Sequence[str]] = (), earlier: Build | None = None) -> Build:
        """Builds what dbt sees as modified, the nodes with the `fqn`s in `also`, and all that is downstream.

        The `earlier` build stands if that adds nothing to it, as when the user has excluded those nodes.
        """
        selection = self._selection(also)
        selected = self._listed(selection)
        # dbt 2 does not count a test as modified when its SQL, options or fixtures are.
        if self.selects_modified and self.dbt.major_version >= 2:
            edited = edited_tests(self.state / MANIFEST, self.parsed)
            if missed := [fqn for id_, fqn in edited.items() if id_ not in selected]:
                selected = self._listed(selection := self._selection([*also, *missed]))
        old, new = written_by(self.state / MANIFEST, "The baseline"), written_by(self.parsed, "dbt's manifest")
        snapshots = [new[id_] for id_ in guard.fixed_snapshots(selected, new, old)]
        self._check([id_ for id_ in selected if new.get(id_) not in snapshots], new, old)
        if snapshots:
            selection += ["--exclude", *(f"resource_type:snapshot,{_selector(one.fqn)}" for one in snapshots)]
            # dbt is asked again, as a selector may not match what it was meant to.
            self._check(selected := self._listed(selection), new, old)
        left_out = tuple(one.name for one in snapshots)
        if earlier and earlier.selected.issuperset(selected):
            return replace(earlier, left_out=left_out)
        if not _runs_anything(selected, new):
            return Build(left_out=left_out)
        self.project.protect(guard.production_schemas(new, old))
        results = self.dbt.target_folder / RUN_RESULTS
        last_run = written_at(results)
        self.reporter.progress("Running `dbt build`")
        # Tables that another pull request left in the schema are neither read nor added to.
        options = ("--defer", "--favor-state", "--full-refresh", "--write-json")
        code = self.dbt.run("build", *selection, *options, "--target-path", self.dbt.target_folder)
        if written_at(results) == last_run:
            raise CatalogError(
                f"`dbt build` stopped with exit code {code}, and left no results. logs/dbt.log says why."
            )
        executed = executed_in(results)
        return Build(
            results, executed, bool(code), left_out, dict(self._full_builds(executed, new)), frozenset(selected)
        )

    def failing_when_run_again(self, build: Build) -> list[str] | None:
        """Runs the incremental models that were built a second time, and gives the ids of those that fail.

        Only this run has the SQL, hooks and merge of every later run in production. It adds rows to CI's tables.
        Gives None if dbt stopped without results.
        """
        built = {one.unique_id for one in build.executed if one.status == "success"}
        if not build.results or built.isdisjoint(build.full_builds):
            return []
        # With this state, dbt defers to CI's table where the review built one, and to production's elsewhere.
        (state := self.state.with_name("built")).mkdir()
        manifest = with_places_of(build.results.with_name(MANIFEST), self.state / MANIFEST, built)
        (state / MANIFEST).write_bytes(manifest)
        shutil.copy(build.results, state)
        results = build.results.parent.with_name("again") / RUN_RESULTS
        results.parent.mkdir()
        with suppress(OSError):
            shutil.copy(self.dbt.target_folder / PARSE, results.parent)
        self.reporter.progress("Running the incremental models again")
        selection = ("--select", _BUILT_INCREMENTALS, "--exclude", "config.incremental_strategy:microbatch")
        options = ("--state", state, "--defer", "--favor-state", "--write-json", "--target-path", results.parent)
        for_reading(self.dbt).run("run", *selection, *options)
        if not results.exists():
            return None
        return [one.unique_id for one in executed_in(results) if one.status == "error" and one.unique_id in built]

    def copy_manifest(self, build: Build, folder: Path) -> Path:
        """Copies the manifest of a build, or of `dbt ls` if there was nothing to build, without the guard's macros."""
        folder.mkdir(parents=True, exist_ok=True)
        shutil.copy(build.results.with_name(MANIFEST) if build.results else self.parsed, folder / MANIFEST)
        self.project.remove_from(folder / MANIFEST)
        return folder / MANIFEST

    def _selection(self, also: Sequence[Sequence[str]]) -> list[str]:
        selectors = ("state:modified+", *(f"{_selector(fqn)}+" for fqn in also))
        return ["--state", str(self.state), *(("--select", *selectors) if self.selects_modified else ())]

    def _check(self, selected: Sequence[str], new: dict[str, Written], old: dict[str, Written]) -> None:
        if not _runs_anything(selected, new):
            return
        if guard.is_productions_target(new, old):
            # Even a test would run production's hooks there, and a new schema would be production's too.
            tables = [new[id_] for id_ in selected if id_ in new and new[id_].has_table]
            raise guard.refusal(tables, True, self.dbt, self.production_targets)
        stores = "--store-failures" in self.dbt.arguments or dbt_variable("STORE_FAILURES").lower() in ("true", "1")
        if tables := guard.in_production(selected, new, old, stores_failures=stores):
            is_whole = outline(self.parsed).has_same_models(outline(self.state / MANIFEST))
            raise guard.refusal(tables, is_whole, self.dbt, self.production_targets)
        nodes = (new[id_] for id_ in selected if id_ in new)
        if unchecked := [node for node in nodes if any(map(self.project.macros.bypasses_guard, node.hooks))]:
            raise guard.hook_refusal(unchecked)

    def _listed(self, selection: Sequence[str]) -> list[str]:
        """Asks dbt what a selection holds. It runs no SQL and no hook."""
        folder = self.parsed.parent
        folder.mkdir(exist_ok=True)
        # The build and each `dbt ls` hand their parse on to the next command.
        with suppress(OSError):
            shutil.copy(self.dbt.target_folder / PARSE, folder)
        dbt = replace(self.dbt, arguments=_without(self.dbt.arguments, (*_BUILD_ONLY, "--threads")))
        options = ("--output", "json", "--output-keys", "unique_id", "--quiet", "--log-format", "text", "--write-json")
        self.reporter.progress("Asking dbt what has changed")
        with dbt.start(["ls", *selection], overrides=(*options, "--target-path", folder)) as process:
            lines = [line.strip() for line in process.stdout or ()]
        if process.returncode or not self.parsed.exists():
            said = "\n".join(line for line in lines if line and not line.startswith("{"))
            if _NO_SUCH_TARGET.search(said):
                raise CatalogError(
                    "The dbt profile has no such target, so nothing was built. Add one to profiles.yml: copy "
                    f"production's target, and give it a schema of its own. dbt said:\n{masked(said)}"
                )
            raise CatalogError(f"dbt cannot parse the project, so nothing was built. It said:\n{masked(said)}")
        with suppress(OSError):
            self.dbt.target_folder.mkdir(exist_ok=True)
            shutil.copy(folder / PARSE, self.dbt.target_folder)
        return [json.loads(line)["unique_id"] for line in lines if line.startswith('{"unique_id"')]

    def _full_builds(self, executed: Sequence[Executed], new: dict[str, Written]) -> Iterator[tuple[str, str]]:
        if _without(self.dbt.arguments, _PARTIAL_INPUTS) != self.dbt.arguments:
            return
        for one in executed:
            config = new[one.unique_id].config if one.unique_id in new else None
            if config and config.materialized == "incremental" and config.incremental_strategy != "microbatch":
                yield one.unique_id, one.compiled_code or ""


def _runs_anything(selected: Sequence[str], new: dict[str, Written]) -> bool:
    return any((id_ in new and new[id_].resource_type != "source") or id_.startswith("unit_test.") for id_ in selected)


def _selector(fqn: Sequence[str]) -> str:
    """Writes a selector for one node. A character that means something in a selector becomes a wildcard."""
    return "fqn:" + "".join(one if one.isalnum() or one in "._-" else "?" for one in ".".join(fqn))


def _without(arguments: Sequence[str], options: Sequence[str]) -> tuple[str, ...]:
    """Takes out some of dbt's options, each with all of its values."""
    kept, is_dropped = [], False
    for argument in arguments:
        if argument.startswith("-"):
            is_dropped = argument.partition("=")[0] in options
        kept += [] if is_dropped else [argument]
    return tuple(kept)
