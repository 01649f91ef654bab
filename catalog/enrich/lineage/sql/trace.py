"""Traces one model: parses its SQL, follows it, and reports in terms of real columns."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import replace

from sqlglot import exp
from sqlglot.errors import ParseError, TokenError
from sqlglot.tokenizer_core import Token

from catalog.enrich.lineage.jobs import EDGE_FORMS, Job, Trace
from catalog.enrich.lineage.sql.generated import is_generated
from catalog.enrich.lineage.sql.literals import Secrets
from catalog.enrich.lineage.sql.queries import query
from catalog.enrich.lineage.sql.rules import rules_for
from catalog.enrich.lineage.sql.scope import Context, Scope
from catalog.enrich.lineage.sql.tables import FILE_PREFIX, Tables
from catalog.enrich.lineage.sql.text import Writer, inputs_first, parts_and_rows
from catalog.enrich.lineage.sql.tokens import prepared
from catalog.enrich.lineage.sql.twins import Twins
from catalog.enrich.lineage.sql.values import (
    GAPS,
    OUTSIDE,
    ROWS,
    SELF,
    UNKNOWN_NAME,
    UNKNOWN_TABLE,
    UNSUPPORTED,
    Guess,
    Ref,
    Relation,
    Value,
    marker,
)
from catalog.model.columns import ColumnFinder, unquote
from catalog.model.joins import Join
from catalog.model.lineage import Origin
from catalog.support import frozen
from catalog.support.wording import listed

_FORM = {("shape" if shapes_rows else kind): at for at, (kind, shapes_rows) in enumerate(EDGE_FORMS)}
_UNLISTED = "#unlisted"
_MOST_NAMES = 5

# Its warnings quote the compiled SQL, secrets included.
logging.getLogger("sqlglot").setLevel(logging.CRITICAL)


def trace(job: Job) -> Trace:
    """Traces one model's SQL. A failure is returned as its result, and not raised."""
    try:
        return _trace(job)
    except ParseError as error:
        line = error.errors[0].get("line") if error.errors else None
        where = f" (line {line} of the compiled SQL)" if line else ""
        return Trace(f"Its SQL cannot be parsed as {job.dialect or 'standard SQL'}{where}.")
    except TokenError:
        return Trace(f"Its SQL cannot be parsed as {job.dialect or 'standard SQL'} (a quote or comment is left open).")
    except RecursionError:
        return Trace("Its SQL is nested too deeply to be parsed.")
    except MemoryError:  # It may be the machine's fault, so it must not become a result that is cached.
        raise
    except Exception as error:
        return Trace(f"Its SQL made the parser fail ({type(error).__name__}).")


def _trace(job: Job) -> Trace:
    sql = with_files_named(job)
    tokens = rules_for(job.dialect).dialect.tokenize(sql)
    relation, context = follow(read_as := job, tree := parsed(job, sql, tokens))
    outputs = _outputs(job, relation)
    if context.tables.reads_itself and not job.this.is_exact and relation.is_whole:
        # Its own table has the columns that it makes, which only the first reading has shown.
        known = frozen.replace(job, this=frozen.replace(job.this, columns=tuple(outputs), is_exact=True))
        again, its_context = follow(known, tree)
        if its_context.flaws <= context.flaws:
            relation, context, outputs, read_as = again, its_context, _outputs(job, again), known
    clauses = [v for v in inputs_first([*relation.values, relation.rows], parts_and_rows) if v.use]
    markers = {ref for value in (*outputs.values(), *clauses) for ref in value.refs if ref[0][0] == "#"}
    if relation.rest and not job.this.is_exact:
        markers |= {ref for ref in relation.rest.refs if ref[0] in (*GAPS, OUTSIDE)} or {(_UNLISTED, "")}
    unmade = [name for name in job.this.columns if name not in outputs and name not in job.dbt_columns]
    if unmade and not relation.is_exact:
        markers |= {(UNKNOWN_NAME, name) for name in unmade}
    is_short = len(outputs) < len(relation.columns)
    if is_short and not job.this.is_exact:
        markers.add((_UNLISTED, ""))
    edges = _edges(job, outputs, clauses, context.mentioned)
    made = {name: value for name, value in outputs.items() if value.node or value.parts or not value.copies}
    secrets = Secrets(job, sql, tokens, outputs)
    unlisted = _unlisted(job, context.mentioned.union(*(value.copies for value in outputs.values())))
    markers |= {(UNKNOWN_NAME, name) for _, name in unlisted}
    made |= {name: marker(UNKNOWN_NAME) for name, value in outputs.items() if unlisted and value.refs & unlisted}
    texts = _expressions(read_as, sql, tokens, tree, secrets, made, context.twins)
    markers = {(kind, secrets.in_name(detail) if kind == UNKNOWN_NAME else detail) for kind, detail in markers}
    formulas = [
        (name, _origin(value), texts.get(name, ""))
        for name, value in made.items()
        if value.derived or not value.copies or _has_cast(value)
    ]
    return Trace(
        columns=tuple(outputs),
        is_exact=relation.is_exact and not is_short,
        is_open=relation.rest is not None,
        edges=edges,
        formulas=(*formulas, *((name, "stale" if relation.is_exact else "unknown", "") for name in unmade)),
        gaps=tuple(_gaps(markers)),
        carried=_carried(outputs) if any(kind == SELF for kind, _ in markers) else (),
        own_filters=_own_filters(clauses) if context.tables.reads_itself else (),
        direct_tables=tuple(sorted(context.tables.direct)),
        reads_outside=any(kind == OUTSIDE for kind, _ in markers),
        lacks_columns=any(kind in (UNKNOWN_NAME, UNKNOWN_TABLE, _UNLISTED) for kind, _ in markers),
        seen=tuple(sorted((id_, name) for id_, name in unlisted if secrets.in_name(name) == name)),
        joins=known_joins(job, context.joins),
    )


