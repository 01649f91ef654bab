from pathlib import Path

import pytest

from catalog.commands.publish.record import Published, PublishRecord, decode_record
from catalog.support.errors import CatalogError


def test_format_1_opens_whole():
    content = (Path(__file__).parent / "data" / "record-format-1.json").read_bytes()
    files = {"index.html": Published("aa11", '"e1"')}
    assert decode_record(content, "here") == PublishRecord(1, ("shop",), "finance", files, ("new.html",), False)


@pytest.mark.parametrize(
    ("content", "fix"),
    [(b'{"format": 2, "files": 7}', "Upgrade"), (b'{"format": 1, "fi', "--take-over"), (b"\xff", "--take-over")],
)
def test_a_record_that_cannot_be_trusted_is_refused(content, fix):
    with pytest.raises(CatalogError, match=fix):
        decode_record(content, "here")
