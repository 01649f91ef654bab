import re

from catalog.commands.collect.quicksight import account
from tests.fixtures.demo import ROOT
from tests.fixtures.quicksight import ACCOUNT


def test_a_botocore_that_would_drop_fields_is_refused(cli, bucket, monkeypatch, tmp_path):
    monkeypatch.setattr(account, "version", lambda _: "1.44.9")
    refused = cli("collect", "quicksight", "--out", "collected", "--account", ACCOUNT)
    assert refused.code == 2
    assert "botocore 1.44.9 leaves out" in refused.err
    assert "pip install 'boto3>=1.45'" in refused.err
    assert not (tmp_path / "collected/quicksight.json").exists()


def test_the_pinned_botocore_is_not_refused():
    """Otherwise the collector's tests would all be skipped."""
    pin = re.search(r"^botocore==(\d+)\.(\d+)", (ROOT / "requirements-dev.txt").read_text("utf-8"), re.MULTILINE)
    assert tuple(map(int, pin.groups())) >= account.OLDEST_BOTOCORE
