"""Everything that lists the checks follows `CHECKS`."""

import pkgutil
import re

import pytest

from catalog.commands.check import faults
from catalog.settings.check import CHECKS
from catalog.settings.configure import parse_settings
from catalog.support.errors import CatalogError
from tests.fixtures.artifacts import model, write
from tests.fixtures.demo import ROOT


def test_each_check_has_a_module_and_each_module_a_check():
    assert {module.name.replace("_", "-") for module in pkgutil.iter_modules(faults.__path__)} == set(CHECKS)


def test_the_manual_explains_each_check_and_says_which_fail_only_when_named():
    manual = (ROOT / "docs/reference/pull-requests.md").read_text(encoding="utf-8")
    table = manual.partition("| Fault | Meaning |")[2].partition("\n\n")[0]
    rows = re.findall(r"^\| `([\w-]+)` \| (.*)", table, re.MULTILINE)
    documented = {name: "only if `--fail-on` names it" not in meaning for name, meaning in rows}
    assert documented == {name: check.fails_by_default for name, check in CHECKS.items()}


def test_the_option_takes_the_name_of_any_check_and_no_other(tmp_path):
    def fail_on(names):
        return parse_settings({"check": {"fail_on": names}}, tmp_path / "mkdocs.yml", "").check.fail_on

    assert fail_on(list(CHECKS)) == tuple(CHECKS)
    with pytest.raises(CatalogError, match=r"'stale'.*check\.fail_on"):
        fail_on(["stale"])


def test_the_flag_takes_the_name_of_any_check_and_no_other(cli, tmp_path):
    write(tmp_path / "target", model("orders"))
    flags = [f"--fail-on={name.upper()}" for name in CHECKS if name != "drift"]
    assert re.search("^(Passed|Failed)", cli("check", "target", *flags).out, re.MULTILINE)
    refusal = cli("check", "target", "--fail-on", "stale").err
    assert [name for name in CHECKS if name not in refusal] == []
