"""What the makers of a site's files give back."""

from collections.abc import Iterator

import msgspec

from catalog.model.addresses import DATA
from catalog.support.frozen import Frozen


class File(Frozen, frozen=True):
    path: str
    content: bytes


class LargeFile(Frozen, frozen=True):
    """A file that a build never holds whole. Read it once, before asking its output for the next file."""

    path: str
    parts: Iterator[bytes]

    @property
    def content(self) -> bytes:
        return b"".join(self.parts)


class Page(Frozen, frozen=True):
    """Describes one page.

    Rendered by `<template>.html.jinja` to `path`, and by `<template>.md.jinja` beside it.

    The templates see `model` as `page`, and `root`, the way back to the site's root. They see nothing else of the
    catalog, so a page whose model is unchanged need not be rendered again. msgspec must be able to encode the model.
    """

    path: str
    title: str
    template: str
    model: object
    scripts: tuple[str, ...] = ()
    """Bundles under templates/js that only this page loads."""
    has_markdown: bool = True


def data_file(name: str, value: object) -> File:
    """What `Catalog.load(name)` gives in the browser. It is a script, because `fetch` fails on file://."""
    encode = msgspec.json.encode
    return File(f"{DATA}/{name}.js", b"Catalog.receive(%b,%b);\n" % (encode(name), encode(value)))
