"""Finds the tables, columns and joins that a query from the warehouse's history reads, anywhere in it."""

from collections.abc import Iterator
from itertools import groupby

from sqlglot import exp
from sqlglot.tokenizer_core import Token, TokenType

from catalog.enrich.lineage.jobs import Job, Reading, Table
from catalog.enrich.lineage.sql.queries import query
from catalog.enrich.lineage.sql.rules import Rules, rules_for
from catalog.enrich.lineage.sql.scope import Context, Scope
from catalog.enrich.lineage.sql.tables import Tables, path_of
from catalog.enrich.lineage.sql.text import inputs_first, parts_and_rows
from catalog.enrich.lineage.sql.tokens import prepared
from catalog.enrich.lineage.sql.trace import known_joins
from catalog.enrich.lineage.sql.values import UNSUPPORTED, Relation

_READ_NOTHING = """abort alter analyse analyze begin cancel checkpoint close comment commit deallocate desc describe
discard drop end explain fetch get grant list listen lock ls move notify optimize put refresh reindex release remove
reset revoke rollback savepoint set show start truncate undoing unlisten use vacuum"""
_NOISE = frozenset(_READ_NOTHING.split())
_WRAPPERS = ("declare", "prepare", "export")
_QUERY_STARTS = (TokenType.SELECT, TokenType.WITH)
_WRITES = (exp.Create, exp.Insert, exp.Update, exp.Delete, exp.Merge)


class _CatalogTables(Tables):
    """Matches a name to a table of the catalog only if it can mean no other, such as a developer's copy."""

    def __init__(self, job: Job) -> None:
        super().__init__(job, exp.Null())
        self.read: set[str] = set()
        self.doubtful: set[str] = set()
        self.others: set[str] = set()
        self.met: set[int] = set()

    def fitting(self, node: exp.Table) -> list[Table]:
        wanted = [
            (part or default).casefold() for part, default in zip(path_of(node), self._job.this.path, strict=True)
        ]
        named = self._by_name.get(wanted[2], ())
        return [t for t in named if all(not a or not b or a == b for a, b in zip(wanted, t.path, strict=True)) and t.id]

    def find(self, node: exp.Table) -> Relation | None:
        self.met.add(id(node))
        fits = self.fitting(node)
        (self.read if len(fits) == 1 else self.doubtful).update(table.id for table in fits)
        if not fits and (name := path_of(node)[2]):
            self.others.add(name.casefold())
        return self._relation(fits[0]) if len(fits) == 1 else None


def read(job: Job) -> Reading:
    """`job.this.path` has the session's database and schema. No error leaves it, as errors quote the query."""
    try:
        return _read(job)
    except MemoryError:
        raise
    except Exception:
        return Reading.failed(job)


def _read(job: Job) -> Reading:
    rules, tables = rules_for(job.dialect), _CatalogTables(job)
    context = Context(rules, tables, query)
    needed = context.mentioned
    for statement in _statements(job.sql, rules):
        for tree in _queries(statement):
            relation = query(tree, Scope(context))
            values = inputs_first([*relation.values, relation.rows, *filter(None, [relation.rest])], parts_and_rows)
            if any(kind == UNSUPPORTED for value in values for kind, _ in value.refs):
                tables.doubtful |= tables.read
            if _matches_columns_by_position(statement):
                needed.update(
                    ref for value in inputs_first(list(relation.values), parts_and_rows) for ref in value.refs
                )
        for node in _other_tables(statement, tables.met):
            tables.find(node)
            tables.doubtful.update(table.id for table in tables.fitting(node))
    found, behind_stars = [], {ref for value in context.starred for ref in value.refs}
    for table in (table for table in job.parents if table.id in tables.read):
        named = tuple(name for name in table.columns if (table.id, name) in needed)
        starred = tuple(name for name in table.columns if (table.id, name) in behind_stars and name not in named)
        found.append((table.id, named, starred))
    doubtful, others = tuple(sorted(tables.doubtful)), tuple(sorted(tables.others))
    return Reading(tuple(found), known_joins(job, context.joins), doubtful, not doubtful, others)


def _matches_columns_by_position(statement: exp.Expr) -> bool:
    """An `insert` or a `union` fails, or shifts its values, when the `*` in it stands for one column fewer."""
    return any(not node.args.get("by_name") for node in statement.find_all(exp.Insert, exp.SetOperation))


