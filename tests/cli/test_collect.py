"""What `catalog collect` says about the place that it wrote to."""

from datetime import UTC, datetime
from pathlib import Path

import pytest

from tests.fixtures import artifacts


@pytest.mark.slow
def test_it_says_when_other_commands_will_not_find_the_file(cli, tmp_path):
    artifacts.write(tmp_path, artifacts.model("orders", "select 1 as id"))
    Path("mkdocs.yml").write_text("plugins: [catalog: {store: store}]")
    Path("history.csv").write_text(f"query_text,user_name,start_time\nselect id from orders,a,{datetime.now(UTC)}\n")
    for out, is_told in (([], False), (["--out", "store/collected/"], False), (["--out", "elsewhere"], True)):
        done = cli("collect", "usage", "--from", "history.csv", *out)
        assert (done.code, "pass `--collected" in done.err) == (0, is_told), done
