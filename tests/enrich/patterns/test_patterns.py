import random

from hypothesis import given
from hypothesis import strategies as st

from benchmarks.synthetic.years import score
from catalog.enrich.history.files import FORMAT, Entry, ProfileFile, RunFile
from catalog.enrich.history.sizes import Sizes
from catalog.enrich.patterns.nulls import judge_nulls
from catalog.enrich.patterns.rows import judge_rows
from catalog.model.history import DAY

MARCH_4 = 20_516 * DAY


def daily(*counts):
    return [(MARCH_4 + number * DAY, count) for number, count in enumerate(counts)]


def test_simulated_years_have_their_halvings_caught_and_few_false_alarms():
    found = score(range(4))
    assert found.caught >= 0.95 * found.halvings
    assert found.false_alarms < found.runs / 1000


def test_too_little_history_gives_no_verdict():
    assert judge_rows(daily(*[1000] * 4, 50)) is None
    assert judge_rows(daily(*[1000] * 5, 50)) == (False, 1000)


def test_a_first_weekend_and_a_first_month_end_are_no_alarm():
    assert judge_rows(daily(*[1000] * 5, 400)).is_usual
    assert judge_rows(daily(*[1000] * 27, 3000)).is_usual
    assert not judge_rows(daily(*[1000] * 15, 2000)).is_usual


def test_a_drop_stays_unusual_for_a_week_and_then_is_the_level():
    verdicts = [judge_rows(daily(*[1000] * 10, *[50] * days)).is_usual for days in range(1, 11)]
    assert verdicts == [False] * 7 + [True] * 3
    assert judge_rows(daily(*[1000] * 10, 50, 50, 1000)).is_usual


def test_nulls_are_judged_against_chance():
    def is_usual(rows, *nulls):
        return judge_nulls([(at, rows, count) for at, count in daily(*nulls)]).is_usual

    assert not is_usual(1000, 0, 0, 0, 0, 0, 200)
    assert not is_usual(8, 0, 0, 0, 0, 0, 8, 8)
    assert is_usual(10, 0, 0, 0, 0, 0, 2)
    dice = random.Random(1)
    for rows, share in ((20, 0.3), (100, 0.05), (1000, 0.5)) * 50:
        assert is_usual(rows, *(sum(dice.random() < share for _ in range(rows)) for _ in range(12)))


def test_what_a_model_wrote_while_it_was_incremental_is_not_its_size():
    sizes = Sizes()
    for at, rows in daily(10, 10, 5000):
        sizes.add(RunFile(FORMAT, "", "run", at, {"m": Entry("success", at, 1, rows)}, (), ("m",) * (rows == 10)))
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
