"""Descriptions, which are GitHub-flavoured Markdown, as safe HTML, safe Markdown and plain text."""

from catalog.support.markdown.plain import MOST_DESCRIPTIONS, summary, to_plain
from catalog.support.markdown.rendering import KEPT_TAGS, ROOT, to_html
from catalog.support.markdown.writing import code_block, code_span, escape, to_markdown, to_markdown_cell

__all__ = [
    "KEPT_TAGS",
    "MOST_DESCRIPTIONS",
    "ROOT",
    "code_block",
    "code_span",
    "escape",
    "summary",
    "to_html",
    "to_markdown",
    "to_markdown_cell",
    "to_plain",
]  # fmt: skip
