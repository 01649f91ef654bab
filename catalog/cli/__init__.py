"""The `catalog` command. It only parses options and prints; each command imports what it needs when it runs."""

import atexit
import gc
import io
import os
import signal
import sys
import threading
import traceback
from collections.abc import Callable, Sequence
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup

from catalog.cli.answers import mcp, show
from catalog.cli.authoring import import_, scaffold
from catalog.cli.build import build
from catalog.cli.check import check
from catalog.cli.collect import collect, profiles, unity_catalog, usage
from catalog.cli.common import DBT_ARGUMENTS
from catalog.cli.console import say
from catalog.cli.diff import diff
from catalog.cli.export import export
from catalog.cli.impact import impact
from catalog.cli.init import init
from catalog.cli.inventory import inventory
from catalog.cli.notify import notify
from catalog.cli.publish import publish
from catalog.cli.record import record
from catalog.cli.review import review
from catalog.cli.search import search
from catalog.cli.serve import serve
from catalog.cli.update import update
from catalog.support.errors import CatalogError


class _GroupedByJob(TyperGroup):
    """Lists the commands under their `rich_help_panel`, which typer itself does only with Rich's slow import."""

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        commands: dict[str, Any] = dict(self.commands)
        width = max(map(len, commands))
        for job in dict.fromkeys(command.rich_help_panel for command in commands.values()):
            with formatter.section(job):
                own = {name: command for name, command in commands.items() if command.rich_help_panel == job}
                formatter.write_dl([(name.ljust(width), one.get_short_help_str(200)) for name, one in own.items()])


app = typer.Typer(
    cls=_GroupedByJob, add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None
)


class _Command(TyperCommand):
    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        for parameter in self.params:
            if parameter.param_type_name == "argument":
                # typer has no setting to keep Python's types, such as `<list[str]>`, out of the help.
                vars(parameter)["display_type_rich"] = lambda ctx: None


class _PassesArgumentsOn(_Command):
    """Takes the arguments after `--` for dbt, so that they are not read as inputs."""

    def parse_args(self, ctx: typer.Context, args: list[str]) -> list[str]:  # type: ignore[override]
        end = args.index("--") if "--" in args else len(args)
        ctx.meta[DBT_ARGUMENTS] = args[end + 1 :]
        return super().parse_args(ctx, args[:end])


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(version("dbt-catalog-site"))
        raise typer.Exit


@app.callback()
def _catalog(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Turn a dbt project into a data catalog: a static site with lineage, test results and search.

    To start, run `dbt build` and then `catalog build --generate` in your dbt project.
    """


_COMMANDS_BY_JOB: dict[str, tuple[Callable[..., None], ...]] = {
    "Everyday": (build, serve, update, review, init),
    "Ask the catalog": (search, show, impact, mcp),
    "Work in Excel, and write documentation": (export, import_, scaffold),
    "Check a change, without building it": (diff, check),
    "Single steps, most of which `update` runs for you": (record, publish, notify, inventory),
}
for _job, _commands in _COMMANDS_BY_JOB.items():
    for _command in _commands:
        app.command(
            _command.__name__.rstrip("_"),
            cls=_PassesArgumentsOn if "generate" in _command.__annotations__ else _Command,
            short_help=(_command.__doc__ or "").partition("\n")[0],
            rich_help_panel=_job,
        )(_command)
collect.command(cls=_Command)(unity_catalog)
collect.command(cls=_PassesArgumentsOn)(profiles)
collect.command(cls=_PassesArgumentsOn)(usage)
app.add_typer(collect, name="collect", rich_help_panel=[*_COMMANDS_BY_JOB][-1])


def main(argv: Sequence[str] | None = None) -> int:
    """Returns the exit code."""
    if argv is None:
        _set_up_process()
    try:
        app(args=argv, prog_name="catalog")
    except SystemExit as exit_:
        return int(exit_.code or 0)
    except CatalogError as error:
        say(f"Error: {error}")
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        say(f"Error: {where}{error.strerror or error}. Check the path, its permissions and the free disk space.")
    except MemoryError:
        say("Error: out of memory. Give the job more memory, or set CATALOG_WORKERS=1 to use less.")
    except Exception as error:
        # Python would exit with 1, which a CI job would take for a failed check.
        if argv is not None or sys.flags.dev_mode:
            raise
        frame = traceback.extract_tb(error.__traceback__)[-1]
        say(
            f"Error: {error!r:.300} in {frame.filename}, line {frame.lineno}. This is a fault in catalog: "
            "please report it. PYTHONDEVMODE=1 shows the details."
        )
    return 2


def _set_up_process() -> None:
    # A build makes millions of objects that live to its end. Looking for cycles among them is wasted time,
    # above all when Python exits.
    gc.set_threshold(200_000, 50, 100)
    atexit.register(gc.freeze)
    # Under an ASCII locale a path with accents holds surrogates, and must still be printed as it is spelled.
    for stream, errors in ((sys.stdout, "surrogateescape"), (sys.stderr, "backslashreplace")):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors=errors)
    if threading.current_thread() is threading.main_thread():
        # CI stops a job with SIGTERM. As an exception, it lets the build clear up after itself.
        signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
        sys.unraisablehook = _repeat_lost_stop


def _repeat_lost_stop(lost: "sys.UnraisableHookArgs") -> None:
    """Python discards an exception that is raised while it frees an object, so the signal is sent again after that."""
    if isinstance(lost.exc_value, SystemExit) and lost.exc_value.code == 128 + signal.SIGTERM:
        threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGTERM)).start()
    else:
        sys.__unraisablehook__(lost)
