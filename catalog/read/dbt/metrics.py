"""A metric's details: its formula, notes that explain it, and the SQL that it reads from each table."""

from collections.abc import Iterator

from catalog.model.details import MetricDetails, MetricNote
from catalog.read.dbt import metric_wording as wording
from catalog.read.dbt import shapes
from catalog.read.dbt.semantic_filters import by_names, conditions, fields_in, without_jinja
from catalog.read.dbt.semantic_index import SemanticIndex
from catalog.read.dbt.values import text, word, words
from catalog.support.frozen import replace


class MetricReader:
    """Reads one metric of dbt 1.6 or later."""

    def __init__(self, index: SemanticIndex, entry: shapes.Entry, parameters: shapes.MetricParameters) -> None:
        self._index = index
        self._entry = entry
        self._parameters = parameters
        self._notes: list[MetricNote] = []
        self._measures: list[str] = []
        self._fields: list[str] = []
        self._reads: list[tuple[str, str]] = []

    def details(self) -> MetricDetails:
        entry, parameters = self._entry, self._parameters
        cumulation = parameters.cumulative_type_params or shapes.Cumulation()
        definition = self._formula(cumulation)
        if word(entry.type).lower() == "cumulative":
            grain = word(cumulation.grain_to_date or parameters.grain_to_date).lower().replace("_", " ")
            ending, note = wording.accumulation(wording.span(cumulation.window or parameters.window), grain)
            definition = f"{definition} {ending}"
            self._notes[:0] = [note, *wording.period_notes(word(cumulation.period_agg) or "first")]
        self._notes += wording.gap_notes(parameters)
        if entry.time_granularity:
            self._notes.append(MetricNote("Shown by", f"{word(entry.time_granularity).lower()}, by default"))
        filters = self._conditions(entry.filter, parameters.measure.filter if parameters.measure else None)
        return MetricDetails(
            type=word(entry.type),
            definition=definition,
            filters=filters,
            notes=tuple(dict.fromkeys(self._notes)),
            measures=words(self._measures),
            expressions=tuple(pair for pair in self._reads if pair[0]),
            named_fields=words(self._fields),
        )

    def _formula(self, cumulation: shapes.Cumulation) -> str:
        parameters = self._parameters
        if parameters.numerator and parameters.denominator:
            top = self._term(parameters.numerator, "Numerator")
            return f"{top} / {self._term(parameters.denominator, 'Denominator')}"
        if parameters.conversion_type_params:
            return self._conversion(parameters.conversion_type_params)
        if own := parameters.metric_aggregation_params:
            measure = replace(own, name=self._entry.name, expr=own.expr or parameters.expr)
            return self._aggregated(*self._index.with_table_and_defaults(own.semantic_model, measure))
        if parameters.measure:
            formula = self._measure(parameters.measure)
            self._notes += wording.gap_notes(parameters.measure)
            return formula
        if cumulation.metric:
            return self._term(cumulation.metric, cumulation.metric.name)
        for one in parameters.metrics or ():
            self._term(one, one.alias or one.name)
        return text(parameters.expr).strip()

    def _measure(self, given: shapes.MetricInput) -> str:
        self._measures.append(given.name)
        found = self._index.measures.get(given.name)
        return self._aggregated(*found) if found else given.name

    def _aggregated(self, table: str, measure: shapes.SemanticField) -> str:
        sql = text(measure.expr).strip() or measure.name
        self._reads.append((table, sql))
        self._read_fields(table, measure.agg_time_dimension)
        if rule := measure.non_additive_dimension:
            self._read_fields(table, rule.name, *words(rule.window_groupings))
        self._notes += wording.measure_notes(measure)
        return wording.measure_formula(measure, sql)

    def _read_fields(self, table: str, *names: str | None) -> None:
        """Notes that the metric reads these dimensions and entities of a table."""
        self._reads += filter(None, (self._index.field(table, [name]) for name in names if name))

    def _term(self, given: shapes.MetricInput, label: str) -> str:
        """Gives an input metric as a formula shows it, and adds a note if it has a label, alias, offset or filter."""
        title, when = self._index.metric_labels.get(given.name) or given.name, wording.offset(given)
        condition = _all_of(self._conditions(given.filter))
        if when or condition or given.alias or title.casefold().replace(" ", "_") != given.name.casefold():
            said = (f"The metric {title}", when, "for some rows only" if condition else "")
            self._notes.append(MetricNote(label, ", ".join(filter(None, said)), condition))
        qualified = " ".join(filter(None, (given.name, when, condition and f"where {condition}")))
        return f"({qualified})" if when or condition else qualified

    def _conversion(self, given: shapes.Conversion) -> str:
        base = self._event("Starting event", given.base_measure, given.base_metric)
        converted = self._event("Converting event", given.conversion_measure, given.conversion_metric)
        properties = given.constant_properties or ()
        for event, names in (
            (given.base_measure or given.base_metric, [one.base_property for one in properties]),
            (given.conversion_measure or given.conversion_metric, [one.conversion_property for one in properties]),
        ):
            self._read_fields(self._index.table_measured(event.name) if event else "", given.entity, *names)
        formula, note = wording.conversion(given, base, converted)
        self._notes.insert(0, note)
        return formula

    def _event(self, label: str, measure: shapes.MetricInput | None, metric: shapes.MetricInput | None) -> str:
        if not measure:
            if metric:
                self._term(metric, label)
            return metric.name if metric else "events"
        formula, condition = self._measure(measure), _all_of(self._conditions(measure.filter))
        said = f"The measure {measure.name}" + (", for some rows only" if condition else "")
        self._notes.append(MetricNote(label, said, f"{formula} where {condition}" if condition else formula))
        self._notes += wording.gap_notes(measure, f"Gaps in {measure.name}")
        return measure.name

    def _conditions(self, *filters: shapes.Filter | None) -> tuple[str, ...]:
        own_table = self._reads[0][0] if self._reads else ""

        def spell(path: list[str]) -> str:
            if not (found := self._index.field(own_table, path)):
                return by_names(path)
            self._reads += (found, *self._index.join_keys(own_table, path))
            return self._index.field_as_sql(*found, path)

        written = conditions(*filters)
        self._fields += fields_in(*written)
        self._reads += [(own_table, condition) for condition in written if "{{" not in condition]
        return tuple(without_jinja(condition, spell) for condition in written)


