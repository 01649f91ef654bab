"""`catalog record`."""

from typing import Annotated

import typer

from catalog.cli.common import Config, History, Inputs, Results, Target, history_place, start
from catalog.support.wording import counted


def record(
    inputs: Inputs = None,
    history: History = None,
    results: Results = None,
    target: Target = None,
    keep_days: Annotated[
        int | None,
        typer.Option(min=1, max=36_500, metavar="N", help="Delete the runs more than N days older than the newest."),
    ] = None,
    rebuild: Annotated[bool, typer.Option("--rebuild", help="Read every recorded run again.")] = False,
    config: Config = None,
) -> None:
    """Keep this run's results in a history."""
    from datetime import timedelta

    from catalog.enrich.history import recordings
    from catalog.enrich.history.files import RunFile
    from catalog.read import read_catalog

    run = start(inputs, config, results=results, history=history)
    place = history_place(run)
    for recording in recordings(read_catalog(run), place, run.reporter, target or run.settings.health.target, rebuild):
        archive = recording.archive
        archive.save()
        runs = sum(isinstance(file, RunFile) for file in recording.new)
        news = [counted(runs, "run")] if runs else []
        if len(recording.new) > runs:
            news.append("the warehouse's columns")
        typer.echo(f"Recorded {' and '.join(news) or 'nothing new'} in {archive.place}.")
        if not recording.project.invocations:
            run.reporter.warn(
                f"{recording.project.name} has no results to record. Record after `dbt build`, `dbt test` or "
                "`dbt source freshness` and before `dbt docs generate`, or pass --results."
            )
        if keep_days:
            deleted = archive.delete_older_than(timedelta(days=keep_days))
            archive.save()
            typer.echo(f"Deleted {counted(deleted, 'old file')}.")
