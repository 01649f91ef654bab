"""The content type and cache rule of each file."""

import mimetypes
import re
from pathlib import PurePosixPath

_HASHED = re.compile(
    r"catalog-assets/[^/]+\.[0-9a-f]{10}\.\w+|assets/(stylesheets|javascripts)/.+\.[0-9a-f]{8}\.min\.(css|js)"
)
# Python's own table, not the machine's: Windows can map .js to text/plain and .csv to Excel.
_TYPES = mimetypes.MimeTypes().types_map[True] | {
    ".gz": "application/gzip",
    ".js": "text/javascript",
    ".map": "application/json",
    ".md": "text/markdown",
    ".webp": "image/webp",
    ".woff": "font/woff",
    ".woff2": "font/woff2",
    ".xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    ".xml": "application/xml",
}


def content_type(path: str) -> str:
    kind = _TYPES.get(PurePosixPath(path).suffix.lower(), "application/octet-stream")
    return f"{kind}; charset=utf-8" if kind.startswith("text/") else kind


def cache_control(path: str) -> str:
    """Chooses a file's Cache-Control header.

    A file whose name holds its hash never changes. Browsers must ask again about any other.
    """
    return "max-age=31536000, immutable" if _HASHED.fullmatch(path) else "no-cache"