def _all_of(parts: tuple[str, ...]) -> str:
    return " and ".join(f"({part})" for part in parts) if len(parts) > 1 else "".join(parts)


def read_old_metric(entry: shapes.Entry, table: str) -> MetricDetails:
    """Reads a metric of dbt 1.0 to 1.5, which reads a model directly."""
    method, sql = word(entry.calculation_method or entry.type), text(entry.expression or entry.sql).strip()
    is_derived = method in ("derived", "expression")
    filters = tuple(f"{one.field} {one.operator} {one.value}" for one in entry.filters or ())
    reads = (sql, *filters, *words(entry.timestamp, entry.dimensions)) if table and not is_derived else ()
    definition = sql if is_derived or not sql else wording.aggregate(method, sql)
    notes = list(_old_notes(entry))
    if window := wording.span(entry.window):
        ending, note = wording.accumulation(window, "")
        definition, notes = f"{definition} {ending}", [note, *notes]
    return MetricDetails(
        type=method,
        definition=definition,
        filters=filters,
        notes=tuple(notes),
        expressions=tuple((table, expression) for expression in reads if expression not in ("", "*")),
    )


def _old_notes(entry: shapes.Entry) -> Iterator[MetricNote]:
    lists = {"Dated by": entry.timestamp, "Shown by": entry.time_grains, "Can be split by": entry.dimensions}
    yield from (MetricNote(label, ", ".join(words(names))) for label, names in lists.items() if words(names))
    if (as_zero := entry.config.get("treat_null_values_as_zero")) is not None:
        yield MetricNote("Gaps", "An empty result counts as 0." if as_zero else "An empty result stays empty.")
