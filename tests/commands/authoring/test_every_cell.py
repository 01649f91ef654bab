"""Every changed cell of every sheet and CSV file is written or reported, and an untouched one is neither."""

import csv
import random
import re
from pathlib import Path

import openpyxl
import pytest
import yaml

from catalog.audience.links import Linker
from catalog.commands.authoring.importing.cells import layouts, marks_of
from catalog.commands.authoring.jinja_text import rendered
from catalog.support.markdown import to_plain
from catalog.support.markdown.typed import from_plain
from tests.fixtures.artifacts import doc, model
from tests.fixtures.authoring import project, texts, type_into
from tests.fixtures.demo import run_dbt
from tests.fixtures.everything import FEATURES, make_project, write_run
from tests.fixtures.lineage import traced

YML = "models/schema.yml"
SCHEMA = """\
models:
  - name: orders
    description: All orders.
    columns:
      - name: id
        description: The old key. {{ doc("key") }}
      - name: email
        description: Where to write.
        data_tests: [not_null]
"""
DOCS = """\
{% docs key %}Never reused.{% enddocs %}
{% docs term__buyer %}
Synonyms: customer

Someone with an **order**.
{% enddocs %}
"""
PIECES = [
    "# of", "> 0", r"\\server\share", "*a*", "_b_", "`c`", "<style>", "<b>x</b>", "&amp;", "[d](e)", "- f", "1. g",
    "{{ h }}", "{% enddocs %}", "|", "---", "~~i~~", "größe 订单", "Owner: j", "\n", "\n\n", "\n    k", "2*3", "007",
    "https://a.example/_b_*c", "<!-- l -->", "word", "\\", "=1+1", "• m",
    "[n]: o", '<a href="p">q</a>', "![r](s.png)",
]  # fmt: skip


def random_text(chance):
    return " ".join(chance.choices(PIECES, k=chance.randint(1, 5))).strip() or "x"


def grid(sheet):
    headings, *rows = sheet.rows
    return [{heading.value: cell for heading, cell in zip(headings, row, strict=True)} for row in rows]


def editable_headings(sheet):
    """An empty cell has its column's format."""
    columns = ((cell.value, sheet.column_dimensions[cell.column_letter]) for cell in sheet[1])
    return [heading for heading, column in columns if column.number_format == "@" and column.fill.fill_type]


def edit(path, sheet, row, **typed):
    book = openpyxl.load_workbook(path)
    for heading, text in typed.items():
        grid(book[sheet])[row][heading].value = text
    book.save(path)
    return path


def make_shop(folder, **options):
    columns = {"id": "The old key. Never reused.", "email": "Where to write."}
    orders = model("orders", columns=columns, description="All orders.", patch_path=f"shop://{YML}", **options)
    blocks = {"key": "Never reused.", "term__buyer": "Synonyms: customer\n\nSomeone with an **order**."}
    docs = (doc(name, text, path="models/docs.md") for name, text in blocks.items())
    return project(folder, {YML: SCHEMA, "models/docs.md": DOCS}, orders, *docs)


@pytest.fixture
def shop(tmp_path):
    return make_shop(tmp_path / "shop")


@pytest.fixture
def book(cli, shop, tmp_path):
    assert cli("export", shop).code == 0
    return tmp_path / "exports/catalog.xlsx"


def test_any_text_reads_as_it_was_typed():
    catalog = traced(model("orders"))
    chance, linker, node = random.Random(1), Linker(catalog), catalog.nodes["model.shop.orders"]
    for text in (random_text(chance) for _ in range(500)):
        assert to_plain(linker.as_published(from_plain(text), node)).split() == text.split()


