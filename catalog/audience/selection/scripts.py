"""Takes hidden names out of a user's style sheets and scripts, and leaves them valid."""

import re
from collections.abc import Callable

from catalog.audience.selection.hidden_names import MASK

_WORD = re.compile(r"\w+")
# In prose, brackets and quotes show that a plain word is a name. In code they are around every word.
_BETWEEN_MARKS = re.compile(r"""[^\n"'`()\[\]{}<>]+""")


class ScriptMasker:
    """Gives each hidden name an identifier of its own, the same in every file."""

    def __init__(self, mask: Callable[[str], str]) -> None:
        self._mask = mask
        self._stand_ins: dict[str, str] = {}

    def masked(self, code: str) -> str:
        if self._mask(code) == code:
            return code
        # Labels, addresses and `schema.table` are longer than a word.
        return _BETWEEN_MARKS.sub(lambda run: self._mask(run[0]).replace(MASK, "hidden"), _WORD.sub(self._word, code))

    def _word(self, word: re.Match[str]) -> str:
        if self._mask(word[0]) == word[0]:
            return word[0]
        return self._stand_ins.setdefault(word[0], f"hidden_{len(self._stand_ins) + 1}")
