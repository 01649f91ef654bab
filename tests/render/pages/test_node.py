import re

from tests.fixtures.artifacts import data_test, entry, exposure, macro, model, source
from tests.fixtures.site import files_of

raw = source("orders", columns=["id", "amount"])


def headings(html):
    return [re.sub(r"<.*", "", heading).strip() for heading in re.findall(r"<h2[^>]*>(.*?)</h2>", html)]


def test_a_table_answers_its_questions_in_order(build):
    orders = model("orders", parents=[raw], columns=["id"], description="One row each.", meta={"owner": "Sales"})
    report = model("report", parents=[orders])
    site = build(raw, orders, report, exposure("board", [report]), data_test("unique", orders, "id", status="pass"))
    assert headings(site.html(orders)) == ["Checks", "In the warehouse", "Columns", "Lineage", "SQL", "Details"]
    text = site.text(orders)
    assert text.index("One row each.") < text.index("Sales") < text.index("Checks")
    assert "Reaches these dashboards" in text and "board" in text


def test_empty_sections_do_not_appear(build):
    lonely = source("lonely")
    assert headings(build(lonely).html(lonely)) == ["In the warehouse", "Details"]


def test_a_test_that_did_not_run_is_not_shown_as_passed(build):
    orders = model("orders", columns=["id"])
    site = build(orders, data_test("unique", orders, "id", status="success"), which="generate")
    assert "Test not run: unique" in site.text(orders)
    assert "pass" not in site.text(orders)


def test_a_column_row_says_its_key_tests_and_origin_and_offers_a_path_only_where_there_is_one(build):
    ids = model("ids", "select id, 1 as one from {orders}", parents=[raw], columns=["id", "one"])
    site = build(
        raw, ids, data_test("unique", ids, "id", status="pass"), data_test("not_null", ids, "one", status="fail")
    )
    assert "unique key Test passed: unique Copied from raw.orders Path" in site.text(ids)
    assert "Test failed: never empty" in site.text(ids)
    assert [re.findall(r'data-column="(\w+)"', site.html(node)) for node in (raw, ids)] == [["id"], ["id"]]
    assert "| unique key; Test passed: unique |" in (site.folder / "model/shop/ids.md").read_text(encoding="utf-8")


def test_the_home_page_leads_with_used_marts_of_any_domain_and_the_tree_with_tables(build):
    staged = model("staged", parents=[raw], folder="staging")
    sales = [model(f"sales_{n}", parents=[staged], folder="sales", description="Sales.") for n in range(5)]
    site = build(raw, staged, *sales, model("last", parents=[sales[3]], folder="service"), macro("cents"))
    assert "Most used sales_3" in site.text("index.html")
    top = (site.folder / "catalog-data/tree/folder.js").read_text(encoding="utf-8")
    assert re.findall(r'\["(\w+)","[^"]+","","(\w*)"', top) == [("models", ""), ("sources", ""), ("macros", "minor")]


def test_refs_and_macros_in_the_sql_are_links(build):
    old, new = model("abc", version=1, latest_version=2), model("abc", version=2)
    cents = macro("cents")
    sql = "select {{ cents('a') }} from {{ ref('abc') }}, {{ ref('abc', v=1) }}, {{ source(\"raw\", \"orders\") }}"
    user = model("user", parents=[old, new, raw], macros=[cents], raw_code=sql)
    site = build(old, new, raw, cents, user)
    listing = site.html(user).partition('id="code"')[2].partition("</pre>")[0]
    assert re.findall(r'href="../../([^"]+)"', listing) == [
        "macro/shop/cents.html", "model/shop/abc.v2.html", "model/shop/abc.v1.html", "source/shop/raw.orders.html",
    ]  # fmt: skip
    assert "v2 (latest)" in site.text(old)
    assert "user" in site.text(cents)


def test_one_name_in_two_packages_is_two_labelled_pages(build):
    first, second = model("users", package="a"), model("users", package="b")
    both = model("both", parents=[first, second])
    assert "users (a) users (b)" in build(first, second, both).text(both)


