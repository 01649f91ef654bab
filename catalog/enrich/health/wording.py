"""Periods and names, as a status words them."""

from catalog.support.wording import counted

_SMALL = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
_UNITS = ((86_400, "day"), (3_600, "hour"), (60, "minute"))


def span(seconds: float) -> str:
    """Words a period to the nearest whole unit, such as "two days"."""
    for size, unit in _UNITS:
        if seconds >= size:
            count = int(seconds / size + 0.5)
            words = counted(count, unit)
            return words.replace(str(count), _SMALL[count]) if count < len(_SMALL) else words
    return "under a minute"


def limit(seconds: int) -> str:
    """A configured period, exactly: "36 hours"."""
    size, unit = next(((size, unit) for size, unit in _UNITS if seconds % size == 0), (1, "second"))
    return counted(seconds // size, unit)


def duration(seconds: float) -> str:
    if seconds < 60:
        return f"{seconds:.2f} s" if seconds < 10 else f"{seconds:.0f} s"
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes} min {rest} s" if minutes < 60 else f"{minutes // 60} h {minutes % 60} min"


def named(name: str) -> str:
    """A name inside a reason, where backticks mark where it starts and ends."""
    return "`" + name.replace("`", "'") + "`"
