"""`catalog import`, on tiny projects."""

import csv
import datetime
import re
import subprocess
from pathlib import Path

import openpyxl
import pytest

from catalog.commands.authoring.importing.markup import with_edit
from tests.fixtures.artifacts import doc, model
from tests.fixtures.authoring import project, texts, type_into

SCHEMA = """\
models:
  - name: orders
    description: All **orders**.
    columns:
      - name: id
        description: The key.
      - name: total
        description: '{{ doc("total") }}'
      - name: day
        description: '{{ doc("day") }}'
      - name: paid_on
        description: '{{ doc("day") }}'
"""
DOCS = "{% docs total %}\r\nThe sum.\r\n{% enddocs %}\r\n{% docs day %}A day.{% enddocs %}\r\n"
YML = "models/schema.yml"


@pytest.fixture
def shop(tmp_path):
    columns = {"id": "The key.", "total": "The sum.", "day": "A day.", "paid_on": "A day."}
    orders = model("orders", columns=columns, description="All **orders**.", patch_path=f"shop://{YML}")
    return project(
        tmp_path / "shop",
        {YML: SCHEMA, "models/docs.md": DOCS},
        orders,
        model("report", "select id from {orders}", parents=[orders], built=["id"]),
        model("theirs", package="vendor"),
        *(doc(name, "", path="models/docs.md") for name in ("total", "day")),
    )


@pytest.fixture
def book(cli, shop, tmp_path):
    assert cli("export", shop).code == 0
    return tmp_path / "exports/catalog.xlsx"


def rewrite(path, old, new):
    path.write_bytes(path.read_bytes().replace(old.encode(), new.encode()))


def test_untouched_cells_change_nothing_even_if_dbt_moved_on_and_emptied_ones_are_reported(cli, shop, book):
    rewrite(shop / YML, "The key.", "Newer.")
    before = texts(shop)
    outcome = cli("import", book, shop)
    assert (outcome.code, outcome.out) == (0, "No file changed.\n")
    outcome = cli("import", type_into(book, {"orders": " ", "orders.day": ""}), shop)
    assert (outcome.code, outcome.out.count("was emptied"), texts(shop)) == (1, 2, before)


@pytest.mark.parametrize(("table", "owners"), [("refunds", ["Finance", "Finance"]), ("orders", ["finance"])])
def test_an_owner_typed_in_another_letter_case_is_no_second_team(cli, tmp_path, table, owners):
    files = {YML: "models:\n  - name: orders\n    config:\n      meta:\n        owner: Finance\n"}
    orders = model("orders", meta={"owner": "Finance"}, patch_path=f"shop://{YML}")
    shop = project(tmp_path / "shop", files, orders, model("refunds"))
    cli("export", shop)
    book = type_into(tmp_path / "exports/catalog.xlsx", {f"{table}:owner": "finance "})
    assert [cli("import", book, shop).code for _ in range(2)] == [0, 0]
    assert re.findall(r"owner: (.*)", "".join(texts(shop).values())) == owners


def test_a_conflict_is_reported_and_left_while_the_rest_is_written(cli, shop, book):
    rewrite(shop / YML, "The key.", "Newer.")
    rewrite(shop / "models/docs.md", "The sum.", "Newer.")
    outcome = cli(
        "import", type_into(book, {"orders.id": "Mine.", "orders.total": "Mine.", "orders:owner": "Sales"}), shop
    )
    assert (outcome.code, outcome.out.count("conflict")) == (1, 2)
    owner = "**.\n    config:\n      meta:\n        owner: Sales\n"
    assert texts(shop)[YML] == SCHEMA.replace("The key.", "Newer.").replace("**.\n", owner)


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("orders", "All **orders**.", "All `orders`."),
        ("orders", "All **orders**.", "All orders."),
        ("orders.id", "The key.", "The **key**."),
        ("orders.id", "The key.", "The [key](#!/model/model.shop.report)."),
    ],
)
def test_a_change_of_markup_alone_is_a_conflict(cli, shop, book, name, old, new):
    rewrite(shop / YML, old, new)
    outcome = cli("import", type_into(book, {name: "Something else."}), shop)
    assert (outcome.code, texts(shop)[YML]) == (1, SCHEMA.replace(old, new))
    assert "conflict" in outcome.out


@pytest.mark.parametrize(
    ("options", "typed", "written"),
    [
        ((), "Something else.", "Something else."),
        (("--exclude", "b"), "See the rest first.", "See [the rest](#!/model/model.shop.b) first."),
    ],
)
def test_a_link_that_the_export_rewrote_is_no_conflict(cli, tmp_path, options, typed, written):
    text = "See [the rest](#!/model/model.shop.b)."
    schema = f"models:\n- name: a\n  description: {text}\n"
    shop = project(tmp_path / "shop", {YML: schema}, model("a", description=text, patch_path=YML), model("b"))
    cli("export", shop, *options)
    assert cli("import", type_into(tmp_path / "exports/catalog.xlsx", {"a": typed}), shop).code == 0
    assert texts(shop)[YML] == schema.replace(text, written)


