import pytest

from catalog.support.reporter import Reporter
from tests.fixtures import artifacts as dbt


def chain(*places, key="folder"):
    """A source, then a model in each place that reads the one before."""
    entries = [dbt.source("raw", path="models/staging/sources.yml")]
    for number, place in enumerate(places):
        entries.append(dbt.model(f"m{number}", parents=entries[-1:], **{key: place}))
    return entries


@pytest.mark.parametrize(
    ("folders", "layers"),
    [
        (["zeta", "mid/deep", "alpha"], ["zeta", "mid", "alpha"]),
        (["finance/staging", "sales/staging", "finance/marts"], ["staging", "marts"]),
        (["marts/dates", "staging", "marts/intermediate"], ["staging", "marts"]),
        (["", ""], ["models"]),
    ],
)
def test_folders_are_layers_in_the_order_of_the_flow(folders, layers):
    assert dbt.read(*chain(*folders)).layers == ("sources", *layers)


def test_schemas_are_layers_when_folders_say_nothing():
    assert dbt.read(*chain("dev_bronze", "dev_gold", key="schema")).layers == ("sources", "dev_bronze", "dev_gold")


def test_seeds_snapshots_and_packages_have_layers_of_their_own():
    *_, staged = entries = chain("staging")
    kept = dbt.snapshot("kept", parents=[staged])
    others = dbt.seed("s"), dbt.model("mart", parents=[kept], folder="marts"), dbt.model("log", package="audit")
    assert dbt.read(*entries, kept, *others).layers == ("sources", "seeds", "audit", "staging", "snapshots", "marts")


def test_there_are_never_many():
    catalog = dbt.read(*chain(*(f"team{number}" for number in range(30)), "marts"))
    assert len(catalog.layers) == 9
    assert {"marts", "other"} <= set(catalog.layers) == {node.layer for node in catalog.tables()}


def test_configured_layers_keep_their_order_and_the_closest_folder_wins():
    layers = {"Gold": ("models\\Marts",), "Money": ("marts/fin*",), "Raw": ("raw", "staging"), "Typo": ("nope",)}
    reporter = Reporter()
    entries = chain("staging", "marts/finance", "marts/staging", "misc")
    catalog = dbt.read(*entries, settings={"layers": layers}, reporter=reporter)
    assert [node.layer for node in catalog.tables()] == ["Raw", "Money", "Gold", "other", "Raw"]
    assert catalog.layers == ("Gold", "Money", "Raw", "other")
    assert "`Typo`" in next(iter(reporter.warnings))
