"""A dashboard, its sheets and its visuals as nodes. Each visual feeds its sheet, and each sheet its dashboard."""

import html
import re
from collections.abc import Iterator

from catalog.commands.collect.quicksight.account import SYSTEM, Account, Json, Refusal
from catalog.commands.collect.quicksight.datasets import Datasets
from catalog.commands.collect.quicksight.definition import Definition, Named, columns_in, objects_in
from catalog.commands.collect.quicksight.fields import FieldUses
from catalog.commands.collect.quicksight.visuals import VisualFields
from catalog.model.lineage import EdgeKind
from catalog.model.outside import OutsideNode
from catalog.support.frozen import replace
from catalog.support.wording import listed

_TAG = re.compile(r"<[^<>]*>")
_PARAMETER = re.compile(r"\$\{([^{}]+)\}|<<\$([^<>]+)>>")
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z][a-z]+")
_TOPIC = "It reads a topic, and the datasets behind a topic are not collected."


def dashboard_nodes(summary: Json, account: Account, datasets: Datasets) -> list[OutsideNode]:
    id_ = summary["DashboardId"]
    url = account.link(f"dashboards/{id_}")
    node = OutsideNode(
        f"exposure.quicksight.{id_}", "exposure", summary.get("Name") or id_, SYSTEM, "dashboard", url=url
    )
    found = account.definition(id_)
    if not isinstance(found, Refusal):
        return list(_Dashboard(node, found, Definition(found, datasets)).nodes())
    outline = account.dashboard(id_)
    if isinstance(outline, Refusal) and outline.is_gone:
        return []
    arns = () if isinstance(outline, Refusal) else outline.get("Version", {}).get("DataSetArns", ())
    gap = f"QuickSight would not describe its visuals: {found.cause}."
    parents = tuple(datasets.get(arn).node.id for arn in arns)
    return [replace(node, parents=parents, gaps=(gap,), has_unknown_inputs=not parents)]


