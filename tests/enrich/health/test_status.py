import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from catalog.enrich.health import add_health, hide_causes
from catalog.model.catalog import Catalog
from catalog.model.lineage import ColumnEdge, Lineage
from catalog.model.nodes import Node
from catalog.model.results import Result
from catalog.query.coverage import Share, coverage
from catalog.query.problems import problems, reach_of
from catalog.query.timing import critical_path
from catalog.support.frozen import replace
from tests.fixtures.artifacts import data_test, exposure, model, read, source, stub, unit_test

TWO_DAYS_LATE = "2026-02-26T12:00:00Z"


def healths(*entries):
    return {node.name: node.health for node in add_health(read(*entries)).nodes.values()}


def graph_catalog(parents, failing=(), kinds=None, seconds=None):
    nodes = {
        str(id_): Node(
            str(id_),
            (kinds or {}).get(id_, "model"),
            str(id_),
            "p",
            "p",
            parents=tuple(map(str, found)),
            result=Result("error" if id_ in failing else "success", seconds=(seconds or {}).get(id_)),
        )
        for id_, found in parents.items()
    }
    return Catalog({}, nodes)


def test_a_late_source_puts_all_downstream_at_risk():
    payments = source("payments", status="error", loaded_at=TWO_DAYS_LATE)
    staged = model("staged", parents=[payments], status="success")
    mart = model("mart", parents=[staged])
    health = healths(payments, staged, mart, exposure("cash", [mart]), model("other", status="success"))
    assert (health["payments"].status, health["payments"].reason) == ("failing", "it is two days late")
    cash = health["cash"]
    assert (cash.status, cash.reason) == ("at risk", "`raw.payments` is two days late")
    assert (cash.cause_id, cash.via_id, cash.steps) == (payments["unique_id"], mart["unique_id"], 3)
    assert cash.at == health["payments"].at
    assert [health[name].status for name in ("staged", "mart", "other")] == ["at risk", "at risk", "ok"]


def test_an_empty_source_is_late_but_not_by_two_thousand_years():
    assert healths(source("empty", status="error", loaded_at="0001-01-01T00:00:00Z"))["empty"].reason == "it is late"


@pytest.mark.parametrize(
    ("run", "test", "own", "child"),
    [
        (None, None, "unknown", "ok"),
        ("success", None, "unknown", "ok"),
        (None, "pass", "ok", "ok"),
        ("skipped", "skipped", "unknown", "ok"),
        ("success", "warn", "warning", "ok"),
        ("success", "fail", "failing", "at risk"),
        ("success", "error", "failing", "at risk"),
        ("error", "pass", "failing", "at risk"),
        ("partial success", None, "failing", "at risk"),
    ],
)
def test_status_follows_results(run, test, own, child):
    orders = model("orders", columns=["id"], **({"status": run} if run else {}))
    unique = data_test("unique", orders, "id", **({"status": test} if test else {}))
    health = healths(orders, unique, model("child", parents=[orders], status="success"))
    assert (health["orders"].status, health["child"].status) == (own, child)


def test_a_unit_test_alone_does_not_make_a_table_ok():
    orders = model("orders")
    assert healths(orders, unit_test("sums", orders, status="pass"))["orders"].status == "unknown"


def test_a_dashboard_is_as_healthy_as_what_it_reads():
    built, unbuilt, warned = model("built", status="success"), model("unbuilt"), model("warned", columns=["id"])
    dashboards = {"good": [built], "partly": [built, unbuilt], "doubtful": [built, warned], "alone": []}
    health = healths(
        built,
        unbuilt,
        warned,
        data_test("unique", warned, "id", status="warn"),
        *(exposure(name, parents, status="success") for name, parents in dashboards.items()),
    )
    assert [health[name].status for name in dashboards] == ["ok", "unknown", "warning", "unknown"]
    assert health["doubtful"].reason == "`warned` has a warning from a test of `id`"


