import json
from datetime import timedelta

import pytest

from catalog.read.usage import USAGE, StoredDay, StoredHistory, StoredUsage
from catalog.support.place import open_place
from tests.fixtures.artifacts import write
from tests.fixtures.everything import Project
from tests.fixtures.everything_dbt import NOW
from tests.fixtures.queried_shop import RAW, STAGED


@pytest.fixture
def shop(tmp_path):
    """`shop(entries, reads)` writes a project, and a history that has these reads on its last day."""

    def make(entries, found, *, days=40, untraced=None, joins=(), problem="", end=NOW, options=None):
        entries = [RAW, STAGED, *entries]
        write(tmp_path / "old" / "target", *entries)
        names = (one["relation_name"].replace('"', "") for one in entries if one.get("relation_name"))
        day = StoredDay(1, sum((untraced or {}).values()), list(found), list(joins), untraced or {})
        covered = [(end - timedelta(days), end)] if days else []
        history = StoredHistory("file", "", covered, problem, dict.fromkeys(names), {end.date(): day})
        USAGE.write(open_place(str(tmp_path / "collected")), StoredUsage([history]), end)
        settings = {"inputs": ["old"], "collected": ["collected"], **(options or {})}
        (tmp_path / "mkdocs.yml").write_text(json.dumps({"site_name": "Shop", "plugins": [{"catalog": settings}]}))
        return Project(tmp_path, frozenset({"audience"}))

    return make
