"""What a reader waits for: a model's page in each tool, then our search and explorer."""

import csv
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import median
from timeit import repeat
from urllib.parse import quote

from playwright.sync_api import Browser

from benchmarks.interaction import Cost, busiest_model, explorer_opening, first_search, later_keys
from benchmarks.measure import MeasurementError
from benchmarks.opening import chromium, opening
from benchmarks.report import JUDGED, Row, at_most, milliseconds, ratio, size, table
from benchmarks.sections.search import query_of
from benchmarks.tools import dbt_docs
from benchmarks.trial import Trial
from catalog.model.addresses import node_page

_OUR_PAGES = 15
_SEARCHED_MODELS = 3
_QUESTIONS = (
    "custmer net amount",
    "what is the gross order amount for each customer and region",
    "order customer invoice payment shipment product store refund campaign session",
)
"""Words that are common in the generated projects, and so cost most."""
_REPEATS = 3
_TYPING_GAP = 100
"""Milliseconds between keys: 120 words a minute."""


@dataclass(frozen=True)
class _Model:
    id: str
    name: str
    column: str
    """Its first."""


def page_tables(trials: Sequence[Trial]) -> Iterator[str]:
    ours = [_open_ours(trial) for trial in trials]
    figures = [
        (trial.name, *_cells(_typical(costs)), *_open_peers(trial)) for trial, costs in zip(trials, ours, strict=True)
    ]
    headers = ("Project", "catalog", "Time", "colibri", "Time", "dbt docs", "Time")
    yield table("Opening a model's page", headers, figures)
    rows: list[Row] = []
    for trial in trials:
        html = median(path.stat().st_size for path in trial.site.glob("model/*/*.html"))
        rows.append(("A model's HTML, median", trial.name, *at_most(html, 60e3, size)))
    if len(trials) > 1:
        growth = _typical(ours[-1]).bytes / _typical(ours[0]).bytes
        name = f"{trials[-1].models:,} ÷ {trials[0].name}"
        rows.append(("Loaded on opening, median", name, *at_most(growth, 1.2, ratio)))
    yield table("Page targets", ("Measure", "Project", *JUDGED), rows)


def interaction_tables(trials: Sequence[Trial]) -> Iterator[str]:
    with chromium() as browser:
        rows = [row for trial in trials for row in _interactions(browser, trial)]
    yield table("Search and explorer", ("Measure", "Project", *JUDGED), rows)


def _open_ours(trial: Trial) -> list[Cost]:
    models = _spread_of_models(trial.site, _OUR_PAGES)
    with chromium() as browser:
        return [opening(browser, trial.site, node_page(model.id), [model.name, model.column]) for model in models]


def _open_peers(trial: Trial) -> Iterator[str]:
    models = _spread_of_models(trial.site, trial.runs)
    peers = {"?model=": trial.colibri_site, "#!/model/": dbt_docs(trial.artifacts, trial.folder / "dbt-docs")}
    for route, site in peers.items():
        try:
            with chromium() as browser:
                costs = [opening(browser, site, route + quote(one.id), [one.name, one.column]) for one in models]
            yield from _cells(_typical(costs))
        except MeasurementError as error:
            yield from ("did not open", str(error))


def _interactions(browser: Browser, trial: Trial) -> Iterator[Row]:
    """Each query, and each key of it, is taken at its median. The worst of those is what counts."""
    site, repeats = trial.site, range(_REPEATS)
    models = _spread_of_models(site, _SEARCHED_MODELS)
    queries = [text for model in models for text in (model.name, model.column.replace("_", " "))]
    queries += [" ".join(model.name.split("_")[1:3]) or model.name for model in models]
    first = [_typical([first_search(browser, site, text) for _ in repeats]) for text in (*queries, *_QUESTIONS)]
    query = query_of(trial.artifacts)
    in_python = [median(repeat(partial(query.search, text), number=1, repeat=5)) for text in (*queries, *_QUESTIONS)]
    keys, hurried = (_key_times(browser, site, queries, gap) for gap in (_TYPING_GAP, 0))
    busiest = busiest_model(site)
    explorer = _typical([explorer_opening(browser, site, busiest) for _ in repeats])
    yield "First search, most loaded", trial.name, *at_most(max(cost.bytes for cost in first), 1e6, size)
    yield "First search, slowest", trial.name, *at_most(max(cost.milliseconds for cost in first), 300, milliseconds)
    yield "Later keys, median", trial.name, *at_most(median(keys), None, milliseconds)
    yield "Later keys, slowest", trial.name, *at_most(max(keys), 50, milliseconds)
    yield "Later keys with no gap, slowest", trial.name, *at_most(max(hurried), None, milliseconds)
    yield "Search in Python, slowest", trial.name, *at_most(1000 * max(in_python), 100, milliseconds)
    yield "Explorer on the busiest model", trial.name, *at_most(explorer.milliseconds, 1000, milliseconds)


def _key_times(browser: Browser, site: Path, queries: Sequence[str], gap: int) -> list[float]:
    typed = ([later_keys(browser, site, text, gap) for _ in range(_REPEATS)] for text in queries)
    return [median(times) for runs in typed for times in zip(*runs, strict=True)]


def _spread_of_models(site: Path, count: int) -> list[_Model]:
    """Evenly spaced in the order of their ids."""
    models: dict[str, _Model] = {}
    with (site / "exports/columns.csv").open(encoding="utf-8-sig", newline="") as file:
        for row in csv.DictReader(file):
            if row["id"].startswith("model."):
                models.setdefault(row["id"], _Model(row["id"], row["id"].split(".")[2], row["column"]))
    if not models:
        raise MeasurementError("no model has columns")
    ids = sorted(models)
    return [models[ids[(2 * place + 1) * len(ids) // (2 * count)]] for place in range(count)]


def _typical(costs: Sequence[Cost]) -> Cost:
    return Cost(median(cost.milliseconds for cost in costs), round(median(cost.bytes for cost in costs)))


def _cells(cost: Cost) -> Row:
    return size(cost.bytes), milliseconds(cost.milliseconds)
