"""What a name means at one place in a query."""

from collections import ChainMap
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from sqlglot import exp

from catalog.enrich.lineage.flaws import Flaw
from catalog.enrich.lineage.sql.rules import BUILT_IN_NAMES, DATE_PARTS, Rules
from catalog.enrich.lineage.sql.syntax import is_built_in, may_be_unit
from catalog.enrich.lineage.sql.tables import Tables
from catalog.enrich.lineage.sql.twins import Twins
from catalog.enrich.lineage.sql.values import (
    UNKNOWN_NAME,
    Named,
    Owner,
    Ref,
    Relation,
    Value,
    derive,
    for_name,
    marker,
    member,
    one_of,
    sole_owner,
)
from catalog.model.joins import Join

_OF_SEQUENCE = ("nextval", "currval")


@dataclass
class Context:
    """What all scopes of one model share."""

    rules: Rules
    tables: Tables
    query: Callable[[exp.Expr, "Scope"], Relation]
    for_fingerprints: bool = False
    """Also record what only a comparison needs, such as the side of a join that a column comes from."""
    mentioned: set[Ref] = field(default_factory=set)
    """The upstream columns that the SQL names anywhere, whether or not they reach the output."""
    starred: list[Value] = field(default_factory=list)
    """The columns that each `*` stands for, whether or not anything uses them."""
    piped: "list[Source]" = field(default_factory=list)
    """The tables of the step of a pipe that was read last."""
    twins: Twins = field(default_factory=Twins)
    flaws: set[Flaw] = field(default_factory=set)
    """The mistakes in the query, such as a column that no table has."""
    joins: set[Join] = field(default_factory=set)


@dataclass
class Source:
    """One item of a FROM clause."""

    name: str
    relation: Relation
    place: tuple[str, ...] = ()
    """Its database and schema, as far as the SQL gives them."""
    element: Value | None = None
    """For a table function: what its bare alias means."""
    may_have_fields: bool = False
    """The element's type is unknown, so a name that nothing else explains is one of its fields."""
    number: int = 0
    """Its position among all of the model's FROM items."""

    def fit(self, qualifier: Sequence[str]) -> int:
        """Counts the parts of `database.schema.table` that agree with its own name. None do if any differs."""
        pairs = list(zip(reversed(qualifier), reversed((*self.place, self.name)), strict=False))
        is_too_long = len(qualifier) > 1 and not self.place
        return len(pairs) if not is_too_long and all(a == b or not a or not b for a, b in pairs) and self.name else 0


