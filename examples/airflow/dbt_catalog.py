"""Builds a dbt project, then updates its catalog. What fails is published and alerted on, and then fails the task.

Put the project in `dags/dbt/`, with its profiles.yml and a mkdocs.yml that sets `store` and `publish.to`. For alerts,
set the Airflow variable `catalog_slack_secret` to a Slack webhook. On MWAA, startup.sh installs dbt and the catalog.
"""

from datetime import UTC, datetime, timedelta
from pathlib import Path

from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG

# One task, because MWAA's workers share no disk. It starts in an empty temporary folder, and dags/ is read-only.
COMMAND = """
unset PYTHONPATH; export PATH="$TOOLS/bin:$PATH" DBT_TARGET=prod
cp -R "$PROJECT"/. . && chmod -R u+w . && rm -rf target
dbt deps; dbt source freshness; dbt build
catalog update
"""

START = datetime(2026, 1, 1, tzinfo=UTC)

with DAG("dbt_catalog", schedule="0 5 * * *", start_date=START, catchup=False, max_active_runs=1) as dag:
    BashOperator(
        task_id="build_and_publish",
        bash_command=COMMAND,
        env={
            "CATALOG_SLACK_WEBHOOK_URL": "{{ var.value.get('catalog_slack_secret', '') }}",
            "CATALOG_USAGE_KEY": "{{ var.value.get('catalog_usage_secret', '') }}",
            "PROJECT": str(Path(__file__).parent / "dbt"),
            "TOOLS": "{{ var.value.get('catalog_tools', '/usr/local/airflow/dbt-tools') }}",
        },
        append_env=True,
        execution_timeout=timedelta(hours=3),
    )
