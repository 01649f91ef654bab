from catalog.model.health import Health
from catalog.model.lineage import ColumnEdge, Formula, Lineage
from catalog.render.explorer import explorer_files
from catalog.render.site import Site
from catalog.settings import Settings
from catalog.support.frozen import replace
from tests.fixtures.artifacts import exposure, macro, model, read, source
from tests.fixtures.small_sites import values_of, whole_map

RAW, ORDERS, BLIND = "source.shop.raw.orders", "model.shop.orders", "model.shop.blind"


def shop():
    raw = source("orders", columns=["cents", "state", "note"])
    orders = model("orders", parents=[raw], folder="marts", columns=["Net Amount"])
    blind = model("blind", parents=[raw], folder="marts", docs={"show": False})
    catalog = read(raw, orders, blind, exposure("board", [orders]), macro("cents"))
    edges = (
        ColumnEdge(RAW, "cents", "Net Amount", "derived"),
        ColumnEdge(RAW, "state", "", "filter"),
        ColumnEdge(RAW, "note", "", "mention"),
    )
    lineage = Lineage("traced", edges=edges, formulas={"Net Amount": Formula("columns", "cents / 100")})
    return catalog.with_nodes([replace(catalog.nodes[ORDERS], lineage=lineage, hidden_children=2)])


def data_of(catalog):
    return values_of(explorer_files(Site(catalog, Settings(), "Shop")))


def test_nodes_know_both_sides_and_macros_are_out():
    nodes = whole_map(data_of(shop()), "lineage/nodes")
    assert nodes.keys() == {RAW, ORDERS, BLIND, "exposure.shop.board"}
    assert nodes[RAW]["children"] == [BLIND, ORDERS]
    assert (nodes[ORDERS]["parents"], nodes[ORDERS]["hiddenChildren"]) == ([RAW], 2)


def test_edges_are_kept_at_both_ends():
    tables = whole_map(data_of(shop()), "lineage/columns")
    assert tables[RAW]["nodes"] == [ORDERS, BLIND]
    downs = [column.get("down") for column in tables[RAW]["columns"]]
    assert downs == [[[0, "Net Amount", "derived"]], [[0, "", "filter"]], [[0, "", "mention"]]]
    assert tables[RAW]["readers"] == [[1, "", "untraced"]]
    (amount,) = tables[ORDERS]["columns"]
    assert (amount["up"], amount["expression"]) == ([[0, "cents", "derived"]], "cents / 100")
    assert amount["anchor"] == "column-net-amount"
    assert tables[ORDERS]["nodes"] == [RAW, "exposure.shop.board"]
    assert (tables[ORDERS]["rows"], tables[ORDERS]["readers"]) == ([[0, "state", "filter"]], [[1, "", "reads"]])


def test_the_overview_counts_listed_nodes():
    overview = data_of(shop())["lineage/overview"]
    assert [(folder["layer"], folder["name"], folder["size"]) for folder in overview["folders"]] == [
        ("sources", "raw", 1),
        ("marts", "models/marts", 1),
        ("Dashboards", "dashboard", 1),
    ]
    assert overview["flows"] == [[0, 1, 1], [1, 2, 1]]


def test_another_run_with_the_same_statuses_changes_nothing():
    def late_by(time):
        catalog = shop()
        return data_of(catalog.with_nodes([replace(catalog.nodes[RAW], health=Health("failing", f"{time} late"))]))

    assert late_by("one day") == late_by("two days") != data_of(shop())
