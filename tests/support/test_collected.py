from datetime import UTC, datetime

import pytest

from catalog.support.collected import CollectedFile
from catalog.support.errors import CatalogError
from catalog.support.place import open_place

FILE = CollectedFile("things", dict[str, int])
AT = datetime(2026, 3, 1, tzinfo=UTC)


def test_a_file_keeps_its_date_and_leaves_others_alone(tmp_path):
    place = open_place(str(tmp_path / "new"))
    CollectedFile("others", list[int]).write(place, [1])
    assert FILE.read(place) is None
    FILE.write(place, {"a": 1}, AT)
    assert FILE.read(place) == ({"a": 1}, AT)
    assert sorted(path.name for path in (tmp_path / "new").iterdir()) == ["others.json", "things.json"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is damaged"),
        (b"\xff\xfe", "is damaged"),
        (b'{"format": "catalog-things", "version": 1, "collected_at"', "is damaged.*collect things` again"),
        (
            b'{"format": "catalog-things", "version": 1, "collected_at": "2026-03-01T00:00:00Z", "content": 3}',
            "damaged",
        ),
        (b'{"format": "catalog-things", "version": 2, "content": 3}', "version 2, from a later release"),
        (b'{"format": "catalog-others", "version": 1}', "was not written by"),
    ],
)
def test_a_bad_file_is_named_with_its_cause(tmp_path, content, message):
    (tmp_path / "things.json").write_bytes(content)
    with pytest.raises(CatalogError, match=f"things.json .*{message}"):
        FILE.read(open_place(str(tmp_path)))