def test_a_failing_column_marks_only_the_columns_made_from_it():
    first = model("first", columns=["price", "id"])
    second = model("second", parents=[first], columns=["total", "id"])
    third = model("third", parents=[second], columns=["revenue"])
    catalog = read(first, second, third, data_test("not_null", first, "price", status="fail"))
    edges = {
        "second": [
            ("first", "price", "total", "derived"),
            ("first", "id", "id", "copy"),
            ("first", "price", "", "join"),
        ],
        "third": [("second", "total", "revenue", "rename")],
    }
    catalog = catalog.with_nodes(
        replace(
            catalog.nodes[f"model.shop.{name}"],
            lineage=Lineage("traced", edges=tuple(ColumnEdge(f"model.shop.{table}", *rest) for table, *rest in found)),
        )
        for name, found in edges.items()
    )
    marked = [node.health.columns_at_risk for node in add_health(catalog).nodes.values()]
    assert marked == [("price",), ("total",), ("revenue",)]


def test_a_hidden_cause_keeps_the_status_and_loses_the_name():
    secret = model("secret", status="error")
    catalog = add_health(read(secret, model("shown", parents=[secret])))
    cut = hide_causes(replace(catalog, nodes={"model.shop.shown": catalog.nodes["model.shop.shown"]}))
    health = cut.nodes["model.shop.shown"].health
    assert health.status == "at risk"
    assert "secret" not in repr(health)


@given(st.sets(st.tuples(st.integers(0, 9), st.integers(0, 9)), max_size=25), st.sets(st.integers(0, 9)))
def test_risk_and_reach_agree_with_a_search_from_each_node_even_on_cycles(edges, failing):
    parents = {id_: [parent for parent, child in sorted(edges) if child == id_ != parent] for id_ in range(10)}
    catalog = add_health(graph_catalog(parents, failing))
    graph = catalog.graph
    below = {str(id_): nx.descendants(graph.digraph, str(id_)) for id_ in failing}
    at_risk = {id_: node.health for id_, node in catalog.nodes.items() if node.health.status == "at risk"}
    assert at_risk.keys() == set().union(*below.values()) - below.keys()
    for id_, health in at_risk.items():
        distances = nx.shortest_path_length(graph.digraph, target=id_)
        assert health.steps == distances[health.cause_id] == min(distances[at] for at in below if at in distances)
    found = problems(catalog)
    assert {problem.node.id: problem.reach.nodes for problem in found} == {id_: len(ids) for id_, ids in below.items()}
    assert [problem.reach.nodes for problem in found] == sorted(map(len, below.values()), reverse=True)


def test_reach_names_a_few_dashboards_and_counts_them_all():
    parents = {0: [], 1: [0]} | {id_: [0, 1] for id_ in range(2, 10)}
    catalog = graph_catalog(parents, kinds=dict.fromkeys(range(2, 10), "exposure"))
    reach = reach_of(catalog, {"0"})["0"]
    assert (reach.nodes, reach.dashboards, reach.dashboard_ids) == (9, 8, ("2", "3", "4", "5", "6"))


def test_a_deep_chain_in_which_everything_fails():
    catalog = add_health(graph_catalog({id_: [id_ - 1] * (id_ > 0) for id_ in range(3_000)}, range(3_000)))
    assert [problem.reach.nodes for problem in problems(catalog)] == list(range(2_999, -1, -1))


def test_the_critical_path_is_the_longest_chain_and_not_the_slowest_model():
    catalog = graph_catalog({0: [], 1: [0], 2: [], 3: [1, 2]}, seconds={0: 4, 1: 4, 2: 7, 3: 1})
    assert [node.id for node in critical_path(catalog)] == ["0", "1", "3"]


def test_coverage_counts_the_projects_own_models():
    good = model("good", description="Orders.", meta={"owner": "Sales"}, columns={"id": "The key.", "note": " "})
    catalog = read(
        good, model("bare", columns=["id"]), stub("theirs", "other"), source("raw"), data_test("unique", good)
    )
    found = coverage(catalog.nodes.values(), catalog.tests_by_table)
    assert found.described_columns == Share(1, 3)
    assert found.described == found.tested == found.owned == Share(1, 2)
