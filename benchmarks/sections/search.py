"""How often search puts a table that answers a reader's words among its first hits."""

from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

import yaml

from benchmarks.report import JUDGED, Row, table, verdict
from catalog import pipeline
from catalog.query import Query
from catalog.settings.configure import configure
from catalog.settings.flags import Flags
from catalog.support.cache import Cache
from catalog.support.reporter import Reporter

OWN_QUERIES = Path(__file__).parents[1] / "search-queries.yml"
DEMO = Path(__file__).parents[2] / "dbt_project" / "target"
_FIRST_HITS = 3
_TARGET = 0.9


def query_files(corpus: Path | None) -> list[Path]:
    """Gives our own queries, and those that lie beside the corpus."""
    beside = [corpus.parent / OWN_QUERIES.name] if corpus else []
    return [OWN_QUERIES, *(file for file in beside if file.is_file())]


def read_queries(file: Path) -> dict[str, dict[str, list[str]]]:
    """Gives, for each project, each query with the names of the tables that answer it."""
    found = yaml.safe_load(file.read_bytes())
    return {project: {str(text): names for text, names in queries.items()} for project, queries in found.items()}


def query_of(artifacts: Path) -> Query:
    setup = configure(None, Flags(inputs=(str(artifacts),)), Reporter(), Cache(None))
    return Query(pipeline.load_edition(setup).catalog)


def search_tables(files: Sequence[Path], corpus: Path | None, demo: Path = DEMO) -> Iterator[str]:
    rows: list[Row] = []
    notes: list[str] = []
    load = cache(query_of)
    for file in files:
        outcomes = []
        for project, queries in read_queries(file).items():
            folder = demo if project == "demo" else corpus and corpus / project
            if not folder or not (folder / "manifest.json").is_file():
                fix = "Run `make demo`" if project == "demo" else "Give a --corpus that has it"
                notes.append(f"Not measured: {len(queries)} queries on {project}. {fix}.")
                continue
            for text, answers in queries.items():
                outcomes.append(_succeeds(load(folder), text, answers))
                notes += [] if outcomes[-1] else [f"Missed on {project}: “{text}”"]
        if outcomes:
            share = sum(outcomes) / len(outcomes)
            measure = f"{file.parent.name}/{file.name}: {sum(outcomes)} of {len(outcomes)}"
            rows.append((measure, f"{share:.1%}", f"≥ {_TARGET:.0%}", verdict(share >= _TARGET)))
    yield table(f"Queries answered in the first {_FIRST_HITS} hits", ("Queries", *JUDGED), rows)
    yield "".join(f"- {note}\n" for note in notes)


def _succeeds(query: Query, text: str, answers: list[str]) -> bool:
    nodes = query.catalog.nodes
    return any(hit.id in nodes and nodes[hit.id].name in answers for hit in query.search(text, _FIRST_HITS).hits)
