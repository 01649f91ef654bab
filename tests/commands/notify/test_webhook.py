import pytest

from tests.fixtures.runs import write_run


@pytest.fixture
def notify(cli, tmp_path):
    return lambda: cli("notify", write_run(tmp_path, 0, unique="fail"), "--history", "history")


def test_a_rate_limit_is_waited_out(notify, slack):
    slack.first_statuses = [429]
    assert (notify().code, len(slack.texts)) == (0, 1)


@pytest.mark.parametrize("statuses", [[302], [307], [429, 429], [500]])
def test_a_message_that_was_not_taken_is_reported_and_sent_by_the_next_run(notify, slack, statuses):
    slack.first_statuses = list(statuses)
    refused = notify()
    assert refused.code != 0
    assert f"it answered HTTP {statuses[-1]}" in refused.err
    assert not slack.texts
    assert (notify().code, len(slack.texts)) == (0, 1)
