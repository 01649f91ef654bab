from datetime import UTC, datetime

import pytest

from catalog import pipeline
from catalog.model.outside import LastRun, OutsideColumn, OutsideEdge, OutsideNode, TableName, table_node
from catalog.query.personal import Personal
from catalog.settings import Settings
from catalog.settings.setup import Setup
from catalog.settings.warehouse import WarehouseSettings
from tests.fixtures.artifacts import model, source, write
from tests.fixtures.outside import save_collected
from tests.fixtures.site import broken_links

RAW = source("people", columns={"email": {"description": "Where to write.", "tags": ["pii"]}})
PEOPLE = model("people", 'select email from "db"."raw"."people"', parents=[RAW], columns=["email"])
JOB = OutsideNode("job.airflow.load", "job", "load", last_run=LastRun("error", datetime(2026, 3, 1, tzinfo=UTC)))


def reader_of(*parts):
    table = table_node(TableName(*parts))
    edges = (OutsideEdge(table.id, "EMAIL", "mail", "rename"),)
    return table, OutsideNode("dataset.bi.people", "dataset", "People", columns=(OutsideColumn("mail"),), edges=edges)


def loader():
    return JOB, OutsideNode(
        "dataset.pg.p", "dataset", "p", tables=(TableName("db", "raw", "people"),), parents=(JOB.id,)
    )


def load(folder, nodes, entries=(RAW, PEOPLE), **settings):
    places = (str(save_collected(folder / "collected", *nodes)),)
    setup = Setup(Settings(inputs=(str(write(folder, *entries)),), collected=places, **settings))
    return pipeline.load(setup), list(setup.reporter.warnings)


def test_marks_descriptions_and_health_flow_through(tmp_path):
    catalog, warnings = load(tmp_path, [*loader(), *reader_of("DB", "Main", "PEOPLE")])
    dataset = catalog.nodes["dataset.bi.people"]
    assert not warnings
    assert dataset.parents == ("model.shop.people",)
    assert dataset.columns[0].sensitivity.labels == ("pii",)
    assert dataset.columns[0].description == "Where to write."
    assert (dataset.health.status, dataset.health.cause_id) == ("at risk", JOB.id)


def test_tables_match_by_productions_names(tmp_path):
    catalog, _ = load(
        tmp_path, reader_of("db", "marts", "people"), warehouse=WarehouseSettings(schemas={"main": "marts"})
    )
    assert catalog.nodes["dataset.bi.people"].parents == ("model.shop.people",)


def test_an_ambiguous_table_joins_nothing(tmp_path):
    catalog, (warning,) = load(tmp_path, reader_of("db", "", "people"))
    assert "model.shop.people, source.shop.raw.people" in warning
    assert "dataset.bi.people" not in catalog.nodes


@pytest.mark.parametrize(("keep", "left_out"), [(False, 2), (True, 0)])
def test_what_does_not_connect_is_counted(tmp_path, keep, left_out):
    catalog, _ = load(tmp_path, reader_of("elsewhere", "main", "people"), keep_unconnected=keep)
    assert ("dataset.bi.people" in catalog.nodes, catalog.collections[0].left_out) == (keep, left_out)


def test_a_place_without_collections_is_refused(cli, tmp_path):
    outcome = cli("impact", "people", write(tmp_path / "a", RAW, PEOPLE), "--collected", "typo")
    assert (outcome.code, "Nothing has been collected in typo" in outcome.err) == (2, True)


def test_the_new_nodes_get_pages(cli, tmp_path):
    collected = save_collected(tmp_path / "c", *loader(), *reader_of("db", "main", "people"))
    assert cli("build", write(tmp_path / "a", RAW, PEOPLE), "--collected", collected, "--out", "site").code == 0
    assert (tmp_path / "site/job/airflow/load.html").is_file()
    assert broken_links(tmp_path / "site") == []


def test_a_mark_is_suggested_for_the_source_and_not_for_its_file(tmp_path):
    file = OutsideNode("dataset.s3.file", "dataset", "file", columns=(OutsideColumn("email"),))
    edges = (OutsideEdge(file.id, "email", "email", "copy"),)
    table = OutsideNode("dataset.pg.p", "dataset", "p", tables=(TableName("db", "raw", "people"),), edges=edges)
    catalog, _ = load(tmp_path, [file, table], entries=[source("people", columns=["email"])])
    assert [one.origin.node_id for one in Personal(catalog, ["pii"]).suggestions] == ["source.shop.raw.people"]
