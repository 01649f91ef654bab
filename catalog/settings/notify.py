"""Options for alerts. The webhook and the mail server are secrets, and come from the environment."""

import re

from catalog.settings.section import Section

Texts = str | tuple[str, ...]


def as_list(texts: Texts) -> list[str]:
    return [text.strip() for text in ([texts] if isinstance(texts, str) else texts) if text.strip()]


class Route(Section, frozen=True):
    """Sends the alerts of some tables somewhere else as well. A table must fit all that is set."""

    owner: Texts = ()
    tag: Texts = ()
    select: Texts = ()
    email_to: Texts = ()
    webhook_env: str = ""
    """The name of the variable that holds a webhook's address."""
    warnings: bool | None = None
    """Whether it hears of tests that warn. Default: as `notify.warnings`."""

    def __post_init__(self) -> None:
        if not as_list(self.email_to) and not self.webhook_env:
            raise ValueError("A route leads nowhere. Give it `email_to` or `webhook_env`")
        if not re.fullmatch(r"([A-Za-z_]\w*)?", self.webhook_env):
            raise ValueError("`webhook_env` takes the name of a variable, such as FINANCE_WEBHOOK, and not its value")


class NotifySettings(Section, frozen=True):
    email_to: tuple[str, ...] = ()
    email_from: str = ""
    warnings: bool = False
    routes: tuple[Route, ...] = ()
    dashboard_owners: bool = False
