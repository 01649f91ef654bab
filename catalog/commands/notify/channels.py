"""Where alerts go. Secrets come from the environment, and no message of ours repeats them."""

import hashlib
import os
import re
import smtplib
import ssl
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from email.message import EmailMessage
from email.utils import formatdate, make_msgid, parseaddr
from http.client import HTTPException
from typing import Protocol
from urllib.parse import SplitResult, unquote, urlsplit

from catalog.commands.notify.message import Message, as_slack, as_text
from catalog.commands.notify.webhook import post
from catalog.support.errors import CatalogError

SLACK_URL = "CATALOG_SLACK_WEBHOOK_URL"
SMTP_URL = "CATALOG_SMTP_URL"
SMTP_PASSWORD = "CATALOG_SMTP_PASSWORD"
_TIMEOUT_SECONDS = 20
_MICROSOFT_REFUSAL = re.compile(r"\b5\.7\.(139|30)\b|basic authentication is|SmtpClientAuthentication", re.IGNORECASE)
_USE_A_RELAY = f"Set {SMTP_URL} to a relay or another mail service, as docs/reference/alerts.md describes."
_LOOPBACK = ("localhost", "127.0.0.1", "::1")


class SendError(Exception):
    """A message could not be sent. The message has the cause and the fix."""


class Channel(Protocol):
    @property
    def name(self) -> str:
        """Its name in messages to the user."""

    @property
    def key(self) -> str:
        """The name of its state file in the history."""

    def send(self, message: Message) -> None: ...


def open_channels(recipients: Iterable[str], sender: str, *, has_routes: bool = False) -> list[Channel]:
    """Opens the main channels, which get every alert."""
    addresses = addresses_in(recipients)
    if _mail_server() and not addresses and not has_routes:
        raise CatalogError(f"{SMTP_URL} is set, but there are no recipients. Pass --email-to, or set notify.email_to.")
    return [*_slack(), *(open_email(address, sender, addresses[0]) for address in addresses)]


def open_email(address: str, sender: str, last_resort: str = "") -> "Email":
    """Without a sender, the mail is from the server's user, or else from `last_resort` or the recipient."""
    if not (server := _mail_server()):
        raise CatalogError(f"There are e-mail recipients but no mail server. Set {SMTP_URL} to smtp://USER@HOST:587.")
    user = unquote(server.username or "")
    sender = sender or (user if "@" in user else last_resort or address)
    if len(_addresses(sender)) != 1:
        raise CatalogError(f"The sender '{sender}' is not one address. Correct --email-from or notify.email_from.")
    return Email(server, sender.strip(), address)


def channel_keys(recipients: Iterable[str]) -> list[str]:
    """Needs no mail server, so a dry run works without the secrets."""
    return [slack.key for slack in _slack()] + [address.lower() for address in addresses_in(recipients)]


def addresses_in(texts: Iterable[str]) -> list[str]:
    return list({address.lower(): address for text in texts for address in _addresses(text)}.values())


def webhook_in(variable: str) -> "Slack | None":
    webhook = _url(variable, ("https", "http"), "https://hooks.slack.com/services/…")
    return Slack(webhook, variable) if webhook else None


def _slack() -> list["Slack"]:
    return [webhook] if (webhook := webhook_in(SLACK_URL)) else []


def _mail_server() -> SplitResult | None:
    return _url(SMTP_URL, ("smtp", "smtps"), "smtp://USER@HOST:587 or smtps://USER@HOST:465")


@dataclass(frozen=True)
class Slack:
    webhook: SplitResult = field(repr=False)
    variable: str = SLACK_URL

    @property
    def name(self) -> str:
        return "Slack" if self.variable == SLACK_URL else self.variable

    @property
    def key(self) -> str:
        """Names this webhook in the history.

        Two teams' webhooks are two channels. The path is the secret, so only a short hash of it is kept.
        """
        return f"slack-{hashlib.sha256(self.webhook.path.encode()).hexdigest()[:8]}"

    def send(self, message: Message) -> None:
        try:
            status = post(self.webhook.geturl(), as_slack(message), _TIMEOUT_SECONDS)
        except (OSError, HTTPException, ValueError) as error:
            raise SendError(f"{_cause(error)}. Check the network and {self.variable}.") from None
        if not 200 <= status < 300:
            raise SendError(f"it answered HTTP {status}. Check that {self.variable} is a live webhook.")


