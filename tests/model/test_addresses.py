import re

from hypothesis import given
from hypothesis import strategies as st

from catalog.model.addresses import column_anchors, node_page

names = st.one_of(
    st.text("aA_-. /\\:é名", max_size=6), st.sampled_from(["con", "NUL", "aux.v1", "index", "..", "x" * 400])
)


def test_a_plain_id_has_a_plain_address():
    assert node_page("model.shop.orders") == "model/shop/orders.html"
    assert node_page("source.shop.raw.orders") == "source/shop/raw.orders.html"


@given(st.sets(st.tuples(names, names).map(lambda parts: "model." + ".".join(parts)), max_size=8))
def test_addresses_are_safe_and_differ_even_where_case_is_ignored(ids):
    pages = [node_page(id_) for id_ in ids]
    assert len({page.lower() for page in pages}) == len(ids)
    for page in pages:
        assert re.fullmatch(r"model(/[a-z0-9_][a-z0-9_.~-]{0,130}){2}", page)
        assert not re.search(r"/(con|nul|aux)[./]", page)


@given(st.sets(st.text("aA2 -.é", min_size=1, max_size=4), max_size=12))
def test_anchors_are_unique_and_a_plain_name_keeps_its_own(columns):
    anchors = column_anchors(columns)
    assert len(set(anchors.values())) == len(columns)
    assert all(anchors[name] == f"column-{name}" for name in columns if re.fullmatch(r"[a2-]+", name))
