import os
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from catalog.commands.notify import Alerts, channels
from catalog.enrich.health import add_health
from catalog.support import lease
from catalog.support.place import Folder, open_place
from catalog.support.reporter import Reporter
from tests.fixtures.artifacts import data_test, model, read_inputs, singular_test, write
from tests.fixtures.inboxes import SECRET, self_signed
from tests.fixtures.runs import hour, write_run

pytestmark = pytest.mark.usefixtures("no_channels")
TO = ("--email-to", "data@example.com")


@pytest.fixture
def notify(cli, tmp_path):
    def notify(number, *arguments, **options):
        folder = write_run(tmp_path, number, **options)
        outcome = cli("notify", folder, "--history", "history", "--site-url", "https://example.com/data", *arguments)
        assert SECRET not in outcome.out + outcome.err
        return outcome

    return notify


def test_a_failure_and_its_recovery_are_each_sent_once(notify, slack, smtp):
    for number, status in enumerate(["pass", "warn", "fail", "fail", "skipped", "error", "pass", "pass"]):
        assert notify(number, *TO, unique=status).code == 0
    assert [mail["Subject"] for mail in smtp.mails] == ["shop: 1 broke", "shop: 1 recovered"]
    broke, recovered = slack.texts
    assert "<https://example.com/data/model/shop/orders.html|orders>" in broke
    for text in (broke, smtp.mails[0].get_content()):
        assert "The test unique_orders_id fails on 3 values" in text
        assert "Owner: Sales" in text
        assert "1 dashboard: sales (Finance)" in text
    assert "passes again" in recovered


def test_a_run_without_the_test_or_an_old_run_is_no_recovery(notify, slack):
    notify(5, unique="fail")
    assert notify(6, report="success").out == notify(1, unique="pass").out == "Nothing new.\n"
    notify(7, orders="error")
    assert ["failed to build" in text for text in slack.texts] == [False, True]


@pytest.mark.slow
def test_a_failing_test_that_leaves_the_project_ends_its_alert_and_can_raise_another(cli, slack, tmp_path):
    orders = model("orders", status="success")

    def run(number, *tests):
        write(tmp_path / "shop", orders, *tests, at=hour(number).isoformat())
        assert cli("notify", "shop", "--history", "history").code == 0
        return len(slack.texts)

    failing = data_test("accepted_values", orders, "status", name="status_is_paid", status="fail")
    fixed = data_test("accepted_values", orders, "status", name="status_is_paid_or_open", status="pass")
    assert [run(2, failing), run(1), run(3, fixed), run(4, fixed), run(5, failing)] == [1, 1, 2, 2, 3]
    assert "The test status_is_paid was removed, disabled or given other arguments" in slack.texts[1]


@pytest.mark.slow
def test_a_test_that_only_one_of_two_jobs_enables_is_gone_only_when_it_misses_its_run(cli, slack, tmp_path):
    orders = model("orders", status="success")

    def run(number, status=""):
        tests = [data_test("unique", orders, "id", status=status)] if status else []
        write(tmp_path / "shop", orders, *tests, at=hour(number).isoformat())
        assert cli("notify", "shop", "--history", "history").code == 0
        return len(slack.texts)

    assert [run(0, "pass"), run(1), run(2, "fail"), run(3), run(4, "fail"), run(5), run(8)] == [0, 0, 1, 1, 1, 1, 2]
    assert "was removed" in slack.texts[1]


def test_a_failing_table_that_is_only_hidden_is_not_called_removed(notify, slack, tmp_path):
    notify(0, orders="error")
    (tmp_path / "mkdocs.yml").write_text("site_name: x\nplugins: [{catalog: {exclude: orders}}]")
    assert notify(1, orders="error").code == 0
    assert not any("removed" in text for text in slack.texts)


def test_only_the_channel_that_failed_is_tried_again(notify, slack, smtp):
    to = ("--email-to", '"Data, EU" <data@example.com>; finance@example.com,, DATA@example.com')
    slack.status, smtp.refused = 500, {"finance@example.com"}
    outcome = notify(0, *to, unique="fail")
    assert (outcome.code, len(smtp.mails)) == (2, 1)
    assert "HTTP 500" in outcome.err
    assert "finance@example.com" in outcome.err
    slack.status, smtp.refused = 200, set()
    assert notify(1, *to, report="success").code == 0
    assert len(slack.texts) == 1
    assert [mail["To"].lower() for mail in smtp.mails] == ["data@example.com", "finance@example.com"]


