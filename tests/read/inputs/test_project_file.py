"""Every command finds a project's files where its dbt_project.yml says."""

import pytest

from catalog.read.inputs.project_file import ProjectFile
from tests.fixtures.artifacts import model
from tests.fixtures.authoring import project, texts


@pytest.fixture
def vendored(tmp_path):
    files = {
        "dbt_project.yml": "name: shop\npackages-install-path: vendor\n",
        "vendor/ads/assets/flow.png": "picture",
        "vendor/ads/models/clicks.yml": "models:\n  - name: clicks\n    columns:\n      - name: gone\n",
    }
    fields = {"description": "![Flow](assets/flow.png)", "patch_path": "ads://models/clicks.yml"}
    return project(tmp_path / "shop", files, model("clicks", package="ads", columns=["gone"], built=["id"], **fields))


def test_a_packages_file_and_image_are_found_in_the_configured_folder(cli, vendored):
    said = cli("check", vendored).out
    assert "shop/vendor/ads/models/clicks.yml:4: clicks.gone is in YAML" in said
    assert "broken-links" not in said


def test_a_folder_may_come_from_the_environment(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("MODELS", "sql")
    files = {
        "dbt_project.yml": "name: shop\nmodel-paths: [\"{{ env_var('MODELS') }}\"]\n",
        "sql/newer_than_the_manifest.yml": "models:\n  - name: orders\n",
    }
    folder = project(tmp_path / "shop", files, model("orders", path="sql/orders.sql", built=["id"]))
    assert cli("scaffold", folder).code == 0
    assert [path for path, text in texts(folder).items() if "orders" in text] == ["sql/newer_than_the_manifest.yml"]


@pytest.mark.parametrize("text", ["", "- a list", "name: [", "packages-install-path:", "day: 2026-13-45"])
def test_a_file_that_says_nothing_usable_gives_the_defaults(tmp_path, text):
    (tmp_path / "dbt_project.yml").write_text(text)
    assert ProjectFile(tmp_path).packages_folder == tmp_path / "dbt_packages"
