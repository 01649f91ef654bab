import pytest

from catalog.settings.warehouse import WarehouseSettings
from catalog.support.errors import CatalogError
from catalog.support.reporter import Reporter
from tests.fixtures import artifacts as dbt

ORDERS = dbt.model("orders", package="sales", description="Ours.", built=["ID"], status="success")


@pytest.fixture
def project(tmp_path):
    return lambda name, *entries, folder="": dbt.write(tmp_path / (folder or name), *entries, project=name)


@pytest.mark.parametrize("copy", [dbt.stub("orders", "sales"), ORDERS | {"description": "Old.", "status": "error"}])
def test_a_stub_or_an_imported_copy_merges_into_its_owner(project, copy):
    ledger = dbt.model("ledger", package="finance", parents=[copy])
    link = dbt.data_test("relationships", ledger, "order_id", to=(copy, "id"))
    inputs = project("finance", copy, ledger, link), project("sales", ORDERS)
    catalog = dbt.read_inputs(*inputs)
    assert list(catalog.nodes) == ["model.finance.ledger", "model.sales.orders"]
    orders = catalog.nodes["model.sales.orders"]
    assert (orders.project, orders.description, orders.result.status) == ("sales", "Ours.", "success")
    assert catalog.nodes["model.finance.ledger"].parents == (orders.id,)
    assert catalog.tests[link["unique_id"]].to_column == "ID"
    assert not any(run.results for run in catalog.projects["finance"].invocations)
    assert dbt.read_inputs(*reversed(inputs)) == catalog


def test_a_package_that_both_install_stays_apart(project):
    def installing(name, status):
        helper = dbt.macro("helper", name, package="ads")
        clicks = dbt.model("clicks", package="ads", schema=name, macros=[helper])
        own = dbt.model("report", package=name, parents=[clicks])
        return project(name, helper, clicks, own, dbt.data_test("unique", clicks, "id", status=status))

    catalog = dbt.read_inputs(installing("sales", "pass"), installing("stock", "fail"))
    assert catalog.nodes["model.stock.report"].parents == ("stock:model.ads.clicks",)
    assert {test.table_id: test.status for test in catalog.tests.values()} == {
        "sales:model.ads.clicks": "pass",
        "stock:model.ads.clicks": "fail",
    }
    (helper,) = catalog.nodes["sales:model.ads.clicks"].macros
    assert "sales" in catalog.macro_sources[helper].sql
    assert list(catalog.projects["stock"].invocations[0].results) == ["stock:test.ads.unique_clicks_id"]


def test_a_stub_without_its_owner_appears_once_and_one_of_an_installed_model_merges(project):
    stubs = dbt.stub("rates", "absent"), dbt.stub("clicks", "ads")
    catalog = dbt.read_inputs(project("a", *stubs), project("b", stubs[0], dbt.model("clicks", package="ads")))
    assert list(catalog.nodes) == ["b:model.ads.clicks", "model.absent.rates"]


def test_projects_of_one_name_are_told_apart_by_names(project, tmp_path):
    spain, brazil = (project("sales", ORDERS | {"schema": name}, folder=name) for name in ("es", "br"))
    with pytest.raises(CatalogError, match="both named `sales`"):
        dbt.read_inputs(spain, brazil)
    copy = dbt.stub("orders", "sales", schema="br")
    finance = project("finance", copy, dbt.model("ledger", package="finance", parents=[copy]))
    inputs = f"es={spain}", f"br={brazil}", finance
    failed = dbt.save(tmp_path / "r.json", dbt.run_results_json({ORDERS["unique_id"]: "error"}, at="2026-09-01"))
    with pytest.raises(CatalogError, match="fits es and br alike"):
        dbt.read_inputs(*inputs, results=(str(failed),))
    nodes = dbt.read_inputs(*inputs, results=(f"br={failed}",)).nodes
    assert [nodes[f"{name}:model.sales.orders"].result.status for name in ("es", "br")] == ["success", "error"]
    assert nodes["model.finance.ledger"].parents == ("br:model.sales.orders",)


@pytest.mark.parametrize(
    ("place", "parents"),
    [
        ({"schema": "MAIN", "identifier": '"Orders"'}, ("model.sales.orders",)),
        ({"schema": "main", "identifier": "orders", "database": "lake"}, ()),
        ({"schema": "other", "identifier": "orders"}, ()),
    ],
)
def test_a_source_is_joined_to_the_model_that_builds_its_table(project, place, parents):
    source = dbt.source("sold", package="finance", **place)
    catalog = dbt.read_inputs(project("sales", ORDERS), project("finance", source))
    assert catalog.nodes[source["unique_id"]].parents == parents


def test_a_model_built_in_ci_is_joined_by_its_production_name(project):
    source = dbt.source("orders", package="finance", schema="marts")
    inputs = project("sales", ORDERS | {"schema": "pr_7_marts"}), project("finance", source)
    assert dbt.read_inputs(*inputs).nodes[source["unique_id"]].parents == ()
    mapped = dbt.read_inputs(*inputs, warehouse=WarehouseSettings(schemas={"pr_*_*": "*"}))
    assert mapped.nodes[source["unique_id"]].parents == ("model.sales.orders",)


def test_two_builders_of_one_table_are_not_guessed_between(project):
    source, reporter = dbt.source("orders", package="finance", schema="main"), Reporter()
    inputs = (
        project("sales", ORDERS),
        project("stock", dbt.model("orders", package="stock")),
        project("finance", source),
    )
    assert dbt.read_inputs(*inputs, reporter=reporter).nodes[source["unique_id"]].parents == ()
    assert "joined to no model" in next(iter(reporter.warnings))


@pytest.mark.parametrize("pair", [("mesh-a", "mesh-b"), ("mesh-upstream", "mesh-downstream")])
def test_a_mesh_pair_is_one_graph_of_models_as_their_owners_describe_them(corpus, pair):
    alone = [dbt.read_inputs(corpus / name) for name in pair]
    owned = {node.id: node for catalog in alone for node in catalog.tables() if not node.is_stub}
    joined = dbt.read_inputs(*(corpus / name for name in pair))
    assert {node.id for node in joined.tables()} == owned.keys()
    for node in joined.tables():
        own = owned[node.id]
        assert (node.project, node.code, node.columns, node.parents) == (
            own.project,
            own.code,
            own.columns,
            own.parents,
        )
    assert any(joined.nodes[parent].project != node.project for node in joined.tables() for parent in node.parents)
