"""Tests that were removed, or that catch less than they did."""

import json
import re
from collections.abc import Hashable, Iterator, Mapping

from catalog.commands.diff.changes import Change, ChangeKind
from catalog.commands.diff.excerpts import Excerpts, lines_of
from catalog.commands.diff.names import quoted, quoted_list
from catalog.commands.diff.tables import Tables
from catalog.commands.diff.template import OF_THE_RUN
from catalog.commands.diff.tokens import same_template, template_keys
from catalog.model.tests import Test
from catalog.support.frozen import replace

_THRESHOLDS = ("error_if", "warn_if", "fail_calc", "limit")
_WORD = re.compile(r"\w+")


def weakened_tests(tables: Tables, excerpts: Excerpts) -> Iterator[Change]:
    """Pairs each old test with its successor. A test's id changes with its arguments and its table's name."""
    old, new = tables.old, tables.new
    successors: dict[Hashable, list[Test]] = {}
    for test in new.tests.values():
        if test.id not in old.tests:
            successors.setdefault(_purpose(test), []).append(test)
    renames = {id_: _Renames(tables, id_) for id_, diff in tables.diffs.items() if diff.shape.lost}
    unpaired = []
    for was in old.tests.values():
        if any(id_ not in new.nodes for id_ in was.table_ids):
            continue
        if was.id in new.tests:
            yield from _weakening(was, new.tests[was.id], tables, excerpts, _renamed(was, renames))
            continue
        if was.table_id in renames and renames[was.table_id].is_about_removed(was):
            continue
        followed = _renamed(was, renames)
        candidates = successors.get(_purpose(followed), [])
        twin = next((one for one in candidates if not any(_differences(followed, one))), None)
        if twin:
            candidates.remove(twin)
        else:
            unpaired.append((was, followed))
    for was, followed in unpaired:
        if candidates := successors.get(_purpose(followed), []):
            yield from _weakening(was, candidates.pop(0), tables, excerpts, followed)
        else:
            yield replace(_change("test_removed", was, tables, "was removed"), before=was.short_name)


class _Renames:
    def __init__(self, tables: Tables, id_: str) -> None:
        shape = tables.diffs[id_].shape
        self.names = {was.casefold(): now for was, now in shape.renamed.items()}
        self._removed = {name.casefold() for name in shape.removed}

    def is_about_removed(self, test: Test) -> bool:
        return any(name.casefold() in self._removed for name in test.columns)


def _renamed(test: Test, renames: Mapping[str, _Renames]) -> Test:
    """Gives a test with its renamed columns under their new names, and no other change."""
    found = [renames[id_].names for id_ in test.parents if id_ in renames and renames[id_].names]
    if not found:
        return test

    def follow(text: str) -> str:
        return _WORD.sub(lambda word: next((n[key] for n in found if (key := word[0].casefold()) in n), word[0]), text)

    return replace(
        test,
        columns=tuple(map(follow, test.columns)),
        where=follow(test.where),
        arguments=json.loads(follow(json.dumps(test.arguments, default=str, ensure_ascii=False))),
        code=test.code and replace(test.code, source=follow(test.code.source)),
    )


def _purpose(test: Test) -> Hashable:
    if test.kind != "generic":
        return template_keys(test.code.source) if test.code else (test.table_id, test.name)
    # A test of a combination that gains a column is the same test, with other arguments.
    columns = frozenset(name.casefold() for name in test.columns) if test.arguments.get("column_name") else None
    return test.table_id, test.generic_name, columns


