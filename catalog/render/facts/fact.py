"""What a fact is, and how its value is written for programs and for people."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any, Generic, Literal, Self, TypeVar

from catalog.render.site import Site

S = TypeVar("S")
Editable = Literal["description", "owner", "certified", "sensitive"]
"""What `catalog import` can write."""


@dataclass(frozen=True)
class Fact(Generic[S]):
    """One thing that is known about a subject: a node, a column or a test."""

    name: str
    """Its header in a CSV file, and its key in JSON."""
    label: str
    """Its heading in the workbook, on a page and in an answer."""
    get: Callable[[S], Any]
    """Gives its value. What is unknown is None, or an empty text or tuple."""
    type: object = str
    """The type of that value, which the JSON Schema states."""
    privacy: Literal["public", "prose", "sql", "data"] = "public"
    """The strictest class, in model/privacy.py, of the fields that it is made from."""
    changes_every_run: bool = False
    """A page then gets it from a shared data file, so that a new run rewrites no page."""
    is_listed_on_page: bool = True
    """False if a page has its own way to show this fact of `IN_EVERY_OUTPUT`, in place of a label and a text."""
    words: Callable[[S], str] | None = None
    """Gives it as people read it, where that is not simply its value."""
    style: Literal["text", "code", "url", "page"] = "text"
    """A `page` is a path from the site's root."""
    one_per_line: bool = False
    """Its items may hold commas, so each gets a line."""
    width: int = 20
    """The width of its column in the workbook, in characters."""
    is_available: Callable[[Site], bool] = lambda site: True
    """The workbook leaves out a fact of a feature that is not in use."""
    edits: Editable | None = None
    """What `catalog import` writes when its cell is edited. The workbook shades such cells yellow."""
    declared_as: str = field(default="", compare=False)
    """The name in its declaration, whatever an output calls it."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "declared_as", self.declared_as or self.name)

    def named(self, name: str) -> Self:
        return replace(self, name=name)

    def labelled(self, label: str, width: int = 0) -> Self:
        return replace(self, label=label, width=width or self.width)

    def worded(self, words: Callable[[S], str]) -> Self:
        return replace(self, words=words)

    def as_words(self) -> Self:
        """Gives the same fact with its words as its value, for an output that cannot hold the value itself."""
        return replace(self, get=self.text, type=str, words=None)

    def published(self, site: Site) -> Self:
        """Gives the fact as this site may show it. SQL that is put together from public fields is left out too."""
        if self.privacy != "sql" or site.settings.sql:
            return self
        return replace(self, get=lambda subject: type(self.get(subject))(), words=None)

    def joined(self, items: Iterable[str]) -> str:
        return ("\n" if self.one_per_line else ", ").join(items)

    def text(self, subject: S) -> str:
        """Gives the fact as people read it. Empty where it is unknown or does not apply."""
        if self.words:
            return self.words(subject)
        match value := self.get(subject):
            case str():
                return value
            case None:
                return ""
            case bool():
                return "yes" if value else "no"
            case int() | float():
                return f"{value:,}"
            case datetime():
                return f"{value:%Y-%m-%d}"
        return self.joined(value)


def labelled_texts(site: Site, facts: Iterable[Fact[S]], subject: S) -> list[str]:
    """Gives a line for each fact that a subject has, such as `Owner: Finance`."""
    return [f"{fact.label}: {text}" for fact in facts if (text := fact.published(site).text(subject))]
