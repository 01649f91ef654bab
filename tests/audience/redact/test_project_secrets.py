"""A secret that dbt had is masked by a process that lacks the variable, as an MCP server does."""

import os
import re
import subprocess
import sys
from pathlib import Path

import msgspec
import pytest

import catalog
from tests.fixtures import artifacts as dbt
from tests.fixtures.demo import run_dbt

YAML = """
models:
  - name: orders
    description: >
      Loaded with {{ env_var('A_TOKEN') }}
      from {{ env_var('REGION') }}.
    config:
      tags: [finance_daily, "{{ env_var('B_TOKEN') }}"]
    columns:
      - name: id
        description: "{{ var('loader') }}"
        data_tests:
          - accepted_values: {arguments: {values: [delivered, "{{ env_var('C_SECRET') }}"]}}
sources:
  - name: raw
    loader: "{{ env_var('D_API_KEY') | trim }}"
    tables: [{name: feed}]
"""
PROJECT = """
name: shop
profile: shop
vars: {loader: "{{ env_var('E_PASSWORD') }}"}
"""


def write_project(folder):
    (folder / "models").mkdir(parents=True)
    (folder / "models/schema.yml").write_text(YAML)
    (folder / "dbt_project.yml").write_text(PROJECT)


def published(folder):
    loaded = catalog.load(str(folder))
    return repr([loaded.nodes, loaded.tests])


def test_the_yaml_shows_where_each_secret_went(tmp_path):
    orders = dbt.model(
        "orders", description="Loaded with Zqx1-aaaa from eu-central-1.\n", tags=["finance_daily", "Zqx2-bbbb"],
        columns={"id": "Zqx5-eeee"},
    )  # fmt: skip
    test = dbt.data_test("accepted_values", orders, "id", arguments={"values": ["delivered", "Zqx3-cccc"]})
    write_project(tmp_path)
    dbt.write(tmp_path / "target", orders, test, dbt.source("feed", loader="Zqx4-dddd"))
    text = published(tmp_path)
    assert "Zqx" not in text
    assert all(kept in text for kept in ("Loaded with **** from eu-central-1.", "finance_daily", "delivered"))


SQL = """
{{ config(tags=["by_sql_2024", env_var('A_TOKEN')], meta={'key': env_var('B_TOKEN'), 'owner': 'Finance team'}) }}
{% set token = env_var('C_TOKEN') %}
select '{{ token }}' as a, {{ salted() }} as b, 'x{{ key() }}' as c, '{{ var("start", "2020-01-" ~ "01") }}' as d
-- {{ env_var('F_TOKEN') }}
"""


def test_secrets_that_only_sql_and_macros_read_are_masked_as_dbt_2_leaves_them(cli, tmp_path):
    salted = dbt.macro("salted", """md5('a' || '{{ env_var("HASH_SALT") }}')""")
    key = dbt.macro("key", "{{ return(env_var('E_API_KEY')) }}")
    orders = dbt.model(
        "orders",
        raw_code=SQL,
        compiled_code="select 'Zqx3-cccc' as a, md5('a' || 'Zqx4-dddd') as b, 'xZqx5-eeee' as c, '2020-01-01' as d\n"
        "-- Zqx6-ffff",
        tags=["finance_daily", "by_sql_2024", "Zqx1-aaaa"],
        meta={"key": "Zqx2-bbbb", "owner": "Finance team"},
        unrendered_config={
            "tags": """["by_sql_2024", env_var('A_TOKEN')]""",
            "meta": "{'key': env_var('B_TOKEN'), 'owner': 'Finance team'}",
        },
        depends_on={"nodes": [], "macros": [salted["unique_id"], key["unique_id"]]},
    )
    (tmp_path / "dbt_project.yml").write_text("name: shop\nmodels: {+tags: finance_daily}")
    dbt.write(tmp_path / "target", orders, salted, key)
    assert cli("build", tmp_path, "--compiled-sql", "--out", "site").code == 0
    text = "".join(path.read_text(errors="replace") for path in (tmp_path / "site").rglob("*.*") if path.is_file())
    assert re.findall(r"zqx\d-", text.lower()) == []
    assert all(kept in text for kept in ("finance_daily", "by_sql_2024", "Finance team", "2020-01-01"))


