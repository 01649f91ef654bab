"""The guard lets an ordinary project build as it does without the guard."""

import json
import re
from datetime import UTC, datetime, timedelta

import pytest

from benchmarks.review.builder import write_files
from tests.fixtures.demo import ROOT, run_dbt

pytestmark = pytest.mark.slow

SETTINGS = """
name: shop
profile: shop
on-run-start:
  - create schema if not exists audit
  - create table if not exists audit.runs (model text, target text) -- a comment
on-run-end:
  - "{% for schema in schemas %}grant usage on schema {{ schema }} to public;{% endfor %}"
models:
  shop:
    +materialized: table
    +persist_docs: {relation: true, columns: true}
    +post-hook:
      - grant select on {{ this }} to public
      - sql: insert into audit.runs values ('{{ this.name }}', '{{ target.name }}')
        transaction: true
"""
BEGIN = f"{datetime.now(UTC) - timedelta(days=1):%Y-%m-%d}"
FILES = {
    "dbt_project.yml": SETTINGS,
    "dbt_packages/helpers/dbt_project.yml": "{name: helpers, on-run-end: ['{{ helpers.note() }}']}",
    "dbt_packages/helpers/macros/all.sql": """
        {% macro note() %}
          {% do run_query("insert into audit.runs values ('end', '" ~ target.name ~ "')") %}
        {% endmacro %}
        {% macro values_of(table, column) %}
          {% call statement('found', fetch_result=true) %}select distinct {{ column }} from {{ table }}{% endcall %}
          {{ return(load_result('found').data | map(attribute=0) | sort if execute else []) }}
        {% endmacro %}""",
    "macros/all.sql": """
        {% macro generate_schema_name(name, node) %}{{ generate_schema_name_for_env(name, node) }}{% endmacro %}
        {% macro income__statement() %}{% endmacro %}
        {% materialization plain, default %}
          {% do run_query("drop table if exists " ~ this) %}
          {% call statement('main') %}create table {{ this }} as {{ sql }}{% endcall %}
          {% do adapter.commit() %}{{ return({'relations': [this.incorporate(type='table')]}) }}
        {% endmaterialization %}""",
    "seeds/sales.csv": "id,kind,comment,amount\n1,a,x,10\n2,b,y,20\n",
    "models/kinds.sql": "{{ config(schema='marts') }} select 'a' as kind union all select 'b'",
    "models/orders.sql": "{{ config(schema='marts', indexes=[{'columns': ['kind']}], grants={'select': ['public']}, "
    "post_hook='create index on {{ this }} (id)') }} "
    "select s.* from {{ ref('sales') }} s join {{ ref('kinds') }} using (kind)",
    "models/pivoted.sql": "select 1 as id {% for kind in helpers.values_of(ref('kinds'), 'kind') %}, "
    "sum(case when kind = '{{ kind }}' then amount end) as {{ kind }}{% endfor %} from {{ ref('orders') }}",
    "models/added.sql": "{{ config(materialized='incremental', unique_key='id', incremental_strategy='merge', "
    "full_refresh=false) }} select * from {{ ref('orders') }} "
    "{% if is_incremental() %}where id > (select max(id) from {{ this }}){% endif %}",
    "models/newest.sql": "{{ config(materialized='incremental', on_schema_change='sync_all_columns') }} "
    "select o.id, o.kind from {{ ref('orders') }} o "
    "{% if is_incremental() %}where o.id > (select max(id) from {{ this }}){% endif %}",
    "models/batches.sql": "{{ config(materialized='incremental', incremental_strategy='microbatch', unique_key='id', "
    f"event_time='day', batch_size='day', begin='{BEGIN}') }}}} "
    f"select *, date '{BEGIN}' as day from {{{{ ref('orders') }}}}",
    "models/custom.sql": "{{ config(materialized='plain') }} select * from {{ ref('orders') }}",
    "models/cached.sql": "{{ config(materialized='materialized_view') }} select * from {{ ref('orders') }}",
    "models/docs.yml": """models: [{name: orders, description: "Don't update marts.orders; call us", columns: [
        {name: id, description: "Delete from marts.orders",
         data_tests: [{unique: {config: {store_failures: true}}}]}]}]""",
    "snapshots/history.sql": "{% snapshot history %}{{ config(unique_key='id', strategy='check', check_cols='all') }} "
    "select * from {{ ref('orders') }} {% endsnapshot %}",
}


