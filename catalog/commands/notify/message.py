"""An alert, and its two forms: plain text and Slack's markup."""

import html
import re
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from itertools import zip_longest
from typing import get_args

from catalog.commands.notify.news import THE_RUN, Check, Kind, News
from catalog.model.addresses import HEALTH, node_page
from catalog.model.catalog import Catalog
from catalog.query.problems import Reach, reach_of
from catalog.query.usage import queries_of, use_in_words
from catalog.support.frozen import Frozen
from catalog.support.wording import counted, printable

_MOST_ITEMS = 15
_MOST_FACTS = 8
_MOST_SYMPTOMS = 3
_LONGEST_LINE = 400
_LONGEST_SLACK_TEXT = 39_000
_ZERO_WIDTH_SPACE = "\u200b"


class AlertItem(Frozen, frozen=True):
    title: str
    url: str
    lines: tuple[str, ...]


class AlertSection(Frozen, frozen=True):
    heading: str
    items: tuple[AlertItem, ...]
    left_out: int


class Message(Frozen, frozen=True):
    subject: str
    sections: tuple[AlertSection, ...]
    url: str
    """The health page, if the site's address is known."""


def compose(catalog: Catalog, project: str, news: News, site_url: str) -> Message:
    base = f"{site_url.rstrip('/')}/" if site_url else ""
    groups = {kind: _by_node(check for check in news.broke if check.kind == kind) for kind in get_args(Kind)}
    groups = {word: facts for word, facts in (groups | {"recovered": _by_node(news.recovered)}).items() if facts}
    reaches = reach_of(catalog, {id_ for facts in groups.values() for id_ in facts} & catalog.nodes.keys())
    newly_faulty = {id_ for check in news.broke for id_ in check.node_ids}
    topics: dict[str, set[str]] = {}
    checks: dict[tuple[str, str], list[Check]] = {}
    for check in news.broke:
        for id_ in check.node_ids:
            checks.setdefault((check.kind, id_), []).append(check)
        topics.setdefault(check.topic, set()).update(check.node_ids or (check.about,))

    def item(id_: str, facts: Sequence[str], word: str) -> AlertItem:
        lines = [fact[:1].upper() + fact[1:] for fact in facts[:_MOST_FACTS]]
        if len(facts) > _MOST_FACTS:
            lines.append(f"And {len(facts) - _MOST_FACTS:,} more")
        if (node := catalog.nodes.get(id_)) is None:
            return AlertItem(id_, "", tuple(lines))
        if word != "recovered" and reaches[id_].nodes:
            lines.append(f"{'At risk' if word == 'broke' else 'May affect'}: {_downstream(catalog, reaches[id_])}")
        if word != "recovered" and queries_of(node):
            lines.append(use_in_words(catalog, node).replace("`", "").removesuffix("."))
        elif word != "recovered" and reaches[id_].queries:
            lines.append(
                f"A table downstream has at least {counted(reaches[id_].queries, 'query')} in the query history"
            )
        if word == "recovered" and node.health.status in ("failing", "at risk"):
            lines.append(f"Still {node.health.status}: {node.health.reason.replace('`', '')}")
        elif word == "recovered" and node.health.status == "warning" and id_ not in newly_faulty:
            lines.append(f"Still a warning: {node.health.reason.replace('`', '')}")
        elif word == "recovered" and node.health.caveat.endswith("tests not run"):
            lines.append("Its tests have not run since the fix")
        own = checks.get((word, id_), ())
        if symptoms := [one for check in own for one in check.symptoms]:
            said = [f"{catalog.nodes[one.node_ids[0]].title}{one.words.removeprefix('it')}" for one in symptoms]
            lines += [f"As a result, {words}" for words in said[:_MOST_SYMPTOMS]]
            if len(said) > _MOST_SYMPTOMS:
                lines.append(f"And {len(said) - _MOST_SYMPTOMS:,} more like these")
        lines.append(f"Owner: {node.contact or 'none named'}")
        owners = dict.fromkeys(", ".join(dict.fromkeys(filter(None, check.owner))) for check in own)
        lines += [f"Owner of the test: {owner}" for owner in owners if owner and owner != node.contact]
        return AlertItem(node.title, base and base + node_page(id_), tuple(lines))

    def rank(id_: str) -> tuple[bool, int, int, bool, str]:
        reach = reaches.get(id_, Reach())
        return id_ != THE_RUN, -reach.queries, -reach.nodes, id_ in reaches, id_

    def section(word: str, facts: dict[str, list[str]]) -> AlertSection:
        ids = sorted(facts, key=rank)
        shown = _some_of_each_topic(ids, topics if word == "changed" else {})
        items = tuple(item(id_, facts[id_], word) for id_ in ids if id_ in shown)
        return AlertSection(word.capitalize(), items, len(ids) - len(items))

    counts = [f"{len(facts):,} {word}" for word, facts in groups.items()]
    sections = tuple(section(word, facts) for word, facts in groups.items())
    return Message(_one_line(f"{project}: {', '.join(counts)}"), sections, base and base + HEALTH)


