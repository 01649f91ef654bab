import json

import pytest

from catalog.render.exports.folder import RECORD, write_export
from catalog.render.output import File
from catalog.support.errors import CatalogError
from catalog.support.reporter import Reporter


def export(folder, files, kind="markdown", **options):
    reporter = Reporter()
    write_export(folder, kind, [File(path, text.encode()) for path, text in files.items()], reporter, **options)
    return list(reporter.warnings)


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != RECORD)
    return {path.relative_to(folder).as_posix(): path.read_text(encoding="utf-8") for path in files}


def test_a_new_export_replaces_only_the_last_one_of_its_kind(tmp_path):
    (tmp_path / "notes.md").write_bytes(b"mine")
    export(tmp_path, {"tables.csv": "rows"}, "csv")
    export(tmp_path, {"README.md": "old\n", "model/shop/gone.md": "old"})
    (tmp_path / "README.md").write_bytes(b"old\r\n")
    export(tmp_path, {"README.md": "new"})
    assert contents(tmp_path) == {"notes.md": "mine", "tables.csv": "rows", "README.md": "new"}
    assert not (tmp_path / "model").exists()


@pytest.mark.parametrize(("exported_before", "cause"), [(False, "not from an earlier export"), (True, "been edited")])
def test_someone_elses_file_stops_the_export_before_it_writes(tmp_path, exported_before, cause):
    if exported_before:
        export(tmp_path, {"README.md": "old"})
    (tmp_path / "README.md").write_bytes(b"mine")
    with pytest.raises(CatalogError, match=cause):
        export(tmp_path, {"a.md": "new", "README.md": "new"})
    assert contents(tmp_path) == {"README.md": "mine"}
    export(tmp_path, {"README.md": "new"}, overwrite=True)
    assert contents(tmp_path) == {"README.md": "new"}


def test_an_edited_file_that_is_no_longer_exported_stays(tmp_path):
    export(tmp_path, {"a.md": "old"})
    (tmp_path / "a.md").write_bytes(b"mine")
    [warning] = export(tmp_path, {})
    assert "a.md is no longer exported" in warning
    assert contents(tmp_path) == {"a.md": "mine"}


def test_an_export_that_failed_half_way_can_be_run_again(tmp_path):
    (tmp_path / "model").write_bytes(b"in the way")
    with pytest.raises(CatalogError, match="Could not write"):
        export(tmp_path, {"README.md": "first", "model/a.md": "first"})
    export(tmp_path, {"README.md": "second"})
    assert contents(tmp_path) == {"model": "in the way", "README.md": "second"}


def test_the_record_cannot_point_outside_the_folder(tmp_path):
    out = tmp_path / "out"
    export(out, {"a.md": "same"})
    (tmp_path / "outside.md").write_bytes(b"same")
    digests = json.loads((out / RECORD).read_bytes())["exports"]["markdown"]["a.md"]
    paths = dict.fromkeys(["../outside.md", str(tmp_path / "outside.md")], digests)
    (out / RECORD).write_text(json.dumps({"format": 1, "exports": {"markdown": paths}}), encoding="utf-8")
    export(out, {})
    assert (tmp_path / "outside.md").exists()
