"""Serves the site's files to a reader who may have them."""

import gzip
import re
from typing import Any
from urllib.parse import unquote

from catalog.commands.publish.function.backend import Storage
from catalog.commands.publish.function.config import SECRET_OF
from catalog.commands.publish.function.pages import message_page
from catalog.commands.publish.function.web import Request, Response, local_address, redirect

LARGEST_BODY = 4_400_000
"""What fits in Lambda's 6 MB response once it is in base64."""
LARGEST_TO_COMPRESS = 40_000_000
SMALLEST_TO_COMPRESS = 500
COMPRESSIBLE = re.compile(r"text/|application/(json|xml)|image/svg")
PLAIN_404 = b"data-catalog-plain"
"""Marks the catalog's own 404.html, which cannot know where its styles and its home page are."""


class FileServer:
    def __init__(self, storage: Storage, sign_in: str) -> None:
        self._storage = storage
        self._visibility = "public" if sign_in == "public" else "private"
        # With Vary, Back cannot take a page from the cache after a sign-out. The site's script reads Server-Timing.
        session = {"vary": "Accept-Encoding, Cookie", "server-timing": "catalog-session"}
        self._session_headers = session if sign_in in SECRET_OF else {}

    def respond(self, request: Request) -> Response:
        # The path is only ever looked up in the publish record, so `..` and its disguises match nothing.
        path = unquote(request.raw_path).removeprefix("/")
        if not path or path.endswith("/"):
            path += "index.html"
        if response := self._unchanged(request, path) or self._file(request, path, 200):
            return response
        if self._storage.has(f"{path}/index.html"):
            return redirect(local_address(f"{request.raw_path}/{request.query_suffix}"))
        return self._not_found(request)

    def _not_found(self, request: Request) -> Response:
        found = self._storage.fetch("404.html", with_body=True)
        if found and PLAIN_404 not in found["Body"].read() and (custom := self._file(request, "404.html", 404)):
            return custom
        message = "The catalog has no page at this address. The table may have been renamed or removed."
        return message_page(404, "Page not found", message, "/", "Search for it from the home page")

    def _unchanged(self, request: Request, path: str) -> Response | None:
        tags = {tag.strip().removeprefix("W/") for tag in request.headers.get("if-none-match", "").split(",")} - {""}
        found = self._storage.fetch(path, with_body=False) if tags else None
        return Response(304, self._headers(found)) if found and tags & {found["ETag"], "*"} else None

    def _file(self, request: Request, path: str, status: int) -> Response | None:
        found = self._storage.fetch(path, with_body=True)
        if found is None:
            return None
        size, headers = found["ContentLength"], self._headers(found)
        compress = size >= SMALLEST_TO_COMPRESS and COMPRESSIBLE.match(found["ContentType"]) and accepts_gzip(request)
        if size <= (LARGEST_TO_COMPRESS if compress else LARGEST_BODY):
            body = found["Body"].read()
            if compress:
                body = gzip.compress(body, 5, mtime=0)
            if len(body) <= LARGEST_BODY:
                encoding = {"content-encoding": "gzip"} if compress else {}
                return Response(status, headers | encoding | {"content-length": str(len(body))}, body)
        found["Body"].close()
        if request.method == "HEAD":
            return Response(status, headers | {"content-length": str(size)})
        return redirect(self._storage.signed_link(path))

    def _headers(self, found: dict[str, Any]) -> dict[str, str]:
        # An image or a data file that is too large for a response comes from the bucket.
        bucket = self._storage.link_base
        policy = (
            f"default-src 'self'; img-src 'self' data: blob: {bucket}; script-src 'self' {bucket}; "
            "object-src 'none'; base-uri 'self'; form-action 'self'; frame-ancestors 'none'"
        )
        return {
            "cache-control": f"{self._visibility}, {found.get('CacheControl', 'no-cache')}",
            "content-security-policy": policy,
            "content-type": found["ContentType"],
            # A weak ETag, because the gzipped response has the same one.
            "etag": f"W/{found['ETag']}",
            "vary": "Accept-Encoding",
            **self._session_headers,
        }


def accepts_gzip(request: Request) -> bool:
    offers = request.headers.get("accept-encoding", "").lower().replace(" ", "").split(",")
    return any(re.fullmatch(r"gzip(;q=(1|0\.0*[1-9]).*)?", offer) for offer in offers)
