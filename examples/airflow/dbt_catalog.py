"""Build dbt projects, publish one catalog of them and send alerts. What fails is published too, then fails the run.

Put the project in `dags/dbt/`, or each of several in a folder of it, with its profiles.yml. On MWAA, startup.sh
installs dbt and the catalog apart from Airflow's own packages. Set these Airflow variables:

- `catalog_bucket`: `s3://YOUR-BUCKET`.
- `catalog_slack_secret`: a Slack webhook. Airflow hides a variable that has "secret" in its name.
- `catalog_projects`, for several: their folders, each after those that it reads, as in `sales finance`.
"""

from datetime import UTC, datetime, timedelta
from pathlib import Path

from airflow import DAG
from airflow.operators.bash import BashOperator

# One task, because MWAA's workers share no disk. It starts in an empty temporary folder, and dags/ is read-only.
SCRIPT = """
set -euo pipefail
unset PYTHONPATH
export PATH="$TOOLS/bin:$PATH"
export CATALOG_SLACK_WEBHOOK_URL="${SLACK_SECRET:-${CATALOG_SLACK_WEBHOOK_URL:-}}"
cp -R "$PROJECT" project
chmod -R u+w project
cd project
read -ra projects <<< "$(tr -s ',[:space:]' ' ' <<< "${PROJECTS:-.}")"
inputs=("${projects[@]}" --history "$BUCKET/history")

run_dbt() (
  cd "$1" && rm -rf target && dbt deps || exit
  dbt source freshness || echo "A source is late. The catalog will say which."
  dbt build
)

status=0
for project in "${projects[@]}"; do run_dbt "$project" || status=$?; done

# What stops dbt from generating has often failed its run too, and the old site would go on showing green.
if catalog build "${inputs[@]}" --generate || { status=1; catalog build "${inputs[@]}"; }; then
  catalog publish "$BUCKET/catalog" || status=$?
fi

if ! catalog notify "${inputs[@]}" --expect-run; then
  status=1
  # One project that left nothing to read must not hide the failures of the others.
  for project in "${projects[@]}"; do catalog notify "$project" --history "$BUCKET/history" || true; done
fi
exit "$status"
"""

with DAG(
    "dbt_catalog",
    schedule="0 5 * * *",
    start_date=datetime(2026, 1, 1, tzinfo=UTC),
    catchup=False,
    max_active_runs=1,
) as dag:
    BashOperator(
        task_id="build_and_publish",
        bash_command=SCRIPT,
        env={
            "BUCKET": "{{ var.value.catalog_bucket }}",
            "PROJECT": str(Path(__file__).parent / "dbt"),
            "PROJECTS": "{{ var.value.get('catalog_projects', '.') }}",
            "SLACK_SECRET": "{{ var.value.get('catalog_slack_secret', '') }}",
            "TOOLS": "{{ var.value.get('catalog_tools', '/usr/local/airflow/dbt-tools') }}",
        },
        append_env=True,
        execution_timeout=timedelta(hours=3),
    )
