"""The last stage before any output: what is private goes, and credentials are masked in what stays."""

from collections.abc import Mapping
from typing import TypeVar, cast

from catalog.audience.redact.hooks import without_hooks
from catalog.audience.redact.masker import Masker
from catalog.audience.redact.sql import data_test_without_sql, node_without_sql
from catalog.model.catalog import Catalog
from catalog.model.nodes import Code, Node
from catalog.model.tests import Test
from catalog.support.frozen import replace
from catalog.support.reporter import Reporter

T = TypeVar("T")


def make_publishable(catalog: Catalog, sql: bool, compiled_sql: bool, reporter: Reporter) -> Catalog:
    masker = Masker(project.folder for project in catalog.projects.values())

    def masked(value: T, where: str) -> T:
        before = masker.found
        result = masker.mask(value)
        if masker.found > before:
            reporter.warn(
                f"{where} holds what looks like a credential, which is masked in the catalog. "
                "If it is one, change it, and have dbt read it with env_var()."
            )
        return result

    def place(one: Node | Test) -> str:
        return f"{one.id} ({one.path})" if one.path else one.id

    nodes = {id_: masked(_node(node, sql, compiled_sql), place(node)) for id_, node in catalog.nodes.items()}
    tests = {
        id_: masked(_test(test, nodes.get(test.table_id), sql, compiled_sql), place(test))
        for id_, test in catalog.tests.items()
    }
    projects = {
        name: masked(replace(project, invocations=(), target="", selectors={}, folder=""), f"The overview of {name}")
        for name, project in catalog.projects.items()
    }
    reconciliation = masked(catalog.reconciliation, "The inventory")
    return replace(
        catalog, projects=projects, nodes=nodes, tests=tests, macro_sources={}, reconciliation=reconciliation
    )


def _node(node: Node, sql: bool, compiled_sql: bool) -> Node:
    meta = _as_written(node.meta, node.unrendered_config.get("meta"))
    node = replace(node, meta=meta, config={}, unrendered_config={}, checksum="")
    return replace(node, code=_code(node.code, compiled_sql)) if sql else node_without_sql(node)


def _as_written(value: T, written: object) -> T:
    """dbt fills `env_var` into `meta`. Where the manifest still has the call, that is shown in place of its value."""
    if isinstance(value, Mapping) and isinstance(written, Mapping):
        return cast(T, {key: _as_written(item, written.get(key)) for key, item in value.items()})
    return cast(T, written) if "env_var" in str(written) else value


def _test(test: Test, table: Node | None, sql: bool, compiled_sql: bool) -> Test:
    test = replace(test, config={}, unrendered_config={}, arguments={})
    return replace(test, code=_code(test.code, compiled_sql)) if sql else data_test_without_sql(test, table)


def _code(code: Code | None, compiled_sql: bool) -> Code | None:
    if code is None or not (code.source or compiled_sql):
        return None
    return Code(without_hooks(code.source), code.language, without_hooks(code.compiled) if compiled_sql else "")
