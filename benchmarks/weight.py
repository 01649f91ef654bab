"""The most that opening a page loads, for each kind of page in a site."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks.opening import chromium, opening
from catalog.model.addresses import EXPLORER, HOME

_KINDS = {
    "the home page": HOME,
    "a model": "model/*/*.html",
    "a source": "source/*/*.html",
    "an index": "browse/*/*.html",
    "a report": "browse/*.html",
}
_OPENED = 5


def longest_pages(site: Path, pattern: str) -> list[str]:
    """Those with the most HTML. The explorer is left out: it is an application, with a target of its own."""
    pages = sorted(site.glob(pattern), key=lambda path: (-path.stat().st_size, path))
    return [path.relative_to(site).as_posix() for path in pages if path != site / EXPLORER][:_OPENED]


def heaviest_openings(site: Path) -> Iterator[tuple[str, int]]:
    """Each kind of page that the site has, with the most bytes that one of its longest pages loads."""
    with chromium() as browser:
        for kind, pattern in _KINDS.items():
            if pages := longest_pages(site, pattern):
                yield kind, max(opening(browser, site, page, []).bytes for page in pages)
