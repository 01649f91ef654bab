"""Turns mkdocs.yml and the flags into a command's setup."""

import difflib
from pathlib import Path
from types import UnionType
from typing import Annotated, Any, get_args, get_origin

import msgspec

from catalog.settings import Settings
from catalog.settings.collect import CollectSettings
from catalog.settings.discovery import file_in, find_config
from catalog.settings.flags import Flags, with_flags
from catalog.settings.named_input import split_name
from catalog.settings.section import Section
from catalog.settings.setup import Setup
from catalog.settings.store import CACHE, in_store, with_store
from catalog.support.cache import Cache
from catalog.support.errors import CatalogError
from catalog.support.files import local_path
from catalog.support.frozen import replace
from catalog.support.reporter import Reporter


def configure(file: Path | None, flags: Flags, reporter: Reporter, cache: Cache, project: str = "") -> Setup:
    """Reads the configuration, which is `file` or else the one that is found, and lays the flags over it.

    `project` is a pull request's input, which does not replace the configured ones. Its file is used if no other is.
    """
    nearby = file or find_config(flags.inputs or (), _inputs_named)
    found = nearby or (find_config([project], _inputs_named) if project else None)
    if not found:
        if unused := file_in(Path()):
            reporter.note(f"{unused} is not used, as it has no `catalog` entry under `plugins:`.")
        settings = _with_flags_and_store(Settings(), flags)
        return Setup(settings, reporter, _with_stored_cache(cache, settings))
    from catalog.settings.config_file import catalog_options, edit_url_from, read_config

    config = read_config(found)
    if (options := catalog_options(config, found)) is None:
        raise CatalogError(f"{found} has no `catalog` entry. Add `- catalog` under `plugins:`.")
    if not file and found != file_in(Path()):
        reporter.note(f"Using {found}.")
        if nearby:
            flags = replace(flags, inputs=flags.inputs or ["."])
    own = parse_settings(options, found, edit_url_from(config.get("repo_url"), config.get("edit_uri")))
    name, url = (str(config.get(key) or "") for key in ("site_name", "site_url"))
    settings = _with_flags_and_store(own, flags)
    return Setup(
        settings,
        reporter,
        _with_stored_cache(cache, settings),
        found,
        name,
        url,
        has_other_inputs=bool(own.inputs and flags.inputs),
        replaced_selector="" if settings.selector == own.selector else own.selector,
    )


def _with_stored_cache(cache: Cache, settings: Settings) -> Cache:
    return replace(cache, in_store=in_store(settings.store, CACHE))


def _with_flags_and_store(settings: Settings, flags: Flags) -> Settings:
    # The store's defaults come first, so that `--history ""` can still switch the history off.
    return with_flags(with_store(settings, flags.store), replace(flags, store=None))


def _inputs_named(file: Path) -> tuple[str, ...] | None:
    from catalog.settings.config_file import catalog_options, read_config

    options = catalog_options(read_config(file), file)
    return None if options is None else parse_settings(options, file, "").inputs


def parse_settings(options: object, file: Path, edit_url: str) -> Settings:
    """Checks the catalog's options, and gives them their types.

    `edit_url` is the default for the option of that name.
    """
    try:
        settings = msgspec.convert(_tidy(options, Settings, "", file), Settings, strict=False)
    except msgspec.ValidationError as error:
        cause = str(error).replace("`$.", "`").replace("`object`", "a group of options").replace("`array`", "a list")
        raise CatalogError(f"{file}: in the catalog's options: {cause}. Correct that value.") from error
    settings = _relative_to(replace(settings, edit_url=settings.edit_url or edit_url), file.parent)
    if settings.templates and not Path(settings.templates).is_dir():
        raise CatalogError(f"{file}: `templates` names {settings.templates}, which is no folder. Correct the path.")
    return settings


