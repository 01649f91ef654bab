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
        (["staging", "marts/core/intermediate", "marts/core"], ["staging", "intermediate", "marts"]),
        (["staging", "finance", "sales"], ["staging", "finance", "sales"]),
        (["sales/staging", "sales/steps", "sales"], ["staging", "intermediate", "marts"]),
        (["staging", ""], ["staging", "marts"]),
        ([""] * 5, ["staging", "marts"]),
        (["", ""], ["models"]),
    ],
)
def test_folders_are_layers_in_the_order_of_the_flow(folders, layers):
    assert dbt.read(*chain(*folders)).layers == ("sources", *layers)


def test_schemas_are_layers_when_folders_say_nothing():
    assert dbt.read(*chain("dev_bronze", "dev_gold", key="schema")).layers == ("sources", "dev_bronze", "dev_gold")


def test_seeds_and_snapshots_have_layers_and_an_unconnected_package_is_set_aside():
    *_, staged = entries = chain("staging")
    kept = dbt.snapshot("kept", parents=[staged])
    others = dbt.seed("s"), dbt.model("mart", parents=[kept], folder="marts"), dbt.model("log", package="audit")
    assert dbt.read(*entries, kept, *others).layers == ("sources", "seeds", "staging", "snapshots", "marts", "other")


def test_prefixes_name_layers_across_packages_and_tooling_is_set_aside():
    raw = dbt.source("raw")
    copy = dbt.model("stg_shop__orders_tmp", parents=[raw], folder="tmp", package="shop_source")
    step = dbt.model("int_orders", parents=[copy], folder="orders", package="shop_models")
    mart = dbt.model("shop__orders", parents=[step], folder="", package="shop_models")
    runs = dbt.model("stg_runs", parents=[raw], folder="staging", package="dbt_artifacts")
    catalog = dbt.read(raw, copy, step, mart, runs)
    layers = [catalog.nodes[dbt.id_of(one)].layer for one in (raw, copy, step, mart, runs)]
    assert layers == list(catalog.layers) == ["sources", "staging", "intermediate", "marts", "tooling"]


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


def test_a_folder_beside_a_domain_is_a_domain_too():
    raw = dbt.source("raw")
    staged = dbt.model("stg_orders", parents=[raw], folder="finance")
    fact = dbt.model("fct_orders", parents=[staged], folder="finance")
    catalog = dbt.read(raw, staged, fact, dbt.model("targets", parents=[fact], folder="sales"))
    assert catalog.layers == ("sources", "staging", "marts")
