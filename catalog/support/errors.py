"""The one error that users are meant to see."""


class CatalogError(Exception):
    """The command cannot run. The message names the file, the cause and the fix; the exit code is 2."""
