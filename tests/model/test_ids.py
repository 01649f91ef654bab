"""Ids are cut and renamed by their annotations, and every field that holds one has such an annotation."""

import re
from collections.abc import Mapping
from contextlib import chdir
from typing import get_args

import msgspec
import pytest

from catalog import pipeline
from catalog.audience.fields import fields_of, structs_in
from catalog.audience.redact import make_publishable
from catalog.audience.selection import cut
from catalog.cli.common import start
from catalog.model.catalog import Catalog, Project
from catalog.model.columns import Column, ColumnRef
from catalog.model.details import Details
from catalog.model.health import Health
from catalog.model.ids import holds_ids, with_ids_renamed, with_only_ids
from catalog.model.lineage import Lineage
from catalog.model.nodes import Node
from catalog.model.privacy import Id, Key, OptionalId, Private, Public, rule_of
from catalog.model.tests import Test as DataTest
from catalog.read.combine import combine
from catalog.settings.flags import Flags
from catalog.settings.setup import Setup
from catalog.settings.warehouse import WarehouseSettings
from catalog.support.frozen import Frozen, replace
from catalog.support.reporter import Reporter

ADVICE = "Write `Id` or `OptionalId` in place of `str`: see catalog/model/privacy.py"


class Join(Frozen, frozen=True):
    other: Public[ColumnRef]
    count: Public[int] = 0


class Reader(Frozen, frozen=True):
    table_id: Id
    through: Public[tuple[Join, ...]] = ()


class LaterNode(Node, frozen=True):
    """Has ids in every shape, of which `audience/` and `read/combine/` know nothing."""

    successor_id: OptionalId = ""
    similar: Key[tuple[Id, ...]] = ()
    queries_with: Key[Mapping[Id, int]] = {}
    by_column: Key[dict[str, tuple[Id, ...]]] = {}
    pairs: Key[tuple[tuple[Id, int], ...]] = ()
    joins: Public[tuple[Join, ...]] = ()
    commonest_join: Public[Join | None] = None
    readers: Public[tuple[Reader, ...]] = ()


def holding(*ids, first=None):
    """A node with these ids in each field that holds several, and with `first` in each that holds one."""
    joins = tuple(Join(ColumnRef(id_, "id")) for id_ in ids)
    return LaterNode(
        "model.shop.orders", "model", "orders", "shop", "shop", fqn=("shop", "orders"), successor_id=first or "",
        similar=ids, queries_with=dict.fromkeys(ids, 7), by_column={"id": ids}, pairs=tuple((id_, 7) for id_ in ids),
        joins=joins, commonest_join=first and Join(ColumnRef(first, "id")),
        readers=tuple(Reader(id_, joins) for id_ in ids),
    )  # fmt: skip


def model(name, package="shop", project="shop"):
    return Node(f"model.{package}.{name}", "model", name, package, project, fqn=(package, name))


def catalog_of(*nodes, project="shop"):
    return Catalog({project: Project(project, project)}, {node.id: node for node in nodes})


def test_a_new_field_loses_the_ids_that_an_audience_does_not_see():
    shown, hidden = model("customers"), model("payroll")
    whole = catalog_of(holding(hidden.id, shown.id, "model.shop.deleted", first=hidden.id), shown, hidden)
    published = make_publishable(cut(whole, "", "payroll", "", Reporter()).catalog, True, False, Reporter())
    assert published.nodes["model.shop.orders"] == holding(shown.id)


def test_a_new_field_gets_the_ids_of_the_combined_catalog():
    own, installed = model("customers"), model("dates", "utils")
    shop = catalog_of(holding(installed.id, own.id, first=installed.id), own, installed)
    other = catalog_of(model("ledger", "finance", "finance"), project="finance")
    combined = combine([shop, other], Reporter(), WarehouseSettings())
    assert "shop:model.utils.dates" in combined.nodes
    assert combined.nodes["model.shop.orders"] == holding(
        "shop:model.utils.dates", own.id, first="shop:model.utils.dates"
    )


