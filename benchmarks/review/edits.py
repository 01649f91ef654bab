"""Seeded edits to the project. None says what it will do: dbt decides that."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from random import Random

from benchmarks.review.project import Model, Project

Edit = Callable[[Project, Random], str]
_NUMBERS = ("order_id", "customer_id", "amount", "discount", "net", "region_id")


def edited_projects(count: int, seed: int = 0, kinds: Sequence[Edit] = ()) -> Iterator[tuple[str, Project]]:
    """Gives different projects, each with what was done to it. Every kind of edit has its turn, some with a second."""
    seen, kinds = [Project().files()], kinds or EDITS
    turn = 0
    while len(seen) <= count:
        random, project = Random(f"{seed} {turn}"), Project()
        edits = [kinds[turn % len(kinds)]]
        if turn >= len(kinds) and random.random() < 0.4:
            edits.append(random.choice(kinds))
        turn += 1
        with suppress(LookupError):  # The first edit took away what the second needs.
            done = "; ".join(edit(project, random) for edit in edits)
            if project.files() not in seen:
                seen.append(project.files())
                yield done, project


def _column(project: Project, random: Random, among: tuple[str, ...] = ()) -> tuple[str, Model, str]:
    return random.choice(
        [
            (name, model, column)
            for name, model in project.models.items()
            for column in model.columns
            if column[0] != "*" and column != "loaded_at" and (not among or column in among)
        ]
    )


def _model(project: Project, random: Random) -> tuple[str, Model]:
    return random.choice(list(project.models.items()))


def drop_column(project: Project, random: Random) -> str:
    name, model, column = _column(project, random)
    del model.columns[column]
    return f"drop {name}.{column}"


def drop_from_both_branches(project: Project, random: Random) -> str:
    column = random.choice(list(project.models["shop_orders"].columns))
    for name in ("shop_orders", "web_orders"):
        del project.models[name].columns[column]
    return f"drop {column} from both branches"


def rename_column(project: Project, random: Random) -> str:
    name, model, column = _column(project, random)
    model.columns = {f"{key}_2" if key == column else key: sql for key, sql in model.columns.items()}
    return f"rename {name}.{column}"


def rename_with_readers(project: Project, random: Random) -> str:
    column = random.choice(["ordered_on", "net", "order_id", "region_id", "full_name", "customer_id"])

    def renamed(text: str) -> str:
        return re.sub(rf"\b{column}\b(?!\(')", f"the_{column}", text)

    for model in project.models.values():
        model.columns = {renamed(key): renamed(sql) for key, sql in model.columns.items()}
        model.config = {key: renamed(value) for key, value in model.config.items()}
        model.tables, model.tail = renamed(model.tables), renamed(model.tail)
        model.conditions = list(map(renamed, model.conditions))
    for entry in project.properties["models"]:
        for described in entry.get("columns", ()):
            described["name"] = renamed(described["name"])
    project.seed[0] = list(map(renamed, project.seed[0]))
    project.singular_test = renamed(project.singular_test)
    return f"rename {column} everywhere"


def add_column(project: Project, random: Random) -> str:
    name, model, _ = _column(project, random)
    column = random.choice(["extra", "extra", "status", "rate", "tier"])
    model.columns.setdefault(column, "1")
    return f"add {name}.{column}"


def extend_incremental_model(project: Project, random: Random) -> str:
    policy = random.choice(["ignore", "ignore", "append_new_columns"])
    facts = project.models["facts"]
    facts.columns["bonus"] = "1"
    facts.config["on_schema_change"] = f"'{policy}'"
    column = random.choice(["bonus", "bonus", "order_id"])
    project.models["bonuses"] = Model({column: column}, "{{ ref('facts') }}")
    return f"add facts.bonus under {policy}, and a new model reads {column}"


def swap_columns(project: Project, random: Random) -> str:
    name = random.choice(["shop_orders", "web_orders", _column(project, random)[0]])
    items = list(project.models[name].columns.items())
    at = random.choice(range(len(items) - 1))
    items[at : at + 2] = items[at + 1], items[at]
    project.models[name].columns = dict(items)
    return f"swap {name}.{items[at][0]} and {items[at + 1][0]}"


def change_expression(project: Project, random: Random) -> str:
    name, model, column = _column(project, random, _NUMBERS)
    form = random.choice(["{} + 1", "greatest({}, 2)", "coalesce({}, 0)"])
    model.columns[column] = form.format(model.columns[column])
    return f"{name}.{column} becomes {form}"


def misspell(project: Project, random: Random) -> str:
    name, model, column = _column(project, random)
    if random.random() < 0.5:
        model.conditions.append("absent is null")
        return f"{name} filters on a column that is not there"
    model.columns[column] = "absent"
    return f"{name}.{column} reads a column that is not there"


def add_filter(project: Project, random: Random) -> str:
    name, model, column = _column(project, random, _NUMBERS)
    model.conditions.append(f"{model.columns[column]} > {random.choice([1, 2, 3])}")
    return f"filter {name} on {column}"


def change_join(project: Project, random: Random) -> str:
    name, kind = random.choice(["facts", "revenue"]), random.choice(["left", "right", "full"])
    project.models[name].tables = project.models[name].tables.replace(" join ", f" {kind} join ")
    return f"{kind} join in {name}"


def select_all(project: Project, random: Random) -> str:
    name = random.choice(["net_orders", "net_orders", "all_orders", "customers_v2"])
    star = random.choice(["*", "distinct *", "* exclude (discount)", "* exclude (status)"])
    columns = project.models[name].columns
    project.models[name].columns = {"*": star} | {key: sql for key, sql in columns.items() if key != sql and key != "*"}
    return f"{name} selects {star}"


def change_branch(project: Project, random: Random) -> str:
    old, new = random.choice([(">=", ">"), ("min(", "max("), ("{% endif %}", "and net > 0 {% endif %}")])
    project.models["facts"].tail = project.models["facts"].tail.replace(old, new)
    return f"the incremental branch has {new}"


def rename_model(project: Project, random: Random) -> str:
    name = random.choice(["all_orders", "net_orders"])
    project.models[f"{name}_new"] = project.models.pop(name)
    for model in project.models.values():
        model.tables = model.tables.replace(f"'{name}'", f"'{name}_new'")
    return f"rename the model {name}"


def widen(project: Project, random: Random) -> str:
    name, digits = random.choice(["shop_orders", "web_orders"]), random.choice([13, 14, 16])
    project.models[name].columns["amount"] = f"cast(amount as decimal({digits}, 2))"
    return f"widen {name}.amount to {digits} digits"


def restyle(project: Project, random: Random) -> str:
    name, model = _model(project, random)
    style = random.choice(["comment", "cte", "case"])
    if style == "comment":
        model.head += "-- One row for each.\n"
    elif style == "case":
        model.tables = model.tables.replace(" join ", " JOIN ").replace("{{ ", "{{")
    elif " join " not in model.tables and not model.head:
        model.head, model.tables = f"with base as (select * from {model.tables})", "base"
    return f"restyle {name}: {style}"


def describe(project: Project, random: Random) -> str:
    name = random.choice([name for name in project.models if not name.startswith("customers")])
    project.described(name)["description"] = f"Note {random.randrange(9)}."
    return f"describe {name}"


def configure(project: Project, random: Random) -> str:
    name, model = _model(project, random)
    if name == "contacts" or random.random() < 0.5:
        option, value = random.choice([("alias", f"'{name}_new'"), ("schema", "'other'"), ("tags", "['daily']")])
    else:
        option, value = "materialized", random.choice(["'table'", "'view'"])
    model.config[option] = value
    return f"{name} gets {option}={value}"


def move_dashboards_table(project: Project, random: Random) -> str:
    name = random.choice(["revenue", "contacts"])
    option, value = random.choice([("alias", f"'{name}_new'"), ("schema", "'other'"), ("materialized", "'ephemeral'")])
    project.models[name].config[option] = value
    return f"{name} gets {option}={value}"


def change_variable(project: Project, random: Random) -> str:
    values: dict[str, list[object]] = {
        "least_amount": [60, 90, 120],
        "customer_column": ["full_name", "absent", "upper(tier) as tier"],
        "statuses": [["paid"], ["open", "paid"], ["paid", "open", "lost"]],
        "revenue_table": ["income"],
    }
    name = random.choice(list(values))
    project.variables[name] = random.choice(values[name])
    return f"var {name}={project.variables[name]}"


def change_macro(project: Project, random: Random) -> str:
    old, new = random.choice(
        [(" - ", " + "), (" - ", " - 2 * "), ("{{ discount }}", "absent"), (" - ", " {# Less #} - ")]
    )
    project.macros["net"] = project.macros["net"].replace(old, new)
    return f"macro net: {old!r} becomes {new!r}"


def name_schemas(project: Project, random: Random) -> str:
    body = random.choice(["{{ target.schema }}_dw", "{{ name or target.schema }}"])
    project.macros["schemas"] = f"{{% macro generate_schema_name(name, node) %}}{body}{{% endmacro %}}"
    return f"generate_schema_name gives {body}"


def move_source(project: Project, random: Random) -> str:
    source = project.properties["sources"][0]
    if random.random() < 0.5:
        source["schema"] = random.choice(["archive", "absent"])
        return f"the source's schema is {source['schema']}"
    table = random.choice(source["tables"])
    table["identifier"] = random.choice(["shop", "web", "absent"])
    return f"source {table['name']} is the table {table['identifier']}"


def change_seed(project: Project, random: Random) -> str:
    at, how = random.randrange(1, len(project.seed[0])), random.choice(["rename", "drop", "value", "value"])
    column = project.seed[0][at]
    if how == "drop":
        project.seed = [row[:at] + row[at + 1 :] for row in project.seed]
    else:
        project.seed[0 if how == "rename" else random.choice([1, 2])][at] += "0"
    return f"seed: {how} {column}"


def change_version(project: Project, random: Random) -> str:
    if random.random() < 0.6:
        project.described("customers")["latest_version"] = 1
        return "latest_version is 1"
    name, pin = random.choice([("facts", "ref('customers', v=1)"), ("contacts", "ref('customers')")])
    project.models[name].tables = re.sub(r"ref\('customers'.*?\)", pin, project.models[name].tables)
    return f"{name} reads {pin}"


def change_contract(project: Project, random: Random) -> str:
    columns, how = project.described("contacts")["columns"], random.choice(["retype", "drop", "add", "add to both"])
    if how == "retype":
        columns[2]["data_type"] = "timestamp"
        project.models["contacts"].columns["since"] = "cast('2026-01-01' as timestamp)"
    elif how == "drop":
        del columns[random.randrange(len(columns))]
    else:
        columns.append({"name": "score", "data_type": "integer"})
        if how == "add to both":
            project.models["contacts"].columns["score"] = "1"
    return f"contract: {how}"


def add_model(project: Project, random: Random) -> str:
    name, _, column = _column(project, random)
    column = random.choice([column, column, "absent"])
    reference = "'customers', v=" + name[-1] if name.startswith("customers") else f"'{name}'"
    project.models["report"] = Model({column: column}, f"{{{{ ref({reference}) }}}}")
    return f"a new model reads {name}.{column}"


def add_test(project: Project, random: Random) -> str:
    name = random.choice(["shop_orders", "all_orders", "revenue"])
    column = random.choice(["status", "tier", "amount"])
    project.described(name)["columns"] = [{"name": column, "data_tests": ["not_null"]}]
    return f"test {name}.{column}"


EDITS: tuple[Edit, ...] = (
    drop_column, drop_from_both_branches, rename_column, rename_with_readers, add_column, swap_columns,
    change_expression, misspell, add_filter, change_join, widen, restyle, describe, configure, move_dashboards_table,
    change_variable, change_macro, name_schemas, move_source, change_seed, change_version, change_contract, add_model,
    add_test, select_all, change_branch, rename_model, extend_incremental_model,
)  # fmt: skip