def _tidy(value: object, type_: Any, where: str, file: Path) -> object:
    """Accept YAML as people type it: an empty entry, one value for a list, a number for a name."""
    if section := _optional_section(type_):
        return None if value is False else _tidy(None if value is True else value, section, where, file)
    if get_origin(type_) is Annotated:
        return _tidy(value, get_args(type_)[0], where, file)
    if get_origin(type_) is UnionType:
        return value
    if type_ is CollectSettings and isinstance(value, str | list):
        entries = value if isinstance(value, list) else [value]
        value = dict(pair for one in entries for pair in (one if isinstance(one, dict) else {str(one): None}).items())
    if isinstance(type_, type) and issubclass(type_, Section) and isinstance(value, dict | None):
        types = {field.encode_name: field.type for field in msgspec.structs.fields(type_)}
        given = {_known(key, types, where, file): item for key, item in (value or {}).items()}
        # A group that is off unless named, such as `profiles:`, is switched on by its name alone.
        kept = {key: item for key, item in given.items() if item is not None or _optional_section(types[key])}
        return {key: _tidy(item, types[key], f"{where}{key}.", file) for key, item in kept.items()}
    if get_origin(type_) is dict and isinstance(value, dict):
        return {str(key): _tidy(item, get_args(type_)[1], f"{where}{key}.", file) for key, item in value.items()}
    if get_origin(type_) is tuple:
        items = value if isinstance(value, list) else [value]
        return [_tidy(item, get_args(type_)[0], where, file) for item in items if item not in (None, "")]
    if type_ is str and where.endswith(("select.", "exclude.")) and isinstance(value, list):
        return " ".join(str(item) for item in value if item)
    return str(value) if type_ is str and type(value) in (int, float) else value


def _optional_section(type_: Any) -> type[Section] | None:
    members = get_args(type_) if get_origin(type_) is UnionType else ()
    return next((one for one in members if isinstance(one, type) and issubclass(one, Section)), None)


def _known(key: object, types: dict[str, Any], where: str, file: Path) -> str:
    name = str(key).lower().replace("-", "_")
    if name in types:
        return name
    if groups := [f"`{group}:`" for group, type_ in types.items() if name in _option_names(type_)]:
        fix = f"Put it under {' or '.join(groups)}."
    elif close := difflib.get_close_matches(name, types, n=1):
        fix = f"Did you mean `{close[0]}`?"
    else:
        fix = f"The options here are: {', '.join(types)}."
    raise CatalogError(f"{file}: the catalog has no option `{where}{key}`. {fix}")


def _option_names(type_: Any) -> list[str]:
    """Names the options inside a group. It is empty for an option that is not a group."""
    section = _optional_section(type_) or type_
    is_group = isinstance(section, type) and issubclass(section, Section)
    return [field.encode_name for field in msgspec.structs.fields(section)] if is_group else []


def _relative_to(settings: Settings, folder: Path) -> Settings:
    def path(text: str) -> str:
        return text if not text or "://" in text else str(folder / local_path(text))

    def named_path(spec: str) -> str:
        name, place = split_name(spec, folder)
        return f"{name}={path(place)}" if name else path(place)

    def with_source(options: Any) -> Any:
        if not (source := getattr(options, "source", None)):
            return options
        return replace(options, source=path(source) if isinstance(source, str) else tuple(map(path, source)))

    beside_project = (str(folder),) if (folder / "dbt_project.yml").is_file() else ()
    return replace(
        settings,
        inputs=tuple(map(named_path, settings.inputs)) or beside_project,
        results=tuple(map(named_path, settings.results)),
        project_dir=path(settings.project_dir),
        store=path(settings.store),
        collect=CollectSettings(*map(with_source, msgspec.structs.astuple(settings.collect))),
        history=path(settings.history),
        inventory=path(settings.inventory),
        collected=tuple(map(path, settings.collected)),
        templates=settings.templates and str(Path(path(settings.templates)).resolve()),
    )