def test_an_alias_and_unknown_types_are_said(build):
    people = model("ref_people", alias="stg_people", columns=["id"], built=False)
    text = build(people, raw).text(people)
    assert "also called stg_people" in text
    assert "Types are unknown" in text


def test_names_and_types_stay_text(build):
    evil = "<img src=x onerror=alert(1)>|`*"
    table = model(
        evil, columns={evil: {"data_type": "STRUCT<a string>", "tags": [evil]}}, tags=[evil], meta={evil: evil}
    )
    site = build(table, exposure("test exposure", [table], url="javascript:alert(1)", label=evil))
    assert evil in site.text(table)
    assert "STRUCT<a string>" in site.text(table)
    for name, content in files_of(site.folder).items():
        if name.endswith(".html"):
            assert b"<img src=x" not in content and b'href="javascript' not in content


def test_a_hub_is_capped_and_says_what_it_left_out(build):
    site = build(raw, *(model(f"child_{number}", parents=[raw], tags=["many"]) for number in range(230)))
    assert "225 more" in site.text(raw)
    assert "and 190 more" in site.text(raw)
    assert "Page 2 of 2" in site.text("browse/tag/many.2.html")


def test_an_unlisted_node_keeps_its_page_and_leaves_the_indexes(build):
    hidden = model("scratch", folder="private", tags=["only"], docs={"show": False})
    site = build(hidden, model("orders"))
    assert "scratch" in site.text(hidden)
    assert "scratch" not in site.text("browse/kind/model.html")


def test_compiled_sql_is_published_only_on_request(build):
    hashed = model("hashed", raw_code="select '{{ env_var('SALT') }}' as a", compiled_code="select 'pepper' as a")
    assert not any(b"pepper" in content for content in files_of(build(hashed).folder).values())
    assert "pepper" in build(hashed, flags=["--compiled-sql"]).text(hashed)
    assert "select" not in build(hashed, flags=["--no-sql"]).text(hashed)


def test_the_edit_link_leads_to_the_yaml(build):
    orders = model("orders", description="x", patch_path="shop://models/my schema.yml")
    config = "repo_url: https://github.com/team/shop\nedit_uri: edit/main/docs/\nplugins: [catalog]"
    assert '"https://github.com/team/shop/edit/main/models/my%20schema.yml"' in build(orders, config=config).html(
        orders
    )
    config = "plugins:\n- catalog: {edit_url: 'https://git.example.com/edit/{path}'}"
    assert '"https://git.example.com/edit/models/my%20schema.yml"' in build(orders, config=config).html(orders)


def test_a_function_shows_its_arguments_result_and_callers(build):
    arguments = [{"name": "cents", "data_type": "integer", "description": "The price"}]
    euros = entry("function", "euros", arguments=arguments, returns={"data_type": "numeric"}, raw_code="select cents")
    text = build(euros, model("prices", parents=[euros])).text(euros)
    assert all(words in text for words in ("The price", "integer", "numeric", "prices", "select cents"))


def test_a_dashboard_keeps_an_address_without_a_scheme(build):
    board, report = exposure("board", url="bi.example.com/d/1"), exposure("report", url="S:/reports/sales.pbix")
    site = build(board, report)
    assert 'href="https://bi.example.com/d/1"' in site.html(board)
    assert "S:/reports/sales.pbix" in site.text(report) and "Open it" not in site.text(report)


def test_a_file_is_not_missing_and_a_semantic_model_is_not_its_table(build):
    file = source("readings", relation_name="read_csv('readings.csv')", built=False)

    table = model("supplies", parents=[file], columns=["id"])
    site = build(file, table, entry("semantic_model", "supplies", parents=[table]))
    assert "a file, outside the warehouse" in site.text(file) and "did not find" not in site.text(file)
    assert "supplies (semantic model)" in site.text(table)


def test_a_long_type_is_cut_with_a_sign_and_can_be_read_whole(build):
    type_ = f"struct({', '.join(f'field_{number} integer' for number in range(20))})"
    wide = model("wide", columns=["nested"], built={"nested": type_})
    assert f"…</small></summary><small>{type_}</small>" in build(wide).html(wide)
