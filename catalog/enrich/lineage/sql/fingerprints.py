"""Reads one query for a comparison: fingerprints of what it does, and its parts in words."""

import hashlib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

from sqlglot import exp

from catalog.enrich.lineage.flaws import Flaw
from catalog.enrich.lineage.jobs import EPHEMERAL_PREFIX, Job
from catalog.enrich.lineage.query_logic import Logic, Wording
from catalog.enrich.lineage.sql.grouping import grouping_flaws
from catalog.enrich.lineage.sql.literals import Secrets
from catalog.enrich.lineage.sql.rules import Rules, rules_for
from catalog.enrich.lineage.sql.text import Writer, inputs_first, parts_and_rows
from catalog.enrich.lineage.sql.tokens import prepared
from catalog.enrich.lineage.sql.trace import follow, parsed, with_files_named
from catalog.enrich.lineage.sql.values import OUTSIDE, UNKNOWN_TABLE, UNSUPPORTED, Ref, Relation, Value

_CLAUSES = (exp.Join, exp.Where, exp.Group, exp.Having, exp.Qualify, exp.Distinct, exp.Limit, exp.Offset, exp.From)


def logic(job: Job, same_as: Mapping[Ref, Ref]) -> Logic | None:
    with suppress(Exception):
        rules, sql = rules_for(job.dialect), with_files_named(job)
        tree = parsed(job, sql, rules.dialect.tokenize(sql))
        ungrouped = set(grouping_flaws(tree))
        relation, context = follow(job, tree, for_fingerprints=True)
        outputs = _outputs(relation)
        values = [*outputs.values(), relation.rows, relation.rest or Value()]
        reached = list(inputs_first(values, parts_and_rows))
        casts = {name: cast.to.sql(rules.dialect) for name, value in outputs.items() if (cast := _last_cast(value))}
        counts = Counter(name for name, _ in relation.columns if name)
        flaws = context.flaws | ungrouped | {Flaw("repeated", name) for name, count in counts.items() if count > 1}
        # A `*` over unknown columns may well have the name that it excludes.
        is_open = relation.rest is not None or any(parent.is_open for parent in job.parents)
        unsure = sorted(flaw for flaw in flaws if is_open and flaw.kind == "unmatched")
        digests = _digests(reached, rules, same_as)
        *columns, rows, rest = (digests[value] for value in values)
        return Logic(
            columns=dict(zip(outputs, columns, strict=True)),
            rows=rows,
            rest=f"{rest} {unsure}" if relation.rest else "",
            is_whole=not any(kind == UNSUPPORTED for value in reached for kind, _ in value.refs),
            flaws=frozenset(flaws.difference(unsure)),
            names=frozenset(context.mentioned),
            casts=casts,
        )
    return None


def wording(job: Job) -> Wording:
    with suppress(Exception):
        rules, sql = rules_for(job.dialect), with_files_named(job)
        tokens = rules.dialect.tokenize(sql)
        secrets = Secrets(job, sql, tokens, _outputs(follow(job, parsed(job, sql, tokens))[0]))
        secrets.mask_literals()
        trees = filter(None, rules.dialect.parser().parse(prepared(tokens, rules), sql))
        clauses = [secrets.in_expression(text) for tree in trees for text in _clauses(tree, rules)]
        outputs = _outputs(follow(job, parsed(job, sql, tokens))[0])
        texts = map(secrets.in_expression, Writer(rules).expressions(list(outputs.values()), job.parents))
        return Wording(dict(zip(outputs, texts, strict=True)), tuple(clauses))
    return Wording()


def _outputs(relation: Relation) -> dict[str, Value]:
    outputs: dict[str, Value] = {}
    for at, (name, value) in enumerate(relation.columns, 1):
        outputs.setdefault(str(name) or f"column {at}", value)
    return outputs


def _last_cast(value: Value) -> exp.Cast | None:
    while not value.node and value.copies and len(value.parts) == 1:
        value = value.parts[0]
    return value.node if isinstance(value.node, exp.Cast) else None


def _digests(values: Sequence[Value], rules: Rules, same_as: Mapping[Ref, Ref]) -> dict[Value, str]:
    def earlier(id_: str) -> str:
        return same_as.get((id_, ""), (id_, ""))[0]

    writer = Writer(rules)
    digests: dict[Value, str] = {}
    for value in values:
        parts = [digests[part] for part in value.parts]
        if value.node:
            text = writer.filled(value, [f"_{part}" for part in parts])
        elif parts:
            text = repr((value.form, parts))
        elif value.copies:
            refs = (same_as.get(ref, (earlier(ref[0]), ref[1])) for ref in value.copies)
            text = repr(sorted((id_, name.casefold()) for id_, name in refs))
        else:
            tables = sorted(earlier(name) for kind, name in value.derived if kind in (UNKNOWN_TABLE, OUTSIDE))
            text = repr((earlier(value.form[0]).casefold(), tables))
        text += digests[value.rows] if value.rows else ""
        digests[value] = hashlib.sha256(text.encode(errors="replace")).hexdigest()[:24]
    return digests


def _clauses(tree: exp.Expr, rules: Rules) -> Iterator[str]:
    for table in tree.find_all(exp.Table):
        # The schema is the run's own, and may come from the environment.
        table.set("db", None)
        table.set("catalog", None)
    for node in tree.dfs(prune=lambda one: isinstance(one, exp.CTE) and one.alias.startswith(EPHEMERAL_PREFIX)):
        if isinstance(node, exp.SetOperation):
            yield f"{node.key.upper()}{'' if node.args.get('distinct') else ' ALL'}"
        elif isinstance(node.parent, exp.Query) and not isinstance(node.this, exp.Subquery):
            is_deciding = isinstance(node, exp.Order) and node.parent.args.get("limit")
            if is_deciding or isinstance(node, _CLAUSES):
                yield node.sql(rules.dialect, comments=False).strip().replace(EPHEMERAL_PREFIX, "")
