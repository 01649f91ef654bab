"""Holds what `catalog diff` says of an edit against what dbt did with it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from benchmarks.review.cases import Case
from benchmarks.review.truth import Built, Outcome
from catalog.commands.diff.compare import review_inputs
from catalog.settings import Settings
from catalog.settings.setup import Setup
from catalog.support.cache import Cache

_ON_A_NAME = re.compile(
    r"not found|does not exist|does not have a column|Ambiguous reference|same number of result columns"
    r"|cannot be referenced before it is defined|missing in (contract|definition)"
)
_DECIMAL = re.compile(r"DECIMAL\((\d+),(\d+)\)")


@dataclass
class Verdict:
    case: Case
    mode: str
    must_break: list[str]
    """Why the gate must fail."""
    is_harmless: bool
    """The gate must pass. An edit is neither if a type changed, or dbt failed on something other than a name."""
    has_failed: bool
    unlisted: list[str]
    """The tables whose data changed, and that the review does not name."""

    @property
    def is_miss(self) -> bool:
        return bool(self.unlisted) or (bool(self.must_break) and not self.has_failed)

    @property
    def is_false_alarm(self) -> bool:
        return self.is_harmless and self.has_failed


def verdicts(case: Case, before: Outcome) -> Iterator[Verdict]:
    """Judges one edit from each kind of artifacts. `before` is the unedited project, built in the same way."""
    after = case.outcome()
    if after.is_refused:
        return
    both = {id_: (was, after.tables[id_]) for id_, was in before.tables.items() if id_ in after.tables}
    built = {id_: (was, now) for id_, (was, now) in both.items() if was.types and now.types}
    reasons = list(_reasons(before, after))
    is_retyped = any(_is_retyped(was, now) for was, now in built.values())
    changed = {id_ for id_, (was, now) in built.items() if _has_other_data(was, now)}
    for mode in case.modes:
        setup = Setup(Settings(inputs=(str(case.folder / mode),)), cache=Cache(case.cache / "lineage"))
        review = review_inputs(str(case.production), setup)
        listed = {id_ for one in review.changes for id_ in (one.id, *(affected.id for affected in one.affected))}
        is_harmless = not (reasons or after.errors or is_retyped)
        yield Verdict(case, mode, reasons, is_harmless, review.fails("breaking"), sorted(changed - listed))


def _reasons(before: Outcome, after: Outcome) -> Iterator[str]:
    yield from (f"{id_} fails on a name" for id_, message in after.errors.items() if _ON_A_NAME.search(message))
    for id_, was in before.tables.items():
        now = after.tables.get(id_)
        is_read_by_name = id_ in before.on_dashboards or id_.startswith("source.")
        if is_read_by_name and (now is None or now.place != was.place):
            yield f"{id_} moved"
        elif now and now.types and id_ in before.on_dashboards and was.types.keys() - now.types.keys():
            yield f"{id_} lost a column"
    shop, web = (list(after.tables[f"model.shop.{name}_orders"].types) for name in ("shop", "web"))
    if shop != web and sorted(shop) == sorted(web):
        yield "the union puts values in the wrong column"


def _has_other_data(was: Built, now: Built) -> bool:
    return any(now.values[name] != values for name, values in was.values.items() if name in now.values)


def _is_retyped(was: Built, now: Built) -> bool:
    for name in was.types.keys() & now.types.keys():
        old, new = _DECIMAL.fullmatch(was.types[name]), _DECIMAL.fullmatch(now.types[name])
        is_wider = old and new and old[2] == new[2] and int(new[1]) > int(old[1])
        if was.types[name] != now.types[name] and not is_wider:
            return True
    return False