def test_hooks_packages_and_every_materialization_on_postgres(cli, postgres, tmp_path):
    postgres.execute("create database ordinary", "postgres")
    server = {"type": "postgres", "host": "127.0.0.1", "port": postgres.port, "dbname": "ordinary"}
    server |= {"user": "postgres", "password": postgres.password}
    profile = {"target": "prod", "outputs": {name: {**server, "schema": name} for name in ("prod", "ci")}}
    write_files({**FILES, "profiles.yml": json.dumps({"shop": profile})}, shop := tmp_path / "shop")
    run_dbt(shop, "build")
    assert cli("update", shop, "--store", "store").code == 0
    # Another pull request left this, and `full_refresh: false` would have dbt keep it.
    postgres.execute("create schema ci; create table ci.added as select * from prod.added", "ordinary")
    write_files({"seeds/sales.csv": FILES["seeds/sales.csv"].replace("20", "30")}, shop)

    done = cli("review", shop, "--store", "store", "--target", "ci", "--any-size")
    assert done.code == 0 and "was not run" not in done.out, done
    assert "`added`: Same rows. `amount` differs in 1 of 2" in done.out
    for table in ("orders", "added", "batches", "custom", "cached", "history"):
        sums = f"select (select sum(amount) from {'marts' if table == 'orders' else 'prod'}.{table}), sum(amount)"
        assert postgres.execute(f"{sums} from ci.{table}", "ordinary") == [(30, 40)], table
    audited = postgres.execute("select model from audit.runs where target = 'ci'", "ordinary")
    assert {("orders",), ("end",)} <= set(audited)

    # This builds in CI, and production fails only on its second run after the merge.
    write_files({"models/newest.sql": FILES["models/newest.sql"].replace("o.id, ", "")}, shop)
    done = cli("review", shop, "--store", "store", "--target", "ci", "--any-size", "--fail-on", "breaking")
    assert done.code == 1 and "newest (its next incremental run)" in done.out, done

    # Only a run on a table that is there shows this. `added` reads CI's `orders`, which has a column more.
    edits = {
        "models/newest.sql": FILES["models/newest.sql"].replace(" o {%", " o where o.id > 0 {%"),
        "models/orders.sql": FILES["models/orders.sql"].replace("s.*", "s.*, 1 as rate"),
        "models/added.sql": FILES["models/added.sql"].replace("where id", "where rate = 1 and id"),
    }
    write_files(edits, shop)
    flags = ("--store", "store", "--target", "ci", "--any-size", "--fail-on", "breaking")
    done = cli("review", shop, *flags)
    assert done.code == 1 and set(re.findall(r"build_failed/\w+", done.out)) == {"build_failed/newest"}, done
    assert postgres.execute("select count(*) from prod.added", "ordinary") == [(2,)]
    assert cli("review", shop, *flags, "--accept", "build_failed/newest: It is replaced tonight").code == 0


def test_a_schema_name_that_postgres_cuts_gives_no_all_clear(cli, postgres, tmp_path):
    postgres.execute("create database long_names", "postgres")
    server = {"type": "postgres", "host": "127.0.0.1", "port": postgres.port, "dbname": "long_names"}
    server |= {"user": "postgres", "password": postgres.password}
    [from_manual] = re.findall(r'schema: "(ci_.*)"', (ROOT / "docs/pull-requests.md").read_text(encoding="utf-8"))
    schemas = {"prod": "prod", "ci": from_manual, "long": "ci_" + "x" * 70}
    profile = {"target": "prod", "outputs": {name: {**server, "schema": one} for name, one in schemas.items()}}
    files = {
        "dbt_project.yml": "{name: shop, profile: shop}",
        "profiles.yml": json.dumps({"shop": profile}),
        "models/riders.sql": "{{ config(tags=['pii']) }} select 0.1::float as discount",
        "models/fares.sql": "select 1 as id, 10.5 * 2 as fare from {{ ref('riders') }}",
        "models/board.yml": "exposures: [{name: board, type: dashboard, owner: {name: F}, depends_on: [ref('fares')]}]",
    }
    write_files(files, shop := tmp_path / "shop")
    run_dbt(shop, "build")
    assert cli("update", shop, "--store", "store").code == 0
    write_files({"models/fares.sql": files["models/fares.sql"].replace("* 2", "* discount")}, shop)

    done = cli("review", shop, "--store", "store", "--target", "long", "--any-size", "--fail-on", "breaking")
    assert done.code == 1 and "catalog.json does not list it" in done.out, done
    done = cli("review", shop, "--store", "store", "--target", "ci", "--any-size", "--fail-on", "breaking")
    assert done.code == 1 and "changed type" in done.out and "does not list it" not in done.out, done
    assert "The change in the sum of `fare` is withheld" in done.out
