"""Lists of refs by term, bounded so that no term and no prefix costs a browser much to load."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import accumulate

from catalog.render.search.refs import KINDS

REFS_PER_KIND = 4000
REFS_PER_KIND_IN_SUMMARY = 150
HEAVY_PREFIX_BYTES = 48_000
_LAST = "\U0010ffff"


def posting_lists(refs_by_term: dict[str, list[str]]) -> Iterator[tuple[str, str]]:
    """Each term's refs. A prefix with too much under it also gets a summary, at `prefix!`: the best of all that."""
    terms = sorted(refs_by_term)
    lists = [_best(refs_by_term[term], REFS_PER_KIND) for term in terms]
    offsets = [0, *accumulate(len(term) + len(refs) for term, refs in zip(terms, lists, strict=True))]
    yield from zip(terms, lists, strict=True)

    @cache
    def leaders(at: int) -> list[str]:
        return _first(refs_by_term[terms[at]], REFS_PER_KIND_IN_SUMMARY + 1)

    @cache  # Names that share a long start have the same terms under each of its prefixes.
    def summary(low: int, high: int) -> str:
        return _best({ref for at in range(low, high) for ref in leaders(at)}, REFS_PER_KIND_IN_SUMMARY)

    pending = [(0, len(terms), 1)]
    while pending:
        low, end, length = pending.pop()
        while low < end:
            prefix = terms[low][:length]
            if len(prefix) < length:
                low += 1
                continue
            high = bisect_left(terms, prefix + _LAST, low, end)
            longer = bisect_left(terms, prefix + "$", low, high)  # Past the word itself, and the word as a label.
            if high - longer > 1 and offsets[high] - offsets[longer] > HEAVY_PREFIX_BYTES:
                yield f"{prefix}!", summary(longer, high)
                pending.append((longer, high, length + 1))
            low = high


def _by_kind(refs: Iterable[str]) -> Iterable[list[str]]:
    groups = defaultdict(list)
    for ref in sorted(refs):
        groups[KINDS[ref[0]]].append(ref)
    return groups.values()


def _first(refs: list[str], limit: int) -> list[str]:
    return refs if len(refs) <= limit else [ref for group in _by_kind(refs) for ref in group[:limit]]


def _best(refs: list[str] | set[str], limit: int) -> str:
    """Writes the best refs of each kind as one text.

    Where a kind is cut short, its last ref is repeated after a `+`: nothing is known of the refs past it.
    """
    if len(refs) <= limit:
        return " ".join(sorted(refs))
    kept = []
    for group in _by_kind(refs):
        kept += group if len(group) <= limit else [*group[:limit], f"+{group[limit - 1]}"]
    return " ".join(kept)