def test_a_doc_block_is_changed_only_if_nothing_else_uses_it(cli, shop, book):
    outcome = cli("import", type_into(book, {"orders.total": "With\n{{ VAT }}", "orders.day": "Ordered."}), shop)
    assert texts(shop)["models/docs.md"] == DOCS.replace("The sum.", "With\r\n{{ '{{' }} VAT }}")
    assert texts(shop)[YML] == SCHEMA.replace('{{ doc("day") }}', "Ordered.", 1)
    assert "The old text is still used by orders.paid_on." in outcome.out
    assert cli("import", book, shop).out == "No file changed.\n"


def test_an_inherited_description_is_changed_on_that_column_alone(cli, shop, book):
    outcome = cli("import", type_into(book, {"report.id": "Ours."}), shop)
    assert texts(shop)[YML] == f"{SCHEMA}  - name: report\n    columns:\n      - name: id\n        description: Ours.\n"
    assert "still used by orders.id" in outcome.out


def test_a_package_is_never_written_to(cli, shop, book):
    (shop / "dbt_packages").mkdir()
    (shop / YML).rename(shop / "dbt_packages/schema.yml")
    (shop / YML).symlink_to(shop / "dbt_packages/schema.yml")
    before = texts(shop)
    outcome = cli("import", type_into(book, {"theirs": "Mine.", "orders.id": "Mine."}), shop)
    assert (outcome.code, outcome.out.count("package"), texts(shop)) == (1, 2, before)


def test_masked_text_and_the_values_of_jinja_do_not_reach_yaml(cli, tmp_path):
    secret = "Loaded from postgres://etl:hunter2secret@db/shop each night."
    schema = f"models:\n- name: a\n  description: {secret}\n- name: b\n  description: In {{{{ var('unit') }}}} each.\n"
    entries = [model(name, description=text, patch_path=YML) for name, text in (("a", secret), ("b", "In EUR each."))]
    shop = project(tmp_path / "shop", {YML: schema}, *entries)
    cli("export", shop)
    book = type_into(tmp_path / "exports/catalog.xlsx", dict.fromkeys("ab", lambda text: f"{text} More."))
    outcome = cli("import", book, shop)
    assert (outcome.code, texts(shop)[YML]) == (1, schema)
    assert "masked" in outcome.out and "Jinja" in outcome.out


def test_a_dry_run_prints_a_patch_and_writes_nothing(cli, shop, book):
    before = texts(shop)
    type_into(book, {"orders": "All paid orders.", "orders.total": "More."})
    patch = cli("import", book, shop, "--dry-run").out
    assert texts(shop) == before
    subprocess.run(["git", "apply", "-"], input=patch.encode(), cwd=shop, check=True, capture_output=True)
    assert texts(shop)[YML] == SCHEMA.replace("All **", "All paid **")
    assert cli("import", book, shop).out == "No file changed.\n"


def test_a_sheet_may_be_sorted_titled_renamed_and_added_to(cli, shop, book):
    headings, *rows = openpyxl.load_workbook(type_into(book, {"orders.id": "Mine."}))["Columns"].values
    other = openpyxl.Workbook()
    for row in [["Review"], [], ["Checked", *headings[::-1]], *(["yes", *row[::-1]] for row in rows[-2::-1])]:
        other.active.append(row)
    other.save(book)
    outcome = cli("import", book, shop)
    assert outcome.code == 1 and "column `Checked`" in outcome.out and "Review" not in outcome.out
    assert texts(shop)[YML] == SCHEMA.replace("The key.", "Mine.")


def test_rows_that_cannot_be_trusted_are_left(cli, shop, book):
    workbook = openpyxl.load_workbook(book)
    sheet = workbook["Columns"]
    for text in ("One.", "Two."):
        sheet.append([text if cell.column == 3 else cell.value for cell in sheet[2]])
    sheet["B3"], sheet["C3"], sheet["C4"] = "day", "A day.", datetime.date(2026, 1, 2)
    sheet["C5"], sheet["C5"].number_format = 0.5, "0%"
    sheet.append(["orders", "new", "Added."])
    workbook.save(book)
    outcome = cli("import", book, shop)
    assert all(
        why in outcome.out
        for why in ("edits it differently", "only some columns are sorted", "made a date", "no import key")
    )
    assert (outcome.code, texts(shop)[YML]) == (1, SCHEMA)


def test_the_csv_of_a_locale_is_read_without_its_guards(cli, shop, tmp_path):
    cli("export", shop, "--format", "csv", "--locale", "de_DE")
    file = tmp_path / "exports/columns.csv"
    rewrite(file, '"The key.";""', '"\'=größe; ""b""";""')
    assert cli("import", file, shop).code == 0
    assert texts(shop)[YML] == SCHEMA.replace("The key.", "'=größe; \"b\"'")


