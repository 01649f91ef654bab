"""Turns the pages' templates into Python modules, which a wheel ships so that a first build need not compile them.

hatch_build.py runs this file while the wheel is made, so it imports nothing but Jinja.
"""

import hashlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NoReturn

import jinja2
from jinja2 import nodes
from jinja2.compiler import CodeGenerator, Frame

FOLDER = "template_modules"
"""Where the modules are in an installed package, beside this file."""


class _DirectCode(CodeGenerator):
    """Compiles our own templates without three steps that Jinja takes for every value, and that they do not need."""

    def visit_Getattr(self, node: nodes.Getattr, frame: Frame) -> None:  # noqa: N802
        """Page models are objects, never dicts, so there is no need to try `page["name"]` too."""
        self.write("(")
        self.visit(node.node, frame)
        self.write(f").{node.attr}")

    def visit_Call(self, node: nodes.Call, frame: Frame, forward_caller: bool = False) -> None:  # noqa: N802
        """Nothing that a template can call asks for Jinja's context."""
        self.write("call(")
        self.visit(node.node, frame)
        self.signature(node, frame, {"caller": "caller"} if forward_caller else None)
        self.write(")")

    def visit_Template(self, node: nodes.Template, frame: Frame | None = None) -> None:  # noqa: N802
        super().visit_Template(node, frame)
        self.writeline("from operator import call")
        self.writeline("from catalog.render.escaping import escape")


def page_environment(format_: str, users_folder: str = "") -> jinja2.Environment:
    """Gives an environment with all the options that shape a template's code. The user's own are plain Jinja."""

    def generator(environment: jinja2.Environment, name: str, filename: str | None, *options: Any) -> CodeGenerator:
        is_users = users_folder and Path(filename or "").is_relative_to(users_folder)
        return (CodeGenerator if is_users else _DirectCode)(environment, name, filename, *options)

    environment = jinja2.Environment(autoescape=format_ == "html", trim_blocks=True, lstrip_blocks=True)
    environment.code_generator_class = generator  # type: ignore[assignment]
    return environment


def module_name(environment: jinja2.Environment, name: str, source: str) -> str:
    """Names a template's module by all that its code depends on, so that a stale one is never found."""
    options = (environment.autoescape is True, environment.trim_blocks, environment.lstrip_blocks)
    key = repr((jinja2.__version__, options, sorted(environment.extensions), name, source))
    return f"template_{hashlib.sha256(key.encode(errors='replace')).hexdigest()[:32]}.py"


def modules_of(templates: Path) -> Iterator[tuple[str, str]]:
    """Gives the name and the code of each module."""
    for format_ in ("html", "md"):
        environment = page_environment(format_)
        environment.filters = _AnyFilter(environment.filters)
        for path in sorted(templates.rglob(f"*.{format_}.jinja")):
            name, source = path.relative_to(templates).as_posix(), path.read_text(encoding="utf-8")
            yield module_name(environment, name, source), environment.compile(source, name, name, raw=True)


class _AnyFilter(dict[str, object]):
    """Jinja wants a filter to exist as it compiles. One of ours that fails here is left for the page to call."""

    def get(self, name: str, _: object = None) -> object:
        return super().get(name, _fails)


def _fails(*_: object, **__: object) -> NoReturn:
    raise NotImplementedError
