import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import catalog
from catalog.commands.collect.quicksight.expressions import names_in, without_values
from catalog.model.columns import ColumnRef
from tests.fixtures.artifacts import model, write
from tests.fixtures.quicksight import (
    ACCOUNT,
    arn,
    bar_chart,
    calculation,
    column,
    custom_sql,
    dataset,
    dimension,
    filter_group,
    measure,
    relational,
    sorted_by,
    typed,
    visual,
)

ORDERS = model(
    "orders", "select 1 id, 2 customer_id, 3 net, 4 tax, 5 status", built=["id", "customer_id", "net", "tax", "status"]
)
CUSTOMERS = model("customers", "select 1 id, 2 country", built=["id", "country"])
ORDERS_TABLE, CUSTOMERS_TABLE = (
    relational("orders", "id customer_id net tax status"),
    relational("customers", "id country"),
)


@pytest.fixture
def collect(cli, quicksight):
    return lambda: cli("collect", "quicksight", "--out", "collected", "--account", ACCOUNT)


@pytest.fixture
def joined(collect, tmp_path):
    def load():
        outcome = collect()
        assert outcome.code == 0, outcome.err
        return catalog.load(write(tmp_path / "dbt", ORDERS, CUSTOMERS), collected="collected")

    return load


def edges_of(loaded, id_):
    return {
        f"{loaded.nodes[edge.from_id].name}.{edge.from_column} {edge.kind} {edge.to_column}".strip()
        for edge in loaded.nodes[id_].lineage.edges
    }


def test_the_older_preparation(quicksight, joined):
    join = {"LeftOperand": "o", "RightOperand": "c", "Type": "LEFT", "OnClause": "{customer_id} = {id[customers]}"}
    rename = {"RenameColumnOperation": {"ColumnName": "id", "NewColumnName": "id[customers]"}}
    calculations = [calculation("Double", "{Gross total} * 2"), calculation("Gross total", "net + {tax} // not id")]
    transforms = [
        {"CreateColumnsOperation": {"Columns": calculations}},
        {"FilterOperation": {"ConditionExpression": "status = 'planted-value'"}},
        {"RenameColumnOperation": {"ColumnName": "country", "NewColumnName": "Land"}},
        {"ProjectOperation": {"ProjectedColumns": ["Double", "Land"]}},
    ]
    logical = {
        "j": {"Alias": "j", "Source": {"JoinInstruction": join}, "DataTransforms": transforms},
        "o": {"Alias": "o", "Source": {"PhysicalTableId": "t0"}},
        "c": {"Alias": "c", "Source": {"PhysicalTableId": "t1"}, "DataTransforms": [rename]},
    }
    child = {"p": {"Alias": "p", "Source": {"DataSetArn": arn("dataset", "sales")}}}
    quicksight.add(
        dataset("child", LogicalTableMap=child),
        dataset("sales", ORDERS_TABLE, CUSTOMERS_TABLE, LogicalTableMap=logical),
    )
    loaded = joined()
    assert edges_of(loaded, "dataset.quicksight.sales") == {
        "orders.net derived Double", "orders.tax derived Double", "customers.country rename Land",
        "orders.customer_id join", "customers.id join", "orders.status filter", "orders.id mention",
    }  # fmt: skip
    assert edges_of(loaded, "dataset.quicksight.child") == {"sales.Double copy Double", "sales.Land copy Land"}


def prepared(*steps):
    """Each step reads the one before it, and the first reads `orders`."""

    def pointer(key):
        return {"TransformOperationId": key}

    known = {f"i{at}": {"ImportTableStep": {"Alias": "a", "Source": {"SourceTableId": f"s{at}"}}} for at in (0, 1)}
    last = "i0"
    for at, (kind, step) in enumerate(steps):
        first, second = {
            "JoinStep": ("LeftOperand", "RightOperand"),
            "AppendStep": ("FirstSource", "SecondSource"),
        }.get(kind, ("Source", ""))
        inputs = {first: pointer(last)} | ({second: pointer("i1")} if second else {})
        known[last := f"step{at}"] = {kind: {"Alias": "a", **inputs, **step}}
    configuration = {
        "SourceTableMap": {f"s{at}": {"PhysicalTableId": f"t{at}"} for at in (0, 1)},
        "TransformStepMap": known,
        "DestinationTableMap": {"d": {"Alias": "d", "Source": pointer(last)}},
    }
    return dataset("new", ORDERS_TABLE, CUSTOMERS_TABLE, DataPrepConfiguration=configuration)


