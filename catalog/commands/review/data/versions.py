"""Each table's old and new SQL, made to differ only where the pull request made them differ.

Production and CI compile different branches, schemas and times into the same model. Where those cannot be told from the
edit, the table is not compared.
"""

from collections import Counter
from collections.abc import Iterator
from functools import cache

from catalog.commands.diff.edits import SEED_OPTIONS, WRITING_OPTIONS, Edit, Edits
from catalog.commands.diff.names import quoted
from catalog.commands.diff.run_noise import LITERAL, without_run_noise
from catalog.commands.diff.template import QUERIES_WAREHOUSE, Template, spelt_out
from catalog.commands.diff.tokens import sql_tokens
from catalog.commands.review.data.compiled import SLOT, standalone, with_slots, without_branches
from catalog.commands.review.data.sides import Sides
from catalog.enrich.lineage.planner import cte_names
from catalog.model.catalog import Catalog
from catalog.model.nodes import Node
from catalog.support.frozen import Frozen, replace


class Versions(Frozen, frozen=True):
    was: str = ""
    now: str = ""
    """Queries, with a slot for each table that they read. Both are empty if the table cannot be computed."""
    is_edited: bool = False
    doubt: str = ""
    """Why the queries do not show all that can differ, as a clause about `it`."""
    is_limited_in_ci: bool = False
    """dbt may have built it from fewer rows than these queries read."""


