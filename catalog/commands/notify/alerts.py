"""Tells each channel, once, what broke and what recovered."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from catalog.commands.notify.channels import Channel, SendError
from catalog.commands.notify.ledger import lease, read_told, told_channels, write_told
from catalog.commands.notify.message import Message, compose
from catalog.commands.notify.news import news_for
from catalog.model.catalog import PublishedCatalog
from catalog.support.frozen import Frozen
from catalog.support.place import Place
from catalog.support.reporter import Reporter


class Delivery(Frozen, frozen=True):
    channel: str
    message: Message
    error: str = ""


@dataclass(frozen=True)
class Alerts:
    """One project's alerts."""

    catalog: PublishedCatalog
    project: str
    place: Place
    site_url: str
    reporter: Reporter

    def _pending(self, channel: str) -> tuple[Message | None, frozenset[str]]:
        """What the channel has yet to hear, and what it will then know to be failing."""
        news = news_for(self.catalog, self.project, read_told(self.place, channel, self.reporter))
        message = compose(self.catalog, self.project, news, self.site_url) if news.broke or news.recovered else None
        return message, news.failing

    def preview(self, channels: Sequence[str]) -> list[Message]:
        """The different messages that are due. With no channel set up here, to those that other jobs have told."""
        messages = (self._pending(name)[0] for name in channels or told_channels(self.place) or ["a new channel"])
        return list(dict.fromkeys(filter(None, messages)))

    def send(self, channels: Sequence[Channel]) -> Iterator[Delivery]:
        """Tells each channel its news.

        A channel counts as told only once it took the message, so a failed send is made again next time.
        """
        for channel in channels:
            if delivery := self._tell(channel):
                yield delivery

    def _tell(self, channel: Channel) -> Delivery | None:
        with lease(self.place, self.reporter) as held:
            message, failing = self._pending(channel.key)
            if message is None:
                return None
            held.check()
            try:
                channel.send(message)
            except SendError as error:
                return Delivery(channel.name, message, str(error))
            write_told(self.place, channel.key, failing)
            return Delivery(channel.name, message)