@pytest.mark.slow
def test_random_cells_of_every_sheet_are_exported_again_as_typed_or_reported(cli, tmp_path):
    files = {
        YML: SCHEMA + "exposures:\n- {name: board, type: dashboard, owner: {name: Sales}, depends_on: [ref('orders')]}",
        "models/docs.md": DOCS,
        "models/orders.sql": "select 1 as id, 'a' as email, 2 as total",
        "models/report.sql": "{{ config(meta={'a': range(1) | list, 'owner': 'Ops'}) }} "
        "select * from {{ ref('orders') }}",
        "dbt_project.yml": "name: shop\nprofile: shop\n",
        "profiles.yml": "shop:\n  target: dev\n  outputs:\n    dev: {type: duckdb, path: shop.duckdb}\n",
    }
    shop, written, reported = project(tmp_path / "shop", files), 0, 0

    def export(number):
        run_dbt(shop, "compile", "--no-partial-parse")
        assert cli("export", shop, "--out", number).code == 0
        return openpyxl.load_workbook(tmp_path / str(number) / "catalog.xlsx")

    (shop / "target/catalog.json").unlink(missing_ok=True)
    book = export(0)
    assert {"Tests", "Terms", "Describe first"} <= set(book.sheetnames)
    for seed in (1, 2, 3):
        chance, typed = random.Random(seed), []
        for sheet in book.worksheets[1:]:
            for number, row in enumerate(grid(sheet), 2):
                page = row["Page"].value if "Page" in row else None
                names = (row.get("Table") and row["Table"].value, row.get("Column") and row["Column"].value)
                for heading, cell in row.items():
                    if (
                        chance.random() < (0.7 if heading in editable_headings(sheet) else 0.06)
                        and heading != "Import key"
                    ):
                        answer = {"Certified": "yes", "Sensitive": "pii"}.get(heading) if seed > 1 else None
                        text = answer or random_text(chance)
                        if text != cell.value:
                            cell.value, cell.data_type = text, "s"
                            typed.append((sheet.title, number, page, names, heading, text))
        book.save(tmp_path / "edited.xlsx")
        outcome = cli("import", "edited.xlsx", shop)
        left, book = outcome.out.partition("Not written:")[2], export(seed)
        for sheet, number, page, names, heading, text in typed:
            is_column = sheet in ("Columns", "Describe first")
            now = [
                " ".join(str(row[heading].value).split())
                for row in grid(book["Columns" if is_column else sheet])
                if heading in row
                and ((row["Table"].value, row["Column"].value) == names if is_column else "Page" in row)
                and (is_column or row["Page"].value == page)
            ]
            if now == [" ".join(text.split())]:
                written += 1
                continue
            lines = re.findall(rf".*\b{sheet}, row {number}\b.*", left)
            named = "" if heading in ("Description", "Meaning") else heading.lower()
            assert any(named in line.lower() or "no import key" in line for line in lines), (sheet, heading, text, left)
            assert outcome.code == 1
            reported += 1
    assert written > 15 and reported > 15


@pytest.mark.slow
def test_with_everything_on_no_changed_cell_is_missed_and_a_later_run_is_no_edit(tmp_path):
    everything = make_project(tmp_path, set(FEATURES) - {"history"})
    path, folder = everything.main.export("xlsx") / "catalog.xlsx", everything.main.export("csv")
    files = [folder / f"{name}.csv" for name in ("tables", "columns", "tests", "metrics", "dashboards")]
    write_run(everything, days_ago=2)
    next((tmp_path / "collected").rglob("profiles*")).unlink()
    for file in (path, *files):
        assert everything.run("import", file).out == "No file changed.\n"

    book, expected = openpyxl.load_workbook(path), []
    book["Overview"]["B2"] = "Changed"
    for sheet in book.worksheets[1:]:
        for heading, cell in grid(sheet)[0].items():
            if heading != "Import key":
                cell.value = "Changed"
                expected.append(rf"{sheet.title}, row 2\b.*`{re.escape(heading)}`")
    book.save(path)
    report = everything.run("import", path, expect=1).out
    assert [one for one in (*expected, "Overview, row 2") if not re.search(one, report)] == []
    for file in files:
        headings, row, *_ = csv.reader(file.open(encoding="utf-8-sig", newline=""), delimiter=";")
        changed = [cell if name == "import_key" else "Changed" for name, cell in zip(headings, row, strict=True)]
        file.write_text(f"{','.join(headings)}\n{','.join(changed)}\n", encoding="utf-8")
        report = everything.run("import", file, expect=1).out
        assert report.count("row 2") == len(headings) - 1, report


def test_certified_a_mark_and_a_term_are_written(cli, shop, book):
    edit(book, "Tables", 0, Certified="Yes")
    edit(book, "Columns", 1, Sensitive="yes")
    edit(book, "Terms", 0, Meaning="Someone with an order or more.", Owner="Sales")
    assert cli("import", book, shop).code == 0
    [orders] = yaml.safe_load(texts(shop)[YML])["models"]
    assert (orders["config"], orders["columns"][1]["config"]) == (
        {"meta": {"certified": True}},
        {"meta": {"pii": True}},
    )
    assert "customer\nOwner: Sales\n\nSomeone with an **order** or more.\n" in texts(shop)["models/docs.md"]
    assert cli("import", book, shop).out == "No file changed.\n"


def test_only_the_columns_that_are_written_look_editable(book):
    sheets = openpyxl.load_workbook(book)
    editable = {name: editable_headings(sheets[name]) for name in ("Tables", "Columns", "Terms")}
    assert editable == {
        "Tables": ["Description", "Owner", "Certified"],
        "Columns": ["Description", "Sensitive"],
        "Terms": ["Meaning", "Owner"],
    }


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda sheet: sheet.delete_cols(sheet.max_column), "`Import key` column is gone"),
        (lambda sheet: sheet.__setitem__("C2", "=total of lines"), "formula"),
        (lambda sheet: sheet.__setitem__("C2", "#NAME?"), "formula"),
        (lambda sheet: sheet.__setitem__("C1", "Beschreibung"), "heading that it had"),
        (lambda sheet: sheet.__setitem__("G2", "secret"), "is not a sensitive mark"),
        (lambda sheet: sheet.__setitem__("F2", "unique"), '`Tests` cannot be imported, and was changed to "unique"'),
    ],
)
def test_what_cannot_be_written_is_reported(cli, shop, book, change, cause):
    workbook, before = openpyxl.load_workbook(book), texts(shop)
    change(workbook["Columns"])
    workbook.save(book)
    outcome = cli("import", book, shop)
    assert (outcome.code, texts(shop)) == (1, before) and cause in outcome.out


