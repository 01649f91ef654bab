"""`catalog serve`."""

import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from catalog.cli import common
from catalog.cli.console import say
from catalog.support.errors import CatalogError

if TYPE_CHECKING:
    from catalog.settings.setup import Run


def serve(
    inputs: common.Inputs = None,
    port: Annotated[int, typer.Option(min=1, max=65535, metavar="N", help="The port on 127.0.0.1.")] = 8000,
    select: common.Select = None,
    exclude: common.Exclude = None,
    selector: common.Selector = None,
    audience: common.AudienceName = "",
    results: common.Results = None,
    no_sql: common.NoSql = False,
    config: common.Config = None,
) -> None:
    """Build, serve on 127.0.0.1, and rebuild on change."""
    from catalog import pipeline
    from catalog.render.theme.preview import HOST, preview
    from catalog.render.writing.build import build_site

    with tempfile.TemporaryDirectory(prefix="catalog-") as scratch:
        folder = Path(scratch, "site")

        def build() -> "Run":
            run = common.start(
                inputs, config, no_sql=no_sql, select=select, exclude=exclude, results=results, selector=selector
            )
            build_site(pipeline.prepare(pipeline.load(run), run, audience), folder, run)
            return run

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


def _watched(run: "Run") -> list[Path]:
    from catalog.read.inputs import watched_paths
    from catalog.settings.config_file import read_config

    paths = watched_paths(run.settings)
    if file := run.config_file:
        paths += [file, file.parent / str(read_config(file).get("docs_dir") or "docs")]
    return paths
