"""Selections that are refused, warned about, or odd."""

import contextlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from catalog.audience.masking import TextMasker
from catalog.audience.selection import cut, selected_ids
from catalog.settings.audiences import Audience, check_audience_names
from catalog.support.errors import CatalogError
from catalog.support.frozen import replace
from catalog.support.reporter import Reporter
from tests.fixtures.artifacts import data_test, model, read, source

RAW = source("orders")
BASE = model("base", parents=[RAW], folder="staging", columns=["id"])
SALES = model("sales", parents=[BASE], folder="marts", tags=["finance"])
PAY = model("pay", parents=[BASE], folder="marts", tags=["finance"])


@pytest.fixture(scope="module")
def catalog():
    return read(RAW, BASE, SALES, PAY, data_test("unique", BASE, "id"))


def names(catalog):
    return {node.name for node in catalog.nodes.values()}


@pytest.mark.parametrize(
    ("selection", "message"),
    [
        ("state:modified+", "method `state` .* not supported"),
        ("result:error", "method `result` .* not supported"),
        ("source_status:fresher", "method `source_status` .* not supported"),
        ("tags:finance", "Did you mean `tag`"),
        ("Tag:finance", "Did you mean `tag`"),
        ("config:table", "names no key"),
        ("resource_type:table", "Use one of .*model"),
        ("version:new", "Use one of latest"),
        ("source:a.b.c.d", "too many dots"),
        ("@sales+", "both `@` and a final `\\+`"),
        ("sales, pay", "comma with nothing on one side"),
        ("tag:", "names nothing"),
        ("9" * 5000 + "+sales", "not a number of steps"),
        ("model.sales", "matches nothing"),
        ("selector:nightly", "no selector named `nightly`"),
        ("sales " * 200_000, "longer than"),
    ],
    ids=lambda value: value[:20],
)
def test_a_refusal_names_its_cause(catalog, selection, message):
    with pytest.raises(CatalogError, match=message):
        selected_ids(catalog, selection)


def test_no_selection_leaves_the_catalog_as_it_is(catalog):
    assert cut(catalog, " ", "", "", Reporter()).catalog is catalog


def test_line_breaks_and_windows_paths_are_read_as_meant(catalog):
    assert selected_ids(catalog, " sales\r\n\tpay\n") == selected_ids(catalog, "models\\marts")


def test_sources_can_be_excluded_with_a_star(catalog):
    assert names(cut(catalog, "", "source:*", "", Reporter()).catalog) == {"base", "sales", "pay"}


def test_a_term_that_matches_nothing_is_a_warning(catalog):
    reporter = Reporter()
    assert names(cut(catalog, "sales salez", "pey", "", reporter).catalog) == {"sales"}
    assert [warning.split("`")[1] for warning in reporter.warnings] == ["salez", "pey"]


def test_an_audience_whose_exclusion_matches_nothing_is_refused(catalog):
    with pytest.raises(CatalogError, match="exclusion `payroll` matches nothing"):
        cut(catalog, "", "", "", Reporter(), Audience(exclude="payroll"))


def test_an_audience_cannot_see_what_the_whole_catalog_excludes(catalog):
    audience = Audience(select="+tag:finance")
    assert names(cut(catalog, "", "pay base", "", Reporter(), audience).catalog) == {"orders", "sales"}


@pytest.mark.parametrize(("select", "exclude"), [("test_type:generic", ""), ("sales", "tag:finance")])
def test_a_catalog_with_no_pages_is_refused(catalog, select, exclude):
    with pytest.raises(CatalogError, match=r"only tests|matches nothing"):
        cut(catalog, select, exclude, "", Reporter())


@pytest.mark.parametrize("audiences", [["../up"], ["a/b"], [""], ["two words"], ["-x"], ["Finance", "finance"]])
def test_an_audience_must_name_a_folder_of_its_own(audiences):
    check_audience_names(["finance", "España", "sales_de-2"])
    with pytest.raises(ValueError, match="folder"):
        check_audience_names(audiences)


def test_a_default_selector_hides_nothing_and_is_named(catalog):
    selectors = {"daily": {"name": "daily", "default": True, "definition": "sales"}}
    with_default = replace(catalog, projects={"shop": replace(catalog.projects["shop"], selectors=selectors)})
    reporter, notes = Reporter(), []
    reporter.note = notes.append
    assert cut(with_default, "", "", "", reporter).catalog is with_default
    assert "--selector daily" in notes[0]


def test_a_hidden_name_that_is_an_ordinary_word_is_masked_only_as_a_name(catalog):
    mask = TextMasker(hidden=cut(catalog, "", "pay", "", Reporter()).hidden_names).mask
    prose = "We pay. Net pay (the 'pay' line) is at https://pay.example.com, and in `sales`."
    assert mask(prose) == prose
    assert "pay" not in mask("`pay`, `pay.id`, main.pay, model.shop.pay, ref('pay'), [PAY](x)").lower()


PIECES = [*"+@,:.*?[]!-/\\ \n0²٣\0", "**", "..", "12", "tag", "path", "config", "source", "selector", "sales", "fqn"]


@settings(max_examples=600)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=10).map("".join))
def test_any_text_selects_known_ids_or_is_refused(catalog, text):
    with contextlib.suppress(CatalogError):
        assert set() < selected_ids(catalog, text) <= {*catalog.nodes, *catalog.tests}