def test_a_new_field_follows_a_test_whose_id_held_a_hidden_name():
    test = DataTest("test.shop.matches_payroll", "matches_payroll", "singular", "shop", "shop", "model.shop.orders")
    test = replace(test, parents=(test.table_id,), fqn=("shop", test.name))
    whole = catalog_of(holding(test.id), model("payroll")).with_tests([test])
    visible = cut(whole, "", "payroll", "", Reporter()).catalog
    assert visible.nodes["model.shop.orders"].similar == tuple(visible.tests) == ("test.shop.matches_‹hidden›",)


def test_ids_that_become_one_are_listed_once():
    assert with_ids_renamed(holding("stub", "a", "b"), {"stub": "b"}).similar == ("b", "a")


def test_what_does_not_change_is_not_copied():
    node = holding("a", "b", first="a")
    assert with_ids_renamed(node, {"c": "d"}) is node
    assert with_only_ids(node, {id_: id_.upper().lower() for id_ in (node.id, "a", "b")}) is node


def test_a_shape_in_which_ids_cannot_be_found_is_refused():
    class Unclear(Frozen, frozen=True):
        target: Key[Id | int]

    with pytest.raises(TypeError, match="Hold them in a tuple"):
        with_only_ids(Unclear("a"), {})


def test_an_id_can_be_private():
    assert (rule_of(Id).privacy, rule_of(Private[Id]).privacy, holds_ids(Private[Id])) == ("public", "private", True)


@pytest.mark.parametrize("struct", [Catalog, Project, Node, Column, Health, Lineage, *get_args(Details)])
def test_a_visible_thing_is_never_removed_for_naming_a_hidden_one(struct):
    fatal = [field.name for field in msgspec.structs.fields(struct) if field.type == Id and field.name != "id"]
    assert fatal == [], "An audience would lose the whole struct with this id. Use `OptionalId`."


def structs_from(struct):
    return {struct}.union(*(structs_from(inner) for field in fields_of(struct) for inner in structs_in(field)))


def test_every_field_that_is_named_like_an_id_is_classed_as_one():
    unclassed = {
        f"{struct.__name__}.{field.name}"
        for struct in structs_from(Catalog)
        for field in msgspec.structs.fields(struct)
        if re.search(r"(^|_)ids?$", field.name) and not holds_ids(field.type)
    }
    # That one is the id of a run.
    assert unclassed == {"Invocation.id"}, ADVICE


def texts_in(value, field=""):
    """Each text at any depth, keys included, with the name of the field that holds it."""
    if isinstance(value, str):
        yield field, value
    elif isinstance(value, msgspec.Struct):
        for name in value.__struct_fields__:
            yield from texts_in(getattr(value, name), f"{type(value).__name__}.{name}")
    elif isinstance(value, Mapping | tuple | list | set | frozenset):
        for item in value.items() if isinstance(value, Mapping) else value:
            yield from texts_in(item, field)


def fields_with_unclassed_ids(catalog):
    """Renames every id by the annotations, and finds those that are left."""
    ids = {*catalog.nodes, *catalog.tests, *catalog.macro_sources}
    renamed = with_ids_renamed(catalog, {id_: f"renamed {number}" for number, id_ in enumerate(ids)})
    return {field for field, text in texts_in(renamed) if text in ids}


def test_an_id_in_a_field_of_another_class_is_found():
    class Careless(Node, frozen=True):
        joined: Key[Mapping[str, int]] = {}
        half_classed: Key[tuple[tuple[Id, str], ...]] = ()

    id_ = "model.shop.orders"
    node = Careless(id_, "model", "orders", joined={id_: 1}, half_classed=((id_, id_),))
    assert fields_with_unclassed_ids(catalog_of(node)) == {"Careless.joined", "Careless.half_classed"}


def test_with_every_feature_on_no_id_reaches_a_field_of_another_class(everything):
    with chdir(everything.root):
        catalog = pipeline.load(start(None, Flags(), False))
    assert catalog.history.results and catalog.reconciliation.findings and catalog.collections
    assert fields_with_unclassed_ids(catalog) == set(), ADVICE


def test_in_the_demo_no_id_reaches_a_field_of_another_class(demo):
    setup = Setup(replace(Setup().settings, inputs=(str(demo),)))
    assert fields_with_unclassed_ids(pipeline.load(setup)) == set(), ADVICE
