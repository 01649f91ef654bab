"""`catalog update --dry-run`: the steps that an update would take. It queries, writes and sends nothing."""

from collections.abc import Sequence
from contextlib import ExitStack

from catalog.commands.update.alerts import wants_alerts
from catalog.commands.update.artifacts import Gatherer, project_to_run
from catalog.commands.update.collectors import COLLECTORS
from catalog.commands.update.guard import objection
from catalog.commands.update.request import Request
from catalog.commands.update.sites import SitePlan
from catalog.commands.update.steps import Steps
from catalog.read.inputs import inputs_of
from catalog.settings.setup import Setup
from catalog.settings.store import ARTIFACTS, COLLECTED, in_store


def plan_update(setup: Setup, request: Request, sites: Sequence[SitePlan]) -> Steps:
    settings, steps = setup.settings, Steps()
    projects = {spec: project_to_run(spec, setup) for spec in inputs_of(settings)}
    for spec, folders in projects.items():
        generates = folders and request.may_generate
        shown = "this folder" if spec == "." else spec
        steps.add("docs", "planned", f"Have dbt generate the docs of {shown}." if generates else f"Read {shown}.")
    refusal = ""
    with steps.attempt("guard"), ExitStack() as files:
        # The guard checks the artifacts that are there now, if any.
        asks = not request.take_over and (bool(settings.store) or any(site.address for site in sites))
        gatherer = Gatherer(setup, Steps(), files, False, request.take_over, asks_connection=asks)
        inputs = [gatherer.gather(spec) for spec in projects]
        refusal = "" if request.take_over else objection(inputs, sites, settings)
    if refusal:
        steps.add("guard", "failed", refusal)

    def add(name: str, words: str, why_not: str = "") -> None:
        why_not = "This run is not known to be production's." if refusal else why_not
        steps.add(name, "skipped" if why_not else "planned", why_not or words)

    for kind, options in settings.collect.kinds.items():
        lacks_dbt = COLLECTORS[kind].runs_dbt(options) and not any(projects.values())
        why_not = "No input is a dbt project." if lacks_dbt else ""
        source = f", from {options.read_from}" if options.read_from else ""
        add(f"collect {kind}", f"Write {kind}.json in {in_store(settings.store, COLLECTED)}{source}.", why_not)
    if settings.history:
        add("record", f"Record the run in {settings.history}.")
    for site in sites:
        steps.add(site.step("site"), "planned", f"Build the site in {site.folder}/.")
    for site in sites:
        if site.address:
            add(site.step("publish"), f"Publish {site.folder}/ to {site.address}.")
    if settings.store:
        add("baseline", f"Store the artifacts in {in_store(settings.store, ARTIFACTS)}.")
    if request.may_notify and wants_alerts(settings):
        add("alerts", "Send alerts about new failures, changes and recoveries.")
    return steps
