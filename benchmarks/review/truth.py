"""What dbt and the warehouse made of a project."""

from msgspec import Struct


class Built(Struct):
    place: str
    types: dict[str, str] = {}
    """By column, in order. Empty if the table was not built."""
    values: dict[str, str] = {}
    """A hash of each column's values."""


class Outcome(Struct):
    is_refused: bool = False
    """dbt could not parse the project, so there are no artifacts to judge."""
    errors: dict[str, str] = {}
    tables: dict[str, Built] = {}
    on_dashboards: list[str] = []