def as_text(message: Message) -> str:
    return _lay_out(message, _one_line, str, lambda label, url: f"{label} ({url})")


def as_slack(message: Message) -> str:
    text = _lay_out(
        message,
        _slack_text,
        lambda heading: f"*{heading}*",
        lambda label, url: f"<{html.escape(url, quote=False)}|{label}>",
    )
    return text if len(text) <= _LONGEST_SLACK_TEXT else text[:_LONGEST_SLACK_TEXT].rpartition("\n")[0] + "\n…"


def _lay_out(
    message: Message, text: Callable[[str], str], bold: Callable[[str], str], link: Callable[[str, str], str]
) -> str:
    lines = [bold(text(message.subject))]
    for section in message.sections:
        lines += ["", bold(section.heading)]
        for item in section.items:
            lines.append(f"• {link(text(item.title), item.url) if item.url else text(item.title)}")
            lines += [f"    {text(line)}" for line in item.lines]
        if section.left_out:
            lines.append(f"• And {section.left_out:,} more")
    if message.url:
        lines += ["", link("See all current problems", message.url)]
    return "\n".join(lines)


def _one_line(text: str) -> str:
    line = " ".join(printable(text).split())
    return line if len(line) <= _LONGEST_LINE else f"{line[:_LONGEST_LINE]}…"


def _slack_text(text: str) -> str:
    """Makes text safe for Slack.

    Escaping stops `<!channel>` and links. Slack has no escape for the rest, so those marks are set apart.
    """
    escaped = html.escape(_one_line(text), quote=False).replace("`", "'")
    return re.sub(r"(?<!\w)[@#]|[*~]|(?<![^\W_])_(?!_)", rf"{_ZERO_WIDTH_SPACE}\g<0>{_ZERO_WIDTH_SPACE}", escaped)


def _by_node(checks: Iterable[Check]) -> dict[str, list[str]]:
    facts: dict[str, list[str]] = {}
    for check in checks:
        for id_ in check.node_ids or (check.about,):
            facts.setdefault(id_, []).append(check.words)
    return {id_: list(dict.fromkeys(own)) for id_, own in facts.items()}


def _some_of_each_topic(ids: Sequence[str], topics: Mapping[str, Set[str]]) -> set[str]:
    """Takes from each topic in turn, so that rows lost in many tables do not crowd out the nulls of one."""
    turns = zip_longest(*([id_ for id_ in ids if id_ in own] for own in topics.values()))
    in_turn = dict.fromkeys([*(id_ for turn in turns for id_ in turn if id_), *ids])
    return set(list(in_turn)[:_MOST_ITEMS])


def _downstream(catalog: Catalog, reach: Reach) -> str:
    dashboards = (catalog.nodes[id_] for id_ in reach.dashboard_ids)
    names = [f"{node.title} ({node.owner})" if node.owner else node.title for node in dashboards]
    if reach.dashboards > len(names):
        names.append(f"{reach.dashboards - len(names):,} more")
    among = f", with {counted(reach.dashboards, 'dashboard')}: {', '.join(names)}" if names else ""
    return f"{reach.nodes:,} downstream{among}"