class SqlVersions:
    """`of(id)` gives a table's `Versions`."""

    def __init__(self, sides: Sides) -> None:
        self._sides = sides
        self._old, self._new = sides.old_as_read, sides.new_as_read
        self._edits = Edits(self._old, self._new)
        self._loaded_anew = {change.id for change in sides.review.changes if change.kind == "rows_changed"}
        renames = (change for change in sides.review.changes if change.kind == "column_renamed")
        self._renames = {(change.before.lower(), change.after.lower()) for change in renames}
        self.of = cache(self._versions)

    def _versions(self, id_: str) -> Versions:
        old, new = self._old.nodes.get(id_), self._new.nodes.get(id_)
        if not old or not new:
            return self._only_version(old, new)
        edit = self._edits.of(old, new)
        if not new.is_derived:
            return self._loaded(old, new, edit)
        doubt = next(self._doubts(old, new, edit), "")
        if reason := _why_no_query(old) or _why_no_query(new):
            return Versions(is_edited=bool(edit.touches_code or doubt or self._differs(old, new)), doubt=reason)
        found = self._queries(old, new, edit)
        if any(id_ in SLOT.findall(sql) for sql in (found.was, found.now)):
            found = Versions(is_edited=found.is_edited, doubt="it reads its own earlier rows")
        return replace(found, is_edited=found.is_edited or bool(doubt), doubt=found.doubt or doubt)

    def _only_version(self, old: Node | None, new: Node | None) -> Versions:
        """Gives the SQL of a table that was added or removed."""
        node, side = (new, self._new) if new else (old, self._old)
        if not node or not node.is_derived:
            return Versions(is_edited=bool(node and node.traits.is_file))
        if _why_no_query(node) or not (sql := self._compiled(side, node)):
            return Versions(is_edited=True, doubt=_why_no_query(node) or "dbt did not compile it")
        template = Template(side, node)
        sql = self._slotted(without_branches(template, sql, only_incremental=not new)[0], node)
        if node.id in SLOT.findall(sql):
            return Versions(is_edited=True, doubt="it reads its own earlier rows")
        return Versions(sql, sql, is_edited=True, is_limited_in_ci=_has_target_branches(template))

    def _loaded(self, old: Node, new: Node, edit: Edit) -> Versions:
        """Gives the two tables of an edited seed, or of a source that names another table now."""
        is_seed = new.traits.is_file
        is_edited = new.id in self._loaded_anew
        if is_seed:
            is_edited |= edit.source or not SEED_OPTIONS.isdisjoint(edit.options)
        else:
            is_edited |= self._edits.is_surely_repointed(old, new)
        if not is_edited or not old.relation or not new.relation:
            return Versions()
        if is_seed and (new.id not in self._sides.built or old.relation.quoted == new.relation.quoted):
            return Versions(is_edited=True, doubt="dbt did not load the edited seed into a table of its own")
        return Versions(f"select * from {old.relation.quoted}", f"select * from {new.relation.quoted}", is_edited=True)

    def _doubts(self, old: Node, new: Node, edit: Edit) -> Iterator[str]:
        options = sorted(WRITING_OPTIONS.intersection(edit.options))
        if options := [name for name in options if not self._is_renamed(old.config.get(name), new.config.get(name))]:
            yield f"its {quoted(options[0])} changed, which affects the table but not the query that is compared"
        if new.has_contract and any(
            was.name == now.name and was.declared_type and was.declared_type != now.declared_type
            for was in old.columns
            for now in new.columns
        ):
            yield "its contract gives a column another type, which affects the table but not the query that is compared"
        if edit.touches_code and self._has_other_branches(old, new):
            yield "it was edited in a branch that only some runs take, such as `is_incremental()`"

    def _is_renamed(self, was: object, now: object) -> bool:
        return (str(was).lower(), str(now).lower()) in self._renames

    def _has_other_branches(self, old: Node, new: Node) -> bool:
        was, now = ([*one.branches, *one.choices] for one in (Template(self._old, old), Template(self._new, new)))
        return len(was) != len(now) or any(
            a != b and (a, b) not in self._renames for a, b in zip(was, now, strict=True)
        )

    def _differs(self, old: Node, new: Node) -> bool:
        return new.id in self._loaded_anew or set(old.parents) != set(new.parents)

    def _queries(self, old: Node, new: Node, edit: Edit) -> Versions:
        was, now = self._compiled(self._old, old), self._compiled(self._new, new)
        is_rewritten = edit.touches_code or set(old.parents) != set(new.parents)
        if not (was and now) and (is_rewritten or not (was or now)):
            reason = "the baseline has no compiled SQL for it" if now else "dbt did not compile it"
            return Versions(is_edited=is_rewritten, doubt=reason)
        before, after = Template(self._old, old), Template(self._new, new)
        is_limited = _has_target_branches(after)
        as_in_production = self._slotted(was, old)
        if as_in_production == self._slotted(now, new) and not after.branches:
            return Versions(as_in_production, as_in_production)
        # What production's target wrote stays, since the data that matters is production's.
        was, was_whole = without_branches(before, was, only_incremental=True) if was else ("", True)
        now, now_whole = without_branches(after, now) if now else ("", True)
        # A `var`, an option or a query's result can change its SQL without any edit to the model.
        takes_input = after.reads_variables or bool(edit.options) or self._asks_about_an_edit(after, new)
        if was and now and (is_rewritten or takes_input):
            found = self._reconciled(old, was, new, now, is_whole=was_whole and now_whole)
            if found.was or is_rewritten or (after.reads_variables and new.id in self._sides.touched):
                return replace(found, is_limited_in_ci=is_limited)
        choices = (as_in_production, self._slotted(was, old), self._slotted(now, new))[
            bool(after.incremental_branches) :
        ]
        sql = next((one for one in choices if one and new.id not in SLOT.findall(one)), choices[-1] or choices[0])
        return Versions(sql, sql, is_limited_in_ci=is_limited)

    def _asks_about_an_edit(self, template: Template, node: Node) -> bool:
        """Tells whether its Jinja queries the warehouse, and a table upstream of it was edited."""
        asks = any(map(QUERIES_WAREHOUSE.search, template.keys))
        return asks and any(self.of(id_).is_edited for id_ in self._new.graph.declared.upstream(node.parents))

    def _reconciled(self, old: Node, was: str, new: Node, now: str, *, is_whole: bool) -> Versions:
        before, after = Template(self._old, _compiled_as(old, was)), Template(self._new, _compiled_as(new, now))
        # An incremental branch that could not be taken out has to give way to CI's full build.
        keeps_old = not (before.incremental_branches and not without_branches(before, was)[1])
        quiet_was, quiet_now = without_run_noise(before, after, keeps_old=keeps_old) or (was, now)
        was_keys, now_keys = before.keys_of(quiet_was), after.keys_of(quiet_now)
        if _has_noise(before, was_keys, after, now_keys, is_whole=is_whole):
            return Versions(
                is_edited=True, doubt="its SQL differs from run to run, and that cannot be separated from the edit"
            )
        is_of_ci = not is_whole and _has_target_branches(after) and was_keys != before.keys_of(was)
        was, now = self._slotted(quiet_was, old), self._slotted(quiet_now, new)
        is_edited = [token.key for token in sql_tokens(was)] != [token.key for token in sql_tokens(now)]
        doubt = (
            "its SQL depends on the target, and production's version of it is not known"
            if is_of_ci and is_edited
            else ""
        )
        return Versions(was, now, is_edited, doubt)

    def _compiled(self, side: Catalog, node: Node) -> str:
        sql = self._sides.full_builds.get(node.id, "") if side is self._new else ""
        sql = sql or (node.code.compiled if node.code else "")
        if not sql:
            traced = (self._sides.new if side is self._new else self._sides.old).nodes.get(node.id)
            sql = traced.lineage.rendered_sql if traced and traced.lineage else ""
        return standalone(sql)

    def _slotted(self, sql: str, node: Node) -> str:
        """Finds each parent under either side's name for it, since dbt defers some to production."""
        ids: dict[str, str] = {}
        in_production: dict[str, str] = {}
        for id_ in (node.id, *node.parents):
            for one in filter(None, (self._new.nodes.get(id_), self._old.nodes.get(id_))):
                if one.materialized == "ephemeral":
                    ids |= dict.fromkeys(cte_names(one), id_)
                elif one.is_table and one.relation and one.relation.quoted:
                    ids[one.relation.quoted] = id_
                    in_production[id_] = one.relation.quoted
        # Two sources can swap places, or come to name one table. Then the name means what it does on the node's side.
        own = self._new if self._new.nodes.get(node.id) is node else self._old
        parents = (own.nodes[id_] for id_ in node.parents)
        ids |= {
            one.relation.quoted: one.id for one in parents if one.is_loaded and one.relation and one.relation.quoted
        }
        return with_slots(sql, ids, in_production)


