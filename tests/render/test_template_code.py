"""Our shortcuts in a template's code must not change what Jinja would write."""

from types import SimpleNamespace

import jinja2
import markupsafe
import pytest
from hypothesis import given
from hypothesis import strategies as st

from catalog.render.escaping import escape
from catalog.render.template_code import page_environment

PARTS = "{% macro box(text, end='<') %}<b>{{ text }}{{ caller(text) if caller else end }}</b>{% endmacro %}"
TEMPLATES = [
    "{{ page.name }} {{ page.name.upper() }} {{ page.name | safe }} {{ page.count }} {{ 1.5.real }}",
    "{% import 'parts' as ui %}{{ ui.box(page.name) }}{{ ui.box(ui.box(page.name), end=page.name) }}",
    "{% import 'parts' as ui %}{% call(text) ui.box(page.name) %}<i>{{ text }}</i>{% endcall %}",
    "{% import 'parts' as ui %}{% autoescape false %}{{ page.name }}{{ ui.box(page.name) }}{% endautoescape %}",
    "{% extends 'base' %}{% block body %}{{ super() }}{% endblock %}",
    "{% for one in [[page.name]] recursive %}{{ one if one is string else loop(one) }}{{ loop.index }}{% endfor %}",
    "{% set kept = namespace(text=page.name) %}{% set both %}{{ kept.text }}!{% endset %}{{ both ~ page.name }}",
]


@pytest.mark.parametrize("format_", ["html", "md"])
@pytest.mark.parametrize("template", TEMPLATES)
def test_a_template_gives_what_plain_jinja_gives(template, format_):
    base = "{% block body %}<{{ page.name }}>{% endblock %}"
    loader = jinja2.DictLoader({"parts": PARTS, "base": base, "page": template})
    page = SimpleNamespace(name="<a href='x'>\"&", count=3)
    ours = page_environment(format_).overlay(loader=loader)
    plain = jinja2.Environment(loader=loader, autoescape=format_ == "html")
    assert ours.get_template("page").render(page=page) == plain.get_template("page").render(page=page)


@given(st.text("ab <>&'\"é") | st.integers() | st.none() | st.text("a<").map(markupsafe.Markup))
def test_escaping_is_markupsafes(value):
    assert escape(value) == markupsafe.escape(value)
