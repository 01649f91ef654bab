"""A named part of the catalog, with a site of its own."""

import re
from collections.abc import Iterable

from catalog.settings.exports import csv_marks
from catalog.settings.publish import PublishSettings
from catalog.settings.section import Section

_NAME = re.compile(r"[^\W_][\w-]{0,62}")


class Audience(Section, frozen=True):
    select: str = ""
    exclude: str = ""
    selector: str = ""
    title: str = ""
    sql: bool = True
    profile_values: bool = False
    images: bool = False
    """Also publish the pictures and PDFs in descriptions that cannot be checked for the names of hidden tables."""
    locale: str = ""
    """For its CSV files, in place of `exports.locale`."""
    url: str = ""
    """Where its site is published, for the links in its workbook."""
    publish: PublishSettings = PublishSettings()
    """Where `update` publishes it. Default: beside the main site, as PREFIX-NAME."""

    def __post_init__(self) -> None:
        csv_marks(self.locale)


def check_audience_names(names: Iterable[str]) -> None:
    """Raises ValueError unless each name can be part of a folder's, on file systems that ignore case too."""
    seen: dict[str, str] = {}
    for name in names:
        if not _NAME.fullmatch(name):
            raise ValueError(
                f"The audience {name!r} cannot name a folder. Use up to 63 letters, digits, `-` and `_`, "
                "and give its full name as `title`"
            )
        if (twin := seen.setdefault(name.casefold(), name)) != name:
            raise ValueError(f"The audiences {twin!r} and {name!r} would share a folder. Rename one")
