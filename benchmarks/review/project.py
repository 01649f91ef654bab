"""A small dbt project on DuckDB, held as data so that edits can be made to any part of it."""

import json
from dataclasses import dataclass, field
from typing import Any

RAW_DATA = """
create schema raw; create schema archive;
create table raw.shop as select i::int as id, (i % 4 + 1)::int as buyer, (i * 37 % 200 + 20)::decimal(12, 2) as amount,
    (i % 5 + 1)::decimal(12, 2) as discount, ['paid', 'open', 'lost'][i % 3 + 1] as status,
    date '2026-01-01' + i::int as day from range(1, 13) as t(i);
create table raw.web as select * replace (id + 100 as id, (amount + 7)::decimal(12, 2) as amount) from raw.shop;
create table raw.people as select i::int as id, 'person ' || i as name, (i % 2 + 1)::int as region,
    ['gold', 'plain'][i % 2 + 1] as tier from range(1, 6) as t(i);
create table archive.shop as from raw.shop where id < 7;
create table archive.web as from raw.web;
create table archive.people as select * exclude (tier) from raw.people;
"""

_ORDERS = {
    "order_id": "id", "customer_id": "buyer", "amount": "cast(amount as decimal(12, 2))", "discount": "discount",
    "status": "status", "ordered_on": "day",
}  # fmt: skip
_CUSTOMERS = {"customer_id": "id", "full_name": "name", "region_id": "region"}


@dataclass
class Model:
    columns: dict[str, str]
    """Each name with its expression. A name that starts with `*` stands for several, and is not written."""
    tables: str
    conditions: list[str] = field(default_factory=list)
    tail: str = ""
    config: dict[str, str] = field(default_factory=dict)
    """Each option with its value in Jinja."""
    head: str = ""

    def sql(self) -> str:
        options = ", ".join(f"{name}={value}" for name, value in self.config.items())
        items = (sql if name[0] == "*" or sql == name else f"{sql} as {name}" for name, sql in self.columns.items())
        lines = [
            f"{{{{ config({options}) }}}}" if options else "",
            self.head,
            "select\n    " + ",\n    ".join(items),
            f"from {self.tables}",
            f"where {' and '.join(self.conditions)}" if self.conditions else "",
            self.tail,
        ]
        return "".join(f"{line}\n" for line in lines if line)


def _copied(*names: str) -> dict[str, str]:
    return {name.rpartition(".")[2]: name for name in names}


def _models() -> dict[str, Model]:
    return {
        "shop_orders": Model(dict(_ORDERS), "{{ source('raw', 'shop') }}"),
        "web_orders": Model(dict(_ORDERS), "{{ source('raw', 'web') }}"),
        "all_orders": Model(
            {"*": "*"}, "{{ ref('shop_orders') }}", tail="union all select * from {{ ref('web_orders') }}"
        ),
        "customers_v1": Model(dict(_CUSTOMERS), "{{ source('raw', 'people') }}"),
        "customers_v2": Model(_CUSTOMERS | {"tier": "tier"}, "{{ source('raw', 'people') }}"),
        "net_orders": Model(
            _copied("order_id", "customer_id", "status", "ordered_on") | {"net": "{{ net('amount', 'discount') }}"},
            "{{ ref('all_orders') }}",
            ["amount >= {{ var('least_amount') }}"],
            config={"materialized": "'ephemeral'"},
        ),
        "facts": Model(
            _copied("o.order_id", "o.customer_id", "status", "net", "ordered_on", "c.region_id")
            | {"*": "{{ var('customer_column') }}", "loaded_at": "'{{ run_started_at }}'"},
            "{{ ref('net_orders') }} as o join {{ ref('customers') }} as c on o.customer_id = c.customer_id",
            ["o.order_id > 0"],
            "{% if is_incremental() %} and ordered_on >= (select min(ordered_on) from {{ this }}) {% endif %}",
            {"materialized": "'incremental'", "unique_key": "'order_id'"},
        ),
        "revenue": Model(
            _copied("region_name", "tier")
            | {
                "*": "{% for s in var('statuses') %} count_if(status = '{{ s }}') as {{ s }}_orders, {% endfor %}"
                " sum(net * rate) as revenue",
            },
            "{{ ref('facts') }} join {{ ref('regions') }} using (region_id)",
            tail="group by all",
            config={"materialized": "'table'", "alias": "var('revenue_table')"},
        ),
        "contacts": Model(
            _copied("customer_id", "full_name") | {"since": "cast('2026-01-01' as date)"},
            "{{ ref('customers', v=1) }}",
            config={"materialized": "'table'", "schema": "'crm'"},
        ),
    }


