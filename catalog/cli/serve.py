"""`catalog serve`."""

import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from catalog.cli.common import AudienceName, Exclude, InputOptions, Inputs, NoSql, Select, Selector, reads_project
from catalog.cli.console import say
from catalog.support.errors import CatalogError

if TYPE_CHECKING:
    from catalog.settings.setup import Setup


@reads_project
def serve(
    options: InputOptions,
    inputs: Inputs = None,
    port: Annotated[int, typer.Option(min=1, max=65535, metavar="N", help="The port on 127.0.0.1.")] = 8000,
    select: Select = None,
    exclude: Exclude = None,
    selector: Selector = None,
    audience: AudienceName = "",
    no_sql: NoSql = False,
) -> None:
    """Build, serve on 127.0.0.1, and rebuild on change."""
    from catalog import pipeline
    from catalog.render.site import Site
    from catalog.render.theme.preview import HOST, preview
    from catalog.render.writing.build import build_site
    from catalog.settings.flags import Flags

    flags = Flags(
        inputs=inputs or None, select=select, exclude=exclude, selector=selector, sql=False if no_sql else None
    )
    with tempfile.TemporaryDirectory(prefix="catalog-") as scratch:
        folder = Path(scratch, "site")

        def build() -> "Setup":
            setup = options.start(flags)
            build_site(Site.of(pipeline.load_edition(setup, audience)), folder, setup)
            return setup

        def rebuild() -> None:
            try:
                build()
                say("Rebuilt.")
            except (CatalogError, OSError) as error:
                say(f"Error: {error} The last good site is still served.")

        watched = _watched(build())
        say("")
        print(f"Serving on http://{HOST}:{port}/ (Ctrl-C stops)", flush=True)
        preview(folder, port, watched, rebuild)


def _watched(setup: "Setup") -> list[Path]:
    from catalog import pipeline
    from catalog.settings.config_file import read_config

    paths = pipeline.files_read(setup)
    if file := setup.config_file:
        paths += [file, file.parent / str(read_config(file).get("docs_dir") or "docs")]
    return paths
