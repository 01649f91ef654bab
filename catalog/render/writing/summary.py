"""What a build says when it ends."""

from collections import Counter

from catalog.render.output import Site
from catalog.render.writing.writer import Written
from catalog.support.wording import counted

_COUNTED = ("model", "source", "seed", "snapshot", "metric", "exposure")


def summary_of(site: Site, written: Written, warnings: int, seconds: float) -> str:
    nodes = site.catalog.nodes.values()
    kinds = Counter(node.kind for node in nodes)
    contents = [counted(kinds[kind], kind) for kind in _COUNTED if kinds[kind]]  # type: ignore[index]
    lines = [f"{site.title}: {', '.join(contents) or 'no tables'}"]
    tallies = {
        "Tests": Counter[str](test.status for test in site.catalog.tests.values()),
        "Column lineage": Counter[str](node.lineage.status for node in nodes if node.lineage and node.kind != "source"),
    }
    for label, tally in tallies.items():
        if tally:
            lines.append(f"{label}: {', '.join(f'{count:,} {status}' for status, count in tally.most_common())}")
    files = f"{written.changed:,} of {counted(len(written.hashes), 'file')} changed"
    lines.append(f"Built {counted(written.pages, 'page')} in {seconds:.1f} s: {files}, {counted(warnings, 'warning')}")
    return "\n".join(lines)
