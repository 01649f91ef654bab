"""Whatever text a page's model holds, it stays text in the HTML. A new field is checked with no new test."""

import re

import msgspec
import pytest

from catalog.render.output import Page
from catalog.render.templating import render_html
from catalog.render.writing.outputs import tasks_of

OUR_OWN = {"anchor", "path", "status", "words", "description_note"}
"""No user's text reaches these fields, and the table of columns writes them as they are."""


def with_markup(value, field=""):
    if isinstance(value, str):
        return f"{value}<evil {field}>" if value and field not in OUR_OWN else value
    if isinstance(value, msgspec.Struct):
        return type(value)(**{name: with_markup(getattr(value, name), name) for name in value.__struct_fields__})
    if hasattr(value, "_fields"):
        return value._make(map(with_markup, value, value._fields))
    return type(value)(with_markup(item, field) for item in value) if isinstance(value, tuple | list) else value


@pytest.mark.slow
def test_no_field_of_any_page_becomes_markup(everything):
    site = everything.views[0].site
    pages = [item for task in tasks_of(site) for item in task.output(site, *task.arguments) if isinstance(item, Page)]
    escaped, unescaped = set(), set()
    for page in pages:
        html = render_html(Page(page.path, with_markup(page.title, "title"), page.template, with_markup(page.model)))
        escaped.update(re.findall(r"&lt;evil (\w+)", html))
        unescaped.update((page.template, field) for field in re.findall(r"<evil (\w*)", html))
    assert unescaped == set()
    assert len(escaped) > 40
