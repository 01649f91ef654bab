import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.sections.patterns import caught, false_alarms
from benchmarks.synthetic.nights import FAULTS, Table
from catalog.enrich.history.files import FORMAT, ProfileFile, RunFile, StoredResult
from catalog.enrich.history.sizes import Sizes
from catalog.enrich.patterns import pattern_of
from catalog.enrich.patterns.counts import row_finding
from catalog.model.history import DAY, DAYS_TO_SETTLE, Anomaly, Sample

MONDAY = 20_521 * DAY
"""The 9th of March, so that no month turns for 20 days."""
SHAPES = {
    "steady": lambda day: 1152,
    "growing": lambda day: 1000 + 12 * day,
    "growing fast": lambda day: 1000 * 1.08**day,
    "young": lambda day: 100 * (day + 1),
    "weekly": lambda day: (1000, 1080, 990, 1060, 950, 400, 350)[day % 7],
}


def daily(*counts, start=0):
    return [(MONDAY + number * DAY, count) for number, count in enumerate(counts, start)]


def marks(counts):
    """Judges each count by those before it: "!" is unusual, "." usual and "?" not judged."""
    found = (row_finding(counts[: end + 1]) for end in range(len(counts)))
    return "".join("?" if one is None else "!" if isinstance(one, Anomaly) else "." for one in found)


def words(*samples):
    pattern = pattern_of([], [Sample(at, *sample) for at, sample in daily(*samples)])
    return [one.words for one in pattern.anomalies]


def test_simulated_nights_have_their_faults_caught_and_few_false_alarms():
    found = caught(range(10), [15])
    assert min(found[fault] for fault in FAULTS if "doubles" not in fault) >= 9
    assert false_alarms(map(Table, range(4)), 30)[0] == 0


@pytest.mark.parametrize("start", range(7))
@pytest.mark.parametrize("nights", [5, 6, 7, 10])
def test_a_table_that_never_varied_is_judged_on_any_weekday(start, nights):
    for bad in (500, 0):
        assert marks(daily(*[1000] * nights, *[bad] * 9, 1000, start=start)) == f"?????{'.' * (nights - 5)}{'!' * 9}."


