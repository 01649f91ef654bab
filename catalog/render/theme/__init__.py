"""Runs MkDocs, which gives the theme and the hand-written pages."""

import os

# Material prints a notice about MkDocs 2 when imported. We pin MkDocs below 2, so it does not concern our users.
os.environ.setdefault("NO_MKDOCS_2_WARNING", "1")
