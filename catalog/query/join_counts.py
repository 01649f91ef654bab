"""How many rows a join finds, going by what is declared and by how its tests last came out."""

from collections.abc import Iterator

from catalog.model.catalog import Catalog
from catalog.model.joins import Join
from catalog.model.tests import Test
from catalog.query.relationships import Columns, Relationships
from catalog.support.frozen import Frozen

_FOUND_FAULTS = {"warn": "warned", "fail": "failed"}


class JoinCount(Frozen, frozen=True):
    """The rows at one end of a join, for each row at the other."""

    is_at_most_one: bool
    is_at_least_one: bool
    doubts: tuple[str, ...]
    """Why there may be several rows, or none, although the join's declaration suggests exactly one."""
    is_untested: bool
    """The count relies on a declared key or join that no passing test confirms."""


def count_rows(catalog: Catalog, relationships: Relationships, join: Join, *, forward: bool) -> JoinCount:
    """Counts the rows that a foreign key refers to or, if not `forward`, those that refer to a row."""
    table_id, columns = (join.to_id, join.to_columns) if forward else (join.from_id, join.from_columns)
    unique = [test for test in _tests_on(catalog, table_id, columns) if test.is_uniqueness and not test.has_where]
    repeats = [f"the test that the key there is unique {fault}" for fault in _faults(unique)]
    is_at_most_one = relationships.keys[table_id].is_unique(columns) and not repeats
    if join not in relationships.declared:
        # Nobody vouches for an observed join, so only a test that has passed can bound it.
        return JoinCount(is_at_most_one and _passed(unique), False, tuple(repeats), False)
    own = _tests_on(catalog, join.from_id, join.from_columns)
    matches = [test for test in own if test.to_id == join.to_id]
    filled = [test for test in own if test.generic_name == "not_null" and not test.has_where]
    misses = list(_misses(catalog, join, matches, filled)) if forward else []
    is_at_least_one = forward and not misses
    is_untested = (is_at_most_one and not _passed(unique)) or (is_at_least_one and not _passed(matches))
    return JoinCount(is_at_most_one, is_at_least_one, (*repeats, *misses), is_untested)


def _misses(catalog: Catalog, join: Join, matches: list[Test], filled: list[Test]) -> Iterator[str]:
    """Gives the reasons why a row may find no match. dbt's test of a relationship passes over empty keys."""
    constraints = catalog.nodes[join.from_id].constraints
    required = {name for one in constraints if one.type in ("not_null", "primary_key") for name in one.columns}
    required.update(name for test in filled for name in test.columns)
    if _faults(filled) or not required.issuperset(join.from_columns):
        yield "the key here may be empty"
    if faults := _faults(matches):
        yield f"the test for a match {faults[0]}"
    elif matches and all(test.has_where or test.generic_name != "relationships" for test in matches):
        yield "only some rows are tested for a match"
    elif matches and not _passed(matches) and all(test.severity == "warn" for test in matches):
        yield "a row without a match is only a warning"


def _tests_on(catalog: Catalog, table_id: str, columns: Columns) -> list[Test]:
    tests = catalog.tests_by_table.get(table_id, ())
    return [test for test in tests if test.table_id == table_id and test.columns and set(test.columns) <= set(columns)]


def _faults(tests: list[Test]) -> list[str]:
    return sorted({_FOUND_FAULTS[test.status] for test in tests if test.status in _FOUND_FAULTS})[:1]


def _passed(tests: list[Test]) -> bool:
    return any(test.status == "pass" for test in tests)
