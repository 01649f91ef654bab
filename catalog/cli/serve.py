"""`catalog serve`."""

from typing import TYPE_CHECKING, Annotated

import typer

from catalog.cli.common import AudienceName, InputOptions, Inputs, NoSql, SelectionOptions, reads_project
from catalog.cli.console import say

if TYPE_CHECKING:
    from catalog.settings.setup import Setup
    from catalog.support.watching import Watched


@reads_project
def serve(
    options: InputOptions,
    inputs: Inputs = None,
    port: Annotated[int, typer.Option(min=1, max=65535, metavar="N", help="The port to serve on.")] = 8000,
    *,
    selection: SelectionOptions,
    audience: AudienceName = "",
    no_sql: NoSql = False,
) -> None:
    """Preview the site on this machine, and refresh it when the project changes."""
    from catalog.commands.preview import Preview

    def announce(address: str) -> None:
        say("")
        print(f"Serving on {address} (Ctrl-C stops)", flush=True)

    flags = selection.flags(inputs, no_sql=no_sql)
    Preview(lambda: options.start(flags), watched_files, audience, say).serve(port, announce)


def watched_files(setup: "Setup") -> "Watched":
    """Lists what a site is made from: the inputs, mkdocs.yml, and the files and folders that it names."""
    from catalog import pipeline
    from catalog.settings.config_file import files_named_by
    from catalog.settings.discovery import possible_files
    from catalog.support.frozen import replace

    watched = pipeline.files_read(setup)
    configs = [setup.config_file] if setup.config_file else possible_files(setup.settings.inputs)
    named = (path for file in configs for path in files_named_by(file))
    return replace(watched, read=(*watched.read, *configs, *named))
