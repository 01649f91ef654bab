"""Whatever is done to real artifacts, the outcome is a sound site or a clear exit 2."""

import json
import random
from html.parser import HTMLParser
from urllib.parse import unquote, urlsplit

import msgspec
import pytest

from catalog.audience.redact import make_publishable
from catalog.model.catalog import Catalog
from catalog.support.errors import CatalogError
from catalog.support.reporter import Reporter
from tests.fixtures import artifacts as dbt

OTHER_TYPES = [None, True, -1, 1e308, 10**30, float("nan"), "", "text", [], [None], [[1]], ["a"], {}, {"a": {"b": 1}}]
ODD_TEXTS = [
    "<script>planted()</script>",
    '"><img src=x onerror=planted()>',
    "[x](javascript:planted())",
    "{{ 7 * 7 }} {% raw %} `` | # *a* --8<--",
    "../../escaped",
    "/escaped",
    "a\\b:c?d#e%2F",
    "CON",
    "nul.txt",
    "index",
    "Twin",
    "twin",
    "half \ud83d pair",
    "line\nbreak\x00\x1b\u2028",
    "=1+1",
    " ",
    "..",
    "İß цена 価格",
    "long " * 8000,
]
SECTIONS = ("nodes", "sources", "exposures", "metrics", "semantic_models", "saved_queries", "unit_tests", "groups")


@pytest.fixture(scope="module")
def originals(demo):
    """The demo's artifacts as text, without dbt's own macros, which would draw most of the damage."""
    files = {path.name: json.loads(path.read_bytes()) for path in (demo / "target").glob("*.json")}
    manifest = files["manifest.json"]
    manifest["macros"] = {id_: one for id_, one in manifest["macros"].items() if one["package_name"] == "jewellery"}
    del manifest["parent_map"], manifest["child_map"]
    return {
        name: json.dumps(files[name]) for name in ("manifest.json", "catalog.json", "run_results.json", "sources.json")
    }


def places(value):
    """Each (container, key) in a JSON value."""
    for key in list(value) if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


def damage(content, chance):
    share = chance.choice([0.002, 0.02, 0.1])
    for container, key in list(places(content)):
        # Damage at the top of a file ends the run early, and would leave the rest untried.
        if chance.random() < (0.005 if container is content else share):
            action = chance.choice(["drop", "retype", "text"])
            if action == "drop" and isinstance(container, dict):
                del container[key]
            else:
                container[key] = chance.choice(ODD_TEXTS if action == "text" else OTHER_TYPES)


def renamed(files, chance):
    """Some nodes get odd ids and names in every file, and odd columns, tags, owners and descriptions."""
    manifest = json.loads(files["manifest.json"])
    entries = [item for section in (*SECTIONS, "macros", "docs") for item in manifest.get(section, {}).items()]
    new_ids = {}
    for id_, entry in chance.sample(entries, len(entries) // 3):
        name, *texts = chance.choices(ODD_TEXTS, k=5)
        entry.update(name=name, description=texts[0], tags=[texts[1]], meta={"owner": texts[2], texts[3]: texts[0]})
        entry["original_file_path"] = f"models/{texts[3]}/{name}.sql"
        if "columns" in entry:
            entry["columns"] |= {text: {"name": text, "description": name} for text in (*texts, "Twin", "twin")}
        new_ids[id_] = ".".join([*id_.split(".")[:2], name])
    files = files | {"manifest.json": json.dumps(manifest)}
    for old, new in dict(map(reversed, {new: old for old, new in new_ids.items()}.items())).items():
        files = {name: text.replace(json.dumps(old), json.dumps(new)) for name, text in files.items()}
    return files


def write_odd(folder, originals, seed):
    chance = random.Random(seed)
    for name, text in (renamed(originals, chance) if seed % 2 else originals).items():
        content = json.loads(text)
        damage(content, chance)
        dbt.save(folder / name, content)
    return folder


def test_reading_gives_a_well_typed_and_well_linked_catalog_or_a_clear_error(originals, tmp_path):
    read = 0
    for seed in range(30):
        try:
            catalog = dbt.read_inputs(write_odd(tmp_path, originals, seed))
        except CatalogError as error:
            assert ".json" in str(error)
            continue
        read += 1
        published = make_publishable(catalog, seed % 3 > 0, False, Reporter())
        assert msgspec.json.decode(msgspec.json.encode(published), type=Catalog).nodes.keys() == catalog.nodes.keys()
        for node in catalog.nodes.values():
            assert set(node.parents) <= catalog.nodes.keys() - {node.id}
            assert len({column.name for column in node.columns}) == len(node.columns)
        for test in catalog.tests.values():
            assert {*test.parents, test.table_id, test.to_id} - {""} <= catalog.nodes.keys()
    assert read >= 20


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.links, self.anchors, self.code = set(), set(), []
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        found = dict(attributes)
        self.anchors.add(found.get("id"))
        self.links.update(filter(None, (found.get("href"), found.get("src"))))
        self.code += [name for name in found if name.startswith("on")]
        self.code += [tag] if tag == "script" and "src" not in found and "json" not in found.get("type", "") else []


def assert_sound(site):
    files = [path for path in site.rglob("*") if path.is_file()]
    assert len({str(path).casefold() for path in files}) == len(files)
    assert not {path.name.split(".")[0].lower() for path in site.rglob("*")} & {"con", "nul"}
    pages = {path.resolve(): Page(path) for path in files if path.suffix == ".html" and path.name != "404.html"}
    assert site / "index.html" in pages
    for path, page in pages.items():
        assert not page.code, path
        # `x` is the planted image, which is missing on purpose.
        for link in map(urlsplit, page.links - {"x"}):
            assert link.scheme in ("", "http", "https", "mailto", "data"), (path, link)
            if not link.scheme:
                target = (path.parent / unquote(link.path)).resolve() if link.path else path
                assert target.is_file() and target.is_relative_to(site), (path, link)
                assert not link.fragment or "=" in link.fragment or unquote(link.fragment) in pages[target].anchors, (
                    path,
                    link,
                )


@pytest.mark.parametrize("seed", range(6))
def test_a_build_gives_a_sound_site_or_a_clear_error(originals, cli, tmp_path, seed):
    outcome = cli("build", write_odd(tmp_path / "odd", originals, seed), "--out", "site", "--no-cache")
    if outcome.code == 0:
        assert_sound(tmp_path / "site")
    else:
        assert outcome.code == 2 and ".json" in outcome.err and "Traceback" not in outcome.err
    assert {path.name for path in tmp_path.iterdir() if not path.name.startswith(".")} <= {"odd", "site"}