def _statements(sql: str, rules: Rules) -> Iterator[exp.Expr]:
    tokens = rules.dialect.tokenize(sql)
    for is_separator, group in groupby(tokens, lambda token: token.token_type == TokenType.SEMICOLON):
        own = list(group)
        word = own[0].text.lower().partition(" ")[0]
        if is_separator or word in _NOISE:
            continue
        if (inner := _wrapped(word, own, sql, rules)) is not None:
            yield from _statements(inner, rules)
        else:
            yield from filter(None, rules.dialect.parser().parse(prepared(own, rules), sql))


def _wrapped(word: str, tokens: list[Token], sql: str, rules: Rules) -> str | None:
    """Gives the query inside a statement that the parser does not read, such as a cursor's. None for any other."""
    # After some words, the tokenizer takes all the rest as one string.
    is_one_string = len(tokens) == 2 and tokens[1].token_type == TokenType.STRING
    rest = tokens[1].text if is_one_string else sql[tokens[0].end + 1 : tokens[-1].end + 1]
    if word == "table":
        return f"select * from {rest}"
    if word not in (*_WRAPPERS, "copy", "unload", "create"):
        return None
    inner = rules.dialect.tokenize(rest)
    types = [token.token_type for token in inner]
    if word == "unload":
        return inner[types.index(TokenType.STRING)].text
    start = next((at for at, type_ in enumerate(types) if type_ in _QUERY_STARTS and _opens_query(inner, at)), None)
    if start is not None:
        while start and types[start - 1] == TokenType.L_PAREN and word != "copy":
            start -= 1
        return rest[inner[start].start : _end_of_query(inner, start)]
    words = [token.text.lower() for token in inner]
    if word == "copy" and words[0] == "into" and rest[inner[1].start] in "@'" and "from" in words:
        return f"select * from {_name_at(rest, inner, words.index('from') + 1)}"  # Snowflake's, to a stage.
    if word == "copy" and "to" in words and "from" not in words[: words.index("to")]:
        name, _, columns = rest[: inner[words.index("to")].start].partition("(")
        return f"select {columns.rpartition(')')[0] or '*'} from {name}"
    return ""


def _opens_query(tokens: list[Token], at: int) -> bool:
    """`with` also starts options, as in `cursor with hold` and `create table t with (…)`."""
    return tokens[at].token_type == TokenType.SELECT or (at > 0 and tokens[at - 1].text.lower() in ("as", "for", "("))


def _end_of_query(tokens: list[Token], start: int) -> int:
    depth = 0
    for at in range(start, len(tokens)):
        token = tokens[at]
        depth += (token.token_type == TokenType.L_PAREN) - (token.token_type == TokenType.R_PAREN)
        ending = " ".join(one.text.lower() for one in tokens[at : at + 3])
        if depth < 0 or ending in ("with data", "with no data", "with no schema", "for read only"):
            return token.start
    return tokens[-1].end + 1


def _name_at(sql: str, tokens: list[Token], start: int) -> str:
    end = start
    while end + 2 < len(tokens) and tokens[end + 1].token_type == TokenType.DOT:
        end += 2
    return sql[tokens[start].start : tokens[end].end + 1]


def _queries(statement: exp.Expr) -> Iterator[exp.Expr]:
    if isinstance(statement, exp.Query | exp.Values | exp.Pivot):
        yield statement
    elif isinstance(statement, exp.Insert) and isinstance(source := statement.expression, exp.Query):
        if with_ := statement.args.get("with_"):
            source.set("with_", with_.pop())
        yield source
    elif isinstance(statement, exp.Command) and statement.name.lower() in ("call", "execute"):
        return  # What a procedure runs is in the history by itself, where the warehouse records it.
    elif not isinstance(statement, _WRITES):
        raise ValueError("It is no statement that is known")


def _other_tables(statement: exp.Expr, met: set[int]) -> Iterator[exp.Table]:
    """Gives the tables that a statement reads outside any query that was traced, as in `merge … using`."""
    ctes = {cte.alias.casefold() for cte in statement.find_all(exp.CTE)}
    target = statement.this if isinstance(statement, _WRITES) else None
    target = target.this if isinstance(target, exp.Schema) else target
    for node in statement.find_all(exp.Table):
        is_written = node is target or isinstance(node.parent, exp.Into | exp.Lock)
        if id(node) not in met and not is_written and (node.db or node.name.casefold() not in ctes):
            yield node
