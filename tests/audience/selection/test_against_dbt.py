"""Seeded random selections on the demo give what `dbt ls` gives."""

import json
import random
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from catalog.audience.selection import selected_ids
from catalog.support.errors import CatalogError
from catalog.support.frozen import replace
from tests.fixtures.artifacts import read_inputs
from tests.fixtures.demo import copy_demo

OPERATORS = ("{}", "+{}", "{}+", "+{}+", "@{}", "1+{}", "{}+1", "2+{}+2", "0+{}+0", "@1+{}")
FIXED = {
    "fqn": ["*", "dim_*", "marts.*", "jewellery.marts", "marts.sales.*s", "dim_customers.v1", "dim_customers_v2",
            "lnd_?rders", "[cd]*", "*.sales", "marts.customers.dim_customers", "certified", "no_such", "Orders"],
    "tag": ["f*", "*", "no_such"],
    "source": ["*", "shop", "shop.order*", "jewellery.crm.*", "*.customers", "other.shop.orders"],
    "path": ["models", "models/marts/", "./models/landing", "models/*/sales", "models/**/finance", "models/**/*.sql",
             "**/_models.yml", "models/marts/sales/_models.yml", "seeds", "tests", "models/mart", "models/**"],
    "file": ["orders.sql", "orders", "lnd_*.sql", "_sources.yml", "countries.csv", "dim_customers_v1"],
    "package": ["this", "jewellery", "jewel*", "audit", "*"],
    "config.materialized": ["table", "view", "incremental", "ephemeral", "seed", "test"],
    "config.severity": ["warn", "WARN", "error"],
    "config.contract.enforced": ["true", "False"],
    "config.tags": ["finance", "pii"],
    "config.meta.reviewed": ["true", "false"],
    "config.meta.owner": ["Audit"],
    "config.schema": ["marts", "landing"],
    "config.enabled": ["true"],
    "resource_type": ["model", "source", "seed", "snapshot", "test", "unit_test", "analysis", "exposure", "metric",
                      "semantic_model", "saved_query", "macro"],
    "group": ["*"],
    "access": ["public", "protected", "private"],
    "version": ["latest", "old", "prerelease", "none"],
    "test_type": ["generic", "singular", "unit", "data", "schema"],
    "test_name": ["unique", "not_*", "relationships", "*"],
    **{method: ["*", "jewellery.*"] for method in ("exposure", "metric", "semantic_model", "saved_query", "unit_test")},
}  # fmt: skip
EXTRA_FILES = {
    "packages.yml": "packages: [{local: audit}]",
    "dbt_packages/audit/dbt_project.yml": "name: audit\nconfig-version: 2",
    "dbt_packages/audit/models/marts/audit_log.sql": "{{ config(meta={'reviewed': true, 'owner': 'Audit'}) }} select 1",
    "dbt_packages/audit/models/own/audit.trail.sql": "select * from {{ ref('audit_log') }}, {{ ref('orders') }}",
    "models/marts/forecast_v1.sql": "{{ config(meta={'reviewed': false}) }} select 1 as id",
    "models/marts/forecast_v2.sql": "select 1 as id",
    "models/marts/forecast_v10.sql": "select 1 as id",
    "models/marts/forecast.yml": "models: [{name: forecast, latest_version: 2, versions: [{v: 1}, {v: 2}, {v: 10}]}]",
}


def criteria_for(manifest):
    """(method, value) pairs: the fixed ones, and some of what the demo holds for each method that takes a name."""
    sections = ("nodes", "sources", "exposures", "metrics", "semantic_models", "saved_queries", "unit_tests")
    entries = [entry for section in sections for entry in manifest[section].values()]
    values = {method: set(fixed) for method, fixed in FIXED.items()}
    for entry in entries:
        kind = entry["resource_type"]
        values["tag"].update(entry.get("tags", ()), entry["config"].get("tags") or ())
        values["group"].update(filter(None, [entry.get("group")]))
        if kind == "source":
            values["source"].add(f"{entry['source_name']}.{entry['name']}")
        elif kind in values:
            values[kind].add(entry["name"])
        if kind not in ("test", "operation"):
            values["fqn"].add(entry["name"])
    return {method: sorted(found) for method, found in values.items()}


