"""Takes hidden names out of a user's style sheets and scripts, and leaves them valid."""

import re
from functools import partial

from catalog.audience.selection.hidden_names import MASK, HiddenNames

_WORD = re.compile(r"\w+")
# In prose, brackets and quotes show that a plain word is a name. In code they are around every word.
_BETWEEN_MARKS = re.compile(r"""[^\n"'`()\[\]{}<>]+""")
_DBT_CALL = re.compile(r"""\b(?:ref|source)\(['"][^()]{0,500}\)""")
_SCRIPT = re.compile(r"(<script\b.*?(?:</script|\Z))", re.DOTALL | re.IGNORECASE)
_STYLE_OR_TAG = re.compile(r"<style\b.*?(?:</style|\Z)|<[a-z][^<>]*>", re.DOTALL | re.IGNORECASE)


class ScriptMasker:
    """Gives each hidden name an identifier of its own, the same in every file."""

    def __init__(self, names: HiddenNames) -> None:
        self._mask_prose = names.masked
        self._mask = partial(names.masked, in_script=True)
        self._replacements: dict[str, str] = {}

    def masked(self, code: str) -> str:
        if self._mask(code) == code:
            return code
        code = _WORD.sub(self._word, code)
        # Labels, addresses, `schema.table` and `ref('table')` are longer than a word.
        for longer in (_DBT_CALL, _BETWEEN_MARKS):
            code = longer.sub(lambda run: self._mask(run[0]).replace(MASK, "hidden"), code)
        return code

    def masked_markup(self, markup: str) -> str:
        """Masks HTML or SVG: its scripts as code, and its text as prose. Ids and classes still match the code's."""
        if self._mask_prose(markup) == markup:
            return markup
        pieces = _SCRIPT.split(markup)
        pieces[1::2] = map(self.masked, pieces[1::2])
        pieces[::2] = (
            self._mask_prose(_STYLE_OR_TAG.sub(lambda code: self.masked(code[0]), one)) for one in pieces[::2]
        )
        return "".join(pieces)

    def _word(self, word: re.Match[str]) -> str:
        if self._mask(word[0]) == word[0]:
            return word[0]
        return self._replacements.setdefault(word[0], f"hidden_{len(self._replacements) + 1}")
