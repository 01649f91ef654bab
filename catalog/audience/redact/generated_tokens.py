"""Finds secrets by their look, for artifacts that come without their dbt project.

A manifest holds YAML texts only as dbt rendered them. So when the project is not at hand, a random-looking token
in such a text may be the value of `env_var`. It is masked to be safe, unless the text calls it an id or an example.
"""

import re
from collections.abc import Iterator

from catalog.audience.redact.env_calls import texts_in
from catalog.model.catalog import Catalog

_URL = re.compile(r"\w://\S+")
_TOKEN = re.compile(r"(?<![\w+/-])[\w+/-]{20,}+={0,2}")
_AFTER_CREDENTIAL_WORD = re.compile(
    r"(?:token|secret|password|passphrase|credentials?|(?:api|access|licen[cs]e) key)\b\W{1,4}(?:[a-z]{1,5} ){0,2}"
    r"[`'\"]?([\w+/!@#$%^-]{8,}+)",
    re.IGNORECASE,
)
_CREDENTIAL_WORD = re.compile(r"token|secret|pass(?:word|phrase)|credential|(?:api|access|licen[cs]e).?key", re.I)
_ID_OR_EXAMPLE_BEFORE = re.compile(
    r"(?<![a-z])(?:e\.?g|example|such as|like|ids?|hash|checksum|digest|commit|revision|md5|sha-?\d*)"
    r"\W{1,5}(?:is\W+)?\Z",
    re.IGNORECASE,
)
_NEARBY_CHARACTERS = 40
_RUN = re.compile(r"[A-Z][a-z]{2,}|[A-Z]+|[a-z]+|\d+")
_HEX = re.compile(r"[0-9a-f]{32,}", re.IGNORECASE)
_DIGIT = re.compile(r"\d")
_NAME = re.compile(r"0x.*|(?:base\d\d[a-z]*|[A-Za-z]*\d*)(?:[_/-][A-Za-z]*\d*)*")
"""Words and numbers, such as `erc20_transfers`, `base64url` or `12-character`."""
_WORD_SHARE = 0.6
_SHORT_RUN = 3.2
"""In random text, unlike in words, runs of capitals, small letters and digits are on average shorter than this."""


def generated_tokens(catalog: Catalog) -> set[str]:
    projects = {name for name, project in catalog.projects.items() if not project.folder}
    if not projects:
        return set()
    texts = filter(_DIGIT.search, set(_rendered_texts(catalog, projects)))
    if not (found := {token for text in texts for token in _tokens_in(_URL.sub(" ", text))}):
        return found
    # What is written out in a doc block, in SQL or as a name did not come from the environment.
    literal = "\n".join(_literal_texts(catalog))
    return {token for token in found if token not in literal}


def _tokens_in(text: str) -> Iterator[str]:
    for match in _TOKEN.finditer(text):
        before = text[max(0, match.start() - _NEARBY_CHARACTERS) : match.start()]
        is_explained = _ID_OR_EXAMPLE_BEFORE.search(before) and not _CREDENTIAL_WORD.search(before)
        if not is_explained and _looks_random(match[0]):
            yield match[0]
    for token in _AFTER_CREDENTIAL_WORD.findall(text):
        if _DIGIT.search(token) and not _NAME.fullmatch(token):
            yield token


def _looks_random(token: str) -> bool:
    """A UUID or a blockchain address does not count, since those are usually ids."""
    if token.startswith("0x") or not _DIGIT.search(token) or token.isdigit():
        return False
    runs = _RUN.findall(token)
    is_mixed = token not in (token.lower(), token.upper()) or token.isalnum()
    is_mostly_words = sum(len(run) for run in runs if len(run) > 3 and run[1:].islower()) > _WORD_SHARE * len(token)
    has_short_runs = sum(map(len, runs)) < _SHORT_RUN * len(runs)
    return bool(_HEX.search(token)) or (is_mixed and has_short_runs and not is_mostly_words)


def _rendered_texts(catalog: Catalog, projects: set[str]) -> Iterator[str]:
    for node in catalog.nodes.values():
        if node.project in projects and not node.is_collected and node.kind not in ("doc", "term"):
            yield from (node.description, *node.tags, *(column.description for column in node.columns))
            nested: list[object] = [node.meta, *(one for column in node.columns for one in (column.meta, column.tags))]
            nested += [node.details] if node.kind in ("source", "exposure") else []
            # A key such as `sheet_id` says what its value is, as the words before a token do.
            yield from (": ".join((*one.keys[-1:], one.text)) for one in texts_in(list(filter(None, nested))))
    for test in catalog.tests.values():
        if test.project in projects:
            yield from (test.description, test.where, *test.tags)


def _literal_texts(catalog: Catalog) -> Iterator[str]:
    for node in catalog.nodes.values():
        yield from (node.id, node.code.source if node.code else "", *(column.name for column in node.columns))
        yield node.description if node.kind in ("doc", "term") else ""