@pytest.mark.parametrize(
    ("typed", "in_yaml", "in_block"),
    [
        ("The new key. Never reused.", 'The new key. {{ doc("key") }}', "Never reused."),
        ("The old key. Never reused. Ever.", 'The old key. {{ doc("key") }} Ever.', "Never reused."),
        ("The old key.\nNever reused.", '|-\n          The old key.\n          {{ doc("key") }}', "Never reused."),
        ("The old key. Seldom reused.", 'The old key. {{ doc("key") }}', "Seldom reused."),
    ],
)
def test_a_correction_keeps_a_call_of_doc(cli, shop, book, typed, in_yaml, in_block):
    assert cli("import", type_into(book, {"orders.id": typed}), shop).code == 0
    assert texts(shop)[YML] == SCHEMA.replace('The old key. {{ doc("key") }}', in_yaml)
    assert texts(shop)["models/docs.md"] == DOCS.replace("Never reused.", in_block)


def test_a_dash_in_a_tag_trims_blanks():
    assert rendered("a \n{{- doc('x') -}}\n b {{ '-' }} c", lambda *_: "X") == "aXb - c"


@pytest.mark.parametrize(
    "code",
    [
        "{{ config(meta={'team': var('team'), 'owner': 'Ops'}) }}",
        "{{ config({'meta': dict(owner='Ops')}) }}",
        "{{ config(meta=var('meta')) }}",
    ],
)
def test_an_owner_that_config_overrides_is_reported(cli, tmp_path, code):
    shop = make_shop(tmp_path / "shop", raw_code=f"{code} select 1", meta={"owner": "Ops"})
    cli("export", shop)
    outcome = cli("import", type_into(tmp_path / "exports/catalog.xlsx", {"orders:owner": "Sales"}), shop)
    assert (outcome.code, texts(shop)[YML]) == (1, SCHEMA) and "overrides YAML" in outcome.out


def test_a_file_that_dbt_ignores_is_not_written(cli, shop, book):
    (shop / ".dbtignore").write_text("schema.*\n")
    outcome = cli("import", type_into(book, {"orders": "Mine."}), shop)
    assert (outcome.code, texts(shop)[YML]) == (1, SCHEMA) and ".dbtignore" in outcome.out


def test_the_files_of_a_killed_import_are_removed_by_the_next(cli, shop, book):
    left = [shop / "models" / f".{'a' * 32}.{end}" for end in ("new", "old")]
    for file in (*left, shop / "models/.mine.old"):
        file.touch()
    assert cli("import", book, shop).code == 0
    assert [file.name for file in (shop / "models").glob(".*")] == [".mine.old"]


@pytest.mark.parametrize("name", ["catalog-k2.xlsx", "columns-k2.csv"])
def test_keys_of_format_2_are_read(cli, shop, name):
    outcome = cli("import", Path(__file__).with_name(name), shop)
    assert (outcome.code, outcome.out.count(", row ")) == (1, 1) and '"unique"' in outcome.out
    assert texts(shop)[YML] == SCHEMA.replace("Where to write.", "The address.")


def test_a_model_that_a_package_describes_says_so(cli, tmp_path):
    shop = project(tmp_path / "shop", {}, model("loads", built=["kg"], patch_path="kit://models/s.yml"))
    assert "models/s.yml of the package kit" in cli("show", "loads", shop).out
    assert "the package `kit` describes it" in cli("scaffold", shop).out
    assert list(texts(shop)) == ["dbt_project.yml"]


@pytest.mark.slow
def test_after_scaffold_dbt_runs_and_keeps_the_warehouses_comments(cli, tmp_path):
    hook = "comment on column {{ this }}.kg is 'Weighed.'"
    files = {
        "models/loads.sql": "{{ config(materialized='table', persist_docs={'columns': true}, "
        f'post_hook="{hook}") }}}} select 1 as "farm.id", 2 as kg',
        "dbt_project.yml": "name: shop\nprofile: shop\n",
        "profiles.yml": "shop:\n  target: dev\n  outputs:\n    dev: {type: duckdb, path: shop.duckdb}\n",
    }
    shop = project(tmp_path / "shop", files)
    run_dbt(shop, "run")
    run_dbt(shop, "docs", "generate")
    assert "Left out loads.kg" in cli("scaffold", shop).out
    assert yaml.safe_load(texts(shop)["models/_models.yml"])["models"][0]["columns"] == [
        {"name": "farm.id", "quote": True}
    ]
    run_dbt(shop, "run")


@pytest.mark.parametrize("text", ["Written <style>-<colour>-<size>. Never reused.", "<table name> or <a number> <b>"])
def test_words_in_angle_brackets_are_kept(text):
    assert to_plain(text) == text


def test_a_layout_s_headings_have_prefixes_of_their_own():
    """Otherwise deleting one column could be taken for emptying another."""
    for code, layout in layouts().items():
        assert len({marks_of(heading).prefix for heading in layout}) == len(layout), code
