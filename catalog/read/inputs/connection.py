"""Asks the user's dbt which warehouse a target connects to. No artifact says so.

dbt only parses a project of one model, so it opens no connection. It hashes each setting itself, so no value reaches a
file or a log. The user, the role and the compute cluster are left out, as they do not change whose data it is.
"""

import subprocess
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec

from catalog.model.origin import Connection
from catalog.read.inputs.user_dbt import Dbt
from catalog.support.errors import CatalogError

# What follows a `?` is left out, since a MotherDuck path can hold a token there.
CONNECTION_JINJA = """
{% set connection = {} %}
{% for key in ["type", "account", "host", "server", "port", "path", "region_name", "s3_staging_dir"] %}
  {% if target.get(key) %}
    {% do connection.update({key: local_md5((target.get(key) | string).split("?")[0] | lower)[:16]}) %}
  {% endif %}
{% endfor %}
"""
"""Sets the variable `connection`. What it gives is stored, so the hash of a setting must never change."""
_MODEL = CONNECTION_JINJA + '{{ config(meta={"connection": connection}) }} select 1 as one'
_PROJECT = "catalog_connection"


def ask_connection(dbt: Dbt) -> Connection:
    """Gives nothing if dbt cannot read its profile."""
    with suppress(CatalogError, OSError, ValueError, LookupError), TemporaryDirectory(prefix="catalog-") as folder:
        scratch = Path(folder)
        dbt = replace(dbt, arguments=dbt.profile_arguments).in_empty_project(scratch, _PROJECT)
        (scratch / "models").mkdir()
        (scratch / "models/asked.sql").write_text(_MODEL, encoding="utf-8")
        options = ("--target-path", scratch / "target", "--log-path", scratch / "logs", "--write-json")
        with dbt.start(["parse", *options], output=subprocess.DEVNULL) as process:
            process.wait()
        manifest = msgspec.json.decode((scratch / "target/manifest.json").read_bytes())
        return dict(manifest["nodes"][f"model.{_PROJECT}.asked"]["config"]["meta"]["connection"])
    return {}
