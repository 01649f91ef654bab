"""Lets dbt run a project with other options, without touching the user's files.

dbt is given a view of the project: a folder of links to its files, in which each dbt_project.yml is rewritten.
"""

import os
import shutil
from collections.abc import Callable, Collection, Mapping
from pathlib import Path

from catalog.read.inputs.project_file import PROJECT_FILE, ProjectFile
from catalog.read.inputs.user_dbt import PACKAGES, Dbt
from catalog.support.errors import CatalogError
from catalog.support.lexer import has_jinja

PACKAGE_LISTS = ("packages.yml", "dependencies.yml")
RUN_HOOKS = ("on-run-start", "on-run-end")


def has_unknown_packages(dbt: Dbt) -> bool:
    """Tells whether only dbt can work out where the packages are installed."""
    return has_jinja(str(dbt.packages_folder).removeprefix(str(dbt.project)))


def project_files(dbt: Dbt) -> list[ProjectFile]:
    """Gives the project's own dbt_project.yml, and then that of each installed package."""
    root = ProjectFile(dbt.project).checked("Fix it first.")
    if has_unknown_packages(dbt):
        advice = "Set DBT_PACKAGES_INSTALL_PATH." if dbt.major_version >= 2 else "Use a plain path or an `env_var`."
        raise CatalogError(
            f"{root.path} sets packages-install-path to what only dbt can work out, so the packages' hooks cannot be "
            f"kept from running. {advice}"
        )
    return [root, *(ProjectFile(path.parent) for path in sorted(dbt.packages_folder.glob(f"*/{PROJECT_FILE}")))]


def project_view(dbt: Dbt, scratch: Path, changes: Callable[[ProjectFile], Mapping[str, object]]) -> Dbt:
    """Gives a dbt that runs in a view, made in `scratch`. `changes` gives the options to replace in each file."""
    root, *packages = project_files(dbt)
    # The view lies as deep as the project, so that a path such as `../shared` has a place in the scratch folder.
    view = scratch / dbt.project.relative_to(dbt.project.anchor)
    # dbt 2 installs the packages that are listed whenever it sees fit, which would undo the changes to them.
    lists = [name for name in PACKAGE_LISTS if dbt.major_version >= 2 and (dbt.project / name).is_file()]
    _link_files(root, view, {PROJECT_FILE, PACKAGES, "package-lock.yml", *lists})
    _rewrite(root.path, view, {**changes(root), "packages-install-path": PACKAGES})
    for name in lists:
        _rewrite(dbt.project / name, view, {"packages": []})
    for package in packages:
        _link_files(package, folder := view / PACKAGES / package.path.parent.name, {PROJECT_FILE})
        _rewrite(package.path, folder, changes(package))
    return dbt.for_scratch_project(view)


def _link_files(file: ProjectFile, view: Path, left_out: Collection[str]) -> None:
    """Links all that is in a project's folder, and the folders outside it that the project names."""
    project = file.path.parent
    view.mkdir(parents=True)
    read = [*file.property_folders, *file.folders({"docs-paths": "models", "asset-paths": "assets"})]
    names = [Path(os.path.normpath(folder.relative_to(project))) for folder in read if folder.is_relative_to(project)]
    outside = sorted(name for name in names if name.parts[:1] == ("..",))
    for name in (*(Path(path.name) for path in project.iterdir() if path.name not in left_out), *outside):
        source, link = project / name, Path(os.path.normpath(view / name))
        if link.exists() or not source.exists():
            continue
        link.parent.mkdir(parents=True, exist_ok=True)
        try:
            link.symlink_to(source, source.is_dir())
        except OSError:
            # Windows allows links only in developer mode. There, what dbt reads is copied.
            if any(folder.is_relative_to(name) for folder in names):
                shutil.copytree(source, link)
            elif source.is_file() and (name.suffix in (".yml", ".yaml") or name.name.startswith(".")):
                shutil.copy(source, link)


def _rewrite(file: Path, view: Path, changes: Mapping[str, object]) -> None:
    """Copies a YAML file with some keys replaced. Other values keep their spelling, as dbt 2 reads a newer YAML."""
    import yaml

    try:
        content = yaml.compose(file.read_bytes(), yaml.SafeLoader)
    except yaml.YAMLError:
        raise CatalogError(f"{file} is not valid YAML. Fix it first.") from None
    unchanged = content.value if isinstance(content, yaml.MappingNode) else []
    changed = yaml.representer.SafeRepresenter().represent_data(dict(changes))
    changed.value[:0] = [(key, value) for key, value in unchanged if str(key.value) not in changes]
    (view / file.name).write_text(yaml.serialize(changed, allow_unicode=True), encoding="utf-8")
