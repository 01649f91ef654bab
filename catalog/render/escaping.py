"""Escapes the values that a template writes into HTML."""

import markupsafe


def escape(value: object) -> str:
    """Does what MarkupSafe's `escape` does, but makes no copy of a text that needs no change, as most do not."""
    if type(value) is str and not ("&" in value or "<" in value or ">" in value or '"' in value or "'" in value):
        return value
    return value if type(value) is markupsafe.Markup else markupsafe.escape(value)