class _Dashboard:
    def __init__(self, node: OutsideNode, content: Json, definition: Definition) -> None:
        self._node, self._content, self._definition = node, content, definition
        self._key = node.id.removeprefix("exposure.")
        self._filters = [(group, columns_in(group["Filters"])) for group in content.get("FilterGroups", ())]

    def nodes(self) -> Iterator[OutsideNode]:
        sheet_ids = []
        for sheet in (*self._content.get("Sheets", ()), *self._content.get("TooltipSheets", ())):
            url = f"{self._node.url}/sheets/{sheet['SheetId']}"
            unions = sheet.get("Visuals", ())
            visuals = [self._visual(kind, one, sheet, url) for union in unions for kind, one in union.items()]
            yield from visuals
            node = self._sheet(sheet, url, [one.id for one in visuals])
            sheet_ids.append(node.id)
            yield node
        # A parameter's default can come from a dataset, and then decides what any sheet shows.
        named = columns_in(self._content.get("ParameterDeclarations"))
        usage = FieldUses(others=[("filter", self._definition.field(one)) for one in named])
        node = self._with_uses(replace(self._node, parents=tuple(sheet_ids)), usage, named)
        if self._has_unknown_visual():
            gap = "It holds something newer than this version of boto3. Upgrade boto3, and collect again."
            datasets = tuple(one.node.id for one in self._definition.datasets.values())
            node = replace(node, parents=(*node.parents, *datasets), gaps=(*node.gaps, gap))
        yield node

    def _has_unknown_visual(self) -> bool:
        """botocore drops what its model lacks, which leaves an empty entry."""
        lists = [sheet.get("Visuals", ()) for sheet in self._content.get("Sheets", ())]
        return any(not union for one in (*lists, *(group["Filters"] for group, _ in self._filters)) for union in one)

    def _sheet(self, sheet: Json, url: str, visual_ids: list[str]) -> OutsideNode:
        name = _with_parameters_named(sheet.get("Name") or sheet.get("Title") or "Sheet")
        node = OutsideNode(f"sheet.{self._key}.{sheet['SheetId']}", "sheet", name, SYSTEM, "sheet", url=url)
        named = columns_in({key: value for key, value in sheet.items() if key != "Visuals"})
        usage = FieldUses(others=[("filter", self._definition.field(one)) for one in named])
        # A filter's control lists the column's values, even where the filter reaches no visual.
        controlled = {
            one["SourceFilterId"] for one in objects_in(sheet.get("FilterControls")) if "SourceFilterId" in one
        }
        for group, _ in self._filters:
            for one in (
                one for union in group["Filters"] for one in union.values() if one.get("FilterId") in controlled
            ):
                usage.others += [(_kind_of(group), self._definition.field(name)) for name in columns_in(one)]
        node = replace(
            node, description=_with_parameters_named(sheet.get("Description", "")), parents=tuple(visual_ids)
        )
        return self._with_uses(node, usage, named)

    def _visual(self, kind: str, visual: Json, sheet: Json, url: str) -> OutsideNode:
        definition = self._definition
        fields = VisualFields(visual, definition)
        usage, shown = fields.usage, fields.named
        for group, names in self._filters:
            if _applies(group["ScopeConfiguration"], sheet["SheetId"], visual["VisualId"]):
                filtered = self._filtered(group, names, {one.dataset for one in shown})
                usage.others += [(_kind_of(group), definition.field(one)) for one in filtered]
        type_ = " ".join(
            word if word.isupper() else word.lower() for word in _WORD.findall(kind.removesuffix("Visual"))
        )
        untitled = type_[:1].upper() + type_[1:] + (f" of {listed(list(usage.fields), 3)}" if usage.fields else "")
        sort = "table visual" if type_ == "table" else type_
        title = _text_of(visual.get("Title"))
        name = _with_parameters_named(title) if re.search(r"\w", _PARAMETER.sub("", title)) else untitled
        node = OutsideNode(f"visual.{self._key}.{visual['VisualId']}", "visual", name, SYSTEM, sort, url=url)
        subtitle = _with_parameters_named(_text_of(visual.get("Subtitle")))
        return self._with_uses(replace(node, description=subtitle), usage, shown)

    def _filtered(self, group: Json, names: list[Named], identifiers: set[str]) -> Iterator[Named]:
        """A filter reaches a visual of its own dataset or, if it crosses datasets, one with a field of that name."""
        for named in names:
            if named.dataset in identifiers:
                yield named
            elif identifiers and group.get("CrossDataset") == "ALL_DATASETS":
                namesakes = [
                    Named(id_, named.name) for id_ in sorted(identifiers) if named.name in self._definition.names(id_)
                ]
                yield from [named, *namesakes] if namesakes else ()

    def _with_uses(self, node: OutsideNode, usage: FieldUses, named: list[Named]) -> OutsideNode:
        reads_topic = any(not one.dataset for one in named)
        gaps = (_TOPIC,) if reads_topic else usage.gaps()
        datasets = self._definition.datasets
        read = dict.fromkeys(datasets[one.dataset].node.id for one in named if one.dataset in datasets)
        return replace(
            node,
            columns=usage.columns(),
            parents=(*node.parents, *read),
            edges=usage.edges(),
            gaps=gaps,
            has_unknown_inputs=reads_topic,
        )


def _kind_of(group: Json) -> EdgeKind:
    return "mention" if group.get("Status") == "DISABLED" else "filter"


def _applies(scope: Json, sheet_id: str, visual_id: str) -> bool:
    if "SelectedSheets" not in scope:
        return True
    return any(
        one["SheetId"] == sheet_id and (one["Scope"] == "ALL_VISUALS" or visual_id in one.get("VisualIds", ()))
        for one in scope["SelectedSheets"].get("SheetVisualScopingConfigurations", ())
    )


def _with_parameters_named(text: str) -> str:
    """Writes `${Region}` as `[Region]`. Its default is not filled in, since that may be one of a column's values."""
    return _PARAMETER.sub(lambda found: f"[{found[1] or found[2]}]", text)


def _text_of(label: Json | None) -> str:
    text = (label or {}).get("FormatText", {})
    return " ".join((text.get("PlainText") or html.unescape(_TAG.sub(" ", text.get("RichText", "")))).split())
