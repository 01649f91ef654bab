"""Finds the columns that an incremental model reads from its own table, through `{{ this }}`.

A first build skips that branch, so a pull request's CI passes and production fails on a later run.
"""

import re

from catalog.commands.diff.columns import missing
from catalog.commands.diff.shapes import sql_of
from catalog.commands.diff.tables import TableDiff, Tables
from catalog.commands.diff.template import Template
from catalog.enrich.lineage.comparison import as_table
from catalog.model.nodes import Node
from catalog.support.lexer import has_jinja, template_pieces, without_comments

_SELECT_FROM_THIS = re.compile(
    r"\bselect\b((?:(?!\bselect\b).)*?)\bfrom\s*\{\{-?\s*this\s*-?\}\}(\s+(?:as\s+)?\w+)??\s*(?=\)|where\b|\{%|\Z)",
    re.DOTALL | re.IGNORECASE,
)


def lost_but_read(tables: Tables, diff: TableDiff) -> set[str]:
    """Gives those of a model's lost columns that its next incremental run still reads."""
    old, new = diff.old, diff.new
    if not (old and diff.shape.lost and new.materialized == "incremental"):
        return set()
    own = [*tables.after.of(new.id).columns, *diff.shape.lost]
    read = {*selected_from_this(tables, new)}
    read |= tables.new_reader.own_columns_read(new, sql_of(new), tables.after.parents(new), own)
    # The new side may be compiled without the branch. If that is unedited, production's SQL shows what it reads.
    if Template(tables.old, old).incremental_branches == Template(tables.new, new).incremental_branches:
        read |= tables.old_reader.own_columns_read(old, sql_of(old), tables.before.parents(old), own)
    return set(diff.shape.lost).difference(missing(diff.shape.lost, read))


def newly_lacking(tables: Tables, diff: TableDiff) -> list[str]:
    """Lists what an edit makes a model select from its own table, which has never had it."""
    node = diff.new
    if node.materialized != "incremental" or not diff.is_rewritten or (table := tables.after.of(node.id)).is_open:
        return []
    before = [*selected_from_this(tables, diff.old), *tables.before.of(node.id).columns] if diff.old else []
    return missing(selected_from_this(tables, node), [*table.columns, *before])


def selected_from_this(tables: Tables, node: Node) -> list[str]:
    """Lists the names in each plain `select … from {{ this }}` of a model's source, whether or not it was compiled."""
    source = without_comments(template_pieces(node.code.source), " ") if node.code else ""
    reader, nothing = tables.new_reader, as_table(node, ())
    names = (
        name
        for selected, alias in _SELECT_FROM_THIS.findall(source)
        if not has_jinja(selected)
        for name in reader.missing_from_query(nothing, node, selected, alias)
    )
    return list(dict.fromkeys(names))
