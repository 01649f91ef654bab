"""What a build says when it ends."""

from collections import Counter

from catalog.enrich.health.own import reading_of
from catalog.model.kinds import KINDS
from catalog.render.site import Site
from catalog.render.writing.writer import Written
from catalog.support.wording import counted


def summary_of(site: Site, written: Written, warnings: int, seconds: float) -> str:
    nodes = site.catalog.nodes.values()
    kinds = Counter[str](node.kind for node in nodes)
    contents = [counted(kinds[kind], kind) for kind, traits in KINDS.items() if traits.is_main and kinds[kind]]
    lines = [f"{site.title}: {', '.join(contents) or 'no tables'}"]
    tallies = {
        "Tests": Counter[str](map(reading_of, site.catalog.tests.values())),
        "Column lineage": Counter[str](node.lineage.status for node in nodes if node.lineage and node.is_derived),
    }
    for label, tally in tallies.items():
        if tally:
            lines.append(f"{label}: {', '.join(f'{count:,} {status}' for status, count in tally.most_common())}")
    files = f"{written.changed:,} of {counted(len(written.hashes), 'file')} changed"
    lines.append(
        f"Built {counted(len(written.pages), 'page')} in {seconds:.1f} s: {files}, {counted(warnings, 'warning')}"
    )
    return "\n".join(lines)