def known_joins(job: Job, joins: set[Join]) -> tuple[Join, ...]:
    """Keeps the joins whose columns the parents are known to have."""
    columns = {table.id: table.columns for table in job.parents}
    ends = ((join, ((join.from_id, join.from_columns), (join.to_id, join.to_columns))) for join in sorted(joins))
    return tuple(
        join for join, both in ends if all(name in columns.get(id_, ()) for id_, names in both for name in names)
    )


def _unlisted(job: Job, refs: set[Ref]) -> set[Ref]:
    """Picks the columns that their parents do not list yet."""
    listed = {table.id: set(table.columns) for table in job.parents if not table.is_exact}
    return {(id_, name) for id_, name in refs if id_ in listed and name not in listed[id_]}


def with_files_named(job: Job) -> str:
    sql = job.sql.removeprefix("\ufeff")
    for number, table in sorted(enumerate(job.parents), key=lambda item: -len(item[1].written_as)):
        if table.written_as:
            sql = sql.replace(table.written_as, f" {FILE_PREFIX}{number} ")
    return sql


def parsed(job: Job, sql: str, tokens: list[Token]) -> exp.Expr:
    rules = rules_for(job.dialect)
    statements = rules.dialect.parser().parse(prepared(tokens, rules), sql)
    queries = [s for s in statements if isinstance(s, exp.Query | exp.Values | exp.Pivot)]
    if not queries:
        raise ParseError("No query")
    return queries[-1]


def follow(
    job: Job, tree: exp.Expr, for_fingerprints: bool = False, twins: frozenset[int] = frozenset()
) -> tuple[Relation, Context]:
    rules = rules_for(job.dialect)

    def read(named_stale: frozenset[str]) -> tuple[Relation, Context]:
        context = Context(rules, Tables(job, tree, named_stale), query, for_fingerprints, twins=Twins(twins))
        return query(tree, Scope(context)), context

    relation, context = read(frozenset())
    stale = frozenset(name.casefold() for table in job.parents for name in table.stale)
    named_stale = stale.intersection(flaw.name.casefold() for flaw in context.flaws)
    return read(named_stale) if named_stale else (relation, context)


def _outputs(job: Job, relation: Relation) -> dict[str, Value]:
    """The query's columns, under the names that the node already has for them."""
    listed = [name for name in job.this.columns if name not in job.dbt_columns]
    finder = ColumnFinder(job.this.columns)
    spelt = {name for name, _ in relation.columns}
    found = [finder.find(name) for name, _ in relation.columns]
    claimed = set(found)
    is_aligned = job.this.is_exact and len(listed) == len(found) and not relation.rest
    outputs: dict[str, Value] = {}
    for at, ((name, value), known) in enumerate(zip(relation.columns, found, strict=True)):
        if known and (known == name or known not in spelt) and known not in outputs:
            outputs[str(known)] = value
        elif not isinstance(name, Guess):
            outputs.setdefault(name, value)
        elif is_aligned and listed[at] not in claimed:
            outputs[listed[at]] = value
        elif name and not job.this.is_exact:
            outputs.setdefault(str(name), value)
    has_unnamed = any(isinstance(name, Guess) for name in spelt) and len(outputs) < len(found)
    if relation.rest or (relation.owner and not has_unnamed):
        # A listed name may be that of a column to which the SQL gives none.
        source = replace(relation, owner=None) if has_unnamed else relation
        outputs |= {name: more for name in listed if name not in outputs and (more := source.unlisted(name))}
    elif has_unnamed:
        unnamed = marker(UNSUPPORTED, "a column without a name")
        outputs |= {name: unnamed for name in listed if name not in outputs}
    return outputs


