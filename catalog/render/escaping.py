"""Escapes the values that a template writes into HTML. It gives what MarkupSafe gives, with fewer copies."""

from functools import lru_cache

import markupsafe

escape_text = lru_cache(maxsize=4096, typed=True)(markupsafe.escape)
"""Pages repeat most of their names and paths."""


def escape(value: object) -> str:
    if type(value) is markupsafe.Markup:
        return value
    return escape_text(value) if type(value) is str else markupsafe.escape(value)
