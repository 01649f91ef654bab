"""The steps of an update, each of which may fail without stopping the next."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from catalog.support.errors import CatalogError
from catalog.support.secrets import own_secrets
from catalog.support.wording import printable

State = Literal["ok", "failed", "skipped", "planned"]
DBT = "dbt"
"""The line that reports dbt's own run, which came before the update."""


class Step(NamedTuple):
    name: str
    state: State
    words: str


@dataclass
class Steps:
    lines: list[Step] = field(default_factory=list)

    def add(self, name: str, state: State, words: str) -> None:
        self.lines.append(Step(name, state, words))

    @contextmanager
    def attempt(self, name: str) -> Iterator[None]:
        """Turns an error in the block into the step's failure. Even a bug of ours must not stop the alerts."""
        try:
            yield
        except (CatalogError, OSError) as error:
            self.add(name, "failed", str(error))
        except Exception as error:
            self.add(name, "failed", f"{error!r:.300}. This is a fault in catalog: please report it.")

    @property
    def exit_code(self) -> int:
        """2 if a step of ours failed, 1 if only dbt's run did, and otherwise 0."""
        return max((1 if step.name == DBT else 2 for step in self.lines if step.state == "failed"), default=0)

    def as_text(self) -> str:
        width = max(len(step.name) for step in self.lines)
        lines = (f"{step.state:<7}  {step.name:<{width}}  {own_secrets().mask(step.words)}" for step in self.lines)
        return "\n".join(map(printable, lines))
