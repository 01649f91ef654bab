"""The preview's web server. It has each open page reload when there is a newer site."""

import html
import re
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from typing import NamedTuple
from urllib.parse import quote, unquote, urlsplit

from catalog.commands.publish.headers import content_type
from catalog.model.addresses import DATA
from catalog.render.writing.on_demand import OnDemandSite
from catalog.support.errors import CatalogError

HOST = "127.0.0.1"
_OWN_HOST = re.compile(r"(([\w-]+\.)*localhost|[\d.]+|\[[\da-f:]+\])(:\d+)?", re.IGNORECASE)
_VERSION_PATH = "_preview/version"
_RELOADER = """<script data-catalog-preview>(async (version) => {
for (;;) {
  const answer = document.hidden ? null : await fetch(`/%s?${version}`).catch(() => null);
  if (answer?.ok && (await answer.text().catch(() => version)) !== version) return location.reload();
  await new Promise((wake) => setTimeout(wake, 200));
}
})("%s");</script>"""


class _Shown(NamedTuple):
    site: OnDemandSite
    version: str


class Server(ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 128
    # On Windows this option would let two servers share a port.
    allow_reuse_address = sys.platform != "win32"
    shown: _Shown

    def __init__(self, port: int, say: Callable[[str], None]) -> None:
        """Takes the port at once, so that a busy one is reported before any slow step."""
        try:
            super().__init__((HOST, port), _Handler)
        except OSError as error:
            raise CatalogError(f"Could not serve on {HOST}:{port}: {error.strerror}. Choose another --port.") from error
        self.address = f"http://{HOST}:{self.server_address[1]}/"
        self.say = say
        self.open_pages: dict[str, str] = {}
        """For the path of each page that the browser has open, the version of the site that it came from."""

    def show(self, site: OnDemandSite) -> None:
        self.shown = _Shown(site, str(time.time_ns()))

    def answer_for(self, seconds: float) -> None:
        end = time.monotonic() + seconds
        while (left := end - time.monotonic()) > 0:
            self.timeout = left
            self.handle_request()


class _Handler(BaseHTTPRequestHandler):
    server: Server
    timeout = 10

    def handle(self) -> None:
        # A page that reloads drops the requests that it had made.
        with suppress(ConnectionError):
            super().handle()

    def do_GET(self) -> None:
        self._site, self._version = self.server.shown
        path, referrer = _path_in(self.path), _path_in(self.headers.get("Referer", ""))
        if not _is_this_machine(self.headers.get("Host", HOST)):
            self._send(HTTPStatus.FORBIDDEN, "error.txt", f"Open the preview at {self.server.address}".encode())
        elif path == _VERSION_PATH:
            self.server.open_pages[referrer] = urlsplit(self.path).query
            self._send(HTTPStatus.OK, "version.txt", self._version.encode())
        elif path.startswith(f"{DATA}/") and "Referer" in self.headers and self._is_outdated(referrer):
            # That page is about to reload, and until then must not show a newer catalog's data.
            self._send(HTTPStatus.CONFLICT, "error.txt", b"The page that asked for this is out of date.")
        else:
            self._send_file(path)

    do_HEAD = do_GET  # noqa: N815

    def log_message(self, *_: object, **__: object) -> None:
        """Requests are not logged."""

    def _is_outdated(self, page: str) -> bool:
        return self.server.open_pages.get(page, self._version) != self._version

    def _send_file(self, path: str) -> None:
        try:
            content = self._site.read(path)
            is_folder = content is None and self._site.read(f"{path}/index.html") is not None
        except Exception as error:
            cause = error if isinstance(error, (CatalogError, OSError)) else f"{error!r:.300}. Please report this."
            self.server.say(f"Error: {path} could not be made. {cause}")
            page = f"<!doctype html><h1>{html.escape(path)} could not be made</h1><p>The terminal says why.</p>"
            self._send(HTTPStatus.INTERNAL_SERVER_ERROR, "error.html", page.encode())
            return
        if content is not None:
            self._send(HTTPStatus.OK, path, content)
        elif is_folder:
            self._send(HTTPStatus.FOUND, "moved.txt", b"", Location=f"/{quote(path)}/")
        else:
            self._send(HTTPStatus.NOT_FOUND, "404.html", self._site.read("404.html") or b"Not found")

    def _send(self, status: HTTPStatus, name: str, content: bytes, **headers: str) -> None:
        if name.endswith(".html"):
            self.server.open_pages[_path_in(self.path)] = self._version
            content += (_RELOADER % (_VERSION_PATH, self._version)).encode()
        self.send_response(status)
        headers |= {"Content-Type": content_type(name), "Content-Length": str(len(content))}
        for header, value in (headers | {"Cache-Control": "no-store"}).items():
            self.send_header(header, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(content)


def _is_this_machine(host: str) -> bool:
    """A web site can point its own name at this machine, and its scripts could then read the whole catalog."""
    return bool(_OWN_HOST.fullmatch(host))


def _path_in(address: str) -> str:
    path = unquote(urlsplit(address).path)
    return (f"{path}index.html" if path.endswith("/") else path).lstrip("/")
