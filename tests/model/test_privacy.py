import msgspec

from catalog.audience.fields import fields_of, structs_in
from catalog.audience.redact import make_publishable
from catalog.model.catalog import Catalog, PublishedCatalog
from catalog.model.columns import Column
from catalog.model.nodes import Node
from catalog.model.privacy import Data, Prose, Public, Sql, rule_of
from catalog.support.reporter import Reporter


def unclassified(struct):
    """In it, and in every struct that can be published through it."""
    found = {f"{struct.__name__}.{field.name}" for field in msgspec.structs.fields(struct) if not rule_of(field.type)}
    published = (field for field in fields_of(struct) if field.rule.privacy != "private")
    return found.union(*(unclassified(inner) for field in published for inner in structs_in(field)))


class LaterColumn(Column, frozen=True):
    forgotten: str = ""
    note: Prose[str] = ""
    default: Sql[str] = ""
    commonest: Data[tuple[str, ...]] = ()


class LaterNode(Node, frozen=True):
    columns: Public[tuple[LaterColumn, ...]] = ()


def test_every_field_is_classified():
    assert unclassified(Catalog) == set(), "Wrap each type in one of those in catalog/model/privacy.py"
    assert unclassified(LaterNode) == {"LaterColumn.forgotten"}


def published_column(*, sql):
    column = LaterColumn("id", forgotten="secret", note="password=Xk29!fj3k", default="1 + 1", commonest=("Ada",))
    catalog = Catalog({}, {"n": Node("n", "model", "n", columns=(column,))})
    published = make_publishable(catalog, sql, compiled_sql=True, reporter=Reporter())
    assert isinstance(published, PublishedCatalog)
    return published.nodes["n"].columns[0]


def test_a_new_field_follows_its_class_and_is_private_without_one():
    assert published_column(sql=True) == LaterColumn("id", note="password=****", default="1 + 1")
    assert published_column(sql=False) == LaterColumn("id", note="password=****")