def test_a_dry_run_prints_and_changes_nothing(notify, slack, tmp_path, monkeypatch):
    assert "It is two days late" in notify(0, "--dry-run", payments="error", orders="success").out
    assert not slack.texts
    assert not (tmp_path / "history").exists()
    notify(0, payments="error", orders="success")
    assert len(slack.texts) == 1
    monkeypatch.delenv("CATALOG_SLACK_WEBHOOK_URL")
    assert notify(1, "--dry-run", orders="success").out == "Nothing new.\n"


def test_names_stay_text(notify, slack, smtp):
    owner = "<!channel> @here <@U1> <https://example.org|x> *a* _b_ `c`\r\nBcc: other@example.com"
    notify(0, *TO, unique="fail", owner=owner)
    (line,) = (line for line in slack.texts[0].splitlines() if "Owner" in line)
    assert not re.search(r"[<>`]|(?<!\w)@\w|\*a|_b", line)
    assert "Bcc" in line
    assert smtp.mails[0]["Bcc"] is None


def test_a_long_list_is_cut_and_says_so(cli, slack, tmp_path):
    models = [model(f"m{number}", status="error") for number in range(300)]
    folder = write(tmp_path / "many", *models, singular_test("alone", status="fail"))
    cli("notify", folder, "--history", "history")
    assert slack.texts[0].startswith("*shop: 301 broke*")
    assert "The test alone fails" in slack.texts[0]
    assert slack.texts[0].endswith("And 286 more")


@pytest.mark.parametrize(
    ("environment", "arguments", "words"),
    [
        ({}, (), "nowhere to send"),
        ({}, TO, "no mail server"),
        ({"CATALOG_SLACK_WEBHOOK_URL": f"services/{SECRET}"}, (), "Write it as https://"),
        ({"CATALOG_SMTP_URL": f"smtp://bot:{SECRET}/x@127.0.0.1"}, TO, "Write it as smtp://"),
        ({"CATALOG_SMTP_URL": "smtp://127.0.0.1"}, (), "--email-to"),
        ({"CATALOG_SMTP_URL": "smtp://127.0.0.1"}, ("--email-to", "finance"), "not a list of e-mail addresses"),
    ],
)
def test_a_wrong_set_up_names_its_fix(notify, monkeypatch, environment, arguments, words):
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    outcome = notify(0, *arguments, unique="pass")
    assert outcome.code == 2
    assert words in outcome.err


def test_a_wrong_password_is_reported(notify, smtp, monkeypatch):
    monkeypatch.setenv("CATALOG_SMTP_PASSWORD", f"not-{SECRET}")
    assert "answered 535" in notify(0, *TO, unique="fail").err


@pytest.mark.parametrize("scheme", ["smtp", "smtps"])
def test_mail_goes_over_tls_to_a_server_that_is_trusted(notify, mail_server, scheme, tmp_path, monkeypatch):
    context, certificate = self_signed(tmp_path)
    starttls, implicit = {"tls_context": context, "require_starttls": True}, {"ssl_context": context}
    mailbox = mail_server(scheme, auth_require_tls=False, **(starttls if scheme == "smtp" else implicit))
    assert "certificate is not trusted" in notify(0, *TO, unique="fail").err
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    assert (notify(0, *TO, unique="fail").code, len(mailbox.mails)) == (0, 1)


def test_each_webhook_is_a_channel_of_its_own(notify, slack, monkeypatch, tmp_path):
    first = os.environ["CATALOG_SLACK_WEBHOOK_URL"]
    for url in (first, f"{first}-finance", first):
        monkeypatch.setenv("CATALOG_SLACK_WEBHOOK_URL", url)
        notify(0, unique="fail")
    assert len(slack.texts) == 2
    assert not list((tmp_path / "history").rglob(f"*{SECRET}*"))


def test_a_password_never_goes_to_another_machine_unencrypted(notify, smtp, monkeypatch):
    monkeypatch.setattr(channels, "_LOOPBACK", ())
    assert "no encryption" in notify(0, *TO, unique="fail").err
    assert not smtp.mails


@pytest.mark.parametrize("kind", ["folder", "bucket"])
def test_jobs_that_notify_at_once_send_one_message(slack, tmp_path, request, kind):
    place = open_place(str(tmp_path) if kind == "folder" else request.getfixturevalue("bucket").url("history"))
    alerts = Alerts(add_health(read_inputs(write_run(tmp_path, 0, unique="fail"))), "shop", place, "", Reporter())
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda _: list(alerts.send(channels.open_channels([], ""))), range(3)))
    assert len(slack.texts) == 1


def test_the_lease_of_a_killed_job_runs_out(notify, slack, tmp_path, monkeypatch):
    monkeypatch.setattr(lease, "LIFETIME", 2)
    Folder(tmp_path / "history/shop/prod").write("alerts/lease", b"killed")
    notify(0, unique="fail")
    assert len(slack.texts) == 1
