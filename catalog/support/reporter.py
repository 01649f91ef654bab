"""How stages tell the user about progress and problems, without knowing who listens."""

from catalog.support.secrets import own_secrets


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

    def show_warning(self, message: str) -> None:
        """Shows a warning. Called once for each new warning."""

    def note(self, message: str) -> None:
        """Advice about input that is not wrong, such as a setting that would add a feature."""

    def progress(self, activity: str, done: int = 0, total: int = 0) -> None:
        """What is happening now, with a count where there is one."""