@dataclass(frozen=True)
class Email:
    """Sends alerts by e-mail.

    One recipient, so that an address that is refused is tried again without the others getting the alert twice.
    """

    server: SplitResult = field(repr=False)
    sender: str
    recipient: str

    @property
    def name(self) -> str:
        return self.recipient

    @property
    def key(self) -> str:
        return self.recipient.lower()

    def send(self, message: Message) -> None:
        mail = EmailMessage()
        mail["Subject"], mail["From"], mail["To"] = message.subject, self.sender, self.recipient
        mail["Date"] = formatdate(usegmt=True)
        mail["Message-ID"] = make_msgid(domain=_addresses(self.sender)[0].rpartition("@")[2])
        mail["Auto-Submitted"] = "auto-generated"
        mail.set_content(as_text(message), cte="quoted-printable")
        try:
            self._deliver(mail)
        except smtplib.SMTPRecipientsRefused:
            raise SendError("the mail server refused this address. Check its spelling.") from None
        except smtplib.SMTPResponseException as error:
            raise SendError(f"the mail server answered {error.smtp_code}. {_fix_for(error)}") from None
        except ssl.SSLCertVerificationError as error:
            fix = f"Check the host in {SMTP_URL}, or name your own authority's certificate in SSL_CERT_FILE."
            raise SendError(f"the mail server's certificate is not trusted ({error.verify_message}). {fix}") from None
        except (OSError, ValueError) as error:
            raise SendError(f"{_cause(error)}. Check the network and {SMTP_URL}.") from None

    def _deliver(self, mail: EmailMessage) -> None:
        host, user = self.server.hostname or "", unquote(self.server.username or "")
        tls = ssl.create_default_context()
        connection = (
            smtplib.SMTP_SSL(host, self.server.port or 465, timeout=_TIMEOUT_SECONDS, context=tls)
            if self.server.scheme == "smtps"
            else smtplib.SMTP(host, self.server.port or 587, timeout=_TIMEOUT_SECONDS)
        )
        try:
            connection.ehlo_or_helo_if_needed()
            is_local = host in _LOOPBACK
            # A relay on this machine often has a certificate that nobody signed, and with no login it needs none.
            if self.server.scheme == "smtp" and (user or not is_local):
                if connection.has_extn("starttls"):
                    connection.starttls(context=tls)
                elif user and not is_local:
                    raise SendError("the mail server offers no encryption for the password. Use smtps:// or port 587.")
            if user:
                connection.ehlo_or_helo_if_needed()
                if connection.esmtp_features.get("auth", "").upper().split() == ["XOAUTH2"]:
                    raise SendError(f"the mail server takes no passwords, as is usual at Microsoft 365. {_USE_A_RELAY}")
                connection.login(user, os.environ.get(SMTP_PASSWORD) or unquote(self.server.password or ""))
            connection.send_message(mail)
            # The mail is accepted by now, even if closing the connection fails.
            with suppress(OSError):
                connection.quit()
        finally:
            connection.close()


def _fix_for(error: smtplib.SMTPResponseException) -> str:
    if _MICROSOFT_REFUSAL.search(str(error.smtp_error)):
        return f"Microsoft 365 refuses passwords for SMTP by default, even correct ones. {_USE_A_RELAY}"
    return f"Check {SMTP_URL}, {SMTP_PASSWORD} and the sender's address."


def _url(variable: str, schemes: tuple[str, ...], example: str) -> SplitResult | None:
    if not (text := os.environ.get(variable, "").strip()):
        return None
    with suppress(ValueError):
        url = urlsplit(text)
        if url.scheme in schemes and url.hostname and url.port != 0:
            return url
    raise CatalogError(f"{variable} is not an address that can be used. Write it as {example}.")


def _addresses(text: str) -> list[str]:
    """A list as people type it: with commas or semicolons, with or without names."""
    entries = [entry for entry in re.split(r'[,;\n](?=(?:[^"]*"[^"]*")*[^"]*$)', text) if entry.strip()]
    addresses = [parseaddr(entry)[1] for entry in entries]
    if not all(re.fullmatch(r"[^@\s]+@[^@\s]+", address) for address in addresses):
        raise CatalogError(
            f"'{text}' is not a list of e-mail addresses. Write them as data@example.com, finance@example.com."
        )
    return addresses


def _cause(error: Exception) -> str:
    """Words the cause of a failed send. An exception's own text may quote the address, which is the secret."""
    reason = getattr(error, "reason", error)
    return getattr(reason, "strerror", None) or getattr(error, "strerror", None) or type(error).__name__
