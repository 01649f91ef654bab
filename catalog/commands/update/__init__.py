"""`catalog update`: runs each configured step after dbt, in order, and goes on when one fails."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from catalog import pipeline
from catalog.commands.record import what_is_new
from catalog.commands.update.alerts import Loaded, send_alerts, wants_alerts
from catalog.commands.update.artifacts import Gatherer, Input, project_to_run
from catalog.commands.update.collectors import COLLECTORS, Job
from catalog.commands.update.guard import objection
from catalog.commands.update.outcome import report_run
from catalog.commands.update.plan import plan_update
from catalog.commands.update.release import Release
from catalog.commands.update.request import Request
from catalog.commands.update.sites import SitePlan, plan_sites
from catalog.commands.update.steps import Steps
from catalog.enrich.health import add_health
from catalog.enrich.history import Recording, with_history
from catalog.enrich.lineage.tracer import CACHE_FILES
from catalog.enrich.profiles import add_counts
from catalog.model.catalog import Catalog
from catalog.read import read_catalog
from catalog.read.inputs import inputs_of
from catalog.read.inputs.user_dbt import named_target
from catalog.read.profiles import StoredTable
from catalog.read.store import is_empty_store
from catalog.render.site import Site
from catalog.render.writing.build import build_site
from catalog.settings.flags import Flags, with_flags
from catalog.settings.setup import Setup
from catalog.settings.store import COLLECTED, FOLDERS, collecting_place, in_store
from catalog.support.errors import CatalogError
from catalog.support.wording import counted


def update(setup: Setup, request: Request, *, dry_run: bool = False) -> Steps:
    """Raises an error for a mistake in the configuration. Any later failure is reported as a failed step."""
    settings = setup.settings
    if settings.collect.kinds and not settings.store:
        raise CatalogError("`collect` needs a place for its files. Set `store` in mkdocs.yml, or pass --store.")
    sites = plan_sites(setup, request.out, request.audience, request.publish_to, request.cloudfront)
    if dry_run:
        return plan_update(setup, request, sites)
    job = _Update(replace(setup, cache=setup.cache.to_be_stored()), request, sites)
    with ExitStack() as files:
        job.run(files)
    return job.steps


@dataclass
class _Update:
    setup: Setup
    request: Request
    sites: Sequence[SitePlan]
    steps: Steps = field(default_factory=Steps)
    inputs: list[Input] = field(default_factory=list)
    held_back: str = ""
    """Why this run may only build the site locally. Empty if it may record, publish and alert."""

    def run(self, files: ExitStack) -> None:
        self._gather(files)
        self._guard()
        catalog = self._read()
        self._collect(catalog)
        loaded, is_complete = self._load(catalog)
        del catalog  # A large catalog is not kept twice.
        built = self._build(loaded[0] if loaded and is_complete else None)
        release = Release(self.setup, self.steps, self.sites, built, self.request.take_over)
        if self.held_back or not any(one.run for one in self.inputs):
            release.skip(self.held_back or "No new artifacts could be read, so nothing is replaced.")
        else:
            release.make(self.inputs)
        self._alert(loaded)
        if is_complete and not self.held_back:
            self._store_cache()
        if self.setup.settings.store and not self.held_back:
            _keep_out_of_git(Path(self.setup.settings.store))

    def _gather(self, files: ExitStack) -> None:
        is_guarded = bool(self.setup.settings.store) or any(site.address for site in self.sites)
        request = self.request
        gatherer = Gatherer(self.setup, self.steps, files, request.may_generate, request.take_over, is_guarded)
        for spec in inputs_of(self.setup.settings):
            found = Input(spec)
            with self.steps.attempt("store"):
                found = gatherer.gather(spec)
            self.inputs.append(found)
        targets = {one.run.origin.target for one in self.inputs if one.run}
        # The collectors query the target that dbt ran on, too.
        target = named_target(self.setup) or (len(targets) == 1 and targets.pop()) or ""
        by_project = {
            one.artifacts.project: one.artifacts.target
            for one in self.inputs
            if one.artifacts and one.artifacts.project
        }
        connections = {one.run.origin.project: one.run.origin.connection for one in self.inputs if one.run}
        self.setup = replace(self.setup, dbt_target=target, project_targets=by_project, connections=connections)

    def _guard(self) -> None:
        if self.request.take_over:
            return
        self.held_back = "It could not be checked that this run is production's."
        with self.steps.attempt("guard"):
            if refusal := objection(self.inputs, self.sites, self.setup.settings):
                self.steps.add("guard", "failed", refusal)
            self.held_back = refusal and "This run is not known to be production's."

    def _read(self) -> Catalog | None:
        found = {one.spec: one.artifacts for one in self.inputs if one.artifacts}
        with self.steps.attempt("read"):
            if found:
                catalog = read_catalog(self.setup, found=found)
                report_run(catalog, [one for one in self.inputs if one.artifacts], self.steps, self.request.expect_run)
                return catalog
        self.inputs = [replace(one, is_whole=False) for one in self.inputs]
        return None

    def _collect(self, catalog: Catalog | None) -> None:
        for kind, options in self.setup.settings.collect.kinds.items():
            name, collector = f"collect {kind}", COLLECTORS[kind]
            with self.steps.attempt(name):
                own = self._runnable(catalog) if collector.runs_dbt(options) and catalog else catalog
                if self.held_back:
                    self.steps.add(name, "skipped", self.held_back)
                elif collector.runs_dbt(options) and not own:
                    self.steps.add(name, "skipped", "It needs dbt, and no input is a dbt project that has a new run.")
                else:
                    job = Job(self.setup, own or Catalog({}, {}), collecting_place(self.setup.settings))
                    self.steps.add(name, "ok", collector.collect(options, job))

    def _runnable(self, catalog: Catalog) -> Catalog | None:
        """Leaves out the projects that dbt cannot be run in: downloaded ones, and those that it failed in."""
        usable = {
            one.spec: one.artifacts
            for one in self.inputs
            if one.run and one.artifacts and project_to_run(one.spec, self.setup)
        }
        if len(usable) == len(catalog.projects):
            return catalog
        return read_catalog(self.setup, shows_results=False, found=usable) if usable else None

    def _load(self, catalog: Catalog | None) -> tuple[Loaded | None, bool]:
        """Records the run and completes the catalog. If that fails, it still gives what the alerts need."""
        if not catalog:
            return None, False
        loaded: Loaded | None = None
        histories: list[Recording] | None = None if self.setup.settings.history else []
        profiles: Mapping[str, StoredTable] | None = None
        with self.steps.attempt("read profiles"):
            profiles = pipeline.stored_profiles(catalog, self.setup)
            catalog = add_counts(catalog, profiles)
        is_traced = False
        with self.steps.attempt("lineage"):
            catalog, is_traced = pipeline.add_column_lineage(catalog, self.setup), True
        if histories is None:
            with self.steps.attempt("record"):
                histories = pipeline.open_histories(catalog, self.setup, is_traced=is_traced)
                catalog = with_history(catalog, histories)
                self._record(histories)
        if histories is None:
            return None, False
        if profiles is not None and is_traced:
            with self.steps.attempt("load"):
                loaded = pipeline.complete(catalog, profiles, self._for_first_night()), histories
        return loaded or (add_health(catalog), histories), loaded is not None

    def _record(self, histories: Sequence[Recording]) -> None:
        if self.held_back:
            self.steps.add("record", "skipped", self.held_back)
            return
        for history in histories:
            with self.steps.attempt("record"):
                history.archive.save()
                self.steps.add("record", "ok", what_is_new(history))

    def _for_first_night(self) -> Setup:
        """Lets an empty store pass without the warning that other commands give. The guard has looked for a typo."""
        settings = self.setup.settings
        if self.held_back or settings.collect.kinds or not is_empty_store(settings):
            return self.setup
        others = [place for place in settings.collected if place != in_store(settings.store, COLLECTED)]
        return replace(self.setup, settings=with_flags(settings, Flags(collected=others)))

    def _build(self, catalog: Catalog | None) -> list[SitePlan]:
        built = []
        for plan in self.sites:
            # A site without one of its projects would read as if that project had no tables.
            if not catalog or not all(one.artifacts for one in self.inputs):
                self.steps.add(plan.step("site"), "skipped", "Some of the site's inputs could not be read.")
                continue
            with self.steps.attempt(plan.step("site")):
                site = Site.of(pipeline.prepare(catalog, self.setup, plan.audience))
                pages = counted(len(build_site(site, plan.folder, self.setup).pages), "page")
                self.steps.add(plan.step("site"), "ok", f"Built {pages}. Open {plan.folder / site.home}")
                built.append(plan)
        return built

    def _alert(self, loaded: Loaded | None) -> None:
        if not self.request.may_notify or not wants_alerts(self.setup.settings):
            return
        if self.held_back:
            self.steps.add("alerts", "skipped", self.held_back)
            return
        with self.steps.attempt("alerts"):
            self.steps.add("alerts", "ok", send_alerts(self.setup, self.inputs, loaded, self.request.expect_run))

    def _store_cache(self) -> None:
        """Keeps what was traced for the next run, which in CI starts on a new machine. Nothing else depends on it."""
        try:
            for name in CACHE_FILES:
                self.setup.cache.copy_to_store(name)
        except CatalogError as error:
            self.steps.add("cache", "skipped", f"The next run has to trace all SQL again. {error}")


def _keep_out_of_git(store: Path) -> None:
    """Gives a store that is a folder a .gitignore, as it holds compiled SQL. An existing one is left alone."""
    if store.is_dir():
        with suppress(OSError), (store / ".gitignore").open("x", encoding="utf-8") as file:
            file.writelines(f"/{folder}/\n" for folder in FOLDERS)
