"""`catalog check`."""

import os
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from catalog.cli.common import InputOptions, Inputs, SelectionOptions, reads_project
from catalog.settings.check import CHECKS, Rule


class Format(StrEnum):
    TEXT = "text"
    JSON = "json"
    GITHUB = "github"


Fault = StrEnum("Fault", {name: name for name in CHECKS})  # type: ignore[misc]
_ONLY_WHEN_NAMED = [check.name for check in CHECKS.values() if not check.fails_by_default]
_HELP = f"""Check coverage, and find stale YAML, broken links and sensitive data on dashboards.

If you set a minimum or --fail-on, only those can fail the check. Otherwise every kind of fault fails it, except
{" and ".join(_ONLY_WHEN_NAMED)}.
"""


def _percent(text: str) -> float:
    try:
        value = float(text.strip().removesuffix("%").replace(",", "."))
    except ValueError:
        value = -1
    if not 0 <= value <= 100:
        raise typer.BadParameter(f"{text} is not a percentage. Give a number from 0 to 100.")
    return value


def _minimum(share: str) -> object:
    return typer.Option(parser=_percent, metavar="PCT", help=f"Fail below this percentage of {share}.")


@reads_project
def check(
    options: InputOptions,
    inputs: Inputs = None,
    min_described: Annotated[float | None, _minimum("model columns with their own or an inherited description")] = None,
    min_described_models: Annotated[float | None, _minimum("models with a description")] = None,
    min_tested: Annotated[float | None, _minimum("models with a test")] = None,
    min_owned: Annotated[float | None, _minimum("models with an owner")] = None,
    fail_on: Annotated[
        list[Fault] | None,
        typer.Option(
            metavar=f"<{'|'.join(Fault)}>",
            case_sensitive=False,
            help="A kind of fault that fails the check. Repeatable.",
        ),
    ] = None,
    baseline: Annotated[
        list[str] | None,
        typer.Option(metavar="OLD", help="Fail only on what is worse than in these artifacts, such as production's."),
    ] = None,
    format_: Annotated[Format, typer.Option("--format", case_sensitive=False, help="The output format.")] = Format.TEXT,
    *,
    selection: SelectionOptions,
) -> None:
    from catalog import pipeline
    from catalog.commands.check import check_catalog, formats
    from catalog.commands.diff.sides import load_sides
    from catalog.settings.flags import Flags

    flags = Flags(
        inputs=inputs or None,
        min_described=min_described,
        min_described_models=min_described_models,
        min_tested=min_tested,
        min_owned=min_owned,
        fail_on=[fault.value for fault in fail_on] if fail_on else None,
    )
    setup = options.start(flags)
    pipeline.check_store(setup)
    scope = Rule(
        select=" ".join(selection.select or ()),
        exclude=" ".join(selection.exclude or ()),
        selector=selection.selector or "",
    )
    old, catalog = load_sides(baseline, setup) if baseline else (None, pipeline.load_lineage(setup))
    # GitHub finds an annotation's file from the root of the repository, wherever the step runs.
    root = Path(os.environ.get("GITHUB_WORKSPACE", "") if format_ is Format.GITHUB else "")
    report = check_catalog(catalog, old, setup, scope, root)

    write = {Format.TEXT: formats.as_text, Format.JSON: formats.as_json, Format.GITHUB: formats.as_annotations}
    typer.echo(write[format_](report))
    if not report.passed:
        raise typer.Exit(1)


check.__doc__ = _HELP
