"""The theme's page, rendered once by MkDocs, that every catalog page is set into."""

import html
import re

from catalog.model.addresses import root_from
from catalog.support.frozen import Frozen

PATH = "0/1/2/3/4/5/6/7/8/9/frame.html"
"""Deeper than any real page, so that the way back to the root is easy to recognise."""
TITLE = "CatalogTitleMark"
CONTENT = "<h1>CatalogContentMark</h1>"
_WAY_BACK = re.compile(re.escape(root_from(PATH).rstrip("/")) + "(/?)")


class Frame(Frozen, frozen=True):
    html: str
    bundles: dict[str, str]
    """The path of each script that only some pages load."""

    def parts(self, root: str) -> tuple[str, str]:
        """What comes before and after the content, on a page from which `root` leads to the site's root."""
        moved = _WAY_BACK.sub(lambda match: (root or "./") if match[1] else root.rstrip("/") or ".", self.html)
        before, _, after = moved.partition(CONTENT)
        return before, after

    def script_tags(self, names: tuple[str, ...], root: str) -> str:
        return "".join(f'<script defer src="{root}{self.bundles[name]}"></script>' for name in names)


def with_title(part: str, title: str) -> str:
    return part.replace(TITLE, html.escape(title))
