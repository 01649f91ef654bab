import contextlib

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from catalog.audience.selection import cut, selected_ids
from catalog.support.errors import CatalogError
from catalog.support.frozen import replace
from catalog.support.reporter import Reporter
from tests.fixtures.artifacts import model, read

SALES, PAY = "model.shop.sales", "model.shop.pay"
FILE = "selectors:\n  - name: money\n    default: true\n    definition:\n      method: tag\n      value: économie\n"


@pytest.fixture(scope="module")
def with_file(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sélecteurs et plus")
    rendered = {"money": {"name": "money", "definition": {"method": "fqn", "value": "pay"}}}
    catalog = read(model("sales", tags=["économie"]), model("pay"), selectors=rendered)

    def make(content):
        (folder / "selectors.yml").write_bytes(content if isinstance(content, bytes) else content.encode())
        return replace(catalog, projects={"shop": replace(catalog.projects["shop"], folder=str(folder))})

    return make


def defining(definition):
    return f"selectors:\n- name: money\n  definition: {definition}\n"


@pytest.mark.parametrize(
    "content",
    [
        FILE,
        FILE.replace("\n", "\r\n").encode("utf-8-sig"),
        FILE.encode("utf-16"),
        f"---\n{FILE}  -\n  - name: ci\n    definition: state:modified\n",
        defining("{union: [null, sales]}"),
    ],
)
def test_the_file_wins_over_the_manifest_however_it_was_saved(with_file, content):
    assert selected_ids(with_file(content), selector="money") == {SALES}


def test_jinja_is_taken_from_the_manifests_rendered_copy(with_file):
    assert selected_ids(with_file(defining("\"tag:{{ var('team') }}\"")), selector="money") == {PAY}


def test_a_default_selector_does_not_narrow_the_catalog(with_file):
    assert set(cut(with_file(FILE), "", "", "", Reporter()).catalog.nodes) == {SALES, PAY}


def test_a_selector_combines_with_the_flags_and_works_as_a_method(with_file):
    catalog = with_file(defining("'*'"))
    assert selected_ids(catalog, exclude="pay", selector="money") == {SALES}
    assert selected_ids(catalog, "selector:mon*,pay") == {PAY}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("selectors: [", r"selectors\.yml cannot be read"),
        (FILE.encode("cp1252"), r"selectors\.yml cannot be read"),
        ("selectors: 3", "no list of selectors"),
        ("", "no selector named `money`"),
        (FILE.replace("money", "Money"), "Choose from Money"),
        (defining("state:modified"), "method `state`"),
        (defining("{method: tag}"), "selects nothing"),
        (defining("{method: tag, value: [a, b]}"), "where one value belongs"),
        (defining("{union: sales}"), "needs a list under `union`"),
        (defining("{union: [sales], exclude: [pay]}"), "`exclude` beside `union`"),
        (defining("{method: selector, value: money}"), "includes itself"),
        (defining("'selector:money'"), "includes itself"),
        (defining("&loop {union: [*loop]}"), "includes itself"),
        (defining("[" * 2000 + "]" * 2000), "nested too deeply"),
    ],
    ids=lambda value: str(value)[-25:],
)
def test_a_bad_file_is_refused_with_its_cause(with_file, content, message):
    with pytest.raises(CatalogError, match=message):
        selected_ids(with_file(content), selector="money")


def test_aliases_that_double_at_each_level_are_not_unfolded(with_file):
    definition = "sales"
    for _ in range(45):
        definition = {"union": [definition, definition]}
    content = yaml.safe_dump({"selectors": [{"name": "money", "definition": definition}]})
    assert selected_ids(with_file(content), selector="money") == {SALES}


KEYS = st.sampled_from(["method", "value", "union", "intersection", "exclude", "parents", "parents_depth", "tag", 1])
VALUES = st.sampled_from([None, True, -1, 1.5, "", "tag", "fqn", "selector", "money", "sales", "+", "{{ x }}"])
TREES = st.recursive(VALUES, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner), max_leaves=10)


@settings(max_examples=250)
@given(TREES)
def test_any_definition_selects_known_ids_or_is_refused(with_file, definition):
    content = yaml.safe_dump({"selectors": [{"name": "money", "definition": definition}]}, sort_keys=False)
    with contextlib.suppress(CatalogError):
        assert set() < selected_ids(with_file(content), selector="money") <= {SALES, PAY}
