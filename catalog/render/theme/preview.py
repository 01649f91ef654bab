"""Serve a folder on this machine, and reload the browser when it is rebuilt."""

from collections.abc import Callable, Iterable
from pathlib import Path

from mkdocs.livereload import LiveReloadServer

from catalog.support.errors import CatalogError

HOST = "127.0.0.1"


def preview(folder: Path, port: int, watched: Iterable[Path], rebuild: Callable[[], None]) -> None:
    """Runs until interrupted."""
    server = LiveReloadServer(rebuild, HOST, port, str(folder))
    server.error_handler = lambda status: (folder / "404.html").read_bytes() if status == 404 else None
    watch(server, watched)
    try:
        server.serve()  # type: ignore[no-untyped-call]
    except OSError as error:
        raise CatalogError(f"Could not serve on {HOST}:{port}: {error.strerror}. Choose another --port.") from error
    finally:
        server.shutdown()


def watch(server: LiveReloadServer, paths: Iterable[Path]) -> None:
    for path in filter(Path.exists, paths):
        # dbt's target folder holds thousands of compiled files below the artifacts.
        server.watch(str(path), recursive=not (path / "manifest.json").exists())
