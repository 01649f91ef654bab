"""Sends each channel one alert when something breaks, and one when it recovers."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from catalog.commands.notify.changes import column_news, pattern_checks
from catalog.commands.notify.channels import Channel, SendError
from catalog.commands.notify.message import Message, compose
from catalog.commands.notify.news import THE_RUN, Check, Subscription, checks_of, news_of
from catalog.commands.notify.overdue import overdue_checks
from catalog.commands.notify.runs import with_runs
from catalog.commands.notify.state import AlertState, known_channels, lease, read_state, write_state
from catalog.model.catalog import Catalog
from catalog.query.usage import queries_of
from catalog.settings.health import HealthSettings
from catalog.support.frozen import Frozen, replace
from catalog.support.place import Place
from catalog.support.reporter import Reporter

NO_NEW_RUN = "no new run was seen: dbt left no results, or only those of an earlier run"
_RAN = "run"


class Delivery(Frozen, frozen=True):
    channel: str
    message: Message
    error: str = ""


@dataclass(frozen=True)
class Alerts:
    """One project's alerts."""

    catalog: Catalog
    project: str
    place: Place
    site_url: str
    reporter: Reporter
    runs: tuple[str, ...] = ()
    """The runs that the artifacts show."""
    expects_run: bool = False
    others: tuple[Check, ...] = ()
    """Checks that do not come from the catalog, such as whether the artifacts can be read."""
    subscriptions: Mapping[str, Sequence[Subscription]] = field(default_factory=dict)
    """By channel."""
    main_subscription: Subscription = field(default_factory=Subscription)
    """For a channel that is not in `subscriptions`."""
    old_hours: int = HealthSettings().old_after_hours

    def is_new_to(self, channels: Sequence[str]) -> bool:
        """Tells whether any of the channels has yet to see one of these runs."""
        states = (read_state(self.place, name, self.reporter) for name in self._or_known(channels))
        return any(with_runs(state.runs, self.runs) != state.runs for state in states)

    def preview(self, channels: Sequence[str]) -> dict[Message, list[str]]:
        """The different messages that are due, each with its channels."""
        due: dict[Message, list[str]] = {}
        for name in self._or_known(channels):
            if message := self._pending(name, read_state(self.place, name, self.reporter))[0]:
                due.setdefault(message, []).append(name)
        return due

    def send(self, channels: Sequence[Channel]) -> Iterator[Delivery]:
        """Sends each channel its pending alert.

        A channel's state is saved only once it has accepted the message, so a failed send is retried next time.
        """
        for channel in channels:
            if delivery := self._send_to(channel):
                yield delivery

    @cached_property
    def _checks(self) -> list[Check]:
        catalog, project = self.catalog, self.project
        overdue = overdue_checks(catalog, project, self.old_hours)
        return [*checks_of(catalog, project), *pattern_checks(catalog, project), *overdue, *self.others]

    def _or_known(self, channels: Sequence[str]) -> Sequence[str]:
        """A dry run with no channel set up previews the channels that other jobs have sent to."""
        return channels or known_channels(self.place) or ["a new channel"]

    def _pending(self, channel: str, state: AlertState) -> tuple[Message | None, AlertState]:
        """Gives the message that a channel is due, and its state once that is sent."""
        runs = with_runs(state.runs, self.runs)
        checks = list(self._checks)
        if runs != state.runs:
            checks.append(Check(_RAN, (), False, "there are new results again", THE_RUN))
        elif self.expects_run:
            checks.append(Check(_RAN, (), True, f"{NO_NEW_RUN}. See the job's log", THE_RUN))
        subscriptions = self.subscriptions.get(channel, (self.main_subscription,))

        known = set(state.failing)

        def is_wanted(check: Check) -> bool:
            # A channel that got a failure gets its recovery, even if its route no longer matches the table.
            if not check.is_failing or any(subscription.covers(check) for subscription in subscriptions):
                return True
            # A route gets an upstream fault that affects its tables, unless it was already alerted about those.
            return any(one.key not in known and is_wanted(one) for one in check.symptoms)

        def ranked(check: Check) -> Check:
            """A message names only a few of the affected tables: the channel's own first, and then the most queried."""
            nodes = self.catalog.nodes
            order = sorted(check.symptoms, key=lambda one: (not is_wanted(one), -queries_of(nodes[one.node_ids[0]])))
            return replace(check, symptoms=tuple(order)) if order else check

        news = news_of(map(ranked, filter(is_wanted, checks)), known)
        columns, until = column_news(self.catalog, self.project, state.columns_until)
        news = replace(news, broke=(*news.broke, *filter(is_wanted, columns)))
        message = compose(self.catalog, self.project, news, self.site_url) if news.broke or news.recovered else None
        return message, replace(state, failing=tuple(sorted(news.failing)), runs=runs, columns_until=until)

    def _send_to(self, channel: Channel) -> Delivery | None:
        with lease(self.place, self.reporter) as held:
            before = read_state(self.place, channel.key, self.reporter)
            message, after = self._pending(channel.key, before)
            if after == before:
                return None
            held.check()
            if message:
                try:
                    channel.send(message)
                except SendError as error:
                    return Delivery(channel.name, message, str(error))
            write_state(self.place, channel.key, after)
            return Delivery(channel.name, message) if message else None
