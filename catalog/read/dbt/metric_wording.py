"""Each part of a metric's specification, as a formula and in words."""

from collections.abc import Iterator

from catalog.model.details import MetricNote
from catalog.read.dbt import shapes
from catalog.read.dbt.values import word, words

_FORMULAS = {"count_distinct": "count(distinct {})", "sum_boolean": "count of rows where {}"}
_PERIOD_VALUES = {"first": "its first value", "last": "its last value", "average": "the average of its values"}


def span(window: shapes.Window | str | None) -> str:
    """Words a window, such as `7 days`. Empty if there is none."""
    if not isinstance(window, shapes.Window):
        return word(window)
    unit = word(window.granularity or window.period).lower().replace("_", " ")
    if not (unit and window.count is not None):
        return ""
    return f"{window.count} {unit}{'' if window.count == 1 or unit.endswith('s') else 's'}"


def aggregate(method: str, sql: str) -> str:
    return _FORMULAS.get(method.lower(), "").replace("{}", sql) or f"{method}({sql})"


def measure_formula(measure: shapes.SemanticField, sql: str) -> str:
    formula = f"{percentile(measure)} of ({sql})" if percentile(measure) else aggregate(word(measure.agg), sql)
    return " ".join(filter(None, (formula, non_additive_rows(measure))))


def percentile(measure: shapes.SemanticField) -> str:
    """Such as `approximate 95th percentile`. Empty for any other aggregation."""
    given = measure.agg_params
    if word(measure.agg).lower() != "percentile" or not given or given.percentile is None:
        return ""
    number = f"{given.percentile * 100:.10g}"
    is_regular = "." not in number and number[-2:-1] != "1"
    ending = {"1": "st", "2": "nd", "3": "rd"}.get(number[-1], "th") if is_regular else "th"
    manner = "approximate " * bool(given.use_approximate_percentile) + "discrete " * bool(given.use_discrete_percentile)
    return f"{manner}{number}{ending} percentile"


def non_additive_rows(measure: shapes.SemanticField) -> str:
    """Says which rows a non-additive measure keeps, such as `at the latest day of each account`."""
    if not (rule := measure.non_additive_dimension):
        return ""
    end = "earliest" if word(rule.window_choice).lower() == "min" else "latest"
    groups = " and ".join(words(rule.window_groupings))
    return f"at the {end} {rule.name}" + (f" of each {groups}" if groups else "")


def measure_notes(measure: shapes.SemanticField) -> Iterator[MetricNote]:
    if rows := non_additive_rows(measure):
        yield MetricNote("Over time", f"It is not added up over time. In each period, only the rows {rows} count.")
    if percentile(measure) and measure.agg_params and measure.agg_params.use_discrete_percentile:
        yield MetricNote("Percentile", "It is always one of the values, never a point between two.")
    if measure.agg_time_dimension:
        yield MetricNote("Dated by", measure.agg_time_dimension)


def gap_notes(given: shapes.MetricInput | shapes.MetricParameters, label: str = "Gaps") -> Iterator[MetricNote]:
    sentences = ["Periods without data are listed too."] if given.join_to_timespine else []
    if given.fill_nulls_with is not None:
        sentences.append(f"An empty result counts as {given.fill_nulls_with}.")
    if sentences:
        yield MetricNote(label, " ".join(sentences))


def accumulation(window: str, grain: str) -> tuple[str, MetricNote]:
    """Gives what follows a cumulative metric's formula, and the same as a sentence."""
    if window:
        ending, covered = f"over the last {window}", f"the {window} up to it"
    elif grain:
        ending, covered = f"over the {grain} to date", f"everything from the start of its {grain} up to it"
    else:
        ending, covered = "over all time to date", "everything up to it, from the very start"
    return ending, MetricNote("Cumulative", f"The figure for a date covers {covered}.")


def period_notes(period_agg: str) -> Iterator[MetricNote]:
    if value := _PERIOD_VALUES.get(period_agg.lower()):
        yield MetricNote("Longer periods", f"A longer period, such as a quarter, shows {value}.")


def offset(given: shapes.MetricInput) -> str:
    """Says when an input is read, such as `1 month earlier`."""
    window, grain = span(given.offset_window), word(given.offset_to_grain).lower()
    return ", ".join(filter(None, (window and f"{window} earlier", grain and f"at the start of the {grain}")))


def conversion(given: shapes.Conversion, base: str, converted: str) -> tuple[str, MetricNote]:
    """Gives a conversion metric's formula, and the same as a sentence."""
    within = f" within {span(given.window)}" if span(given.window) else ""
    same = [word(given.entity)] if given.entity else []
    for one in given.constant_properties or ():
        is_alike = one.base_property == one.conversion_property
        same.append(one.base_property if is_alike else f"{one.base_property} ({one.conversion_property} afterwards)")
    matched = f", for the same {' and '.join(same)}" if same else ""
    events = f"{converted} that follow {base}{within}"
    if word(given.calculation).lower() == "conversions":
        return events, MetricNote("Conversion", f"The number of {events}{matched}.")
    return f"({events}) / {base}", MetricNote("Conversion", f"The {events}{matched}, as a share of all {base}.")
