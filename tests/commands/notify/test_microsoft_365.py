import pytest
from aiosmtpd.smtp import SMTP

from tests.fixtures.runs import write_run


@pytest.fixture
def notify(cli, tmp_path):
    folder = write_run(tmp_path, 1, unique="fail")
    return lambda: cli("notify", folder, "--history", "history", "--email-to", "data@example.com")


@pytest.mark.parametrize(
    ("reply", "advice"),
    [
        ("535 5.7.139 Authentication unsuccessful, basic authentication is disabled.", "Microsoft 365 refuses"),
        ("550 5.7.30 Basic authentication is not supported for Client Submission.", "Microsoft 365 refuses"),
        ("535 5.7.8 Authentication credentials invalid", "Check CATALOG_SMTP_URL, CATALOG_SMTP_PASSWORD"),
    ],
)
def test_a_refusal_of_all_passwords_is_told_from_a_wrong_one(notify, smtp, monkeypatch, reply, advice):
    async def refuse(server, argument):
        await server.push(reply)

    monkeypatch.setattr(SMTP, "smtp_AUTH", refuse)
    assert advice in notify().err


def test_a_server_that_offers_only_oauth_says_so(notify, mail_server, monkeypatch):
    monkeypatch.setattr(SMTP, "auth_XOAUTH2", SMTP.auth_PLAIN, raising=False)
    mail_server("smtp", auth_require_tls=False, auth_exclude_mechanism=["LOGIN", "PLAIN"])
    assert "takes no passwords, as is usual at Microsoft 365" in notify().err
