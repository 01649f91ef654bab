"""Real dbt on the demo: a test and a source break, the dashboards and the alerts follow, and both recover."""

import csv
import shutil
import subprocess
import sys
from pathlib import Path

TEST = "not_null_lnd_order_lines_unit_price"
DASHBOARD = "exposure/jewellery/month_end_close.html"


def test_breaking_and_recovering(cli, demo_copy, slack, smtp, tmp_path):
    command = [sys.executable, Path(__file__).with_name("run_jobs.py"), TEST]
    subprocess.run(command, cwd=demo_copy, timeout=300, check=True)

    def job(name):
        """A narrow job, as an hourly one is: all else must come from the history."""
        shutil.copytree(demo_copy / name, demo_copy / "target", dirs_exist_ok=True)

    def notify():
        arguments = ("--history", "history", "--site-url", "https://example.com", "--email-to", "data@example.com")
        assert cli("notify", demo_copy, *arguments).code == 0
        assert len(slack.texts) == len(smtp.mails)
        return len(slack.texts)

    def build():
        assert cli("build", demo_copy, "--history", "history").code == 0
        with (tmp_path / "site/exports/tables.csv").open(encoding="utf-8-sig", newline="") as file:
            health = {row["id"]: row["health"] for row in csv.DictReader(file)}
        return health, (tmp_path / "site" / DASHBOARD).read_text(encoding="utf-8")

    assert cli("record", demo_copy, "--history", "history").code == 0
    job("healthy")
    assert notify() == 0

    job("broken")
    assert (notify(), notify()) == (1, 1)
    for text in (slack.texts[0], smtp.mails[0].get_content()):
        assert TEST in text
        assert "https://example.com/source/jewellery/gateway.payments.html" in text
    health, dashboard = build()
    assert health["source.jewellery.gateway.payments"] == health["model.jewellery.lnd_order_lines"] == "failing"
    assert health["model.jewellery.fct_orders"] == "at risk"
    assert "At risk:" in dashboard

    job("repaired")
    assert (notify(), notify()) == (2, 2)
    assert smtp.mails[1]["Subject"] == "jewellery: 2 recovered"
    health, dashboard = build()
    assert health["model.jewellery.fct_orders"] == "ok"
    assert "At risk:" not in dashboard
