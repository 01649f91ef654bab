from tests.fixtures.artifacts import model, write


def test_a_columns_meta_is_shown_but_not_the_key_that_lists_it_for_profiles(build):
    orders = model("orders", columns={"channel": {"meta": {"show_values": True, "unit": "name"}}})
    text = build(orders).text(orders)
    assert "unit: name" in text and "show_values" not in text


def test_a_column_that_the_sql_makes_and_the_table_lacks_is_marked(cli, tmp_path):
    sql = f"select 1 as id, 2 as discount, count(*), 3 as {'x' * 70}"
    write(tmp_path / "target", model("orders", sql, built=["id", "count", "x" * 63], materialized="incremental"))
    assert cli("build", "target").code == 0
    page = (tmp_path / "site/model/shop/orders.md").read_text(encoding="utf-8")
    [marked] = [line for line in page.splitlines() if "not in the warehouse" in line]
    assert "discount" in marked
