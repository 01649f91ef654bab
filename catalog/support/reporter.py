"""How stages tell the user about progress and problems, without knowing who listens."""

from collections.abc import Hashable, Iterator
from contextlib import contextmanager

from catalog.support.secrets import own_secrets
from catalog.support.wording import counted


class Causes:
    """Groups warnings by their cause, each with the places that have it."""

    def __init__(self) -> None:
        self.places: dict[tuple[str, Hashable], dict[str, None]] = {}

    def warn(self, place: str, fault: str, cause: Hashable = None) -> None:
        """`fault` is the text that follows the place. `cause` tells apart faults that must be worded alike."""
        self.places.setdefault((fault, cause), {})[place] = None


class Reporter:
    """Collects warnings. The CLI and the MkDocs plugin subclass it to show them as they come."""

    def __init__(self) -> None:
        self.warnings: dict[str, None] = {}

    def warn(self, message: str) -> None:
        """Reports that something in the input is wrong or was left out. `--strict` fails on it. Repeats count once."""
        message = own_secrets().mask(message)
        if message not in self.warnings:
            self.warnings[message] = None
            self.show_warning(message)

    @contextmanager
    def by_cause(self) -> Iterator["Causes"]:
        """Collects warnings that one mistake can cause in many places. When the block ends, each is given once."""
        yield (causes := Causes())
        for (fault, _), (first, *others) in causes.places.items():
            self.warn(f"{first} (and {counted(len(others), 'other place')}){fault}" if others else first + fault)

    def show_warning(self, message: str) -> None:
        """Shows a warning. Called once for each new warning."""

    def note(self, message: str) -> None:
        """Advice about input that is not wrong, such as a setting that would add a feature."""

    def progress(self, activity: str, done: int = 0, total: int = 0) -> None:
        """What is happening now, with a count where there is one."""
