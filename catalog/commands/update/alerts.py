"""Sends an update's alerts, from the catalog that it has already loaded."""

import os
from collections.abc import Sequence
from dataclasses import replace

from catalog.commands.update.artifacts import Input
from catalog.enrich.history import Recording
from catalog.model.catalog import Catalog
from catalog.settings import Settings
from catalog.settings.flags import Flags, with_flags
from catalog.settings.setup import Setup
from catalog.support.errors import CatalogError

Loaded = tuple[Catalog, list[Recording]]
_UNREADABLE = "The artifacts cannot be read."


def wants_alerts(settings: Settings) -> bool:
    from catalog.commands.notify.channels import SLACK_URL, SMTP_URL

    options = settings.notify
    has_secret = any(os.environ.get(name, "").strip() for name in (SLACK_URL, SMTP_URL))
    return has_secret or bool(options.email_to or options.routes or options.dashboard_owners)


def send_alerts(setup: Setup, inputs: Sequence[Input], loaded: Loaded | None, expect_run: bool | None) -> str:
    """Alerts on unreadable inputs, and then on the rest. Gives what was sent, and raises an error if sending fails."""
    from catalog.commands.notify import notify_channels

    def load(_: Setup) -> Loaded:
        assert loaded
        return loaded

    def fail(_: Setup) -> Loaded:
        raise CatalogError(_UNREADABLE)

    lacks_results = any(one.lacks_results for one in inputs)
    readable = [one.spec for one in inputs if one.artifacts] if loaded else []
    setup = replace(setup, settings=with_flags(setup.settings, Flags(sql=False)), generate=False)
    lines: list[str] = []
    errors: list[str] = []
    if len(readable) < len(inputs) and expect_run is not False:
        lines, errors = notify_channels(setup, dry_run=False, expect_run=True, load=fail)
    if readable:
        setup = replace(setup, settings=with_flags(setup.settings, Flags(inputs=readable)))
        expected = lacks_results if expect_run is None else expect_run
        told, failed = notify_channels(setup, dry_run=False, expect_run=expected, load=load)
        lines, errors = [*lines, *told], [*errors, *failed]
    if errors := [error for error in errors if error != _UNREADABLE]:
        raise CatalogError(" ".join([*errors, *lines]))
    return " ".join(lines) or "Nothing new."
