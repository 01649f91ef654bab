"""What follows the edges: descriptions and sensitivity."""

import pytest

from catalog.enrich.lineage import add_lineage
from catalog.model.columns import ColumnRef, Sensitivity
from catalog.query.undescribed import first_to_describe
from catalog.settings.lineage import LineageSettings
from catalog.support.cache import Cache
from catalog.support.frozen import replace
from catalog.support.reporter import Reporter
from tests.fixtures.artifacts import exposure, model, read, read_inputs, source, write
from tests.fixtures.lineage import edges_of, traced

RAW_ID = "source.shop.raw.people"


def columns(catalog, name):
    return {column.name: column for column in catalog.nodes[f"model.shop.{name}"].columns}


def test_copies_and_renames_inherit_from_where_the_text_was_written():
    raw = source("people", columns={"id": "The key", "age": "In years", "name": "In full"})
    sql = "select id::text as key, age + 1 as age, name from {people}"
    staged = model("staged", sql, parents=[raw], columns={"name": "As shown"})
    found = columns(traced(raw, staged, model("m", parents=[staged])), "m")
    assert {name: (c.description, c.description_from) for name, c in found.items()} == {
        "key": ("The key", ColumnRef(RAW_ID, "id")),
        "age": ("", None),
        "name": ("As shown", ColumnRef("model.shop.staged", "name")),
    }
    assert found["key"].description_kind == "inherited"


@pytest.mark.parametrize("has_catalog", [True, False])
@pytest.mark.parametrize(
    ("data_type", "expression", "inherits"),
    [
        ("timestamp with time zone", "cast(a as date) as a", False),
        ("TIMESTAMP_NTZ", "a::time as a", False),
        ("timestamp", "a::date::timestamp as a", False),
        ("numeric(10,2)", "a::int as a", False),
        ("bigint", "a::timestamp as a", False),
        ("text", "a::date as b", False),
        ("text", "a::date as a", True),
        ("text", "a::timestamp as b", True),
        ("date", "a::date as b", True),
        ("date", "a::timestamp as b", True),
        ("timestamp", "a::timestamptz as b", True),
        ("integer", "a::numeric(18, 2) as b", True),
        ("numeric(10,0)", "a::bigint as b", True),
        ("NUMBER", "a::bigint as b", True),
        ("interval", "a::text as b", True),
    ],
)
def test_a_cast_that_changes_the_meaning_inherits_nothing(data_type, expression, inherits, has_catalog):
    declared = {"a": {"description": "Said", "data_type": data_type}}
    raw = source("people", columns=declared, **{} if has_catalog else {"built": False})
    plain = model("plain", parents=[raw])
    cast = model("cast", f"with c as (select {expression} from {{plain}}) select * from c", parents=[plain])
    catalog = traced(raw, plain, cast, model("m", parents=[cast]))
    assert [one.description for one in columns(catalog, "m").values()] == ["Said" * inherits]
    # The column that has to be described is the cast one, and its copy would inherit from it.
    assert [(one.node.name, one.covers) for one in first_to_describe(catalog)] == [("cast", 2)] * (not inherits)


@pytest.mark.parametrize(
    ("other", "description"), [("same", "Same"), ("null", "Same"), ("differs", ""), ("blank", ""), ("-same", "")]
)
def test_a_union_inherits_only_what_all_branches_say(other, description):
    raw = source("people", columns={"a": "Same", "same": "Same\n", "differs": "Other", "blank": ""})
    entry = model("m", f"select a from {{people}} union all select {other} from {{people}}", parents=[raw])
    assert columns(traced(raw, entry), "m")["a"].description == description


def test_warehouse_comments_fill_what_is_left():
    raw = source("people", columns={"a": "Written", "b": "", "c": ""})
    catalog = read(raw, model("m", parents=[raw], columns=["a", "b", "c"]))

    def commented(node, names):
        text = f"On {node.name}"
        fields = {"description": text, "comment": text, "description_kind": "comment"}
        return replace(node, columns=tuple(replace(c, **fields) if c.name in names else c for c in node.columns))

    catalog = catalog.with_nodes(
        [commented(catalog.nodes[RAW_ID], "bc"), commented(catalog.nodes["model.shop.m"], "ab")]
    )
    found = columns(add_lineage(catalog, LineageSettings(), Cache(), Reporter()), "m")
    assert [column.description for column in found.values()] == ["Written", "On m", "On people"]


