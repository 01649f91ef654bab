"""Reports the cells of an export with `k1` keys that may have been edited.

Such a key records only a description and an owner, and tests and terms have no key. So their other cells can only be
compared with an export of today, which cannot tell an edit from a later change in the project. Both are reported.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

from catalog import pipeline
from catalog.commands.authoring.importing.cells import KEY, possible_exports, shown_as
from catalog.commands.authoring.importing.rows import K1Row
from catalog.commands.authoring.outcome import Outcome
from catalog.model.catalog import Catalog
from catalog.render.exports.csv_files import column_grid, node_grids
from catalog.render.exports.grid import Grid
from catalog.render.exports.import_key import heading_of
from catalog.render.exports.sheets import sheet_grids
from catalog.render.facts.fact import Fact
from catalog.render.site import Site
from catalog.settings.setup import Setup
from catalog.support import frozen
from catalog.support.wording import shortened

_NAME_HEADINGS = {"wg": "term", "wx": "nameindbt"}
"""For each sheet without keys, the heading that names a row."""
_META_HEADING = re.compile(r"meta(?:: |\.)(.+)", re.IGNORECASE)
_STATUS = r"(ok|warning|failing|at risk|unknown|pass|warn|fail|error|skipped|not run)(, .*)?"
_CAVEAT = r"|.*\b(skipped|run|checked)\b.*"
_FIGURE = r"|.*\d.*"
_FORMS = {
    "health": _STATUS,
    "status": _STATUS,
    "health_caveat": _CAVEAT,
    "lineage_status": r"|traced|partial|untraced",
    "in_warehouse": r"|true|false",
    "warnings": r"(Not in the warehouse\. ?|Deprecated: [^.]*\. ?|dbt did not find the table in the warehouse\.)*",
    "column_count": r"\d+",
    "covers": r"\d+",
    "covers_final": r"\d+",
    "page": r".*\.html(#\S*)?",
    "warehouse_url": r"|https://\S+",
    "relation": r"|.*\S\.\S.*",
    "description_from": r"|.*\S\.\S.*|a table upstream|the warehouse",
    "owner_from": r"|CODEOWNERS",
}
"""What an export may write for the facts that differ between runs or machines. Anything else there was typed."""
_MAY_HAVE_GROWN = ("Table", "Columns behind it", "Found in")
"""The labels of the facts to which later releases have added words, so that an unedited cell may have fewer."""


def report_differences(rows: Sequence[K1Row], catalog: Catalog, setup: Setup, outcome: Outcome) -> None:
    site = _site_with_meta(rows, catalog, setup)
    grids = {grid.layout: grid for grid in (*sheet_grids(site), *node_grids(site), column_grid(site))}

    @cache
    def facts_of(layout: str) -> dict[str, Fact[Any]]:
        return {heading_of(fact.label if layout[0] == "w" else fact.name): fact for fact in grids[layout].facts}

    @cache
    def subjects_of(layout: str) -> dict[str, list[Any]]:
        return _by_name(grids[layout], facts_of(layout), site) if layout in grids else {}

    for row in rows:
        name = row.subject or shown_as(row.cells.get(_NAME_HEADINGS[row.layout], ""))
        # The headings alone may suggest the wrong sheet, where someone has deleted most of its columns.
        layouts = (row.layout, *(code for code in grids if row.subject and code not in _NAME_HEADINGS))
        if layout := next((code for code in layouts if name in subjects_of(code)), None):
            # Two tests may have one name.
            reasons = min(
                (list(_differences(row, facts_of(layout), one)) for one in subjects_of(layout)[name]), key=len
            )
        elif row.subject:
            continue
        else:
            heading = _NAME_HEADINGS[row.layout]
            reasons = [_reason(row.labels.get(heading, heading), name, "nothing of that name")]
        for reason in reasons:
            outcome.leave(row.place, reason)


def _site_with_meta(rows: Sequence[K1Row], catalog: Catalog, setup: Setup) -> Site:
    """Prepares today's export, with the same columns from `meta` as the edited one."""
    labels = {label for row in rows for label in row.labels.values()}
    keys = tuple(sorted(match[1] for label in labels if (match := _META_HEADING.fullmatch(label))))
    settings = frozen.replace(setup.settings, exports=frozen.replace(setup.settings.exports, meta=keys))
    return Site.of(pipeline.prepare(catalog, replace(setup, settings=settings)))


def _by_name(grid: Grid[Any], facts: dict[str, Fact[Any]], site: Site) -> dict[str, list[Any]]:
    """Gives what a sheet's rows are about, by the subject in the row's key or, without keys, by the row's name."""
    found: dict[str, list[Any]] = {}
    heading = _NAME_HEADINGS.get(grid.layout, KEY)
    for subject in grid.subjects(site):
        text = facts[heading].text(subject)
        found.setdefault(text.split("-")[1] if heading == KEY else text, []).append(subject)
    return found


def _differences(row: K1Row, facts: dict[str, Fact[Any]], subject: Any) -> Iterator[str]:
    for heading, cell in row.cells.items():
        fact = facts.get(heading)
        if not fact or heading == KEY or (row.subject and fact.edits in ("description", "owner")):
            continue
        if fact.name == "data_type" and not subject.column.in_warehouse:
            # The export may have had the warehouse's types, which the project lacks without catalog.json.
            continue
        text = shown_as(cell)
        if form := _FORMS.get(fact.declared_as, _FORMS.get(fact.name, _FIGURE * fact.changes_every_run)):
            if not any(re.fullmatch(form, one, re.DOTALL) for one in (text, _truth(cell)) if one is not None):
                yield f"`{row.labels[heading]}` cannot be imported, and was " + (
                    f'changed to "{shortened(text, 500)}"' if text else "emptied"
                )
        elif _differs(fact, cell, now := fact.text(subject)):
            yield _reason(row.labels[heading], text, f'"{shortened(now, 200)}"' if now else "nothing there")


def _differs(fact: Fact[Any], cell: object, now: str) -> bool:
    typed, present = _words(_truth(cell) or shown_as(cell)), _words(now)
    if fact.label in _MAY_HAVE_GROWN:
        return not set(typed) <= set(present)
    return typed != present and now.strip() not in map(str, possible_exports(cell))


def _reason(label: str, typed: str, now: str) -> str:
    said = f'says "{shortened(typed, 500)}"' if typed else "is empty"
    return (
        f"`{label}` {said}, but the project has {now}. This export is too old to tell whether the cell or the project "
        "was changed, so make the change in dbt if it was meant"
    )


def _truth(cell: object) -> str | None:
    """Gives `true` or `false` for a truth value, in whichever language the spreadsheet saved it."""
    return next((str(one) for one in possible_exports(cell) if one in ("true", "false")), None)


def _words(text: str) -> list[str]:
    """Gives a text's words, with the workbook's yes and no spelt as a CSV file spells them."""
    words = re.findall(r"\w+", text.casefold())
    return {("yes",): ["true"], ("no",): [], ("false",): []}.get(tuple(words), words)
