"""Settings for the whole run. The shared fixtures are in tests/fixtures/."""

import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

os.environ.update(
    DO_NOT_TRACK="1",
    DBT_SEND_ANONYMOUS_USAGE_STATS="false",
    AWS_EC2_METADATA_DISABLED="true",
    NO_MKDOCS_2_WARNING="1",
)

# No test may reach the developer's own database or dbt project, or write to the summary of the CI job that runs it.
for _name in list(os.environ):
    if _name.startswith(("PG", "DBT_PRO", "DBT_TARGET", "GITHUB_")) or _name == "CATALOG_DSN":
        del os.environ[_name]

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True, scope="session")
def _state_folder(tmp_path_factory):
    """Keeps the keys that `collect usage` makes out of the developer's home folder."""
    os.environ["XDG_STATE_HOME"] = str(tmp_path_factory.mktemp("state"))


# One module of fixtures may import another before pytest has loaded it.
pytest.register_assert_rewrite("tests.fixtures")
pytest_plugins = [
    f"tests.fixtures.{path.stem}" for path in sorted((Path(__file__).parent / "fixtures").glob("[a-z]*.py"))
]
