"""Removes the differences between a model's two compiled queries that come from the runs, and not from an edit.

Production compiles the incremental branch and CI does not; each has its own `run_started_at` and target. A differing
stretch of tokens is noise only if a branch or value that depends on the run can have written all of it, and neither the
author's edit nor a `var` can. When in doubt the difference stays, and is reported as a change.
"""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from catalog.commands.diff.template import OF_THE_RUN, PLAIN_REFERENCE, VARIABLE, Template, spelt_out
from catalog.commands.diff.tokens import Token
from catalog.support.lexer import has_jinja

MAX_TOKENS = 50_000
"""Longer SQL is compared as it is."""
_EXACT_DIFF_TOKENS = 2_000
LITERAL = re.compile(r"'.*'|\d+", re.DOTALL)
_TIME_OR_UUID = re.compile(r"'.*(\d{4}-\d\d-\d\d|[0-9a-f]{8}-[0-9a-f]{4}-).*'")
_INSTANT_OR_UUID = re.compile(r"'.*(:\d\d\.\d{6}|[0-9a-f]{8}-[0-9a-f]{4}-).*'")


def without_run_noise(old: Template, new: Template, *, keeps_old: bool = False) -> tuple[str, str] | None:
    """Both sides' compiled SQL, made to agree where only the run made them differ. None if it made no difference.

    Both get the shorter of the two stretches or, with `keeps_old`, the old side's.
    """
    if not (old.depends_on_run or new.depends_on_run):
        return None
    old_tokens, new_tokens = old.compiled(), new.compiled()
    if max(len(old_tokens), len(new_tokens), len(old.keys), len(new.keys)) > MAX_TOKENS:
        return None
    finder = _NoiseFinder(old, new)
    old_keys, new_keys = [token.key for token in old_tokens], [token.key for token in new_tokens]
    noise = list(finder.noise(old_keys, new_keys))
    for was, now in reversed(noise):
        kept = old_tokens[was] if keeps_old else min(old_tokens[was], new_tokens[now], key=len)
        old_tokens[was] = new_tokens[now] = kept
    return (_text(old_tokens), _text(new_tokens)) if noise else None


class _NoiseFinder:
    def __init__(self, old: Template, new: Template) -> None:
        edited = list(hunks(old.keys, new.keys))
        removed = [key for was, _ in edited for key in old.keys[was]]
        added = [key for _, now in edited for key in new.keys[now]]
        self._removed, self._added = set(spelt_out(removed)), set(spelt_out(added))
        self._jinja_edited = any(has_jinja(key) and not PLAIN_REFERENCE.fullmatch(key) for key in removed + added)
        self._written = {*spelt_out(old.keys), *spelt_out(new.keys)}
        self._vocabulary = old.branch_vocabulary() | new.branch_vocabulary()
        self._template = new
        self._reads_variables = old.reads_variables or new.reads_variables
        self._of_variables = set(spelt_out(old.variable_branches + new.variable_branches))

    def noise(self, old: list[str], new: list[str]) -> Iterator[tuple[slice, slice]]:
        for was, now in hunks(old, new):
            if self._is_noise(old, was, new, now):
                yield was, now
                continue
            # An edit right beside a value of the run falls in the same stretch.
            before, after = self._values_of_run(old, was), self._values_of_run(new, now)
            if len(before) == len(after):
                yield from zip(before, after, strict=True)

    def _values_of_run(self, keys: list[str], stretch: slice) -> list[slice]:
        return [slice(at, at + 1) for at in range(stretch.start, stretch.stop) if self._is_value_of_run(keys, at)]

    def _is_noise(self, old: list[str], was: slice, new: list[str], now: slice) -> bool:
        if self._removed.issuperset(old[was]) and self._added.issuperset(new[now]):
            return False
        if self._of_variables.issuperset(old[was] + new[now]):
            return False
        # A branch is there whole or not at all, so a value inside it needs no other explanation.
        is_branch = not (old[was] and new[now]) and any(
            key in self._vocabulary for key in old[was] + new[now] if key.isalpha()
        )
        return all(
            keys[at] in self._vocabulary or self._is_value_of_run(keys, at) or (is_branch and self._is_value(keys[at]))
            for keys, stretch in ((old, was), (new, now))
            for at in range(stretch.start, stretch.stop)
        )

    def _is_value(self, key: str) -> bool:
        return key not in self._written and bool((_TIME_OR_UUID if self._jinja_edited else LITERAL).fullmatch(key))

    def _is_value_of_run(self, keys: list[str], at: int) -> bool:
        if not self._is_value(keys[at]):
            return False
        if not self._reads_variables or _INSTANT_OR_UUID.fullmatch(keys[at]):
            return True
        writers = self._template.writers_of(keys, at)
        return any(map(OF_THE_RUN.search, writers)) and not any(map(VARIABLE.search, writers))


def hunks(old: Sequence[str], new: Sequence[str]) -> Iterator[tuple[slice, slice]]:
    """Gives the stretches in which two lists of tokens differ."""
    matcher = SequenceMatcher(None, old, new, autojunk=len(new) > _EXACT_DIFF_TOKENS)
    return ((slice(a, b), slice(c, d)) for action, a, b, c, d in matcher.get_opcodes() if action != "equal")


def _text(tokens: list[Token]) -> str:
    return "".join(token.text for token in tokens)