def only(*names):
    return "ProjectStep", {"ProjectedColumns": list(names)}


SUM = {"SimpleAggregation": {"InputColumnName": "net", "FunctionType": "SUM"}}
NEW = {"NewColumnName": "n", "NewColumnId": "n"}
OVERRIDE = {"OutputColumnNameOverrides": [{"SourceColumnName": "id", "OutputColumnName": "n"}]}
UNPIVOT = {f"Unpivoted{part}Column{what}": part for part in ("Label", "Value") for what in ("Name", "Id")}
PIVOT = {"LabelColumnName": "status", "PivotedLabels": [{"LabelName": "planted-value", **NEW}]}


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        ([("RenameColumnsStep", {"RenameColumnOperations": [{"ColumnName": "net", "NewColumnName": "n"}]}), only("n")],
         {"orders.net rename n"}),
        ([("CastColumnTypesStep", {"CastColumnTypeOperations": [{"ColumnName": "id", "NewColumnType": "STRING"}]}),
          only("id")], {"orders.id copy id"}),
        ([("CreateColumnsStep", {"Columns": [calculation("n", "{net}-{tax}")]}), only("n")],
         {"orders.net derived n", "orders.tax derived n"}),
        ([("FiltersStep", {"FilterOperations": [{"StringFilterCondition": {"ColumnName": "status"}}]}), only("id")],
         {"orders.status filter", "orders.id copy id"}),
        ([("JoinStep", {"Type": "LEFT", "OnClause": "{customer_id} = {id}", "RightOperandProperties": OVERRIDE}),
          only("id", "n")],
         {"orders.customer_id join", "customers.id join", "orders.id copy id", "customers.id rename n"}),
        ([("AggregateStep", {"GroupByColumnNames": ["id"], "Aggregations": [{"AggregationFunction": SUM, **NEW}]})],
         {"orders.id group", "orders.id copy id", "orders.net derived n"}),
        ([("PivotStep", {"ValueColumnConfiguration": {"AggregationFunction": SUM}, "PivotConfiguration": PIVOT})],
         {"orders.net derived n", "orders.status derived n"}),
        ([("UnpivotStep", {"ColumnsToUnpivot": [{"ColumnName": "net"}, {"ColumnName": "tax"}], **UNPIVOT}),
          only("Label", "Value")], {"orders.net derived Value", "orders.tax derived Value"}),
        ([("AppendStep", {"AppendedColumns": [{"ColumnName": "id", "NewColumnId": "x"}]})],
         {"orders.id copy id", "customers.id copy id"}),
    ],
    ids=lambda value: value[0][0] if isinstance(value, list) else "",
)  # fmt: skip
def test_the_newer_preparation(quicksight, joined, steps, expected):
    quicksight.add(prepared(*steps))
    loaded = joined()
    assert {edge for edge in edges_of(loaded, "dataset.quicksight.new") if "mention" not in edge} == expected
    assert loaded.nodes["dataset.quicksight.new"].lineage.status == "traced"


@pytest.mark.parametrize("columns", ["total land rate", ""])
def test_custom_sql_is_traced_to_a_visual(quicksight, joined, columns):
    sql = """select o.net + o.tax as total, country as land, r.rate from main.orders o
        join main.customers c on c.id = o.customer_id cross join other.rates r where o.status = <<$status>>"""
    quicksight.add(dataset("d", custom_sql(sql, columns)))
    quicksight.add_dashboard("Sales", ["d"], visual("Totals", "d.total"))
    loaded = joined()
    assert edges_of(loaded, "dataset.quicksight.d.t0") == {
        "orders.net derived total", "orders.tax derived total", "customers.country rename land",
        "db.other.rates.rate copy rate", "customers.id join", "orders.customer_id join", "orders.status filter",
    }  # fmt: skip
    reached = loaded._query.columns.downstream([ColumnRef("model.shop.orders", "tax")])
    assert ColumnRef("visual.quicksight.sales.totals", "total") in reached


def test_sql_that_cannot_be_parsed_may_use_any_column_of_the_tables_it_names(quicksight, joined):
    quicksight.add(dataset("d", custom_sql("select (( from main.orders", "x")))
    node = joined().nodes["dataset.quicksight.d.t0"]
    assert (node.parents, node.lineage.may_hide_uses) == (("model.shop.orders",), True)


