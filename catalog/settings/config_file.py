"""Read mkdocs.yml as MkDocs does, with `!ENV` and `INHERIT`."""

import difflib
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import MkDocsException
from mkdocs.utils.yaml import get_yaml_loader, yaml_load

from catalog.support.errors import CatalogError
from catalog.support.files import local_path

PLUGIN = "catalog"


def read_config(file: Path, config: MkDocsConfig | None = None) -> dict[str, Any]:
    """Reads mkdocs.yml.

    `config` is the one that MkDocs will build with. Without it, `!!python/name` and its kin import nothing.
    """
    loader = get_yaml_loader(config=config or MkDocsConfig(str(file)))
    for prefix in [] if config else list(loader.yaml_multi_constructors):
        loader.add_multi_constructor(prefix, lambda *_: None)
    try:
        with file.open("rb") as stream:
            content = yaml_load(stream, loader)
    except OSError as error:
        raise CatalogError(f"Could not read {file}: {error.strerror}. Check the path.") from error
    except (MkDocsException, TypeError, ValueError, RecursionError) as error:
        cause = " ".join(str(error).removeprefix("MkDocs encountered an error parsing the configuration file:").split())
        raise CatalogError(f"{file} is not valid YAML in UTF-8: {cause}. Correct it there.") from error
    if not isinstance(content, dict):
        raise CatalogError(f"{file} does not hold options. It should start with a line such as `site_name: Data`.")
    _refuse_repeats(file)
    return content


def files_named_by(file: Path) -> list[Path]:
    """Lists the files that mkdocs.yml inherits, and its folders of pages and templates, whether or not they exist.

    If the file has a mistake, this lists as much as can be read, as the fix may be to create one of them.
    """
    named = _inherited_files(file)
    with suppress(CatalogError):
        config = read_config(file)
        if (options := catalog_options(config, file)) is not None:
            groups = ((config.get("theme"), "custom_dir"), (options, "templates"))
            folders = [config.get("docs_dir") or "docs", *(one.get(key) for one, key in groups if type(one) is dict)]
            named += [file.parent / local_path(str(folder)) for folder in folders if folder]
    return named


def _inherited_files(file: Path) -> list[Path]:
    """Follows `INHERIT` from file to file. MkDocs merges them without saying which it read."""
    files = [file.resolve()]
    with suppress(OSError, yaml.YAMLError, KeyError, TypeError, RecursionError):
        while files[-1] not in files[:-1]:
            parent = yaml.load(files[-1].read_bytes(), yaml.BaseLoader)["INHERIT"]
            files.append((files[-1].parent / parent).resolve())
    return files[1:]


def edit_url_from(repo_url: object, edit_uri: object) -> str:
    """Where the repository's files are edited, on the branch that `edit_uri` names. Empty for an unknown host."""
    repository = str(repo_url or "").rstrip("/").removesuffix(".git")
    branch = re.search(r"(?:edit|blob)/([^/]+)", str(edit_uri or ""))
    if "github" not in repository and "gitlab" not in repository:
        return ""
    # HEAD stands for the default branch, where files can be viewed but not edited directly.
    view = f"edit/{branch[1]}" if branch else "blob/HEAD"
    return f"{repository}/-/{view}/" if "gitlab" in repository else f"{repository}/{view}/"


def plugins_of(config: dict[str, Any]) -> dict[str, Any]:
    """Each plugin's options by its name, from either of the forms that MkDocs allows."""
    entries = config.get("plugins") or []
    plugins: dict[str, Any] = {}
    for entry in entries if isinstance(entries, list) else [entries]:
        if entry:
            plugins |= entry if isinstance(entry, dict) else {str(entry): None}
    return plugins


def catalog_options(config: dict[str, Any], file: Path) -> object | None:
    """Finds the catalog's options in mkdocs.yml. None if the file does not name the plugin."""
    entries = config.get("plugins")
    if PLUGIN in config:
        raise CatalogError(f"{file}: `catalog` stands at the top level. Move it under `plugins:`, as `- catalog:`.")
    for entry in entries if isinstance(entries, list) else []:
        if isinstance(entry, dict) and PLUGIN in entry and len(entry) > 1:
            raise CatalogError(f"{file}: the options line up with `- catalog:`. Indent them by four more spaces.")
    plugins = plugins_of(config)
    if PLUGIN not in plugins and (close := difflib.get_close_matches(PLUGIN, map(str, plugins), n=1, cutoff=0.8)):
        raise CatalogError(f"{file}: there is no plugin `{close[0]}`. Did you mean `{PLUGIN}`?")
    if PLUGIN not in plugins:
        return None
    options = plugins[PLUGIN] or {}
    # MkDocs gives every plugin `enabled`, which is about `mkdocs build` alone.
    return {key: value for key, value in options.items() if key != "enabled"} if isinstance(options, dict) else options


def _refuse_repeats(file: Path) -> None:
    """Refuses an option that is given twice.

    YAML keeps only the last of two keys, so a second `exclude:` would publish what the first one hides.
    """
    pending = [(yaml.compose(file.read_bytes(), yaml.BaseLoader), "")]
    options_seen, visited = set(), set()
    while pending:
        node, parent = pending.pop()
        if node in visited:
            continue
        visited.add(node)
        if isinstance(node, yaml.SequenceNode) and parent == "plugins.":
            pending += [(item, parent) for item in node.value]
        for key, value in node.value if isinstance(node, yaml.MappingNode) else ():
            option = f"{parent}{key.value}."
            if option in options_seen and option.startswith(f"plugins.{PLUGIN}.") and key.value != "<<":
                raise CatalogError(f"{file}: `{option[:-1]}` is given twice. Join the two into one.")
            options_seen.add(option)
            pending.append((value, option))
