from tests.fixtures.artifacts import model


def test_a_columns_meta_is_shown_but_not_the_key_that_lists_it_for_profiles(build):
    orders = model("orders", columns={"channel": {"meta": {"show_values": True, "unit": "name"}}})
    text = build(orders).text(orders)
    assert "unit: name" in text and "show_values" not in text
