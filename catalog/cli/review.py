"""`catalog review`."""

from enum import StrEnum
from typing import Annotated

import typer

from catalog.cli.common import InputOptions, NoSql, reads_project
from catalog.cli.console import say
from catalog.cli.diff import Accept, AcceptFrom, Format, Reader, SaveJson
from catalog.support.errors import CatalogError


class FailOn(StrEnum):
    BREAKING = "breaking"
    WEAKENED = "weakened"
    DATA = "data"
    CHECKS = "checks"


@reads_project
def review(
    options: InputOptions,
    project: Annotated[
        str,
        typer.Argument(metavar="INPUT", help="The dbt project. Default: the one in this folder.", show_default=False),
    ] = "",
    format_: Annotated[
        Format, typer.Option("--format", case_sensitive=False, help="The output format.")
    ] = Format.MARKDOWN,
    fail_on: Annotated[
        list[FailOn] | None,
        typer.Option(
            metavar=f"<{'|'.join(FailOn)}>",
            case_sensitive=False,
            help="Exit 1 on a breaking change, a weakened safeguard, changed data that a dashboard or a metric reads, "
            "or a failed check. Repeatable.",
        ),
    ] = None,
    no_build: Annotated[
        bool, typer.Option("--no-build", help="Build nothing, because you have run `dbt build` yourself.")
    ] = False,
    baseline: Annotated[str, typer.Option(metavar="OLD", help="Production's artifacts. Default: the store's.")] = "",
    accept: Accept = None,
    accept_from: AcceptFrom = None,
    save_json: SaveJson = None,
    reader: Reader = None,
    max_rows: Annotated[
        int | None,
        typer.Option(
            metavar="N",
            min=1,
            help="Compare only a sample of tables with more than N rows. Default: the limit for profiles.",
        ),
    ] = None,
    max_gb: Annotated[
        float | None,
        typer.Option(
            metavar="N",
            min=0.001,
            help="Compare only a sample of tables larger than N gigabytes. Default: the limit for profiles.",
        ),
    ] = None,
    any_size: Annotated[bool, typer.Option("--any-size", help="Compare every row, however large the table.")] = False,
    keep_artifacts: Annotated[
        bool,
        typer.Option(
            "--keep-artifacts", help="Leave the pull request's artifacts in dbt's target folder, to build a preview."
        ),
    ] = False,
    no_sql: NoSql = False,
) -> None:
    """Review a pull request: build what changed, compare its schema and data, and run the checks.

    It prints one comment, and never builds over production. Arguments for dbt follow `--`. It exits 1 if dbt's
    build fails, if it finds what --fail-on names, or if the standards under `check` in mkdocs.yml are not met.
    """
    from catalog.commands.diff.accept import reasons_in
    from catalog.commands.review import formats
    from catalog.commands.review import review as run
    from catalog.commands.review.outcome import Request
    from catalog.commands.scan_sizes import Size
    from catalog.settings.collect import ProfileOptions
    from catalog.settings.flags import Flags

    reasons = reasons_in(accept or (), accept_from.read_text("utf-8", "replace") if accept_from else "")
    if options.results and not no_build:
        raise CatalogError(
            "--results is for a dbt build that you ran yourself. Add --no-build, or leave --results out."
        )
    setup = options.start(Flags(results=[], sql=False if no_sql else None), runs_dbt=True, project=project)
    limits = setup.settings.collect.profiles or ProfileOptions()
    is_unlimited = any_size or (limits.any_size and not (max_rows or max_gb))
    limit = None if is_unlimited else Size(max_rows or limits.max_rows, max_gb or limits.max_gb)
    gates = tuple(gate.value for gate in fail_on or ())
    request = Request(project, baseline, not no_build, tuple(reader or ()), reasons, limit, gates, keep_artifacts)
    outcome = run(setup, request)
    typer.echo(formats.as_json(outcome) if format_ is Format.JSON else formats.as_markdown(outcome))
    if save_json:
        save_json.write_text(f"{formats.as_json(outcome)}\n", encoding="utf-8")
    if outcome.failures:
        say(formats.why_it_failed(outcome))
        raise typer.Exit(1)