def _differences(was: Test, now: Test) -> Iterator[tuple[str, list[str], list[str]]]:
    """Gives each way in which a test may catch less, in words, with the texts before and after."""
    if (was.severity, now.severity) == ("error", "warn") and not _is_of_run("severity", was, now):
        yield "only warns now", [], []
    if now.where and not same_template(was.where, now.where):
        earlier = [f"where {was.where}"] if was.where else []
        yield "covers other rows" if earlier else "covers only some rows", earlier, [f"where {now.where}"]
    for name in _THRESHOLDS:
        before, after = was.config.get(name), now.config.get(name)
        if before != after and after not in (None, "!= 0", "count(*)") and not _is_of_run(name, was, now):
            yield f"has another `{name}`", [_setting(was, name)], [_setting(now, name)]
    before, after = _arguments(was), _arguments(now)
    if (was.to_id, before) != (now.to_id, after) and not _is_stricter(was, now):
        yield (
            "has other fixtures" if now.kind == "unit" else "has other arguments",
            _public(was),
            _public(now),
        )
    if was.code and now.code and not same_template(was.code.source, now.code.source):
        yield "has other SQL", lines_of(was.code), lines_of(now.code)


def _is_of_run(name: str, was: Test, now: Test) -> bool:
    written = now.unrendered_config.get(name)
    if was.code and now.code and was.code.source == now.code.source and OF_THE_RUN.search(now.code.source):
        return True
    return written == was.unrendered_config.get(name) and "{" in str(written) and bool(OF_THE_RUN.search(str(written)))


def _setting(test: Test, name: str) -> str:
    return f"{name}: {test.unrendered_config.get(name, test.config.get(name, 'none'))}"


def _arguments(test: Test) -> dict[str, object]:
    """Gives the arguments without the order of a list or of keys, the layout of SQL, or how a table is named."""

    def standard(value: object) -> object:
        if isinstance(value, list):
            return sorted(str(_in_key_order(item)) for item in value)
        return template_keys(value) if isinstance(value, str) else value

    ignored = ("column_name", "to") if test.to_id else ("column_name",)
    return {key: standard(value) for key, value in test.arguments.items() if key not in ignored}


def _in_key_order(value: object) -> object:
    """dbt 2 sorts the keys of a fixture's rows, where dbt 1 keeps them as they were written."""
    if isinstance(value, Mapping):
        return sorted((str(key), _in_key_order(item)) for key, item in value.items())
    return list(map(_in_key_order, value)) if isinstance(value, list) else value


def _is_stricter(was: Test, now: Test) -> bool:
    return bool(now.accepted_values) and set(now.accepted_values) < set(was.accepted_values)


def _public(test: Test) -> list[str]:
    """Gives the arguments that a page shows."""
    own = {"values": ", ".join(test.accepted_values), "field": test.to_column, "columns": ", ".join(test.columns)}
    return [f"{key}: {value}" for key, value in {**own, **test.written_arguments}.items() if value != ""]


def _weakening(was: Test, now: Test, tables: Tables, excerpts: Excerpts, followed: Test) -> Iterator[Change]:
    found = list(_differences(followed, now)) if any(_differences(was, now)) else []
    if now.kind == "generic" and (macros := [id_ for id_ in tables.edits.macros_of(now) if id_ in tables.new.nodes]):
        sides = (tables.old, tables.new)
        before, after = (lines_of(*(side.nodes[id_].code for id_ in macros if id_ in side.nodes)) for side in sides)
        found.append(("has other SQL", before, after))
    if found:
        before_text, after_text = excerpts.texts(
            [t for one in found for t in one[1]], [t for one in found for t in one[2]]
        )
        change = _change("test_weakened", now, tables, " and ".join(one[0] for one in found))
        yield replace(change, before=before_text, after=after_text, is_sql=True)


def _change(kind: ChangeKind, test: Test, tables: Tables, what: str) -> Change:
    table = tables.new.nodes.get(test.table_id)
    names = {column.name for node in (table, tables.old.nodes.get(test.table_id)) if node for column in node.columns}
    columns = [name for name in test.columns if name in names or name.isidentifier()]
    on = f" on {quoted_list(columns)}" if columns else ""
    text = f"The {'unit test' if test.kind == 'unit' else 'test'} {quoted(test.short_name)}{on} {what}."
    id_, name = (table.id, table.title) if table else (test.id, test.name)
    return Change(kind, id_, name, text, ", ".join(columns), file=test.path)