def _why_no_query(node: Node) -> str:
    if node.code and node.code.language != "sql":
        return "it is a Python model"
    return "it is a snapshot, whose rows depend on its history" if node.materialized == "snapshot" else ""


def _has_target_branches(template: Template) -> bool:
    return template.branches != template.incremental_branches or bool(template.choices)


def _compiled_as(node: Node, sql: str) -> Node:
    return replace(node, code=replace(node.code, compiled=sql)) if node.code else node


def _has_noise(before: Template, was: list[str], after: Template, now: list[str], *, is_whole: bool) -> bool:
    """Tells whether the two queries differ by something that the run can have written, and the edit did not."""
    if not (before.depends_on_run or after.depends_on_run):
        return False
    old_source, new_source = Counter(spelt_out(before.keys)), Counter(spelt_out(after.keys))
    added = Counter(now) - Counter(was) - (new_source - old_source)
    removed = Counter(was) - Counter(now) - (old_source - new_source)
    of_branches = set() if is_whole else before.branch_vocabulary() | after.branch_vocabulary()
    may_be_a_value = not after.reads_variables and not any(map(QUERIES_WAREHOUSE.search, after.keys))
    return any(
        (key in of_branches and (key.isalnum() or bool(LITERAL.fullmatch(key))))
        or (may_be_a_value and bool(LITERAL.fullmatch(key)) and key not in old_source and key not in new_source)
        for key in (*added, *removed)
    )
