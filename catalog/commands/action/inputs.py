"""The action's inputs. action.yml describes them, gives their defaults, and passes each as a variable."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any

from catalog.support.errors import CatalogError

PREFIX = "ACTION_INPUT_"
_BOOLEAN = ("true", "false")
_CHOICES = {"review": (*_BOOLEAN, "no-build"), "expect_run": _BOOLEAN}


@dataclass(frozen=True)
class Inputs:
    artifacts: str
    working_directory: str
    build: bool
    generate: bool
    site: str
    audience: str
    history: str
    publish: str
    publish_branch: str
    publish_on: str
    notify: bool
    expect_run: str
    cloudfront: str
    take_over: bool
    preview: bool
    review: str
    baseline: str
    fail_on: str
    comment: bool
    check: bool
    min_described: str
    min_tested: str
    github_token: str = field(repr=False)

    @property
    def places(self) -> list[str]:
        return [line.strip() for line in self.artifacts.split("\n") if line.strip()]

    @property
    def reviews(self) -> bool:
        return self.review in ("true", "no-build")


def read_inputs(environment: Mapping[str, str]) -> Inputs:
    """Raises CatalogError for a value such as `notify: yes`, which would otherwise switch the option off unnoticed."""
    values: dict[str, Any] = {}
    for one in fields(Inputs):
        text = environment[PREFIX + one.name.upper()]
        choices = _BOOLEAN if one.type is bool else _CHOICES.get(one.name)
        # An expression that has no value gives an empty input.
        if choices and (text := text.strip().lower()) not in ("", *choices):
            raise CatalogError(f"Set the input {one.name.replace('_', '-')} to one of: {', '.join(choices)}.")
        values[one.name] = text == "true" if one.type is bool else text
    return Inputs(**values)
