import pytest

from catalog.settings.configure import configure
from catalog.settings.flags import Flags
from catalog.support.cache import Cache
from catalog.support.reporter import Reporter
from tests.fixtures.artifacts import model, write


def settings_of(file, **flags):
    return configure(file, Flags(**flags), Reporter(), Cache()).settings


def test_yaml_as_people_type_and_save_it(tmp_path):
    clean, typed = tmp_path / "clean.yml", tmp_path / "typed.yml"
    clean.write_text(
        "plugins:\n- catalog:\n    inputs: [é a]\n    owner_key: team\n    select: a b\n", encoding="utf-8"
    )
    text = (
        "extra: {a: !!python/name:not_installed.x ''}\n"
        "plugins:\n  catalog:\n    inputs: é a\n    Owner-Key: team\n    history:\n    exports:\n    select: [a, b]\n"
        "    enabled: true\n    sql: 'true'\n"
    )
    typed.write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    assert settings_of(typed) == settings_of(clean)
    assert settings_of(clean).inputs == (str(tmp_path / "é a"),)


def test_named_inputs_and_results_start_at_the_file(tmp_path):
    (tmp_path / "run=42").mkdir()
    file = tmp_path / "mkdocs.yml"
    options = "{inputs: [shop.eu=target, run=42, ~no-such-user/target], results: shop.eu=ran.json}"
    file.write_text(f"plugins:\n- catalog: {options}\n", encoding="utf-8")
    settings = settings_of(file)
    assert settings.inputs == (
        f"shop.eu={tmp_path / 'target'}",
        str(tmp_path / "run=42"),
        str(tmp_path / "~no-such-user/target"),
    )
    assert settings.results == (f"shop.eu={tmp_path / 'ran.json'}",)


def test_flags_win(tmp_path):
    file = tmp_path / "mkdocs.yml"
    file.write_text("plugins:\n- catalog: {selector: finance, owner_key: team}\n", encoding="utf-8")
    settings = settings_of(file, select="orders")
    assert (settings.select, settings.selector, settings.owner_key) == ("orders", "", "team")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("plugins:\n- catalog: {owner_ky: x}", "Did you mean `owner_key`?"),
        ("plugins:\n- catalog: {usage: {from: x.csv}}", "Put it under `collect:`"),
        ("plugins:\n- catalog: {audiences: {a: {selct: x}}}", "`audiences.a.selct`"),
        ("plugins:\n- catalog: {sql: maybe}", "`sql`"),
        ("plugins:\n- catalog: {templates: nowhere}", "no folder"),
        ("plugins:\n- catalog:\n  sql: false", "Indent them"),
        ("catalog:\n  sql: false", "Move it under"),
        ("plugins:\n- catalogue:\n    sql: false", "Did you mean `catalog`?"),
        ("site_nme: x\nplugins: [catalog]", "`site_nme`"),
        ("docs_dir: nowhere\nplugins: [catalog]", "`docs_dir`"),
        ("plugins: [catalog", "not valid YAML"),
        ("plugins:\n- catalog:\n    exclude: a\n    exclude: b", "`plugins.catalog.exclude` is given twice"),
        ("plugins: [catalog: {sql: false}, catalog: {}]", "given twice"),
        ("theme: {language: xx}\nplugins: [catalog]", "xx.html"),
        ("just words", "does not hold options"),
    ],
)
def test_a_mistake_gets_one_message(cli, tmp_path, text, cause):
    write(tmp_path / "target", model("orders"))
    (tmp_path / "mkdocs.yml").write_text(text, encoding="utf-8")
    outcome = cli("build", "target")
    assert outcome.code == 2
    assert outcome.err.count("Error: mkdocs.yml") == 1
    assert cause in outcome.err
    assert not (tmp_path / "site").exists()
