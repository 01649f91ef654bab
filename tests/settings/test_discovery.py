import pytest

from catalog.settings.configure import configure
from catalog.settings.flags import Flags
from catalog.support.cache import Cache
from catalog.support.errors import CatalogError
from catalog.support.reporter import Reporter


@pytest.fixture
def excluded(tmp_path, monkeypatch):
    """Writes a mkdocs.yml that excludes its own folder's name into each folder, and says which one applied."""
    for folder in ("repo/.git", "repo/shop/target", "repo/hr", "elsewhere"):
        (tmp_path / folder).mkdir(parents=True)
    for project in ("repo/shop", "repo/hr"):
        (tmp_path / project / "dbt_project.yml").touch()
    (tmp_path / "link").symlink_to(tmp_path / "repo/shop")

    def run(files, *inputs, start="elsewhere"):
        for folder, named in files.items():
            text = "site_name: x" if named is None else f"plugins: [catalog: {{exclude: {folder}, inputs: [{named}]}}]"
            (tmp_path / folder / "mkdocs.yml").write_text(text, encoding="utf-8")
        monkeypatch.chdir(tmp_path / start)
        return configure(None, Flags(inputs=inputs or None), Reporter(), Cache()).settings.exclude

    return run


@pytest.mark.parametrize("spec", ["../repo/shop", "a=../repo/shop/target", "../link/target/manifest.json"])
@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"repo/shop": ""}, "repo/shop"),
        ({"repo/shop": "'s3://bucket/prod'"}, "repo/shop"),
        ({"repo": "shop/target"}, "repo"),
        ({"repo": ""}, "repo"),
        ({"repo": "shop", "repo/shop": ""}, "repo/shop"),
        ({"repo": "shop", "repo/shop": None, "elsewhere": None}, "repo"),
        ({"repo/shop": "", "elsewhere": "../repo/shop"}, "elsewhere"),
        ({"elsewhere": ""}, "elsewhere"),
        ({"repo": "hr"}, ""),
        ({".": ""}, ""),
    ],
)
def test_an_input_brings_its_file(excluded, files, expected, spec):
    assert excluded(files, spec) == expected


def test_the_project_in_this_folder_brings_its_file(excluded):
    assert excluded({"repo": "shop"}, start="repo/shop") == "repo"


def test_a_folder_that_all_users_share_is_passed_over(excluded, tmp_path):
    (tmp_path / "repo").chmod(0o1777)
    assert not excluded({"repo": "shop"}, "../repo/shop")


@pytest.mark.parametrize(("start", "inputs"), [("repo", ["shop", "hr"]), ("repo/hr", ["../shop"])])
def test_it_does_not_choose_between_two_files(excluded, start, inputs):
    with pytest.raises(CatalogError, match="--config"):
        excluded({"repo/shop": "", "repo/hr": ""}, *inputs, start=start)


@pytest.mark.parametrize("command", [("diff", "old", "shop"), ("review", "shop")])
def test_a_pull_requests_project_brings_its_file(cli, tmp_path, command):
    (tmp_path / "shop").mkdir()
    (tmp_path / "shop" / "dbt_project.yml").write_text("name: shop\n", encoding="utf-8")
    (tmp_path / "shop" / "mkdocs.yml").write_text("plugins: [catalog: {store: empty}]", encoding="utf-8")
    done = cli(*command)
    assert "Using " in done.err and f"{tmp_path.name}/shop/empty" in done.err
