"""What the makers of a site's files are given, and what they give back."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

import msgspec

from catalog.model.addresses import DATA, HOME
from catalog.model.catalog import Catalog
from catalog.model.graph import Graph
from catalog.model.tests import Test
from catalog.query.relationships import Relationships
from catalog.settings import Settings
from catalog.support.frozen import Frozen


class Guide(Frozen, frozen=True):
    """A hand-written page, with its plain text."""

    path: str
    title: str
    text: str


@dataclass(frozen=True, eq=False)
class Site:
    """One audience's catalog, ready to publish, with the look-ups that many outputs share."""

    catalog: Catalog
    settings: Settings
    title: str
    url: str = ""
    """Where it is published, with a final slash. Empty when unknown."""
    home: str = HOME
    audience: str = ""
    images: Mapping[str, bytes] = field(default_factory=dict)
    """The files that descriptions show, by their path in the site."""
    mask: Callable[[str], str] = str
    """Takes the names of hidden nodes out of hand-written text."""
    guides: tuple[Guide, ...] = ()

    @cached_property
    def graph(self) -> Graph:
        return Graph(self.catalog)

    @cached_property
    def tests_by_table(self) -> dict[str, list[Test]]:
        return self.catalog.tests_by_table()

    @cached_property
    def relationships(self) -> Relationships:
        return Relationships(self.catalog, self.tests_by_table)


class File(Frozen, frozen=True):
    path: str
    content: bytes


class Page(Frozen, frozen=True):
    """Rendered by `<template>.html.jinja` to `path`, and by `<template>.md.jinja` beside it.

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


Output = Callable[[Site], Iterable[File | Page]]


def data_file(name: str, value: object) -> File:
    """What `Catalog.load(name)` gives in the browser. It is a script, because `fetch` fails on file://."""
    encode = msgspec.json.encode
    return File(f"{DATA}/{name}.js", b"Catalog.receive(%b,%b);\n" % (encode(name), encode(value)))
