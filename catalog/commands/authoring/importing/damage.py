"""Recognises a CSV cell that the spreadsheet damaged as it saved, so that the damage is not imported as an edit."""

import re

_LOST_LETTERS = re.compile(r"\?\?|[^\W\d]\?[^\W\d]")


def csv_damage(shown: str, typed: str, encoding: str) -> str:
    """Gives the cause and the fix if the cell seems damaged, and otherwise nothing. `shown` is what it held before."""
    if _is_converted(shown, typed):
        return "the spreadsheet seems to have made a number, a date or a truth value of it, so use the workbook"
    if "\ufffd" in typed or (_is_misread(typed) and not _is_misread(shown)):
        return "its letters are garbled, as when UTF-8 is opened in another encoding, so use the workbook"
    # Excel's plain "CSV" puts a question mark or a lookalike for each letter that its code page lacks.
    if encoding == "ascii" and (not shown.isascii() or _lost_letters(typed) > _lost_letters(shown)):
        return 'saving as plain CSV seems to have replaced some letters, so restore them and save as "CSV UTF-8"'
    return ""


def _is_converted(shown: str, typed: str) -> bool:
    if shown.lower() in ("true", "false"):
        return typed.isupper()
    return bool(shown) and not any(map(str.isalpha, shown)) and len(typed) < 20 and typed[0].isdigit()


def _is_misread(text: str) -> bool:
    """Tells whether a text is UTF-8 that was read as Windows-1252."""
    try:
        return b"".join(one.encode("latin-1" if one <= "\xff" else "cp1252") for one in text).decode() != text
    except UnicodeError:
        return False


def _lost_letters(text: str) -> int:
    """Counts the question marks that stand where letters would, outside web addresses."""
    return sum(len(_LOST_LETTERS.findall(word)) for word in text.split() if "://" not in word)
