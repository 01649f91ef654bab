"""What search and the explorer cost a reader, measured in Chromium on a built site."""

import csv
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlencode, urlsplit
from urllib.request import url2pathname

from playwright.sync_api import Browser, Page, ViewportSize

from catalog.model.addresses import EXPLORER, HOME

_VIEWPORT = ViewportSize(width=1440, height=900)
# Timed inside the page, so that the driver's round trips do not count.
_TIME_ANSWER = """text => new Promise(resolve => {
    const [input, list] = [document.querySelector(".cat-search input"), document.querySelector("#cat-search-hits")];
    const start = performance.now();
    input.value = text;
    input.dispatchEvent(new Event("input"));
    new MutationObserver((_, observer) => {
        if (list.hasAttribute("aria-busy")) return;
        observer.disconnect();
        list.getBoundingClientRect();
        resolve(performance.now() - start);
    }).observe(list, {attributes: true});
})"""
_NOTE_DRAWING = """new MutationObserver(() => {
    if (document.querySelector(".cat-x-card")) window.drawnAt ??= performance.now();
}).observe(document, {childList: true, subtree: true})"""


@dataclass(frozen=True)
class Cost:
    milliseconds: float
    bytes: int
    """Uncompressed."""


def first_search(browser: Browser, site: Path, text: str) -> Cost:
    """A whole query pasted into a dialog that has just opened, with nothing cached."""
    with _tab(browser, site) as (page, loaded):
        page.goto((site / HOME).as_uri())
        loaded.clear()
        milliseconds = page.evaluate(
            f"text => (document.querySelector('[data-catalog-search]').click(), ({_TIME_ANSWER})(text))", text
        )
        return Cost(milliseconds, sum(loaded))


def later_keys(browser: Browser, site: Path, text: str, gap: int) -> Sequence[float]:
    """Milliseconds to answer each key after the first, as `text` is typed with `gap` milliseconds between keys."""
    with browser.new_context(viewport=_VIEWPORT) as context:
        # No listener for requests: on two cores, the driver's work for each one would be timed too.
        page = context.new_page()
        page.goto((site / HOME).as_uri())
        page.keyboard.press("/")
        times = []
        for length in range(1, len(text) + 1):
            times.append(page.evaluate(_TIME_ANSWER, text[:length]))
            page.wait_for_timeout(gap)
        return times[1:]


def explorer_opening(browser: Browser, site: Path, node_id: str, column: str = "") -> Cost:
    """From the start of navigation to the cards, the page itself included."""
    with _tab(browser, site) as (page, loaded):
        page.add_init_script(_NOTE_DRAWING)
        page.goto(f"{(site / EXPLORER).as_uri()}#{urlencode({'node': node_id, 'column': column})}")
        return Cost(page.wait_for_function("window.drawnAt").json_value(), sum(loaded))


def busiest_model(site: Path) -> str:
    with (site / "exports/lineage.csv").open(encoding="utf-8-sig", newline="") as file:
        ends = Counter(id_ for row in csv.DictReader(file) for id_ in (row["from_id"], row["to_id"]))
    return max((id_ for id_ in ends if id_.startswith("model.")), key=ends.__getitem__)


@contextmanager
def _tab(browser: Browser, site: Path) -> Iterator[tuple[Page, list[int]]]:
    """A fresh tab, and the sizes of the files that it asks for."""
    loaded: list[int] = []

    def note(url: str) -> None:
        if url.startswith(site.as_uri()):
            loaded.append(Path(url2pathname(urlsplit(url).path)).stat().st_size)

    with browser.new_context(viewport=_VIEWPORT) as context:
        page = context.new_page()
        page.on("request", lambda request: note(request.url))
        yield page, loaded
