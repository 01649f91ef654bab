from bisect import bisect_right

from hypothesis import given
from hypothesis import strategies as st

from catalog.render.shards import sharded
from tests.fixtures.small_sites import changed_paths, values_of, whole_map


@given(st.dictionaries(st.text(max_size=6), st.integers(0, 10**6), max_size=60), st.integers(1, 200))
def test_every_key_is_in_the_shard_that_the_index_names(entries, limit):
    values = values_of(sharded("map", entries.items(), limit))
    assert whole_map(values, "map") == entries
    starts = values.pop("map/index")
    assert len(starts) == len(values)
    for place, (keys, _) in enumerate(values.values()):
        assert all(bisect_right(starts, key) - 1 == place for key in keys)


def test_shards_keep_to_their_limit_without_being_tiny():
    files = list(sharded("map", ((f"model_{n}", "x" * 90) for n in range(5000)), 10_000))
    assert max(len(file.content) for file in files) < 11_000
    assert len(files) < 150


def test_a_new_key_changes_few_files():
    entries = {f"model_{n}": "x" * 90 for n in range(2000)}
    before = list(sharded("map", entries.items(), 5000))
    changes = [
        len(changed_paths(before, sharded("map", (entries | {f"model_{n}_": "y"}).items(), 5000))) for n in range(40)
    ]
    assert max(changes) <= 6
    assert sorted(changes)[20] == 1