@pytest.mark.slow
def test_secrets_that_real_dbt_filled_in_are_masked_without_its_environment(tmp_path):
    write_project(tmp_path)
    (tmp_path / "models/schema.yml").write_text(YAML.replace("var('loader')", "env_var('E_PASSWORD')"))
    (tmp_path / "models/orders.sql").write_text("{{ config(tags=[env_var('F_TOKEN')]) }} select 1 as id")
    (tmp_path / "profiles.yml").write_text("shop: {target: dev, outputs: {dev: {type: duckdb}}}")
    names = ("A_TOKEN", "B_TOKEN", "C_SECRET", "D_API_KEY", "E_PASSWORD", "F_TOKEN")
    variables = {name: f"Zqx{number}-value" for number, name in enumerate(names)} | {"REGION": "eu-central-1"}
    program = Path(sys.executable).with_name("dbt")
    subprocess.run([program, "parse", "--quiet"], cwd=tmp_path, env=os.environ | variables, check=True)
    assert "Zqx5" in (tmp_path / "target/manifest.json").read_text()
    assert "Zqx" not in published(tmp_path)
    copied = (tmp_path / "target").rename(tmp_path.with_name(f"{tmp_path.name}-artifacts"))
    assert "Zqx" not in published(copied)


def test_the_parse_file_beside_a_manifest_names_the_secrets(tmp_path):
    dbt.write(tmp_path, dbt.model("orders", description="Uses horse-battery."))
    (tmp_path / "partial_parse.msgpack").write_bytes(msgspec.msgpack.encode({"env_vars": {"A_TOKEN": "horse-battery"}}))
    assert "Uses ****." in published(tmp_path)


def test_a_manifest_alone_loses_random_tokens_and_keeps_ids(tmp_path):
    secrets = [
        "Kq7Zx9Lm2Pw4Rt8Vb3Nc",
        "9f86d081884c7d659a2feaa0c55ad015",
        "wJalr7tnFEMI/K7MDENG/bPxRf3CYk",
        "s3cr3t-v4lue",
    ]
    kept = [
        "https://docs.example.com/d/1BxiMVs0XRA5nFMdKvBdBZjgmUUqptl", "123e4567-e89b-12d3-a456-426614174000",
        "0x9f86d081884c7d659a2feaa0c55ad016", "revenue_q1_2024_v2_eur_net", "Ga4SessionsLast30DaysByChannel",
        "e.g. `5d41402abc4b2a76b9719d911017c592`", "commit 2fd4e1c67a2d28fced849ee1bb76e7391b93eb12",
        "such as pi_3MtwBwLkdIwHu7ix28a3tqPa", "the token is erc20_transfers", "a token is base64url",
        "its password is 12-character", "Zz7Yx9Lm2Pw4Rt8Vb3Nd",
    ]  # fmt: skip
    orders = dbt.model(
        "orders", description=f"Sent with {secrets[0]}. See {', '.join(kept)}.", tags=[secrets[1]],
        columns={"id": f"Signed — with the API key {secrets[3]}."}, meta={"sheet_id": "1BxiMVs0XRA5nFMdKvBd9Zj"},
    )  # fmt: skip
    dbt.write(tmp_path, orders, dbt.source("feed", loader=secrets[2]), dbt.doc("example", kept[-1]))
    text = published(tmp_path)
    assert [one for one in (*secrets, *kept) if one in text] == kept
    assert "1BxiMVs0XRA5nFMdKvBd9Zj" in text


