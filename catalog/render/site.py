"""What every maker of a site's files is given."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import cached_property, wraps
from typing import Any, TypeVar, cast

from catalog.audience.edition import Edition
from catalog.query import Query
from catalog.query.search.pages import Guide

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Site(Edition):
    """An edition with its hand-written pages, and with what its outputs share."""

    guides: tuple[Guide, ...] = ()

    @classmethod
    def of(cls, edition: Edition) -> "Site":
        return cls(**{field.name: getattr(edition, field.name) for field in fields(Edition)})

    @cached_property
    def query(self) -> Query:
        return Query(self.catalog, self.guides)

    @cached_property
    def shared(self) -> dict[Callable[..., object], Any]:
        """What the functions marked `per_site` gave."""
        return {}


def per_site(make: Callable[[Site], T]) -> Callable[[Site], T]:
    """Keeps a function's result with the site, so that it is made once and freed when the site is."""

    @wraps(make)
    def once(site: Site) -> T:
        if once not in site.shared:
            site.shared[once] = make(site)
        return cast(T, site.shared[once])

    return once