def _properties() -> dict[str, Any]:
    contract = {"customer_id": "integer", "full_name": "varchar", "since": "date"}
    holds = {"holds": {"arguments": {"expression": "discount < 100"}}}
    return {
        "sources": [{"name": "raw", "schema": "raw", "tables": [{"name": name} for name in ("shop", "web", "people")]}],
        "models": [
            {"name": "customers", "latest_version": 2, "versions": [{"v": 1}, {"v": 2}]},
            {"name": "web_orders", "data_tests": [holds]},
            {"name": "facts", "columns": [{"name": "customer_id", "data_tests": ["not_null"]}]},
            {
                "name": "contacts",
                "config": {"contract": {"enforced": True}},
                "columns": [{"name": name, "data_type": type_} for name, type_ in contract.items()],
            },
        ],
        "exposures": [
            {"name": f"{name}_board", "type": "dashboard", "owner": {"name": "Sales"}, "depends_on": [f"ref('{name}')"]}
            for name in ("revenue", "contacts")
        ],
    }


def _macros() -> dict[str, str]:
    return {
        "net": "{% macro net(amount, discount) %} {{ amount }} - {{ discount }} {% endmacro %}",
        "holds": "{% test holds(model, expression) %} select 1 from {{ model }} where not ({{ expression }})"
        " {% endtest %}",
    }


@dataclass
class Project:
    models: dict[str, Model] = field(default_factory=_models)
    properties: dict[str, Any] = field(default_factory=_properties)
    macros: dict[str, str] = field(default_factory=_macros)
    variables: dict[str, Any] = field(
        default_factory=lambda: {
            "least_amount": 30, "customer_column": "tier", "statuses": ["paid", "open"], "revenue_table": "revenue",
        }
    )  # fmt: skip
    seed: list[list[str]] = field(
        default_factory=lambda: [
            ["region_id", "region_name", "rate", "note"], ["1", "North", "2", "a"], ["2", "South", "3", "b"],
        ]
    )  # fmt: skip
    singular_test: str = (
        "select 1 from {{ ref('shop_orders') }} as o join {{ ref('customers', v=2) }} as c using (customer_id)\n"
        "where c.full_name is null and o.ordered_on is null\n"
    )

    def described(self, name: str) -> dict[str, Any]:
        """Gives a model's entry in YAML, which is added if there is none."""
        entries: list[dict[str, Any]] = self.properties["models"]
        if not any(entry["name"] == name for entry in entries):
            entries.append({"name": name})
        return next(entry for entry in entries if entry["name"] == name)

    def files(self) -> dict[str, str]:
        """Gives each file's text by its path. JSON is YAML too."""
        settings = {"name": "shop", "profile": "shop", "config-version": 2, "vars": self.variables}
        return {
            "dbt_project.yml": json.dumps(settings, indent=1),
            "models/properties.yml": json.dumps(self.properties, indent=1),
            "seeds/regions.csv": "".join(",".join(row) + "\n" for row in self.seed),
            "tests/orders_have_names.sql": self.singular_test,
            **{f"models/{name}.sql": model.sql() for name, model in self.models.items()},
            **{f"macros/{name}.sql": text for name, text in self.macros.items()},
        }