PEOPLE = source("people", columns={"email": {"tags": ["PII"]}, "pay": {"meta": {"contains_pii": "yes"}}, "id": ""})


def test_sensitivity_follows_values_and_stops_at_false():
    sql = "select lower(email) as a, md5(email) as hash, email || pay as both, id from {people} where email > ''"
    staged = model("staged", sql, parents=[PEOPLE], columns={"hash": {"config": {"meta": {"pii": False}}}}, built=False)
    catalog = traced(PEOPLE, staged, model("m", parents=[staged]))
    assert {name: column.sensitivity for name, column in columns(catalog, "m").items()} == {
        "a": Sensitivity(("pii",), True, ColumnRef("model.shop.staged", "a")),
        "hash": None,
        "both": Sensitivity(("pii", "contains_pii"), True, ColumnRef("model.shop.staged", "both")),
        "id": None,
    }
    assert catalog.nodes[RAW_ID].columns[0].sensitivity == Sensitivity(("pii",))


def test_sensitivity_follows_a_model_that_reads_its_own_rows():
    sql = "select p.id, p.email, old.email as previous from {people} p left join db.main.m old using (id)"
    found = columns(traced(PEOPLE, model("m", sql, parents=[PEOPLE], built=["id", "email", "previous"])), "m")
    assert found["previous"].sensitivity.via == ColumnRef("model.shop.m", "email")


def test_the_labels_can_be_chosen():
    raw = source("people", columns={"a": {"tags": ["pii"]}, "b": {"meta": {"secrecy": "high"}}})
    found = columns(traced(raw, model("m", parents=[raw]), lineage={"sensitive": ("secrecy",)}), "m")
    assert [bool(column.sensitivity) for column in found.values()] == [False, True]


def test_a_field_of_a_struct_keeps_its_description_and_mark():
    built = {"who": "STRUCT<email STRING, tier STRING>", "who.email": "STRING", "who.tier": "STRING"}
    raw = source("people", columns={"who.email": {"tags": ["pii"], "description": "Work"}}, built=built)
    sql = "select who, who.email from db.raw.people"
    found = columns(traced(raw, model("m", sql, parents=[raw], built=built), adapter="bigquery"), "m")
    assert {name for name, column in found.items() if column.sensitivity} == {"who", "who.email", "email"}
    assert found["who.email"].description == "Work"


def test_a_source_that_is_another_projects_table_continues_its_columns(tmp_path):
    made = model("people", package="crm", schema="raw", columns={"id": {"tags": ["pii"], "description": "The key"}})
    raw = source("people")
    write(tmp_path / "crm", made, project="crm")
    write(tmp_path / "shop", raw, model("m", parents=[raw]))
    catalog = add_lineage(read_inputs(tmp_path / "crm", tmp_path / "shop"), LineageSettings(), Cache(), Reporter())
    assert edges_of(catalog.nodes[RAW_ID]) == {("people", "id", "id", "copy")}
    column = columns(catalog, "m")["id"]
    assert (column.description, column.sensitivity.via) == ("The key", ColumnRef(RAW_ID, "id"))


def test_the_page_shows_paths_dashboards_and_blind_spots(cli, tmp_path):
    staged = model("staged", 'select email as "<b>mail" from {people}', parents=[PEOPLE])
    mart = model("mart", parents=[staged])
    entries = [model("snake", parents=[staged], language="python"), model("elsewhere", language="python")]
    entries += [model("byhand", "select * from prod.main.staged"), model("later", parents=entries[:1])]
    write(tmp_path / "target", PEOPLE, staged, mart, exposure("board", [mart]), *entries)
    assert cli("build", "target", "--out", "site").code == 0
    html, markdown = ((tmp_path / f"site/browse/sensitive.{end}").read_text(encoding="utf-8") for end in ("html", "md"))
    for text in (html, markdown):
        assert "2 marked as sensitive, and 2 made from those" in text
        assert all(word in text for word in ("board", "snake", "byhand", "later", "Python", "raw.people.email", " → "))
        assert "elsewhere" not in text
    assert "<b>mail" not in html
