"""Compiles the models that read a `var` and that dbt did not compile, with the `vars` in dbt_project.yml.

Artifacts hold no `vars`, and `state:modified` does not notice them, so slim CI leaves just these models out.
"""

import json
from collections.abc import Iterator
from functools import cache

from catalog.commands.diff.project_files import own_folder, variables
from catalog.commands.diff.sides import borrowed_code
from catalog.commands.diff.template import Template
from catalog.enrich.lineage.jobs import Job
from catalog.enrich.lineage.templates import Templates
from catalog.enrich.lineage.tracer import Tracer
from catalog.model.catalog import Catalog
from catalog.model.nodes import Node
from catalog.settings.setup import Setup
from catalog.support.frozen import replace


def with_variables(old: Catalog, new: Catalog, setup: Setup) -> tuple[Catalog, Catalog]:
    with Tracer(setup.cache, setup.settings.lineage.timeout, setup.reporter, "variables.msgpack") as tracer:
        old = old.with_nodes(_compiled(old, new, tracer, is_old=True))
        return old, new.with_nodes(_compiled(new, old, tracer, is_old=False))


def _compiled(side: Catalog, other: Catalog, tracer: Tracer, is_old: bool) -> Iterator[Node]:
    templates, read = Templates(side), cache(variables)
    planned: list[tuple[Node, bool, list[Job]]] = []
    for node in side.tables():
        if not node.code or node.code.compiled or node.code.language != "sql":
            continue
        values = read(own_folder(side, node, other) if is_old else side.project_of(node).folder, node.package)
        if values is not None and (names := Template(side, node).variables) and (job := templates.job(node)):
            planned.append((node, not names.isdisjoint(values), list(_for_each_run(job, values))))
    keys = iter(tracer.run([job for *_, jobs in planned for job in jobs]))
    for node, is_in_file, jobs in planned:
        texts = [tracer.result(next(keys)).rendered for _ in jobs]
        twin = other.nodes.get(node.id)
        if not node.code or not all(texts):
            continue
        if twin and any(_is_compiled_as(side, node, sql, other, twin) for sql in texts):
            code = borrowed_code(side, node, other, twin)
            yield replace(node, code=code or replace(node.code, compiled=texts[0]))
        elif is_in_file:  # Otherwise the other side's value may have come from --vars, or from a package.
            yield replace(node, code=replace(node.code, compiled=texts[0]))


def _for_each_run(job: Job, values: dict[str, object]) -> Iterator[Job]:
    """Gives the job for a model's next run, and for the other branch of `is_incremental`."""
    assert job.template
    for is_incremental in (job.template.is_incremental, not job.template.is_incremental):
        yield for_run(job, values, is_incremental=is_incremental)


def for_run(job: Job, values: dict[str, object] | None, *, is_incremental: bool) -> Job:
    """Sets up a job of rendering. Without the project's `vars`, a model that reads one is not rendered."""
    assert job.template
    text = "" if values is None else json.dumps(values, default=str, skipkeys=True)
    return replace(job, template=replace(job.template, variables=text, is_incremental=is_incremental))


def _is_compiled_as(side: Catalog, node: Node, sql: str, other: Catalog, twin: Node) -> bool:
    ours, theirs = Template(side, node).keys_of(sql), Template(other, twin).keys_of("")
    if any(side.nodes[id_].materialized == "ephemeral" for id_ in node.parents):
        # dbt puts their CTEs first.
        ours = ours[1:] if ours[:1] == ["with"] else ours
        return theirs[-len(ours) - 1 :] in ([")", *ours], [",", *ours])
    return ours == theirs
