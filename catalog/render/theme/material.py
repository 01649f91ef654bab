"""The theme of a site that is the catalog's own."""

import os
from pathlib import Path

import jinja2
from mkdocs.theme import Theme
from mkdocs.utils import get_theme_dir

from catalog.render.compiled_templates import keep_compiled
from catalog.render.templating import TEMPLATES


def catalog_theme(chosen: Theme) -> Theme:
    """Material with the user's logo and colours, under our own page template."""
    options = {key: value for key, value in chosen.items() if key not in ("name", "locale")}
    options = options if chosen.name == "material" else {key: options[key] for key in {"logo", "favicon"} & {*options}}
    options |= {"font": False, "features": [], "palette": options.get("palette") or {"primary": "catalog"}}
    theme = _Theme("material", **options)
    # Ours come first: a main.html that was written for Material's own page would drop our styles and scripts.
    theme.dirs[:0] = [str(TEMPLATES / "theme"), *filter(None, [chosen.custom_dir if chosen.name == "material" else ""])]
    theme.static_templates = {"404.html"}
    return theme


class _Theme(Theme):
    def get_env(self) -> jinja2.Environment:
        environment = super().get_env()
        environment.loader = _Loader(self.dirs)
        keep_compiled(environment, TEMPLATES, Path(get_theme_dir("material")))
        return environment


class _Loader(jinja2.FileSystemLoader):
    def list_templates(self) -> list[str]:
        """Leaves out the hidden folders. MkDocs would list Material's 14,000 icons, only to pass over each."""
        names: set[str] = set()
        for root in self.searchpath:
            for folder, folders, files in os.walk(root):
                folders[:] = (name for name in folders if not name.startswith("."))
                names.update(Path(folder, name).relative_to(root).as_posix() for name in files)
        return sorted(names)