@dataclass
class Scope:
    context: Context
    ctes: ChainMap[str, Callable[[], Relation]] = field(default_factory=ChainMap)
    outer: "Scope | None" = None
    sources: list[Source] = field(default_factory=list)
    piped: list[Source] = field(default_factory=list)
    """Tables from earlier steps of a pipe, which only their own names reach."""
    star: list[Named] = field(default_factory=list)
    merged: dict[str, Value] = field(default_factory=dict)
    """Names that hide the sources' columns: USING keys, and a lambda's parameters."""
    aliases: dict[str, Value] = field(default_factory=dict)
    quoted_aliases: dict[str, Value] = field(default_factory=dict)
    """By exact name, where quotes make `"id"` another name than `id`."""
    later_aliases: dict[str, Callable[[], Value]] = field(default_factory=dict)
    formulas: dict[str, exp.Expr] = field(default_factory=dict)
    """ClickHouse's `with x + 1 as name`, which each query under it evaluates over its own sources."""
    windows: dict[str, exp.Window] = field(default_factory=dict)
    shapers: list[Value] = field(default_factory=list)
    """Arrays that the select list turns into rows."""
    prefers_alias: bool = False
    is_past_where: bool = False
    """From GROUP BY on, a name may be an alias in any dialect."""

    def inner(self) -> "Scope":
        prefers_alias = self.context.rules.global_aliases
        return Scope(self.context, self.ctes, self, formulas=self.formulas, prefers_alias=prefers_alias)

    def snapshot(self) -> "Scope":
        return replace(self, sources=list(self.sources), merged=dict(self.merged))

    def source(self, *qualifier: str) -> Source | None:
        return next((source for scope in self._chain() for source in scope._named(qualifier)), None)

    @property
    def order(self) -> Sequence[Value]:
        """The keys that its rows arrive sorted by."""
        return self.sources[0].relation.order if len(self.sources) == 1 else ()

    def resolve(self, parts: Sequence[exp.Expr]) -> Value:
        if value := self.find(parts):
            return value
        name = parts[-1].name
        if self._is_built_in(parts) or name.casefold() in _OF_SEQUENCE or "$" in name:
            is_sorted = name.casefold() == "rownum" and self.order
            return derive(self.order, "ROWNUM BY (", after=")") if is_sorted else Value(form=(name, "", ""))
        self.context.flaws.add(Flaw("missing", name))
        return marker(UNKNOWN_NAME, name, name)

    def find(self, parts: Sequence[exp.Expr]) -> Value | None:
        """What a dotted name means, looking outwards. Whatever it is made of counts as mentioned."""
        scope: Scope | None = self
        value = None
        may_learn = True
        while scope and not (value := scope._find_here(parts, may_learn)):
            may_learn &= scope.is_whole and not any(source.may_have_fields for source in scope.sources)
            # A table with an incomplete list of columns may well have this one, which would hide an outer one.
            may_be_here = len(parts) == 1 and not all(source.relation.is_exact for source in scope.sources)
            scope = None if may_be_here else scope.outer
        value = value or self._find_loosely(parts)
        if value:
            self.context.mentioned.update(value.copies, value.derived)
        return value

    def column(self, name: str) -> Value | None:
        """A known column of this query's own sources."""
        folded = name.casefold()
        if value := self.merged.get(folded):
            return value
        for source in self.sources:
            if value := source.relation.by_name.get(name):
                return value
        for source in self.sources:
            if value := source.relation.by_folded_name.get(folded):
                return value
        return None

    def rest(self) -> Value | None:
        """Gives the value of a column that none of the sources is known to have."""
        return one_of([source.relation.rest for source in self.sources])

    def owner(self) -> Owner | None:
        """Gives the parent to which an unknown column must belong, if only one can have it."""
        if any(source.may_have_fields for source in self.sources):
            return None
        return sole_owner(source.relation for source in self.sources)

    def everything(self) -> Relation:
        is_exact = all(source.relation.is_exact for source in self.sources)
        return Relation(self.star, rest=self.rest(), is_exact=is_exact, owner=self.owner())

    @property
    def is_whole(self) -> bool:
        """All columns of its sources are known."""
        return all(source.relation.is_whole for source in self.sources)

    def _is_built_in(self, parts: Sequence[exp.Expr]) -> bool:
        """Tells a word of the language from a missing column that is named like one, such as `month`."""
        name, rules = parts[0], self.context.rules
        folded = name.name.casefold()
        if folded in DATE_PARTS:
            return len(parts) == 1 and (is_built_in(name, rules) or (self.is_whole and may_be_unit(name)))
        is_ordinary_word = folded in ("user", "level", *rules.plain_names)
        return is_built_in(name, rules) or (self.is_whole and folded in BUILT_IN_NAMES and not is_ordinary_word)

    def _named(self, qualifier: Sequence[str]) -> list[Source]:
        """Lists its own sources that a qualifier may mean, the best first."""
        folded = [part.casefold() for part in qualifier]
        sources = [source for source in (*self.sources, *self.piped) if source.name == folded[-1]]
        if len(folded) == 1:
            return sources
        return sorted((source for source in sources if source.fit(folded)), key=lambda source: -source.fit(folded))

    def _chain(self) -> Iterator["Scope"]:
        scope: Scope | None = self
        while scope:
            yield scope
            scope = scope.outer

    def _find_here(self, parts: Sequence[exp.Expr], may_learn: bool) -> Value | None:
        if len(parts) > 1 and (value := self._find_qualified(parts)):
            return value
        rules = self.context.rules
        name = rules.name(parts[0])
        folded = name.casefold()
        value = self._alias(folded) if self.prefers_alias else None
        if name in self.quoted_aliases and not any(name in source.relation.by_name for source in self.sources):
            value = self.quoted_aliases[name]
        if self.context.for_fingerprints and not value and len(parts) == 1 and self._is_ambiguous(name):
            self.context.flaws.add(Flaw("ambiguous", name))
        value = value or self.column(name) or (self._alias(folded) if rules.lateral_aliases else None)
        if value:
            return _members(value, parts[1:]) if len(parts) > 1 else value
        if len(parts) > 1 and parts[-1].name.casefold() in _OF_SEQUENCE:
            return None
        if may_learn and (value := self._find_unlisted(parts)):
            return value
        if len(parts) == 1:
            for source in self._named([folded]):
                if source.element or not source.relation.rest:
                    return source.element or source.relation.as_struct()
        elif self.source(name):
            return None
        if folded in self.aliases or not any(s.relation.rest and not s.element for s in self.sources):
            return None
        rest = self.rest()
        return _members(_named(rest, name), parts[1:]) if rest and not self._is_built_in(parts) else None

    def _find_unlisted(self, parts: Sequence[exp.Expr]) -> Value | None:
        """A column that a parent does not list, where the name can mean nothing else."""
        rules = self.context.rules
        name = rules.name(parts[0])
        folded = name.casefold()
        if not (owner := self.owner()) or is_built_in(parts[0], rules):
            return None
        if folded in self.aliases and (self.is_past_where or not rules.hides_aliases):
            return None
        tables = parts[:-1] or (parts if rules.has_row_values else ())
        if any(self.source(part.name) for part in tables) or (len(parts) == 1 and self._is_element(folded)):
            return None
        for scope in self.outer._chain() if self.outer else ():
            may_be_alias = rules.lateral_aliases and folded in scope.aliases
            if may_be_alias or scope.column(name) or not scope.is_whole or scope._is_element(folded):
                return None
        value = owner.column(name)
        return value and _members(value, parts[1:])

    def _is_element(self, folded: str) -> bool:
        return any(source.may_have_fields or (source.element and source.name == folded) for source in self.sources)

    def _is_ambiguous(self, name: str) -> bool:
        holders = sum(source.relation.find(name) is not None for source in self.sources if not source.element)
        return holders > 1 and name.casefold() not in self.merged and name.casefold() not in self.aliases

    def _find_qualified(self, parts: Sequence[exp.Expr]) -> Value | None:
        """`table.column`, `schema.table.column` or `database.schema.table.column`, each with any fields after it."""
        for at in range(1, min(len(parts), 4)):
            for source in self._named([part.name for part in parts[:at]]):
                name = self.context.rules.name(parts[at])
                value = source.relation.find(name)
                if not value and source.element:
                    value = member(source.element, parts[at].name)
                elif not value and source.relation.owner and not _is_pseudo_column(parts[at], self.context.rules):
                    value = source.relation.owner.column(name)
                if not value and source.relation.rest:
                    value = _named(source.relation.rest, name)
                if value:
                    return _members(value, parts[at + 1 :])
        return None

    def _find_loosely(self, parts: Sequence[exp.Expr]) -> Value | None:
        """An alias where the dialect has no rule for one, or a field of an element whose type is unknown."""
        folded = parts[0].name.casefold()
        may_be_column = self.context.rules.hides_aliases and not self.is_past_where and not self.is_whole
        if not may_be_column and (value := self.aliases.get(folded)):
            return _members(value, parts[1:])
        if folded in BUILT_IN_NAMES or (len(parts) > 1 and self.source(folded)):
            return None
        for scope in self._chain():
            elements = [s.element for s in scope.sources if s.element and (s.may_have_fields or s.relation.rest)]
            if len(elements) == 1 and all(source.relation.is_exact for source in scope.sources):
                return _members(elements[0], parts)
            if elements:
                break
        return None

    def _alias(self, folded: str) -> Value | None:
        # Taking it out first lets `x + 1 as x` see the column, not itself.
        if folded not in self.aliases and (evaluate := self.later_aliases.pop(folded, None)):
            self.aliases[folded] = evaluate()
        return self.aliases.get(folded)


def _is_pseudo_column(name: exp.Expr, rules: Rules) -> bool:
    return name.name.casefold() not in (*DATE_PARTS, "user", "level") and is_built_in(name, rules)


def _members(value: Value, path: Sequence[exp.Expr]) -> Value:
    for part in path:
        value = member(value, part.name)
    return value


def _named(rest: Value, name: str) -> Value:
    rest = for_name(rest, name)
    return rest if rest.node else Value(rest.copies, rest.derived, form=(name, "", ""), rows=rest)