class Generator:
    def __init__(self, criteria):
        self.criteria = criteria
        self.random = random.Random(6)

    def pair(self):
        method = self.random.choice([*self.criteria, *["fqn"] * 8])
        return method, self.random.choice(self.criteria[method])

    def criterion(self):
        method, value = self.pair()
        is_implied = method == "fqn" or (method == "path" and "/" in value) or value.endswith((".sql", ".csv"))
        text = value if is_implied and self.random.random() < 0.7 else f"{method}:{value}"
        return self.random.choice(OPERATORS).format(text)

    def selection(self):
        terms = range(self.random.randint(1, 3))
        return " ".join(",".join(self.criterion() for _ in range(self.random.randint(1, 2))) for _ in terms)

    def flags(self):
        names = self.random.choice([["select"], ["select", "exclude"], ["exclude"]])
        return {name: self.selection() if name == "select" else self.criterion() for name in names}

    def definition(self, earlier, depth=0):
        shape = self.random.choice(
            ["text", "short", "full", "full", "inherit", *["union", "intersection"] * (3 - depth)]
        )
        method, value = self.pair()
        if shape == "text":
            return self.criterion()
        if shape == "short":
            return {method: value}
        if shape == "inherit" and earlier:
            return {"method": "selector", "value": self.random.choice(earlier)}
        if shape in ("union", "intersection"):
            parts = [self.definition(earlier, depth + 2) for _ in range(self.random.randint(1, 3))]
            if self.random.random() < 0.4:
                parts.insert(self.random.randint(0, 1), {"exclude": [self.definition(earlier, 3)]})
            return {shape: parts}
        options = self.random.choice([
            {}, {"parents": True}, {"children": True}, {"childrens_parents": True}, {"parents_depth": 1},
            {"parents": True, "parents_depth": 1}, {"children": True, "children_depth": 2},
            {"children": True, "children_depth": 0},
        ])  # fmt: skip
        mode = self.random.choice(["eager", "cautious", "buildable", "empty"])
        exclusion = {"exclude": [self.criterion()]} if depth == 0 and self.random.random() < 0.4 else {}
        return {"method": method, "value": value, **options, "indirect_selection": mode, **exclusion}


@pytest.fixture(scope="module")
def asked(demo, tmp_path_factory):
    project = copy_demo(tmp_path_factory.mktemp("selection") / "jewellery")
    for path, text in EXTRA_FILES.items():
        (project / path).parent.mkdir(parents=True, exist_ok=True)
        (project / path).write_text(text, encoding="utf-8")
    generator = Generator(criteria_for(json.loads((demo / "target" / "manifest.json").read_bytes())))

    selectors = yaml.safe_load((project / "selectors.yml").read_bytes())["selectors"]
    for number in range(60):
        definition = generator.definition([selector["name"] for selector in selectors[:10]])
        selectors.append({"name": f"random_{number}", "definition": definition})
    (project / "selectors.yml").write_text(yaml.safe_dump({"selectors": selectors}, sort_keys=False), encoding="utf-8")

    cases = [{"select": f"{method}:{value}"} for method, values in generator.criteria.items() for value in values]
    cases += [{"select": operator.format("order_lines")} for operator in OPERATORS]
    cases += [generator.flags() for _ in range(200)]
    cases += [{"selector": selector["name"]} for selector in selectors]
    (project / "cases.json").write_text(json.dumps(cases), encoding="utf-8")
    script = Path(__file__).with_name("ask_dbt.py")
    done = subprocess.run(
        [sys.executable, script], cwd=project, capture_output=True, text=True, timeout=300, check=False
    )
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr
    return read_inputs(project), list(zip(cases, json.loads((project / "answers.json").read_bytes()), strict=True))


def differences(catalog, answers):
    found = []
    for case, expected in answers:
        try:
            ids = selected_ids(catalog, **case)
        except CatalogError as error:
            assert "matches nothing" in str(error)
            ids = set()
        if ids != set(expected):
            found.append((case, "extra", sorted(ids - set(expected))[:3], "missing", sorted(set(expected) - ids)[:3]))
    return found


def test_selections_equal_dbt_ls(asked):
    assert differences(*asked) == []


def test_the_manifests_copy_of_the_selectors_gives_the_same(asked):
    catalog, answers = asked
    catalog = replace(catalog, projects={name: replace(p, folder="") for name, p in catalog.projects.items()})
    assert differences(catalog, [(case, ids) for case, ids in answers if "selector" in case]) == []


def test_every_method_was_tried_on_something_that_it_matches(asked):
    matched = {case.get("select", "").partition(":")[0] for case, ids in asked[1] if ids}
    assert set(FIXED) <= matched
