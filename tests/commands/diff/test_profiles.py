import json

from tests.fixtures.artifacts import model, write
from tests.fixtures.profiles import profile, write_profiles

ORDERS = model("orders", built=["id", "name"])


def test_two_places_of_profiles_are_compared(cli, tmp_path):
    write(tmp_path / "shop", ORDERS)
    write_profiles(tmp_path / "was", profile(ORDERS, 1000, id=0, name=10))
    write_profiles(tmp_path / "now", profile(ORDERS, 50, id=0, name=25))
    out = cli("diff", "shop", "shop", "--collected", "now", "--old-collected", "was").out
    assert "**Rows:** `orders` 1,000 → 50." in out
    assert "**Nulls:** `orders.name` 1% → 50%." in out
    assert "Rows" not in cli("diff", "shop", "shop", "--collected", "now").out


def test_one_place_can_hold_both_targets(cli, tmp_path):
    in_ci = model("orders", built=["id", "name"], schema="ci")
    sides = write(tmp_path / "old", ORDERS), write(tmp_path / "new", in_ci)
    write_profiles(tmp_path / "both", profile(ORDERS, 100, name=0), profile(in_ci, 100, name=100))
    found = json.loads(cli("diff", *sides, "--collected", "both", "--format", "json").out)
    assert [(one["column"], one["before"], one["after"]) for one in found["null_shares"]] == [("name", 0, 1)]
