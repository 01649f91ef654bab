"""What one visual does with each field that it names: shows it, aggregates it, sorts by it or filters by it."""

from collections.abc import Iterator

from catalog.commands.collect.quicksight.account import Json
from catalog.commands.collect.quicksight.aggregations import aggregated, pattern_of
from catalog.commands.collect.quicksight.definition import Definition, Named, columns_in, objects_in
from catalog.commands.collect.quicksight.expressions import spelt, without_values
from catalog.commands.collect.quicksight.fields import Field, FieldUses, combined
from catalog.model.lineage import EdgeKind
from catalog.support.wording import listed

_NOT_SHOWN: dict[str, EdgeKind] = {
    "SortConfiguration": "sort",
    "Actions": "filter",
    "DrillDownFilters": "filter",
    "ApplyTo": "mention",  # An axis keeps the label of a field that was taken off the chart.
}
"""The parts of a visual that name a field without showing it. A field anywhere else counts as shown."""


class VisualFields:
    def __init__(self, visual: Json, definition: Definition) -> None:
        self._definition = definition
        self.usage = FieldUses()
        self.named: list[Named] = []
        """The fields of its own query, which tell the datasets that it reads."""
        self._forms: dict[str, dict[str, list[Field]]] = {}
        """For each name, the ways in which it is shown, as `sum(x)` and `avg(x)` are two."""
        self._read(visual, {})
        self._read_expressions({key: value for key, value in visual.items() if key != "Actions"})
        for name, forms in self._forms.items():
            for form, parts in forms.items():
                one = parts[0] if len(set(parts)) == 1 else combined(parts, expression=parts[0].expression)
                self.usage.fields[name if len(forms) == 1 or form == spelt(name) else form] = one

    def _read(self, value: object, holder: Json) -> None:
        if isinstance(value, list):
            for item in value:
                self._read(item, holder)
        elif isinstance(value, dict) and "ColumnName" in value:
            for named in columns_in(value):
                self._show(named, pattern_of(holder))
        elif isinstance(value, dict):
            for key, item in value.items():
                is_off = key == "ColumnTooltipItem" and item.get("Visibility") == "HIDDEN"
                if kind := "mention" if is_off else _NOT_SHOWN.get(key):
                    self.usage.others += [(kind, self._definition.field(one)) for one in columns_in(item)]
                    self.named += columns_in(item) if kind == "sort" else ()
                else:
                    self._read(item, value)

    def _show(self, named: Named, pattern: str) -> None:
        self.named.append(named)
        one = aggregated(pattern, named.name, self._definition.field(named))
        self._forms.setdefault(named.name, {}).setdefault(pattern.format(spelt(named.name)), []).append(one)

    def _read_expressions(self, content: Json) -> None:
        """Adds the visual's own calculations, and each field that only a conditional format shows, as a colour."""
        objects = list(objects_in(content))
        identifiers = list(dict.fromkeys(one["DataSetIdentifier"] for one in objects if "DataSetIdentifier" in one))
        field_ids = {one["FieldId"] for one in objects if "FieldId" in one}
        for holder in (one for one in objects if isinstance(one.get("Expression"), str)):
            found = self._named_in(holder["Expression"], identifiers or list(self._definition.datasets), field_ids)
            names, text = list(found), without_values(holder["Expression"])
            new = [named for named in names if named not in self.named]
            self.named += new
            if "FieldId" in holder and names:
                # It has no name of its own, and its formula cannot be one, as `--no-sql` leaves formulas out.
                title = f"Calculation of {listed([one.name for one in names], 3)}"
                title += f" ({len(self._forms) + 1})" if title in self._forms else ""
                self._forms[title] = {text: [combined(map(self._definition.field, names), expression=text)]}
                continue
            for named in new:
                one = combined([self._definition.field(named)], expression=text)
                self._forms.setdefault(named.name, {}).setdefault(spelt(named.name), []).append(one)

    def _named_in(self, expression: str, identifiers: list[str], field_ids: set[str]) -> Iterator[Named]:
        """An expression names fields in text, without saying of which dataset."""
        definition = self._definition
        options = [
            [named for named in definition.named_in(expression, id_) if named.name not in field_ids]
            for id_ in identifiers or [""]
        ]
        fitting = [names for names in options if all(one.name in definition.names(one.dataset) for one in names)]
        return iter(dict.fromkeys(named for names in fitting or options for named in names))
