"""The options that commands share, and how they become a setup."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, is_dataclass, replace
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from catalog.support.errors import CatalogError

if TYPE_CHECKING:
    from catalog.settings.flags import Flags
    from catalog.settings.setup import Setup

Inputs = Annotated[
    list[str] | None,
    typer.Argument(
        metavar="INPUT",
        help="Where dbt's artifacts are: a dbt project, a folder, a manifest.json, s3://… or dbt-cloud://ACCOUNT/JOB. "
        "Write NAME=INPUT to rename a project. Default: the project in this folder.",
        show_default=False,
    ),
]
Config = Annotated[
    Path | None,
    typer.Option(
        "--config",
        "-f",
        metavar="FILE",
        help="The configuration file. Default: the mkdocs.yml in this folder or in the dbt project.",
    ),
]
Store = Annotated[
    str | None,
    typer.Option(
        metavar="PLACE",
        help="The folder or s3:// address that keeps past runs, production's artifacts and collected files.",
    ),
]
NoSql = Annotated[bool, typer.Option("--no-sql", help="Leave out all SQL, including each column's formula.")]
Select = Annotated[
    list[str] | None,
    typer.Option(
        "--select", "-s", metavar="SELECTION", help="Include only these nodes, written as for dbt's --select."
    ),
]
Exclude = Annotated[
    list[str] | None,
    typer.Option("--exclude", metavar="SELECTION", help="Leave out these nodes, written as for dbt's --exclude."),
]
AudienceName = Annotated[
    str, typer.Option("--audience", metavar="NAME", help="Show only what this audience in mkdocs.yml may see.")
]
DBT_ARGUMENTS = "catalog.dbt_arguments"
"""The key under which the context holds what followed `--`."""


@dataclass(frozen=True)
class InputOptions:
    """What every command that reads a project takes, so that one script can pass the same flags to all."""

    context: typer.Context
    results: Annotated[
        list[str] | None,
        typer.Option(metavar="FILE", help="Also read this run_results.json or sources.json. Repeatable."),
    ] = None
    store: Store = None
    history: Annotated[
        str | None,
        typer.Option(
            metavar="PLACE", help="The folder or s3:// address that keeps past runs. Default: history/ in the store."
        ),
    ] = None
    target: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="The dbt target, such as prod. It is passed to dbt, and chooses the history and profiles to show.",
        ),
    ] = None
    inventory: Annotated[
        str | None,
        typer.Option(
            metavar="FILE",
            help="Compare the project with this list of the warehouse's tables, from `catalog inventory`.",
        ),
    ] = None
    collected: Annotated[
        list[str] | None,
        typer.Option(
            metavar="PLACE",
            help="Read what `catalog collect` wrote here. Repeatable. Default: collected/ in the store.",
        ),
    ] = None
    generate: Annotated[
        bool,
        typer.Option(
            "--generate",
            help="First have dbt generate its docs, without overwriting your test results. Put dbt's arguments "
            "after `--`.",
        ),
    ] = False
    config: Config = None
    no_cache: Annotated[bool, typer.Option("--no-cache", help="Do not read or write the cache in .catalog-cache/.")] = (
        False
    )

    def start(self, flags: "Flags", *, runs_dbt: bool = False, project: str = "") -> "Setup":
        """Reads the configuration, and overrides it with these options and the command's own flags."""
        from catalog.support import frozen

        for_dbt = tuple(self.context.meta.get(DBT_ARGUMENTS, ()))
        if for_dbt and not (self.generate or runs_dbt):
            raise CatalogError("The arguments after `--` are for dbt, which only runs with --generate. Add --generate.")
        flags = frozen.replace(
            flags,
            results=self.results or flags.results,
            store=self.store,
            history=self.history,
            target=self.target or None,
            inventory=self.inventory,
            collected=[place for place in self.collected if place.strip()] if self.collected else None,
        )
        setup = start(self.config, flags, self.no_cache, project)
        return replace(setup, generate=self.generate, dbt_arguments=for_dbt, dbt_target=self.target or "")


@dataclass(frozen=True)
class SelectionOptions:
    """What every command that can work on a part of the project takes."""

    select: Select = None
    exclude: Exclude = None
    selector: Annotated[
        str | None,
        typer.Option("--selector", metavar="NAME", help="Include only the nodes of this selector in selectors.yml."),
    ] = None

    def flags(self, inputs: Inputs, *, no_sql: bool = False) -> "Flags":
        """Gives the flags that say what to read, and how much of it to show."""
        from catalog.settings.flags import Flags

        return Flags(inputs=inputs or None, sql=False if no_sql else None, **vars(self))


def reads_project(command: Callable[..., None]) -> Callable[..., None]:
    """Turns each dataclass among a command's parameters into one flag per field. The input options come last."""
    first, *own = inspect.signature(command).parameters.values()
    groups: dict[str, Any] = {one.name: one.annotation for one in (first, *own) if is_dataclass(one.annotation)}
    members = {name: inspect.signature(group).parameters for name, group in groups.items()}

    @wraps(command)
    def run(**given: Any) -> None:
        gathered = {name: group(**{flag: given.pop(flag) for flag in members[name]}) for name, group in groups.items()}
        command(**gathered, **given)

    spread = (flag for one in (*own, first) for flag in (members[one.name].values() if one.name in groups else [one]))
    parameters = [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in spread]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    vars(run)["__signature__"] = inspect.Signature(parameters)
    return run


def start(config: Path | None, flags: "Flags", no_cache: bool, project: str = "") -> "Setup":
    from catalog.cli.console import ConsoleReporter
    from catalog.settings.configure import configure
    from catalog.support.cache import FOLDER, Cache

    return configure(config, flags, ConsoleReporter(), Cache(None if no_cache else FOLDER), project)
