"""Collects the demo's two made-up QuickSight dashboards into the place given, with no call to AWS."""

import sys

from catalog.commands.collect.quicksight import collect_quicksight, summary
from catalog.commands.collect.quicksight.account import Account, Json
from catalog.support.place import open_place
from catalog.support.reporter import Reporter

_ARN = "arn:aws:quicksight:eu-west-1:111122223333"
_WAREHOUSE = f"{_ARN}:datasource/warehouse"
_CLOSE_SQL = """\
select
    revenue.revenue_month,
    countries.country_name as country,
    revenue.net_revenue_eur,
    revenue.refund_eur,
    revenue.payment_fees_eur
from marts.monthly_revenue as revenue
inner join landing.countries as countries on countries.country_code = revenue.country_code
"""


def _columns(**types: str) -> list[Json]:
    return [{"Name": name, "Type": type_} for type_, names in types.items() for name in names.split()]


def _mart(name: str, **types: str) -> Json:
    table = {"DataSourceArn": _WAREHOUSE, "Schema": "marts", "Name": name, "InputColumns": _columns(**types)}
    return {"RelationalTable": table}


def _dataset(name: str, table: Json, **renames: str) -> Json:
    steps = [{"RenameColumnOperation": {"ColumnName": old, "NewColumnName": new}} for old, new in renames.items()]
    logical = {"Alias": name, "Source": {"PhysicalTableId": "table"}, "DataTransforms": steps}
    return {"Name": name, "PhysicalTableMap": {"table": table}, "LogicalTableMap": {"prepared": logical}}


def _column(dataset: str, name: str) -> Json:
    return {"DataSetIdentifier": dataset, "ColumnName": name}


def _chart(kind: str, title: str, dataset: str, by: str, *values: str) -> Json:
    def field(role: str, name: str) -> Json:
        return {role: {"FieldId": name, "Column": _column(dataset, name)}}

    wells = {
        "GroupBy" if kind == "Table" else "Category": [field("CategoricalDimensionField", by)],
        "Values": [field("NumericalMeasureField", name) for name in values],
    }
    visual = {
        "VisualId": title.lower().replace(" ", "-"),
        "Title": {"FormatText": {"PlainText": title}},
        "ChartConfiguration": {"FieldWells": {f"{kind}AggregatedFieldWells": wells}},
    }
    return {f"{kind}Visual": visual}


def _definition(sheets: dict[str, list[Json]], calculated: tuple[str, str, str], filtered: Json) -> Json:
    dataset, name, expression = calculated
    choice = {"FilterListConfiguration": {"MatchOperator": "CONTAINS", "SelectAllOptions": "FILTER_ALL_VALUES"}}
    group = {
        "FilterGroupId": "filters",
        "Filters": [{"CategoryFilter": {"FilterId": "filter", "Column": filtered, "Configuration": choice}}],
        "ScopeConfiguration": {"AllSheets": {}},
        "CrossDataset": "SINGLE_DATASET",
    }
    return {
        "DataSetIdentifierDeclarations": [
            {"Identifier": id_, "DataSetArn": f"{_ARN}:dataset/{id_}"} for id_ in DATASETS
        ],
        "Sheets": [{"SheetId": title.lower(), "Name": title, "Visuals": visuals} for title, visuals in sheets.items()],
        "CalculatedFields": [{"DataSetIdentifier": dataset, "Name": name, "Expression": expression}],
        "FilterGroups": [group],
    }


_SALES = _mart(
    "daily_sales",
    DATETIME="order_date",
    STRING="sales_region sales_channel",
    DECIMAL="net_revenue_eur",
    INTEGER="order_count",
)
_PIECES = _mart("product_performance", STRING="product_name collection", INTEGER="units_sold", DECIMAL="return_rate")
_CLOSE = {
    "DataSourceArn": _WAREHOUSE,
    "Name": "Revenue by country",
    "SqlQuery": _CLOSE_SQL,
    "Columns": _columns(
        DATETIME="revenue_month", STRING="country", DECIMAL="net_revenue_eur refund_eur payment_fees_eur"
    ),
}
DATASETS = {
    "sales": _dataset("Sales", _SALES, net_revenue_eur="Net revenue", order_count="Orders"),
    "pieces": _dataset("Pieces", _PIECES, product_name="Piece"),
    "close": _dataset("Close", {"CustomSql": _CLOSE}, net_revenue_eur="Net revenue"),
}
DEFINITIONS = {
    "Sales overview": _definition(
        {
            "Revenue": [
                _chart("LineChart", "Revenue by month", "sales", "order_date", "Net revenue"),
                _chart("BarChart", "Order value by channel", "sales", "sales_channel", "Order value"),
            ],
            "Products": [_chart("Table", "Best sellers", "pieces", "Piece", "units_sold")],
        },
        ("sales", "Order value", "sum({Net revenue}) / sum(Orders)"),
        _column("sales", "sales_region"),
    ),
    "Month-end close": _definition(
        {
            "Countries": [
                _chart("Table", "Revenue and refunds", "close", "country", "Net revenue", "refund_eur"),
                _chart("BarChart", "Share lost to fees", "close", "country", "Fee share"),
            ]
        },
        ("close", "Fee share", "sum({payment_fees_eur}) / sum({Net revenue})"),
        _column("close", "revenue_month"),
    ),
}


class DemoAccount(Account):
    """Answers as QuickSight would."""

    def __init__(self) -> None:
        super().__init__(None, "")
        self._names = {name.lower().replace(" ", "-"): name for name in DEFINITIONS}

    def link(self, path: str) -> str:
        return f"https://eu-west-1.quicksight.aws.amazon.com/sn/{path}"

    def dashboards(self) -> list[Json]:
        return [{"DashboardId": id_, "Name": name} for id_, name in self._names.items()]

    def datasets(self) -> list[Json]:
        return [{"Arn": f"{_ARN}:dataset/{id_}"} for id_ in DATASETS]

    def definition(self, id_: str) -> Json:
        return DEFINITIONS[self._names[id_]]

    def dataset(self, id_: str) -> Json:
        return DATASETS[id_]

    def data_source(self, id_: str) -> Json:
        parameters = {"RedshiftParameters": {"Database": id_}}
        return {"Type": "REDSHIFT", "DataSourceParameters": parameters}


def collect_demo(out: str) -> str:
    return summary(collect_quicksight(DemoAccount(), open_place(out), Reporter()))


if __name__ == "__main__":
    print(f"Collected {collect_demo(sys.argv[1])} in {sys.argv[1]}")