def test_a_secret_in_config_is_found_in_a_manifest_of_dbt_1_alone(tmp_path):
    meta = {"key": "Zqx1-aaaa", "zone": "Europe/London"}
    sql = "{{ config(meta={'key': env_var('A_TOKEN')}) }} select 1 as id"
    text = published(dbt.write(tmp_path, dbt.model("orders", raw_code=sql, meta=meta, config={"meta": meta})))
    assert "Zqx" not in text and "Europe/London" in text


@pytest.mark.slow
def test_a_guess_at_a_secret_is_masked_in_its_own_compiled_sql_alone(cli, tmp_path):
    shared = dbt.model("shared", materialized="ephemeral", raw_code="{{ quoted(env_var('A_TOKEN')) }}, 'text/html'")
    guessed = dbt.model(
        "guessed", parents=[shared], raw_code="select '{{ var('zone') }}'", description="Times are in Europe/London.",
        compiled_code="with shared as (select 'Zqx1-aaaa', 'text/html') select 'Europe/London'",
    )  # fmt: skip
    placed = dbt.model(
        "placed", raw_code="select md5(id || '{{ env_var('HASH_SALT') }}'), '{{ var('zone') }}'",
        compiled_code="select md5(id || 'Zqx2-bbbb'), 'Europe/London'",
    )  # fmt: skip
    dbt.write(tmp_path / "target", shared, guessed, placed)
    assert cli("build", tmp_path / "target", "--compiled-sql", "--out", "site").code == 0
    guessed, placed = ((tmp_path / f"site/model/shop/{name}.md").read_text() for name in ("guessed", "placed"))
    assert "Times are in Europe/London." in guessed and "(select '****', 'text/html') select '****'" in guessed
    assert "md5(id || '****'), 'Europe/London'" in placed


MACROS = """
{% macro hashed(column, pepper='') %}{{ return(adapter.dispatch('hashed')(column, pepper)) }}{% endmacro %}
{% macro default__hashed(value, extra) %}md5({{ value }} || '{{ extra }}'){% endmacro %}
{% macro quoted(text) %}{{ "'" ~ text ~ "'" }}{% endmacro %}
"""


@pytest.mark.slow
def test_secrets_that_dbt_2_passed_to_macros_and_tests_are_masked_from_its_manifest_alone(use_dbt, cli, tmp_path):
    project = tmp_path / "shop"
    files = {
        "dbt_project.yml": "name: shop\nprofile: shop",
        "profiles.yml": "shop: {target: dev, outputs: {dev: {type: duckdb, path: shop.duckdb}}}",
        "macros/all.sql": MACROS,
        "models/orders.sql": """select {{ hashed("'a'", pepper=env_var('A_SECRET')) }} as id,
            {{ quoted(env_var('B_TOKEN')) }} as b, '{{ env_var("STAGE") }}' as c""",
        "tests/odd.sql": "select 1 from {{ ref('orders') }} where id = {{ quoted(env_var('C_TOKEN')) }}",
    }
    for name, text in files.items():
        (project / name).parent.mkdir(parents=True, exist_ok=True)
        (project / name).write_text(text)
    variables = {"A_SECRET": "zqxhorsebattery", "B_TOKEN": "Zqx2-bbbb", "C_TOKEN": "Zqx3-cccc", "STAGE": "production"}
    run_dbt(project, "compile", env=variables, dbt=use_dbt("2.0"))
    (tmp_path / "alone").mkdir()
    manifest = (project / "target/manifest.json").rename(tmp_path / "alone/manifest.json")
    assert all(value in manifest.read_text() for value in variables.values())
    assert cli("build", manifest, "--compiled-sql", "--out", "site").code == 0
    text = "".join(path.read_text(errors="replace") for path in (tmp_path / "site").rglob("*.*") if path.is_file())
    assert not re.findall(r"zqx(?:\d-|horse)", text.lower()) and "production" in text