def test_visuals_use_calculated_fields_and_the_filters_in_their_scope(quicksight, joined):
    quicksight.add(dataset("o", ORDERS_TABLE), dataset("c", CUSTOMERS_TABLE))
    fields = {"Gross": "sum({Net}) + tax * ${Rate}", "Net": "net", "One": "1", "Lost": "{gone} + 1"}
    quicksight.add_dashboard(
        "Sales",
        ["o", "c"],
        visual("A", "o.Gross", "o.One"),
        visual("B", "c.country"),
        visual("C", "o.Lost"),
        CalculatedFields=[{"DataSetIdentifier": "o", "Name": key, "Expression": text} for key, text in fields.items()],
        FilterGroups=[
            filter_group("o.status", "a"),
            filter_group("o.id", "b", CrossDataset="ALL_DATASETS"),
            filter_group("o.customer_id", Status="DISABLED"),
        ],
    )
    loaded = joined()
    a, b, c = (f"visual.quicksight.sales.{name}" for name in "abc")
    assert edges_of(loaded, a) == {
        "o.net derived Gross",
        "o.tax derived Gross",
        "o.status filter",
        "o.customer_id mention",
    }
    assert edges_of(loaded, b) == {"c.country copy country", "c.id filter", "o.id filter"}
    assert loaded.nodes[a].lineage.formulas["One"].origin == "constant"
    assert "`gone`" in loaded.nodes[c].lineage.reason
    assert loaded.nodes[a].provenance.url.endswith("us-east-1.quicksight.aws.amazon.com/sn/dashboards/sales/sheets/s")


def test_a_parameter_in_a_title_is_shown_by_its_name(quicksight, joined):
    quicksight.add(dataset("o", ORDERS_TABLE))
    one, other = visual("A", "o.net"), visual("B", "o.net")
    one["TableVisual"]["Title"]["FormatText"] = {"RichText": "<t>Net by <parameter>${GroupBy}</parameter></t>"}
    other["TableVisual"]["Title"]["FormatText"] = {"PlainText": "${Heading}"}
    quicksight.add_dashboard("Sales", ["o"], one, other)
    nodes = joined().nodes
    assert [nodes[f"visual.quicksight.sales.{id_}"].name for id_ in "ab"] == ["Net by [GroupBy]", "Table of net"]


def formulas_of(loaded, id_):
    return {name: one.expression for name, one in loaded.nodes[id_].lineage.formulas.items()}


def test_a_visual_keeps_each_aggregation_and_inherits_no_description_through_one(quicksight, joined):
    described = [{"Name": name, "Description": f"About {name}."} for name in ("id", "net", "tax", "status")]
    quicksight.add(dataset("o", ORDERS_TABLE, OutputColumns=described))
    count = {"FieldId": "n", "Column": column("o.id"), "AggregationFunction": "DISTINCT_COUNT"}
    month = {"DateDimensionField": {"FieldId": "d", "Column": column("o.status"), "DateGranularity": "MONTH"}}
    ratio = {"CalculatedMeasureField": {"FieldId": "r", "Expression": "sum(tax) / sum({net})"}}
    fields = {"Gross total": "net + tax", "Other name": "{tax}"}
    quicksight.add_dashboard(
        "Sales",
        ["o"],
        bar_chart("A", dimension("o.status"), measure("o.net", "AVERAGE"), {"CategoricalMeasureField": count}),
        bar_chart("B", dimension("o.net"), measure("o.net", "SUM"), measure("o.net", 99.5)),
        bar_chart("C", month, measure("o.Gross total", "MAX"), measure("o.Other name", "MIN"), ratio),
        CalculatedFields=[{"DataSetIdentifier": "o", "Name": key, "Expression": text} for key, text in fields.items()],
    )
    loaded = joined()
    a, b, c = (f"visual.quicksight.sales.{name}" for name in "abc")
    assert edges_of(loaded, a) == {"o.status copy status", "o.net derived net", "o.id derived id"}
    assert formulas_of(loaded, a) == {"net": "avg(net)", "id": "distinct_count(id)"}
    assert [one.description for one in loaded.nodes[a].columns] == ["About status.", "", ""]
    assert edges_of(loaded, b) == {"o.net copy net", "o.net derived sum(net)", "o.net derived percentile(net, 99.5)"}
    assert list(formulas_of(loaded, c).values()) == [
        "truncDate('MM', status)", "max(net + tax)", "min(tax)", "sum(tax) / sum({net})",
    ]  # fmt: skip


