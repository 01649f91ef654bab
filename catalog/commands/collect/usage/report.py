"""What a collection of usage says when it ends."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from catalog.commands.collect.usage.histories import Period
from catalog.commands.collect.usage.warehouses import warehouse_of
from catalog.read.usage import StoredUsage
from catalog.support.reporter import Reporter
from catalog.support.wording import counted, listed

_PERIODS_NAMED = 3


@dataclass
class Report:
    stored: StoredUsage
    sources: list[str] = field(default_factory=list)
    """The names of the warehouses or the file that were read."""
    totals: Counter[str] = field(default_factory=Counter)
    """As in `Counting`."""
    replaced: int = 0
    """The queries that had been counted under another key, on days that were now counted again."""
    saw_all_users: bool = False

    def in_words(self, place: str, problems: Sequence[str], reporter: Reporter, *, instead_of_warehouse: bool) -> str:
        """Says what was counted. Each problem is said once: in this text if nothing was, and otherwise in a warning."""
        sources, totals = " and ".join(dict.fromkeys(self.sources)), self.totals
        if self.saw_all_users:
            for problem in problems:
                reporter.warn(problem)
            said = [
                f"Added {counted(totals['added'], 'query')} from {sources} to the usage in {place}, of which "
                f"{totals['untraced']:,} could not be traced. {totals['known']:,} had been seen before, and "
                f"{totals['left out']:,} were dbt's own or read none of its tables."
            ]
            if self.replaced:
                said.append(f"They replace {self.replaced:,} that were counted with another key, so none counts twice.")
            said += [f"`ignore_users` left out {totals['ignored']:,} more."] if totals["ignored"] else []
        elif any(history.covered for history in self.stored.histories):
            said = [f"Added no query from {sources} to the usage in {place}, which keeps its counts.", *problems]
        else:
            said = [f"Counted no query from {sources} in {place}, so usage is unknown.", *problems]
        earlier = sorted({found.name for one in self.stored.histories if (found := warehouse_of(one))})
        if instead_of_warehouse and earlier:
            said.append(f"While `collect.usage.from` is set, nothing is collected from {' and '.join(earlier)}.")
        return " ".join(said)


def with_lost(problem: str, periods: Sequence[Period]) -> str:
    """Adds a sentence that names the periods whose queries were lost, the latest first."""
    spans = [f"from {first:%Y-%m-%d %H:%M} to {last:%Y-%m-%d %H:%M} UTC" for first, last in reversed(periods)]
    lost = f"The queries that ran {listed(spans, _PERIODS_NAMED)} were not counted." if spans else ""
    return f"{problem} {lost}".strip()
