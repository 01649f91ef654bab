"""Which generic tests declare a key: the well-known ones by name, and a project's own by their SQL."""

import re
from collections.abc import Mapping

from catalog.model.nodes import Node
from catalog.model.tests import Test

_KNOWN = {
    "unique", "unique_combination_of_columns", "expect_column_values_to_be_unique",
    "expect_compound_columns_to_be_unique", "unique_key", "primary_key",
}  # fmt: skip
_LONGEST_MACRO = 2_000
_KEY = r"\{\{ ?(?P<key>\w+) ?(?:\| ?join\([\"'] ?, ?[\"']\) ?)?\}\}"
# The whole macro must be this query: with a filter or a branch, it might test only some rows.
_FINDS_REPEATS = re.compile(
    r"\{%-? ?(?:test|macro) [^%]+%\} ?select (?:(?!\{%|\bfrom\b).)+ from \{\{ ?model ?\}\} "
    rf"group by {_KEY} having count ?\( ?[*1] ?\) ?> ?1 ?\{{%-? ?end(?:test|macro) ?-?%\}}",
    re.IGNORECASE,
)


def tests_uniqueness(test: Test, nodes: Mapping[str, Node]) -> bool:
    """Says whether a test fails when two rows agree in all of its columns."""
    if test.generic_name in _KNOWN:
        return True
    for macro in filter(None, map(nodes.get, test.macros)):
        if macro.name != f"test_{test.generic_name}" or not macro.code or len(macro.code.source) > _LONGEST_MACRO:
            continue
        if match := _FINDS_REPEATS.fullmatch(" ".join(macro.code.source.split())):
            key = test.arguments.get(match["key"])
            names = key if isinstance(key, list) else [key]
            return [str(name).casefold() for name in names] == [name.casefold() for name in test.columns]
    return False