def test_a_sort_a_hidden_tooltip_and_a_leftover_label_show_nothing(quicksight, joined):
    quicksight.add(dataset("o", ORDERS_TABLE))
    tooltip = {"ColumnTooltipItem": {"Column": column("o.id"), "Visibility": "HIDDEN"}}
    chart = bar_chart(
        "A",
        dimension("o.status"),
        measure("o.net", "SUM"),
        SortConfiguration=sorted_by("o.tax"),
        Tooltip={"FieldBasedTooltip": {"TooltipFields": [tooltip]}},
        ValueLabelOptions={"AxisLabelOptions": [{"ApplyTo": {"FieldId": "x", "Column": column("o.customer_id")}}]},
    )
    quicksight.add_dashboard("Sales", ["o"], chart)
    loaded, id_ = joined(), "visual.quicksight.sales.a"
    assert edges_of(loaded, id_) == {
        "o.status copy status", "o.net derived net", "o.tax sort", "o.id mention", "o.customer_id mention",
    }  # fmt: skip
    assert loaded._query.shown.showings(ColumnRef("model.shop.orders", "tax")) == [(id_, True, True)]


@pytest.mark.parametrize("federated", ["db@lake", "db@123456789012:lake"])
def test_tables_are_looked_for_in_a_federated_catalog(quicksight, joined, federated):
    parameters = {"RedshiftParameters": {"Database": "dev", "FederatedCatalog": federated}}
    quicksight.sources = {"dwh": quicksight.sources["dwh"] | {"DataSourceParameters": parameters}}
    quicksight.add(dataset("o", ORDERS_TABLE), dataset("c", custom_sql("select country from main.customers")))
    nodes = joined().nodes
    assert nodes["dataset.quicksight.o"].parents == ("model.shop.orders",)
    assert nodes["dataset.quicksight.c.t0"].parents == ("model.shop.customers",)


def test_a_dashboard_that_keeps_failing_becomes_a_gap(quicksight, collect, joined):
    quicksight.add(dataset("o", ORDERS_TABLE))
    for name in ("Broken", "Lost", "Fine"):
        quicksight.add_dashboard(name, ["o"], visual("V", "o.net"))
    paths = ("broken/definition", "lost/definition", "lost")
    quicksight.errors = {f"dashboards/{path}": "InternalFailureException" for path in paths}
    assert "Parts of Broken, Lost could not" in collect().err
    nodes = joined().nodes
    broken = nodes["exposure.quicksight.broken"]
    assert (broken.parents, broken.lineage.may_hide_uses) == (("dataset.quicksight.o",), True)
    assert nodes["exposure.quicksight.lost"].provenance.has_unknown_inputs
    assert "visual.quicksight.fine.v" in nodes


@pytest.mark.parametrize("has_sample_datasets", [False, True])
def test_an_empty_answer_replaces_nothing(quicksight, collect, tmp_path, has_sample_datasets):
    assert collect().code == 2
    quicksight.add(dataset("o", ORDERS_TABLE))
    quicksight.add_dashboard("Sales", ["o"], visual("V", "o.net"))
    assert collect().code == 0
    before = (file := tmp_path / "collected/quicksight.json").read_bytes()
    quicksight.dashboards, quicksight.datasets = {}, quicksight.datasets if has_sample_datasets else {}
    outcome = collect()
    assert (outcome.code, file.read_bytes()) == (2, before)
    assert "us-east-1" in outcome.err and "AWS_REGION" in outcome.err


def test_paging_throttling_and_refusals_are_ordinary(quicksight, joined):
    quicksight.add(*(dataset(name, ORDERS_TABLE) for name in ("a", "b", "c", "d", "upload")))
    for name in ("Open", "Closed", "Deleted"):
        quicksight.add_dashboard(name, ["d", "upload"], visual("V", "upload.x"))
    del quicksight.definitions["deleted"]
    quicksight.errors = {
        "data-sets": ["ThrottlingException"] * 5,
        "data-sets/upload": "InvalidParameterValueException",
        "dashboards/closed/definition": "UnsupportedUserEditionException",
        "dashboards/deleted": "ResourceNotFoundException",
    }
    nodes = joined().nodes
    assert sum(node.kind == "dataset" for node in nodes.values()) == 5
    upload, closed = nodes["dataset.quicksight.upload"], nodes["exposure.quicksight.closed"]
    assert upload.provenance.has_unknown_inputs and [column.name for column in upload.columns] == ["x"]
    assert closed.lineage.may_hide_uses and "dataset.quicksight.d" in closed.parents
    assert "exposure.quicksight.deleted" not in nodes


