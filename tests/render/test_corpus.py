import csv
import json

from tests.fixtures.site import broken_links

SECTIONS = ("nodes", "sources", "exposures", "metrics", "semantic_models", "saved_queries", "functions", "unit_tests")


def rows(site, name):
    with (site / "exports" / name).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def address(entry):
    return entry["schema"].lower(), (entry.get("identifier") or entry.get("alias") or entry["name"]).lower()


def names(reader, table):
    """The only grounds for an edge that dbt lacks: a source is that very table, or a model's SQL spells its name."""
    if reader["resource_type"] == "source":
        return address(reader) == address(table)
    return address(table)[1] in (reader.get("raw_code") or reader["raw_sql"]).lower()


def test_a_real_project_builds_whole(cli, tmp_path, corpus_set):
    outcome = cli("build", corpus_set, "--no-cache")
    assert outcome.code == 0, outcome.err
    site = tmp_path / "site"
    manifest = json.loads((corpus_set / "manifest.json").read_bytes())
    entries = {id_: entry for section in SECTIONS for id_, entry in (manifest.get(section) or {}).items()}
    entries = {id_: entry for id_, entry in entries.items() if (entry.get("config") or {}).get("enabled") is not False}

    def ids(*kinds):
        return {id_ for id_ in entries if id_.partition(".")[0] in kinds}

    tables = rows(site, "tables.csv")
    assert sorted(row["id"] for row in tables) == sorted(ids("model", "source", "seed", "snapshot"))
    assert all(
        (site / row["page"]).with_suffix(suffix).exists() for row in tables for suffix in (".html", ".md", ".csv")
    )
    assert sorted(row["id"] for row in rows(site, "tests.csv")) == sorted(ids("test", "unit_test"))
    nodes = entries.keys() - ids("test", "unit_test", "operation")
    edges = {
        (up, id_) for id_ in nodes for up in (entries[id_].get("depends_on") or {}).get("nodes") or [] if up in nodes
    }
    exported = [(row["from_id"], row["to_id"]) for row in rows(site, "lineage.csv")]
    assert sorted(edge for edge in exported if edge in edges) == sorted(edges)
    assert [(up, id_) for up, id_ in set(exported) - edges if not names(entries[id_], entries[up])] == []
    assert broken_links(site) == []
