"""`catalog record`."""

from typing import Annotated

import typer

from catalog.cli.common import InputOptions, Inputs, reads_project


@reads_project
def record(
    options: InputOptions,
    inputs: Inputs = None,
    keep_days: Annotated[
        int | None,
        typer.Option(
            min=1, max=36_500, metavar="N", help="Delete runs that are more than N days older than the newest run."
        ),
    ] = None,
    rebuild: Annotated[
        bool, typer.Option("--rebuild", help="Rebuild the history's summary from all the recorded runs.")
    ] = False,
) -> None:
    """Add the results of dbt's last run to the history."""
    from catalog.commands.record import record_runs
    from catalog.settings.flags import Flags

    for line in record_runs(options.start(Flags(inputs=inputs or None)), keep_days=keep_days, rebuild=rebuild):
        typer.echo(line)