@pytest.mark.parametrize(
    "errors",
    [
        {"dashboards": "AccessDeniedException"},
        {"data-sets/b": "ThrottlingException"},
        {"data-sets/b": "ExpiredTokenException"},
        {"data-sets/a": "AccessDeniedException", "data-sets/b": "AccessDeniedException"},
        {"data-sets/a": "InternalFailureException", "data-sets/b": "InternalFailureException"},
    ],
)
def test_a_failed_collection_leaves_the_last_one(quicksight, collect, tmp_path, errors):
    quicksight.add(dataset("a", ORDERS_TABLE), dataset("b", CUSTOMERS_TABLE))
    assert collect().out == "Collected 0 dashboards with 0 visuals, and 2 datasets, in collected\n"
    before = (tmp_path / "collected/quicksight.json").read_bytes()
    quicksight.errors = errors
    assert collect().code == 2
    assert [path.read_bytes() for path in (tmp_path / "collected").iterdir()] == [before]


def test_no_credential_principal_rule_or_filter_value_is_kept(quicksight, collect, tmp_path):
    transforms = [
        {"FilterOperation": {"ConditionExpression": "status = 'planted-value'"}},
        {"CreateColumnsOperation": {"Columns": [calculation("f", 'id = "planted-value" /* planted */')]}},
    ]
    rules = {
        "RowLevelPermissionDataSet": {"Arn": arn("dataset", "rules"), "PermissionPolicy": "GRANT_ACCESS"},
        "RowLevelPermissionTagConfiguration": {"TagRules": [{"TagKey": "planted", "ColumnName": "id"}]},
        "ColumnLevelPermissionRules": [{"Principals": ["planted-principal"], "ColumnNames": ["id"]}],
    }
    quicksight.add(
        dataset("rules", custom_sql("select 'planted-user' as UserName, id from main.orders")),
        dataset("o", ORDERS_TABLE, transforms=transforms, **rules),
        dataset("link", custom_sql("select * from dblink('postgres://app:planted-9fK2x@h/db', 'select 1') t")),
        dataset("file", {"S3Source": {"DataSourceArn": arn("datasource", "s3"), "InputColumns": typed("x")}}),
    )
    quicksight.add_dashboard("Sales", ["o"], visual("A", "o.f"), FilterGroups=[filter_group("o.status")])
    quicksight.errors = {"data-sources/s3": "AccessDeniedException"}
    assert collect().code == 0
    text = (tmp_path / "collected/quicksight.json").read_text()
    assert "planted" not in text and ACCOUNT not in text
    assert len(json.loads(text)["content"]["nodes"]) == 11


@pytest.mark.parametrize(
    ("engine", "value"),
    [
        ("BIGQUERY", '"planted"'), ("MYSQL", r"'it\'s planted' # planted"), ("POSTGRESQL", "$$planted$$"),
        ("REDSHIFT", "90817263"), ("REDSHIFT", "'planted"),
    ],
)  # fmt: skip
def test_no_value_behind_row_level_rules_is_kept(quicksight, collect, tmp_path, engine, value):
    quicksight.sources = {"dwh": quicksight.sources["dwh"] | {"Type": engine}}
    on_base = {"p": {"Alias": "p", "Source": {"DataSetArn": arn("dataset", "base")}}}
    quicksight.add(
        dataset("base", custom_sql(f"select id, {value}\n as UserName from main.orders where id = <<$id>>")),
        dataset("rules", LogicalTableMap=on_base, UseAs="RLS_RULES"),
    )
    assert collect().code == 0
    text = (tmp_path / "collected/quicksight.json").read_text()
    assert "planted" not in text and "90817263" not in text
    assert ("from main.orders" in text) == (value != "'planted")


@given(
    st.lists(st.text(st.characters(exclude_characters="{}"), min_size=1), max_size=4),
    st.text(st.characters(exclude_characters="'\\")),
)
def test_an_expression_gives_its_fields_whatever_its_texts_hold(names, text):
    expression = f"concat('{text}', ${{parameter}}, NULL, 1e3" + "".join(f", {{{name}}}" for name in names) + ")"
    assert names_in(expression, ()) == names
    assert without_values(expression).startswith("concat('•••', ${parameter}")
