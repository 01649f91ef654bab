#!/bin/sh
# MWAA's startup script. dbt's pins conflict with Airflow's, so dbt and the catalog get an environment of their own.
# MWAA stops this script after about five minutes, so the packages are installed by uv, which is quicker than pip.
if [ "${MWAA_AIRFLOW_COMPONENT:-}" != webserver ]; then
  tools=/usr/local/airflow/dbt-tools
  python3 -m venv "$tools"
  PIP_USER=false "$tools/bin/pip" install uv
  "$tools/bin/uv" pip install --python "$tools/bin/python" dbt-core dbt-redshift \
    "dbt-catalog-site[aws] @ https://github.com/YOUR-ORG/catalog/archive/refs/heads/main.zip"
fi
