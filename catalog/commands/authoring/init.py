"""`catalog init`: a first mkdocs.yml for a project, and our outputs in .gitignore."""

import os
import re
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from catalog.commands.authoring.editor.spelling import inline
from catalog.commands.authoring.files import Change, write_all
from catalog.commands.authoring.recipe import recipe_changes, service_of
from catalog.enrich.warehouse.consoles import console_for
from catalog.read.dbt.files import MANIFEST, open_artifact
from catalog.read.inputs.folders import find_artifacts, project_around, target_folder
from catalog.read.inputs.profile_file import Profile, read_profile
from catalog.read.inputs.project_file import PROJECT_FILE, ProjectFile
from catalog.settings.config_file import catalog_options, edit_url_from, read_config
from catalog.settings.configure import parse_settings
from catalog.settings.warehouse import WarehouseSettings
from catalog.support.errors import CatalogError
from catalog.support.files import local_path
from catalog.support.reporter import Reporter

_OUTPUTS = (
    "/site/",
    "/site-*/",
    "/exports/",
    ".site*.catalog-*",
    ".catalog-cache/",
    "/collected/",
    "profiles.json",
    "usage.key",
)
"""The last two are ignored in any folder: profiles can hold values from the warehouse, and the key is a secret."""
_REMOTE = re.compile(r"(?:(https?)://|ssh://)?(?:[^/]*@)?([\w.-]+\.\w+)(:\d+(?=/))?[:/]/?([\w./~-]+?)(?:\.git)?/?")
_OPTIONS = {
    "snowflake_account": ("account", "ORGANIZATION-ACCOUNT"),
    "databricks_host": ("host", "acme.cloud.databricks.com"),
    "aws_region": ("region", "eu-west-1"),
    "glue_catalog_id": ("", '"123456789012"'),
}
"""For each warehouse option, the start of the key in dbt's profile that may hold it, and an example."""


def init(place: str, reporter: Reporter, ci: str = "") -> list[str]:
    """Writes to the current folder, and gives the lines to print. `ci` names a service to write the recipe for."""
    path = local_path(place)
    project = project_around(path if path.is_dir() else path.parent) if path.exists() else None
    if project and not project.samefile(path) and path.name not in (PROJECT_FILE, "target", MANIFEST):
        project = None
    manifest = target_folder(project) / MANIFEST if project else find_artifacts(path).manifest
    metadata = open_artifact(manifest, str(manifest), (MANIFEST,), reporter).metadata if manifest.exists() else None
    options = ProjectFile(project).checked("Fix it first.").options if project else {}
    name = (metadata and metadata.project_name) or options.get("name") or "data"
    targets, default_target = read_profile(project, project) if project else Profile({})
    profile = targets.get(default_target) or next(iter(targets.values()), {})
    adapter = str((metadata and metadata.adapter_type) or profile.get("type") or "").lower()

    changes, said = [], []
    if present := [file for file in ("mkdocs.yml", "mkdocs.yaml") if os.path.lexists(file)]:
        said.append(f"{present[0]} is already here, and is left as it is.")
    else:
        text = "\n".join(_config(str(name), project, project or path.resolve(), adapter, profile)) + "\n"
        changes.append(Change(Path("mkdocs.yml").resolve(), "mkdocs.yml", None, text.encode()))
        said.append("Wrote mkdocs.yml.")
    if ignored := _ignoring_outputs(Path(".gitignore").resolve()):
        changes.append(ignored)
        said.append("Added the site, the exports, the cache and the collected files to .gitignore.")
    if ci:
        root = Path(_git(Path(), "rev-parse", "--show-toplevel") or ".")
        remote = _web_address(_git(root, "config", "--get", "remote.origin.url"))
        default = _git(root, "symbolic-ref", "--short", "refs/remotes/origin/HEAD").removeprefix("origin/")
        branch = default or _git(root, "branch", "--show-current") or "main"
        service = service_of(root, remote) if ci == "auto" else ci
        files, notes = recipe_changes(service, root, project or Path(), branch, adapter, targets)
        changes += files
        said += notes
        if not (present and _says_where_things_go(Path(present[0]))):
            said.append("Set `store` and `publish.to` in mkdocs.yml.")
    write_all(changes)
    if ci:
        review = "" if service == "airflow" else ", and `catalog init --review-iam-policy` those of the review"
        return [*said, f"Next, `catalog init --iam-policy` prints the AWS rights of production's job{review}."]
    first = "" if metadata else "`dbt build`, then "
    return [*said, f"Next, run {first}`catalog build{' --generate' * bool(project)}`, and open site/index.html."]


