import pytest

from catalog.commands.collect.loaders.unity_catalog import nodes_of_exports
from catalog.commands.collect.sources import Source

TABLES = """\
entity_type,entity_id,entity_name,source_table_full_name,source_path,target_table_full_name,created_by
PIPELINE,p-1,Ingest people,null,s3://drop/people,db.bronze.people,someone@example.com
PIPELINE,p-1,Ingest people,db.bronze.people,null,db.raw.people,someone@example.com
NOTEBOOK,42,null,db.main.people,null,null,someone@example.com
DASHBOARD_V3,d-1,null,db.main.people,null,null,someone@example.com
null,null,null,db.main.people,null,db.views.people,someone@example.com
null,null,null,db.main.glanced_at,null,null,someone@example.com
"""
COLUMNS = """\
entity_type,entity_id,source_table_full_name,source_column_name,target_table_full_name,target_column_name
PIPELINE,p-1,db.bronze.people,mail,db.raw.people,email
NOTEBOOK,42,db.main.people,email,,
"""


def read(folder, *texts):
    paths = [folder / f"{number}.csv" for number in range(len(texts))]
    for path, text in zip(paths, texts, strict=True):
        path.write_bytes(text.encode())
    return {node.id: node for node in nodes_of_exports(Source(str(path)) for path in paths)}


def test_pipelines_notebooks_and_dashboards_appear(tmp_path):
    nodes = read(tmp_path, TABLES, COLUMNS)
    pipeline, notebook = nodes["job.databricks.pipeline-p-1"], nodes["job.databricks.notebook-42"]
    assert (pipeline.name, pipeline.parents, pipeline.last_run) == ("Ingest people", ("dataset.s3.drop/people",), None)
    raw = nodes["dataset.table.db.raw.people"]
    assert raw.parents == ("dataset.table.db.bronze.people", pipeline.id)
    assert [(edge.from_column, edge.to_column) for edge in raw.edges] == [("mail", "email")]
    assert (notebook.name, notebook.edges[0].from_column, notebook.gaps) == ("notebook 42", "email", ())
    assert nodes["exposure.databricks.d-1"].gaps
    assert nodes["dataset.table.db.views.people"].parents == ("dataset.table.db.main.people",)
    assert "someone" not in repr(nodes)
    assert "glanced_at" not in repr(nodes)


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + TABLES.replace("\n", "\r\n\r\n"),
        "Lineage\n\n" + TABLES.replace(",", ";"),
        TABLES.replace("entity_type", "Entity Type").replace("null", "").replace(",", " , "),
        TABLES + TABLES,
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, saved):
    assert read(tmp_path, saved) == read(tmp_path, TABLES)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (COLUMNS.replace("entity_id,", "").encode(), "its header lacks entity_id."),
        (COLUMNS.replace("42", "2.30984E+13").encode(), "line 3, has the entity_id 2.30984E+13"),
        (COLUMNS[:-12].encode(), "line 3, has 3 cells under 6 headings"),
        (COLUMNS.replace(",email\n", ',"email\n').encode(), "line 2, has a quote that is not closed"),
        (COLUMNS.replace(",mail", ',"mail').replace("people,email,,", 'people",email,').encode(), "is not closed"),
        (COLUMNS.encode("utf-16"), "is not UTF-8"),
    ],
)
def test_a_bad_file_is_refused_and_the_last_collection_stays(cli, tmp_path, content, cause):
    read(tmp_path, TABLES, COLUMNS)
    arguments = ("collect", "unity-catalog", "--from", "0.csv", "1.csv", "--out", "c")
    assert cli(*arguments).code == 0
    before = (tmp_path / "c/unity-catalog.json").read_bytes()
    (tmp_path / "1.csv").write_bytes(content)
    done = cli(*arguments)
    assert (done.code, cause in done.err) == (2, True)
    assert (tmp_path / "c/unity-catalog.json").read_bytes() == before