@pytest.mark.parametrize(
    ("encoding", "separator", "typed", "cause"),
    [
        ("utf-16", "\t", "Größe in €; 订单", ""),
        ("utf-8-sig", ";", "Größe in €; 订单", ""),
        ("cp1252", ";", "Why? See https://a.example/b?c", ""),
        ("cp1252", ";", "Größe in €", "CSV UTF-8"),
        ("cp1252", ";", "The 订单 key", "CSV UTF-8"),
        ("utf-8-sig", ",", "Größe in €".encode().decode("cp1252"), "garbled"),
    ],
)
def test_a_csv_as_excel_saves_it_is_read_right_or_refused(cli, shop, tmp_path, encoding, separator, typed, cause):
    cli("export", shop, "--format", "csv")
    file = tmp_path / "exports/columns.csv"
    rows = list(csv.reader(file.read_text("utf-8-sig").replace("The key.", typed, 1).splitlines()))
    with file.open("w", encoding=encoding, errors="replace", newline="") as saved:
        csv.writer(saved, delimiter=separator).writerows(rows)
    outcome = cli("import", file, shop)
    assert texts(shop)[YML] == (SCHEMA if cause else SCHEMA.replace("The key.", typed))
    assert bool(outcome.code) == bool(cause) and cause in outcome.out + outcome.err


def test_keys_of_format_1_are_read(cli, shop):
    assert cli("import", Path(__file__).with_name("columns-k1.csv"), shop).code == 0
    assert texts(shop)[YML] == SCHEMA.replace("The key.", "The order number.")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "no rows with an import key"),
        (b"PK\x03\x04 cut", "cannot be read"),
        ("description,import_key\ngröße,".encode("cp1252"), "CSV UTF-8"),
        (b'description,import_key\n"open,', "not valid CSV"),
        (b"description,Description,import_key\n", "two columns"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(cli, shop, tmp_path, content, cause):
    (tmp_path / "bad.csv").write_bytes(content)
    outcome = cli("import", "bad.csv", shop)
    assert outcome.code == 2 and cause in outcome.err


@pytest.mark.parametrize(
    ("markdown", "typed", "result"),
    [
        ("The **net** sum of sales.", "The net sum of all sales.", "The **net** sum of all sales."),
        ("The **net** sum of sales.", "The gross sum of sales.", "The **gross** sum of sales."),
        ("The **net** sum of sales.", "The sum of sales.", "The sum of sales."),
        ("**Start here.**", "Start here. Or not.", "**Start here.** Or not."),
        (
            "See [orders](#!/model/model.shop.orders)",
            "See orders first",
            "See [orders](#!/model/model.shop.orders) first",
        ),
        ("By [law](https://a.example/b).", "Set by law (https://a.example/b).", "Set by [law](https://a.example/b)."),
        (
            "One of:\n\n- `a`: first\n- `b`: next",
            "One of:\n\n• a: first\n• b: next\n• c: last",
            "One of:\n\n- `a`: first\n- `b`: next\n- c: last",
        ),
        ("The total. <!-- ask sales -->", "The total. In euros.", "The total. <!-- ask sales --> In euros."),
        ("The **net** sum of sales.", "What *we* keep.", r"What \*we\* keep."),
        ("Key of [customers](#!/model/a)", "Foreign key of customers", "Foreign key of [customers](#!/model/a)"),
        ("[Customers](#!/model/a)", "Who buys. See customers", "Who buys. See [customers](#!/model/a)"),
        ("The total. <!-- ask sales -->", "What was paid", "What was paid\n\n<!-- ask sales -->"),
        ("The **net** sum of sales.", "The net sum of *all* sales.", r"The **net** sum of \*all\* sales."),
        ("See [orders][1] now\n\n[1]: #!/model/a", "See orders first", "See [orders][1] first\n\n[1]: #!/model/a"),
        ("[Custmers](#!/model/a)", "Customers", "[Customers](#!/model/a)"),
        ("**Deprecated.** Use x", "Deprecated. Take the key instead", "**Deprecated.** Take the key instead"),
        ("`id` of the order", "id that tells one sale from another", "`id` that tells one sale from another"),
        ("客户的**主键**字段", "客户的主键列", "客户的**主键**列"),
        ("Line one  \nline two", "Line one\nline 2", "Line one  \nline 2"),
        ("[//]: # (ask sales)\n\nThe total", "What was paid", "What was paid\n\n[//]: # (ask sales)"),
        ("**One** of:", "One of:\n- a\n- b", "**One** of:\\\n\\- a\\\n\\- b"),
        ("", "# of orders", r"\# of orders"),
        ("", "> 0 when refunded", r"\> 0 when refunded"),
        ("", r"\\server\share", r"\\\\server\\share"),
        ("", "One of:\n- a\n- b", "One of:\\\n\\- a\\\n\\- b"),
    ],
)
def test_an_edit_keeps_the_markup_around_it(markdown, typed, result):
    assert with_edit(markdown, typed) == result
