"""A few of the demo's pages, word for word. After a change that is meant, run `make snapshots` and read the diff."""

import os
from pathlib import Path

import pytest

SNAPSHOTS = Path(__file__).with_name("snapshots")
# None of these holds a time, so they are the same whenever the demo was built.
PAGES = (
    "model/jewellery/monthly_revenue",
    "source/jewellery/gateway.payments",
    "exposure/jewellery/sales_overview",
    "metric/jewellery/net_revenue",
    "browse/layer/marts",
)


def own_part(text):
    """Without the theme's frame, which names files by their hashes."""
    return text.partition('class="cat-page"')[2].partition('<nav class="cat-side"')[0] or text


@pytest.mark.parametrize("suffix", [".md", ".html"])
@pytest.mark.parametrize("page", PAGES)
def test_the_page_is_as_it_was(demo_site, page, suffix):
    snapshot = SNAPSHOTS / (page.rpartition("/")[2] + suffix)
    text = own_part((demo_site / (page + suffix)).read_text(encoding="utf-8"))
    if os.environ.get("CATALOG_UPDATE_SNAPSHOTS"):
        snapshot.write_text(text, encoding="utf-8")
    assert text == snapshot.read_text(encoding="utf-8"), "If the change is meant, run `make snapshots`"
