"""What a command that edits a project did, and what it could not write."""

from dataclasses import dataclass, field
from pathlib import Path

from catalog.commands.authoring.files import Change


@dataclass
class Outcome:
    done: list[str] = field(default_factory=list)
    not_written: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)
    leftovers: list[Path] = field(default_factory=list)
    """The temporary files of an earlier command that was killed."""

    def leave(self, what: str, why: object) -> None:
        self.not_written.append(f"{what}: {why}.")