def _says_where_things_go(file: Path) -> bool:
    try:
        settings = parse_settings(catalog_options(read_config(file), file) or {}, file, "")
    except CatalogError:
        return False
    return bool(settings.store and settings.publish.to)


def _config(name: str, project: Path | None, source: Path, adapter: str, profile: dict[str, Any]) -> Iterator[str]:
    repository = _web_address(_git(source, "config", "--get", "remote.origin.url")) if project else ""
    yield "# The options of `catalog`. Every line is optional."
    yield f"site_name: {inline(name.replace('_', ' ').capitalize() + ' data catalog')}"
    yield "# site_url: https://data.example.com/  # Where it is published, for links in exports and alerts."
    yield f"repo_url: {repository}" if repository else "# repo_url: https://github.com/acme/dbt  # For links to edit."
    yield from ("", "plugins:", "  - catalog:")
    yield f"      inputs: {inline([Path(os.path.relpath(source)).as_posix()])}  # The dbt project, from this file."
    if (edit_url := edit_url_from(repository, "")) and (folder := _git(source, "rev-parse", "--show-prefix")):
        yield f"      edit_url: {inline(edit_url + folder.replace(' ', '%20') + '{path}')}"
    if (console := console_for(adapter, WarehouseSettings())) and console.needs:
        values = {option: _from_profile(option, profile) for option in console.needs}
        yield f"      # For a link from each table to {console.name}."
        yield "      warehouse:" if any(values.values()) else "      # warehouse:"
        for option, value in values.items():
            yield f"        {option}: {inline(value)}" if value else f"      #   {option}: {_OPTIONS[option][1]}"
    yield "      # store: s3://my-bucket/store  # Keeps past runs, collected files and the baseline."
    yield '      # publish: {to: "s3://my-bucket/catalog"}  # Where `catalog update` puts the site.'


def _from_profile(option: str, profile: dict[str, Any]) -> str:
    """Gives the profile's value for an option, if it is written out there in the form that the option takes."""
    start = _OPTIONS[option][0]
    value: Any = next((str(value) for key, value in profile.items() if start and str(key).startswith(start)), "")
    try:
        WarehouseSettings(**{option: value})
    except ValueError:
        return ""
    return str(value)


def _git(folder: Path, *arguments: str) -> str:
    if not shutil.which("git"):
        return ""
    done = subprocess.run(["git", "-C", folder, *arguments], capture_output=True, encoding="utf-8", check=False)
    return done.stdout.strip()


def _web_address(remote: str) -> str:
    """Gives a remote's page, without any user or token in its address."""
    match = _REMOTE.fullmatch(remote)
    return f"{match[1] or 'https'}://{match[2]}{(match[1] and match[3]) or ''}/{match[4]}" if match else ""


def _ignoring_outputs(file: Path) -> Change | None:
    old = file.read_bytes() if file.exists() else None
    text = (old or b"").decode("utf-8-sig", "replace")
    present = {line.strip().lstrip("!").strip("/") for line in text.splitlines()}
    if not (missing := [output for output in _OUTPUTS if output.strip("/") not in present]):
        return None
    gap = "" if not text else "\n" if text.endswith("\n") else "\n\n"
    added = (gap + "\n".join(["# Made by catalog", *missing, ""])).replace("\n", "\r\n" if "\r\n" in text else "\n")
    return Change(file, file.name, old, (old or b"") + added.encode())