def _edges(job: Job, outputs: dict[str, Value], clauses: Sequence[Value], mentioned: set[Ref]) -> tuple[int, ...]:
    found: set[tuple[Ref, int, int]] = set()
    for at, (name, value) in enumerate(outputs.items()):
        found.update((ref, at, _FORM["derived"]) for ref in value.derived)
        for ref in value.copies - value.derived:
            found.add((ref, at, _FORM["copy" if unquote(ref[1]).casefold() == name.casefold() else "rename"]))
    deciding = {
        (ref, -1, _FORM[value.use]) for value in clauses if value.use and value.use != "shape" for ref in value.refs
    }
    shaping = {ref for value in clauses if value.use == "shape" for ref in value.refs} - {e[0] for e in deciding}
    found |= deciding | {(ref, -1, _FORM["shape"]) for ref in shaping}
    found |= {(ref, -1, _FORM["mention"]) for ref in mentioned - {edge[0] for edge in found}}
    parents = {table.id: at for at, table in enumerate(job.parents)}
    positions = [dict(zip(table.columns, range(len(table.columns)), strict=True)) for table in job.parents]
    edges = sorted(
        (to if to >= 0 else len(outputs), parents[id_], positions[parents[id_]][column], to, form)
        for (id_, column), to, form in found
        if id_ in parents and column in positions[parents[id_]]
    )
    return tuple(number for edge in edges for number in edge[1:])


def _expressions(
    job: Job, sql: str, tokens: list[Token], tree: exp.Expr, secrets: Secrets, values: dict[str, Value], twins: Twins
) -> dict[str, str]:
    """Writes out each column's expression.

    The text comes from a second reading where a literal must be masked, or a table is joined to itself.
    """
    if not values:
        return {}
    try:
        if (is_masked := secrets.mask_literals()) or twins.found:
            tree = parsed(job, sql, tokens) if is_masked else tree
            again = _outputs(job, follow(job, tree, twins=frozenset(twins.found))[0])
            values = {name: again[name] for name in values if name in again}
        texts = Writer(rules_for(job.dialect)).expressions(list(values.values()), job.parents)
    except Exception:  # The edges are right even where sqlglot cannot write an expression back.
        return {}
    return {name: secrets.in_expression(text) for name, text in zip(values, texts, strict=True) if text != "…"}


def _carried(outputs: dict[str, Value]) -> tuple[tuple[str, str], ...]:
    pairs = ((own, name) for name, value in outputs.items() for kind, own in value.refs if kind == SELF)
    return tuple(sorted((own, name) for own, name in pairs if own and own != name))


def _own_filters(clauses: Sequence[Value]) -> tuple[str, ...]:
    refs = (ref for value in clauses if value.use in ("filter", "join") for ref in value.refs)
    return tuple(sorted({own for kind, own in refs if kind == SELF and own}))


def _has_cast(value: Value) -> bool:
    return any(
        part.node or part.form[1] != " UNION " for part in inputs_first([value], lambda v: v.parts) if part.parts
    )


def _origin(value: Value) -> Origin:
    kinds = {kind for kind, _ in value.refs}
    if kinds & GAPS:
        return "unknown"
    if OUTSIDE in kinds:
        return "outside"
    if kinds - {ROWS, SELF}:
        return "columns"
    if kinds:
        return "self" if SELF in kinds else "rows"
    return "generated" if is_generated(value) else "constant"


def _gaps(markers: set[Ref]) -> Iterable[str]:
    def named(kind: str) -> str:
        details = sorted(detail for marker_kind, detail in markers if marker_kind == kind)
        return listed([detail if kind == UNSUPPORTED else f"`{detail}`" for detail in details], _MOST_NAMES)

    if tables := named(UNKNOWN_TABLE):
        yield f"The columns of a parent are unknown: {tables}."
    if names := named(UNKNOWN_NAME):
        yield f"No parent is known to have these columns: {names}."
    if (_UNLISTED, "") in markers:
        yield "Only the warehouse knows the names of some of its columns."
    if syntax := named(UNSUPPORTED):
        yield f"Its SQL has something that cannot be followed: {syntax}."
