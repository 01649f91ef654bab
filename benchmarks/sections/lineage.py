"""How right column lineage is where the truth is known, and how much of it is traced in real projects."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks.accuracy import TRUTH, catalog_edges, colibri_edges, row_uses, score, true_edges, values
from benchmarks.lineage_share import PROJECT_HEADERS, share
from benchmarks.report import JUDGED, Row, percent, table, verdict
from benchmarks.trial import Trial


def lineage_tables(trials: Sequence[Trial]) -> Iterator[str]:
    headers = ("Project", "Edges", "Tool", "Precision", "Recall", "Invented", "Missed", "Target", "Result")
    known = [trial for trial in trials if (trial.artifacts / TRUTH).is_file()]
    yield table("Column lineage", headers, (row for trial in known for row in _scores(trial)))


def corpus_tables(corpus: Path | None) -> Iterator[str]:
    if corpus is None:
        return
    folders = sorted(path.parent for path in corpus.glob("*/manifest.json"))
    found = share(folders)
    rows = [(*figure.cells, verdict(figure.is_met)) for figure in found.figures()]
    yield table("Real projects", (f"Measure, over {len(folders)} sets of artifacts", *JUDGED), rows)
    yield table("Each real project", PROJECT_HEADERS, found.project_rows())
    yield "".join(f"- {line}\n" for line in found.others)


def _scores(trial: Trial) -> Iterator[Row]:
    truth = true_edges(trial.artifacts)
    tools = {"catalog": catalog_edges(trial.site), "colibri": colibri_edges(trial.colibri_site)}
    for kind, part in (("values", values), ("row uses", row_uses)):
        expected = part(truth)
        for tool, edges in tools.items():
            got = score(part(edges), expected)
            figures = (percent(got.precision), percent(got.recall), f"{got.invented:,}", f"{got.missed:,}")
            judged = ("exact", verdict(got.exact)) if tool == "catalog" else ("", "")
            yield trial.name, f"{len(expected):,} {kind}", tool, *figures, *judged
