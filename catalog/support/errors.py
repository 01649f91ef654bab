"""The one error that users are meant to see, and advice that several messages share."""


class CatalogError(Exception):
    """The command cannot run. The message names the file, the cause and the fix; the exit code is 2."""


def how_to_add(extra: str) -> str:
    """Says how to install an extra. It gives the command, since `pip install catalog` would fetch another package."""
    return f"Install catalog again with its `{extra}` extra, as in: pip install 'path/to/its/clone[{extra}]'"
