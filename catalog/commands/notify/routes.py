"""Who gets which alerts: the main channels, each route's channels, and the owners of dashboards."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from catalog.audience.selection import selected_ids
from catalog.commands.notify.channels import Channel, addresses_in, open_email, webhook_in
from catalog.commands.notify.news import Check, Kind, Subscription, owner_names
from catalog.model.catalog import Catalog
from catalog.settings.notify import NotifySettings, Route, as_list
from catalog.support.errors import CatalogError
from catalog.support.reporter import Reporter


@dataclass
class Recipients:
    """Channels and their subscriptions, by key. A channel with several subscriptions gets one message for all."""

    options: NotifySettings
    is_dry: bool
    channels: dict[str, Channel] = field(default_factory=dict)
    """Empty on a dry run, which needs no secrets."""
    names: dict[str, str] = field(default_factory=dict)
    subscriptions: dict[str, list[Subscription]] = field(default_factory=dict)
    errors: list[str] = field(default_factory=list)
    """Why a route could not be used. The other routes are still served."""

    def add_main(self, channels: Sequence[Channel], keys: Sequence[str]) -> None:
        self.channels |= {channel.key: channel for channel in channels}
        for key in keys:
            self.subscriptions.setdefault(key, []).append(main_subscription(self.options))

    def add_routes_for_the_run(self) -> None:
        """Subscribes routes to the alerts about dbt's run as a whole, which are sent even when there is no catalog.

        They go to the routes with no condition. If there is no such route and no main channel, they go to every route,
        since a dbt that stopped would otherwise be reported to nobody.
        """
        routes = dict(enumerate(self.options.routes, 1))
        chosen = {number: route for number, route in routes.items() if not (route.owner or route.tag or route.select)}
        for number, route in (chosen if chosen or self.subscriptions else routes).items():
            with self._errors_of(number):
                self._add_route(route, Subscription(node_ids=frozenset(), includes_the_run=True))

    def add_routes(self, catalog: Catalog, reporter: Reporter) -> None:
        for number, route in enumerate(self.options.routes, 1):
            with self._errors_of(number):
                warnings = self.options.warnings if route.warnings is None else route.warnings
                subscription = _subscription_of(catalog, route, _kinds(warnings))
                if _matches_nothing(catalog, subscription):
                    reporter.warn(f"Route {number} of notify.routes matches nothing. Check its spelling.")
                self._add_route(route, subscription)

    def add_dashboard_owners(self, catalog: Catalog, reporter: Reporter) -> None:
        for address, dashboards in _dashboards_by_address(catalog, reporter):
            try:
                self._add_emails([address], Subscription(frozenset({"broke"}), catalog.graph.upstream(dashboards)))
            except CatalogError as error:
                self.errors.append(f"notify.dashboard_owners: {error}")
                return

    @contextmanager
    def _errors_of(self, number: int) -> Iterator[None]:
        try:
            yield
        except CatalogError as error:
            self.errors.append(f"Route {number} of notify.routes: {error}")

    def _add_route(self, route: Route, subscription: Subscription) -> None:
        try:
            self._add_webhook(route.webhook_env, subscription)
        finally:
            self._add_emails(as_list(route.email_to), subscription)

    def _add_webhook(self, variable: str, subscription: Subscription) -> None:
        if not variable:
            return
        webhook = webhook_in(variable)
        if webhook is None and not self.is_dry:
            raise CatalogError(f"{variable} is not set. Set it to the webhook's address.")
        self._add(webhook.key if webhook else variable, variable, subscription, webhook)

    def _add_emails(self, recipients: Sequence[str], subscription: Subscription) -> None:
        for address in addresses_in(recipients):
            email = None if self.is_dry else open_email(address, self.options.email_from)
            self._add(address.lower(), address, subscription, email)

    def _add(self, key: str, name: str, subscription: Subscription, channel: Channel | None) -> None:
        if key not in self.subscriptions:
            self.names[key] = name
        self.subscriptions.setdefault(key, []).append(subscription)
        if channel and not self.is_dry:
            self.channels.setdefault(key, channel)


def main_subscription(options: NotifySettings) -> Subscription:
    return Subscription(_kinds(options.warnings))


def _kinds(warnings: bool) -> frozenset[Kind]:
    return Subscription().kinds | {"warned"} if warnings else Subscription().kinds


def _subscription_of(catalog: Catalog, route: Route, kinds: frozenset[Kind]) -> Subscription:
    """Gives the nodes and tests that match a route. A route with no condition gets every alert."""
    owners, tags = ({text.casefold() for text in as_list(texts)} for texts in (route.owner, route.tag))
    select = " ".join(as_list(route.select))
    if not (owners or tags or select):
        return Subscription(kinds)
    selected = selected_ids(catalog, select)
    fitting = {
        node.id: node
        for node in catalog.nodes.values()
        if node.id in selected and (not tags or not tags.isdisjoint(map(str.casefold, node.tags)))
    }
    owned = {id_ for id_, node in fitting.items() if not owners or owners & owner_names(node.owner, node.owner_email)}
    return Subscription(kinds, owned, owners, fitting.keys() if tags or select else None)


def _matches_nothing(catalog: Catalog, subscription: Subscription) -> bool:
    tests = (
        Check("", test.table_ids, True, "", owner=(test.owner, test.owner_email)) for test in catalog.tests.values()
    )
    return subscription.node_ids is not None and not subscription.node_ids and not any(map(subscription.covers, tests))


def _dashboards_by_address(catalog: Catalog, reporter: Reporter) -> Iterator[tuple[str, list[str]]]:
    found: dict[str, list[str]] = {}
    for node in catalog.nodes.values():
        try:
            for address in addresses_in([node.owner_email]) if node.traits.is_dashboard else ():
                found.setdefault(address, []).append(node.id)
        except CatalogError:
            reporter.warn(f"The owner of {node.title} gets no alerts: '{node.owner_email}' is not an e-mail address.")
    yield from found.items()