@given(st.sampled_from(list(SHAPES)), st.integers(0, 40), st.integers(7, 30), st.integers(1, 13), st.booleans())
def test_a_fault_is_unusual_from_its_first_night_until_its_repair(shape, start, good, bad, empties):
    counts = [round(SHAPES[shape](day if shape == "weekly" else day - start)) for day in range(start, start + 50)]
    counts[good : good + bad] = [0 if empties else rows // 2 for rows in counts[good : good + bad]]
    counts = daily(*counts, start=start)
    for end in (good, good + bad - 1):
        assert row_finding(counts[: end + 1]).since == counts[good][0]
    for end in (good + bad, good + bad + 3):
        repaired = row_finding(counts[: end + 1])
        assert (repaired.recovered_at, repaired.is_new_normal) == (counts[good + bad][0], False)


@pytest.mark.parametrize("shape", SHAPES)
def test_a_healthy_table_raises_nothing_whenever_its_history_starts_and_with_gaps(shape):
    for start in range(7):
        counts = daily(*(round(SHAPES[shape](day)) for day in range(start, start + 18)), start=start)
        assert "!" not in marks(counts)
        assert "!" not in marks(counts[:9] + counts[14:])


def test_a_small_change_raises_nothing():
    assert "!" not in marks(daily(*[1000] * 8, 800, 1000, 1400))
    assert "!" not in marks(daily(*[6] * 8, 3))
    assert marks(daily(*[3] * 8, 0))[-1] == "!"


def test_a_lasting_change_becomes_the_new_normal_and_a_late_repair_is_still_a_recovery():
    counts = daily(*[1152] * 28, *[576] * 20, 1152, 1152, 576)
    assert marks(counts)[28:] == "!" * DAYS_TO_SETTLE + "." * 8 + "!"
    assert row_finding(counts[:45]).words == "has kept its new number of rows for so long that it now counts as usual"
    repaired = row_finding(counts[:49])
    assert (repaired.words, repaired.recovered_at) == ("has its usual number of rows", counts[48][0])


def test_a_table_that_goes_on_falling_or_stays_empty_has_no_new_normal_in_a_month():
    assert row_finding(daily(*[9000] * 7, *[4000] * 10, *[1000] * 6)).since == MONDAY + 7 * DAY
    assert row_finding(daily(*[1000] * 7, *[0] * 30)).words == "has 0 rows; usually about 1,000"


def test_a_bad_night_excuses_no_later_one():
    assert marks(daily(*[1000] * 8, 500, *[1000] * 6, 500, 1000, 500))[8:] == "!......!.!"


def test_what_comes_back_every_week_is_learnt():
    assert marks(daily(*([1000] * 5 + [400] * 2) * 4))[5:] == "!!" + "." * 21


def test_a_first_weekend_or_month_end_waits_for_the_next_night():
    weekdays = (1000, 1080, 990, 1060, 950)
    assert marks(daily(*weekdays, 500, 500, 1000))[5:] == "??."
    assert row_finding(daily(*weekdays, 500, 500, 500)).since == MONDAY + 5 * DAY
    month = (weekdays * 5)[:22]
    assert "!" not in marks(daily(*month, 3000, *weekdays))
    assert row_finding(daily(*month, *[2000] * 3)).since == MONDAY + 22 * DAY


@pytest.mark.parametrize("shape", ["steady", "growing"])
def test_a_table_that_has_never_shrunk_does_not_wait_for_a_month_end(shape):
    counts = [SHAPES[shape](day) for day in range(23)]
    assert marks(daily(*counts[:22], 2 * counts[22]))[-1] == "!"


def test_a_peak_and_a_weekend_in_the_first_nights_are_no_fault_and_hide_none():
    from_friday = (1000, 400, 380, 2900, 3100, 980, 1030, 1010, 410, 390)
    assert "!" not in marks(daily(*from_friday, 990, start=18))
    assert marks(daily(*from_friday, 500, start=18))[-1] == "!"


def test_a_noisy_table_that_grows_fast_is_judged_by_its_growth():
    dice = random.Random(1)
    counts = [round(1000 * 1.04**day * (0.5 if day % 7 > 4 else 1) * dice.gauss(1, 0.04)) for day in range(44)]
    assert marks(daily(*counts[:-1], counts[-1] // 2))[14:] == "." * 29 + "!"


def test_a_table_that_starts_again_each_month_is_unusual_only_the_first_time():
    counts = [100 * day for days in (31, 30, 31) for day in range(1, days + 1)]
    assert "!" not in marks(daily(*counts, start=-8))[50:]


def test_several_runs_a_day():
    def hourly(*counts):
        return [(MONDAY + number * DAY // 24, count) for number, count in enumerate(counts)]

    assert marks(hourly(*[1000] * 6, *[500] * 50, 1000))[6:] == "!" * 50 + "."
    fills_each_day = [(MONDAY + number * DAY // 4, 250 * (number % 4 + 1)) for number in range(40)]
    assert "!" not in marks(fills_each_day)[12:]


def test_nulls_are_judged_against_chance():
    def odd(rows, *nulls):
        return words(*((rows, {"a": count}) for count in nulls))

    assert odd(1000, 0, 0, 0, 0, 0, *[200] * 12) == ["has a null `a` in 20% of rows; usually 0%"]
    assert odd(8, 0, 0, 0, 0, 0, 8, 8)
    assert not odd(10, 0, 0, 0, 0, 0, 2)
    dice = random.Random(1)
    for rows, share in ((20, 0.3), (100, 0.05), (1000, 0.5)) * 20:
        assert not odd(rows, *(sum(dice.random() < share for _ in range(rows)) for _ in range(12)))


def test_a_category_vanishes():
    def odd(*distinct, rows=1000):
        return words(*((rows, {"status": 0}, (count,)) for count in distinct))

    assert odd(3, 3, 3, 3, 3, 2, 2, 2) == ["has 2 distinct values in `status`; usually 3"]
    assert not odd(3, 3, 3, 3, 3, 4)
    assert not odd(3, 3, 2, 3, 3, 2)
    assert not odd(3, 3, 3, 3, 3, 2, 3, 2, 3, 2)
    assert not odd(3, 3, 3, 3, 3, 2, rows=12)
    assert not odd(*[300] * 5, 299, rows=9000)


def test_a_small_rebuilt_table_may_lack_a_rare_category_for_a_night():
    def odd(size, nights):
        counts = zip((size + 3 * (night % 3) for night in range(99)), [4] * 6 + [3] * nights, strict=False)
        names = [f"status_{number}" for number in range(20)]
        return words(*((rows, dict.fromkeys(names, 0), (count, *[4] * 19)) for rows, count in counts))

    assert not odd(150, 1)
    assert odd(150, 6) == odd(5000, 1) == ["has 3 distinct values in `status_0`; usually 4"]


def test_a_column_that_was_always_unique_gains_duplicates():
    def odd(name, *distinct, is_approximate=False):
        return words(*((1000, {name: 0}, (count,), is_approximate) for count in distinct))

    assert odd("order_id", *[1000] * 5, 999) == ["has a duplicate `order_id` in under 1% of rows; usually none"]
    assert not odd("paid_at", *[1000] * 5, 999)
    assert odd("paid_at", *[1000] * 5, 900)
    assert not odd("customer_id", *[900] * 5, 500)
    assert not odd("id", 1000, 980, 1000, 990, 1000, 930, is_approximate=True)
    assert odd("id", 1000, 980, 1000, 990, 1000, 500, is_approximate=True)


def test_what_a_model_wrote_while_it_was_incremental_is_not_its_size():
    sizes = Sizes()
    for at, rows in daily(10, 10, 5000):
        sizes.add(
            RunFile(FORMAT, "", "run", at, {"m": StoredResult("success", at, 1, rows)}, (), ("m",) * (rows == 10))
        )
    assert [rows for counts in sizes.series("m", (), (), True) for _, rows in counts] == [5000]
    assert not any(sizes.series("m", (), (), False))


@given(st.lists(st.integers(0, 2400), max_size=120, unique=True))
def test_files_give_the_same_sizes_in_any_order(hours):
    def summed(hours, trim_each):
        sizes = Sizes()
        for hour in hours:
            sizes.add(ProfileFile(FORMAT, hour * DAY // 24, {"m": (hour, {"a": 0})}))
            if trim_each:
                sizes.trim()
        sizes.trim()
        return sizes

    assert summed(hours, True) == summed(sorted(hours), False)
