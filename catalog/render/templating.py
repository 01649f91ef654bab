"""Lay pages out with the Jinja templates."""

import re
import traceback
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

import jinja2
from jinja2.loaders import split_template_path
from markupsafe import Markup

from catalog.model import addresses
from catalog.render.compiled_templates import keep_compiled
from catalog.render.escaping import escape
from catalog.render.highlight import highlight
from catalog.render.output import Page
from catalog.render.template_code import page_environment
from catalog.support import markdown
from catalog.support.cache import PACKAGE
from catalog.support.errors import CatalogError
from catalog.support.files import read_tree
from catalog.support.wording import counted

TEMPLATES = PACKAGE / "templates" if (PACKAGE / "templates").is_dir() else PACKAGE.parent / "templates"
"""A wheel holds the templates inside the package; a checkout holds them beside it."""


@dataclass(frozen=True, eq=False)
class Overrides:
    """The user's own templates, all read at once, so that one site is never made from two states of them."""

    folder: str = ""
    sources: Mapping[str, bytes] = field(default_factory=dict)

    @classmethod
    def read(cls, folder: str) -> "Overrides":
        return cls(folder, dict(read_tree(Path(folder)))) if folder else _NONE

    def load(self, name: str) -> tuple[str, str, None] | None:
        name = "/".join(split_template_path(name))
        if name not in self.sources:
            return None
        return self.sources[name].decode("utf-8-sig"), str(Path(self.folder, name)), None


_NONE = Overrides()


def render_html(page: Page, overrides: Overrides = _NONE) -> str:
    """The page's content, without the theme's frame."""
    return _render(page, "html", overrides, {})


def render_markdown(page: Page, overrides: Overrides = _NONE, *, portable: bool = False) -> str:
    """Renders a page as Markdown. `portable` Markdown stands alone, and so links to nothing that only the site has."""
    return _render(page, "md", overrides, {"portable": portable}).strip() + "\n"


def _render(page: Page, format_: str, overrides: Overrides, extra: Mapping[str, object]) -> str:
    context = {"page": page.model, "title": page.title, "path": page.path, "root": addresses.root_from(page.path)}
    try:
        return (
            _environment(format_, overrides).get_template(f"{page.template}.{format_}.jinja").render(context, **extra)
        )
    except Exception as error:
        if not overrides.folder:
            raise
        frames = traceback.extract_tb(error.__traceback__)
        own = [frame for frame in frames if Path(frame.filename).is_relative_to(overrides.folder)]
        if not own:
            # If the page fails without the user's templates too, the fault is ours, and this raises it.
            _render(page, format_, _NONE, extra)
            raise CatalogError(
                f"{page.path} cannot be made with the templates in {overrides.folder}: {error}. "
                "If one is a copy of a whole file from an earlier release, copy that file again."
            ) from error
        cause = "it extends itself; extend default/… instead" if isinstance(error, RecursionError) else error
        raise CatalogError(f"{own[-1].filename}, line {own[-1].lineno}: {cause}. Correct the template.") from error


@lru_cache(maxsize=8)
def _environment(format_: str, overrides: Overrides) -> jinja2.Environment:
    defaults = jinja2.FileSystemLoader(TEMPLATES)
    users = jinja2.FunctionLoader(overrides.load)
    environment = page_environment(format_, overrides.folder).overlay(
        loader=jinja2.ChoiceLoader([users, defaults, jinja2.PrefixLoader({"default": defaults})]),
        undefined=jinja2.StrictUndefined,
        auto_reload=False,
        cache_size=-1,
    )
    environment.globals["addresses"] = addresses
    # No template has globals of its own, and Jinja's chain of both is searched at every import.
    environment.make_globals = lambda _: environment.globals  # type: ignore[method-assign,assignment]
    keep_compiled(environment, TEMPLATES)
    environment.filters |= {"plural": counted, "number": "{:,}".format}
    environment.filters |= _HTML_FILTERS if format_ == "html" else _MARKDOWN_FILTERS
    return environment


def _names(sentence: str) -> Markup:
    """One of our own sentences, in which backticks mark names."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(sentence))))


def _names_in_markdown(sentence: str) -> str:
    parts = re.split(r"`([^`]+)`", " ".join(sentence.split()))
    return "".join(
        markdown.code_span(part, in_table=True) if index % 2 else markdown.escape(f"x{part}x")[1:-1]
        for index, part in enumerate(parts)
    )


_HTML_FILTERS = {
    "prose": lambda text, root: Markup(markdown.to_html(text, root)),
    "highlight": lambda code, *options: Markup(highlight(code, *options)),
    "names": _names,
    "text": escape,
}
_MARKDOWN_FILTERS = {
    "prose": markdown.to_markdown,
    "cell": markdown.to_markdown_cell,
    "text": markdown.escape,
    "code": markdown.code_span,
    "code_cell": lru_cache(maxsize=4096)(lambda text: markdown.code_span(text, in_table=True)),
    "fenced": markdown.code_block,
    "md": addresses.markdown_path,
    "names": _names_in_markdown,
    "url": lambda url: re.sub(r"[\s<>()|\\]", lambda match: f"%{ord(match[0]):02X}", url),
}
