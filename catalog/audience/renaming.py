"""Gives tests other names. dbt makes a test's name and id from its arguments, so either can hold what must not show."""

from collections import Counter
from collections.abc import Callable, Mapping

from catalog.model.catalog import Catalog
from catalog.model.tests import Test
from catalog.support.frozen import replace


def renamed(test: Test, change: Callable[[str], str]) -> Test:
    name = change(test.name)
    id_ = name.join(test.id.rsplit(test.name, 1)) if name != test.name else test.id
    return replace(test, id=id_, name=name, fqn=tuple(map(change, test.fqn)))


def with_only_tests(catalog: Catalog, tests: Mapping[str, Test]) -> Catalog:
    """Takes renamed tests by their old ids. Their history follows them, and ids that have become alike are numbered."""
    seen: Counter[str] = Counter()
    ids = {}
    for id_, test in tests.items():
        seen[test.id] += 1
        ids[id_] = test.id if seen[test.id] == 1 else f"{test.id}.{seen[test.id]}"
    history = catalog.history and replace(
        catalog.history, results={ids.get(id_, id_): points for id_, points in catalog.history.results.items()}
    )
    return replace(
        catalog, tests={ids[id_]: replace(test, id=ids[id_]) for id_, test in tests.items()}, history=history
    )
