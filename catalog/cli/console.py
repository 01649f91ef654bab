"""Progress and warnings on the terminal."""

import shutil
import sys
import time
from collections import Counter

from catalog.support.reporter import Reporter
from catalog.support.secrets import own_secrets
from catalog.support.wording import printable

_MOST_OF_A_KIND = 25
_MOST_WARNINGS = 500
_MOST_IF_BRIEF = 3
_SECONDS_BETWEEN_LINES = 5


def say(message: str) -> None:
    """Prints a message to stderr. Names from artifacts cannot move the cursor or colour the terminal."""
    message = own_secrets().mask(message)
    erase_progress = "\r\x1b[K" if sys.stderr.isatty() else ""
    print(erase_progress + "\n".join(map(printable, message.split("\n"))), file=sys.stderr, flush=True)


class ConsoleReporter(Reporter):
    """Prints warnings and progress.

    On a terminal, progress is one line that changes. In a log it is a line every few seconds.
    """

    def __init__(self, *, is_brief: bool = False) -> None:
        """`is_brief` shows only the first few warnings, for a command whose answer they would bury."""
        super().__init__()
        self._is_brief = is_brief
        self._notes: set[str] = set()
        self._kinds: Counter[str] = Counter()
        self._shown = 0
        self._last_line = time.monotonic()

    def show_warning(self, message: str) -> None:
        """Prints a warning, unless there have been too many.

        Many of one kind must not crowd out one of another. Those of a kind end in the same words.
        """
        kind = message[-20:]
        self._kinds[kind] += 1
        if self._is_brief and self._shown == _MOST_IF_BRIEF:
            self.note("There are more warnings. `catalog build` lists them.")
        elif self._kinds[kind] > _MOST_OF_A_KIND or self._shown == _MOST_WARNINGS:
            self.note("More warnings of this kind are counted, but not shown.")
        else:
            self._shown += 1
            say("Warning: " + " ".join(message.splitlines()))

    def note(self, message: str) -> None:
        if message not in self._notes:
            self._notes.add(message)
            say(f"Note: {message}")

    def progress(self, activity: str, done: int = 0, total: int = 0) -> None:
        line = f"{activity}: {done * 100 // total}%" if total else f"{activity}…"
        if sys.stderr.isatty():
            # The cursor goes back to the start, so that whatever is printed next replaces the line.
            print(f"\r\x1b[K{line[: shutil.get_terminal_size().columns - 1]}\r", end="", file=sys.stderr, flush=True)
        elif time.monotonic() - self._last_line > _SECONDS_BETWEEN_LINES:
            self._last_line = time.monotonic()
            say(line)
