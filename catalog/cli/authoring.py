"""`catalog import` and `catalog scaffold`, which edit a project's YAML."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from catalog.cli.common import Exclude, InputOptions, Inputs, Select, reads_project
from catalog.support.wording import counted, printable

if TYPE_CHECKING:
    from catalog.commands.authoring.outcome import Outcome

DryRun = Annotated[bool, typer.Option("--dry-run", help="Print the changes as a diff, and write nothing.")]


@reads_project
def import_(
    options: InputOptions,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="An exported workbook or CSV file, with edits.")],
    inputs: Inputs = None,
    dry_run: DryRun = False,
) -> None:
    """Write what was changed in an export, such as descriptions and owners, to dbt's YAML.

    Exits with 1 if it had to leave an edit out, as for a conflict.
    """
    from catalog.commands.authoring.importing import plan_import
    from catalog.settings.flags import Flags

    outcome = plan_import(options.start(Flags(inputs=inputs or None)), file)
    _carry_out(outcome, "Changed", dry_run)
    raise typer.Exit(1 if outcome.not_written else 0)


@reads_project
def scaffold(
    options: InputOptions,
    inputs: Inputs = None,
    select: Select = None,
    exclude: Exclude = None,
    dry_run: DryRun = False,
) -> None:
    """Add the tables and columns that dbt's YAML does not list yet."""
    from catalog.commands.authoring.scaffold import plan_scaffold
    from catalog.settings.flags import Flags

    setup = options.start(Flags(inputs=inputs or None))
    _carry_out(plan_scaffold(setup, " ".join(select or ()), " ".join(exclude or ())), "Added", dry_run)


def _carry_out(outcome: "Outcome", verb: str, dry_run: bool) -> None:
    """Writes the changes or prints their diff, and reports. A diff has stdout to itself, to be fit for `git apply`."""
    from catalog.commands.authoring.files import write_all

    if dry_run:
        typer.echo("".join(change.diff() for change in outcome.changes), nl=False)
    else:
        write_all(outcome.changes, outcome.leftovers)
    report = []
    for heading, lines in (
        (f"Would be {verb.lower()}" if dry_run else verb, outcome.done),
        ("Not written", outcome.not_written),
    ):
        report += [f"{heading}:", *(f"  {line}" for line in lines)] if lines else []
    files = counted(len(outcome.changes), "file")
    total = f"{files} would change." if dry_run else f"Wrote {files}. Run dbt to see the result in the catalog."
    for line in (*report, *outcome.notes, total if outcome.changes else "No file changed."):
        typer.echo(printable(line), err=dry_run)
