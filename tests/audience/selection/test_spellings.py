"""A hidden name is masked in any letter case and with any separator, and ordinary words are not."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import catalog
from catalog.audience.masking import TextMasker
from catalog.audience.selection.hidden_names import MASK, HiddenNames
from catalog.model.columns import Column
from catalog.model.nodes import Node
from tests.fixtures import artifacts as dbt


def masker(hidden, visible=(), columns=()):
    shown = [Node(f"model.shop.{name}", "model", name, columns=tuple(map(Column, columns))) for name in visible]
    nodes = [*shown, *(Node(f"model.shop.{name}", "model", name) for name in hidden)]
    return TextMasker(hidden=HiddenNames(nodes, {node.id for node in shown}))


HIDDEN = ["stg_payroll", "order_items", "sign_ups", "check_out", "orders_status", "dbt_models", "BonusPlan2024"]
MASKER = masker([*HIDDEN, "net_revenue", "user_agent"], ["orders", "stg_order_items"], ["status", "NetRevenue"])


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        *((name, "#") for name in ("STG-PAYROLL", "StgPayroll", "stgPayroll", "stg payroll", "STGPAYROLL")),
        *((name, "#") for name in ("stg__payroll", "stg\n  payroll", "stg%20payroll", r"stg\-payroll", "stg/payroll")),
        *((name, "#") for name in ("OrderItems", "order-items", "orderitems", "SignUps", "SIGN-UPS", "CHECKOUT")),
        *((name, "#") for name in ("bonus_plan_2024", "BONUS-PLAN-2024")),
        *((name, "#") for name in ("Order Items", "ORDER ITEMS", "order%2Ditems", "order%20items", "order&#45;items")),
        ("Order Items holds the lines.", "# holds the lines."),
        ("a%2Forder_items", "a%2F#"),
        ("stg.payroll", "#.#"),
        ("OldStgPayrollV2", "Old#V2"),
        ("See `order items`.", "See `#`."),
        ("Joins the order items table.", "Joins the # table."),
        ("It comes from Order Items.", "It comes from #."),
        ("https://wiki.example.com/sign-ups?tab=1", "https://wiki.example.com/#?tab=1"),
    ],
)
def test_a_hidden_name_is_masked_however_it_is_spelt(text, masked):
    assert MASKER.mask(text) == masked.replace("#", MASK)


@pytest.mark.parametrize(
    "text",
    [
        "Customers order items online. Order items ship together.",
        "Sign-ups and sign-ups before checkout, or before they check out.",
        "All dbt models are tested.",
        "It ends in stg. Payroll is elsewhere, as is stg, payroll and stg\n\npayroll.",
        "ReorderItems, stg payrolls, stg pay roll",
        "StgOrderItems, STG-ORDER-ITEMS, net-revenue and `orders.status`",
    ],
)
def test_ordinary_words_and_visible_names_stay(text):
    assert MASKER.mask(text) == text


def test_a_script_loses_hidden_names_but_not_those_that_a_browser_may_define():
    assert MASKER.mask("show('ORDER-ITEMS', bonus_plan_2024)", "script") == "show('hidden', hidden_1)"
    script = "const StgPayroll = navigator.userAgent + user.agent; show(StgPayroll, 'stg-payroll')"
    assert (
        MASKER.mask(script, "script") == "const hidden_2 = navigator.userAgent + user.agent; show(hidden_2, 'hidden')"
    )


WORDS = st.sampled_from(["payroll", "bonus", "salary", "ledger", "größen", "данные", "review", "monthly"])
PLAIN_NAMES = st.lists(WORDS, min_size=2, max_size=4)
PREFIXED_NAMES = st.builds(lambda prefix, words: [prefix, *words], st.sampled_from(["stg", "int", "fct"]), PLAIN_NAMES)
CASES = st.sampled_from([str.lower, str.upper, str.title, lambda word: word.title().swapcase()])
JOINERS = ["", "_", "__", "-", "--", "\\_", "&#95;", "‑"]
SEPARATORS = [*JOINERS, " ", "  ", "\n", "\r\n", "\t", "\xa0", "%20", "&nbsp;", " - ", "/", ":", "+"]
BEFORE = st.sampled_from(["", "From ", "(", "**", "x.", "old_", "Done. "])
AFTER = st.sampled_from(["", ".", " and more", ")", "**", "_v2", ", then"])


@st.composite
def spelt(draw, words, separators):
    gaps = ["", *(draw(st.sampled_from(separators)) for _ in words[1:])]
    return "".join(gap + draw(CASES)(word) for gap, word in zip(gaps, words, strict=True))


@settings(max_examples=300)
@given(st.data(), st.tuples(PREFIXED_NAMES, st.just(SEPARATORS)) | st.tuples(PLAIN_NAMES, st.just(JOINERS)))
def test_any_spelling_is_masked_if_hidden_and_stays_if_visible(data, case):
    words, separators = case
    name = data.draw(st.sampled_from(["_".join(words), "_".join(words).upper(), "".join(map(str.title, words))]))
    before, written, after = data.draw(st.tuples(BEFORE, spelt(words, separators), AFTER))
    text = before + written + after
    assert masker([name], ["orders"]).mask(text) == before + MASK + after
    # A hidden name inside a visible one gives nothing away.
    longer = f"Visible_{written}"
    assert masker([name], [f"visible_{name}"]).mask(longer) == longer


@settings(max_examples=200)
@given(st.lists(PLAIN_NAMES, min_size=1, max_size=5), st.lists(st.lists(WORDS, min_size=1, max_size=8), max_size=4))
def test_sentences_of_the_words_of_hidden_names_stay(names, sentences):
    text = " ".join(f"{' '.join(words).capitalize()}." for words in [*names, *sentences])
    assert masker(["_".join(words) for words in names]).mask(text) == text


def test_no_spelling_reaches_an_audience_through_a_description_a_tag_or_a_tests_name(tmp_path):
    costs = dbt.model(
        "costs", "select 1 as id -- like Stg-Zqxpay", columns={"id": "From STG ZQXPAY."}, tags=["StgZqxpay", "kept"],
        meta={"stgZqxpay": 1, "source": "stg/zqxpay"}, description="Replaces StgZqxpay.",
    )  # fmt: skip
    test = dbt.singular_test("CostsMatchStgZqxpay", parents=[costs])
    loaded = catalog.load(dbt.write(tmp_path, costs, test, dbt.model("stg_zqxpay")), exclude="stg_zqxpay")
    assert [test.name for test in loaded.tests.values()] == [f"CostsMatch{MASK}"]
    assert loaded.find("costs").tags == ("kept",)
    assert "zqx" not in repr([loaded.nodes, loaded.tests]).lower()


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"exclude": "layoff_plans payroll order_items test_results"}, "Flags #, from the # table. Joined to #."),
        ({"select": "costs"}, "Flags layoff plans, from the # table. Joined to #."),
    ],
)
def test_plain_words_are_masked_where_they_reveal_a_table(tmp_path, options, expected):
    ordinary = " The payroll is paid monthly, for order items with good test results."
    text = f"Flags layoff plans, from the payroll table. Joined to payroll.{ordinary}"
    costs = dbt.model("costs", description=text, columns=["order_items_count"])
    hidden = [*map(dbt.model, ("layoff_plans", "payroll", "order_items")), dbt.model("test_results", package="audit")]
    loaded = catalog.load(dbt.write(tmp_path, costs, *hidden), **options)
    assert loaded.find("costs").description == expected.replace("#", MASK) + ordinary


def test_everyday_phrases_are_not_taken_for_a_hidden_table():
    words = masker(["page", "lead", "payroll"], ["visits"], ["first_lead_source", "num_page_views"])
    ordinary = "Counts page views, each page view and the lead source. Use it to view payroll costs."
    assert words.mask(ordinary) == ordinary
    assert words.mask("See the lead table and the payroll source.") == f"See the {MASK} table and the {MASK} source."
