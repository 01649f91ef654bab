"""`catalog init --ci`: writes the recipes for a repository's CI, from the files in examples/."""

import json
import os
import re
import shlex
from collections.abc import Collection, Iterator
from pathlib import Path

from catalog.commands.authoring.files import Change
from catalog.model.origin import is_named_for_development, is_named_for_production
from catalog.support.cache import PACKAGE
from catalog.support.errors import CatalogError

_EXAMPLES = PACKAGE / "examples" if (PACKAGE / "examples").is_dir() else PACKAGE.parent / "examples"
"""A wheel holds the recipes inside the package; a checkout holds them beside it."""
_SIGNS = {"github": ".github", "gitlab": ".gitlab-ci.yml", "airflow": "dags"}
_PLACEHOLDERS = {"YOUR-ORG/catalog": "YOUR-ORG/catalog", "123456789012": "the role", "eu-west-1": "the region"}


def service_of(root: Path, remote: str) -> str:
    """Tells a repository's CI by its files, or else by its host. Where two could be meant, it refuses to choose."""
    found = [name for name, sign in _SIGNS.items() if (root / sign).exists()]
    host = re.sub(r"^\w+://", "", remote).partition("/")[0]
    if len(found) != 1:
        found = [name for name in found or _SIGNS if name in host]
    if len(found) != 1:
        raise CatalogError("Cannot tell which CI this repository uses. Pass --ci github, gitlab or airflow.")
    return found[0]


def recipe_changes(
    service: str, root: Path, project: Path, branch: str, adapter: str, targets: Collection[str]
) -> tuple[list[Change], list[str]]:
    """Gives the files to write in the repository at `root`, and what to say. `catalog` is to run in this folder.

    `targets` are those of the project's dbt profile, and empty if that could not be read.
    """
    production = _production_target(targets)
    here, dbt = (Path(os.path.relpath(folder.resolve(), root.resolve())).as_posix() for folder in (Path(), project))
    changes, said = [], []
    for name, recipe in _files(service, root, here, dbt, branch, adapter):
        if os.path.lexists(root / name):
            said.append(f"{name} is already here, and is left as it is.")
            continue
        text = re.sub(r"(DBT_TARGET(?:: |=))prod\b", rf"\g<1>{production}", recipe)
        changes.append(Change((root / name).resolve(), name, None, text.encode()))
        open_points = [words for placeholder, words in _PLACEHOLDERS.items() if placeholder in text]
        said.append(f"Wrote {name}." + (f" Fill in {', '.join(open_points)}." if open_points else ""))
        if name == ".gitlab/catalog.yml":
            said.append(f"Add `- local: {name}` under `include:` in .gitlab-ci.yml.")
    if service == "airflow" and dbt != "dags/dbt":
        said.append("The task expects the dbt project, with its mkdocs.yml, in dags/dbt/.")
    if changes:
        said += _still_needed(service, project, production, targets)
    return changes, said


def _production_target(targets: Collection[str]) -> str:
    """Picks the target whose name says production, or else the only one that is left for it. The default is `prod`."""
    names = [name for name in targets if re.fullmatch(r"[A-Za-z][\w-]*", name)]
    named = [name for name in names if is_named_for_production(name)]
    candidates = named or [name for name in names if not is_named_for_development(name)]
    return candidates[0] if len(candidates) == 1 else "prod"


def _still_needed(service: str, project: Path, production: str, targets: Collection[str]) -> Iterator[str]:
    """Says what the jobs need in order to run dbt, and the project does not have yet."""
    if production in targets:
        yield f"Production's job runs dbt on the target `{production}`. If that is wrong, change DBT_TARGET in the job."
    else:
        yield f"Add a target `{production}` to profiles.yml, or set DBT_TARGET in production's job to the one you use."
    if service != "airflow" and "ci" not in targets:
        yield "Add a target `ci` to profiles.yml, with a schema of its own, for the review to build in."
    if not (project / "profiles.yml").is_file():
        yield "The jobs need a profiles.yml beside dbt_project.yml. Have it read any password with env_var()."
    elif "env_var" in (project / "profiles.yml").read_text(encoding="utf-8", errors="replace"):
        yield "Give each job the variables that profiles.yml reads with env_var(), such as the warehouse's password."
    if service != "airflow" and not (project / "requirements.txt").is_file():
        yield "The jobs install dbt from a requirements.txt beside dbt_project.yml. List your dbt adapter there."


def _files(service: str, root: Path, here: str, dbt: str, branch: str, adapter: str) -> Iterator[tuple[str, str]]:
    """`here` and `dbt` are the folders of mkdocs.yml and of the dbt project, from the top of the repository."""
    if service == "github":
        for name, example in (("catalog", "publish"), ("catalog-review", "pull-request")):
            text = _example(f"github/{example}.yml")
            text = text.replace("[main]", json.dumps([branch]) if branch != "main" else "[main]")
            if dbt != ".":
                defaults = f"    defaults: {{run: {{working-directory: {json.dumps(dbt)}}}}}\n"
                text = text.replace("    steps:\n", f"{defaults}    steps:\n")
            if here != ".":
                # Only the Action's inputs end like this.
                text = text.replace(": true}", f": true, working-directory: {json.dumps(here)}}}")
            yield f".github/workflows/{name}.yml", text
    elif service == "gitlab":
        text = _example("gitlab/gitlab-ci.yml").replace("Add these jobs to .gitlab-ci.yml, and set", "Set")
        text += "\n" + _example("gitlab/merge-request.yml")
        if dbt != ".":
            text = text.replace("    - pip install", f"{_change_folder(dbt)}    - pip install")
        if here != dbt:
            for command in ("    - catalog update", "    - printf '%s\\n' \"$CI_MERGE_REQUEST"):
                text = text.replace(command, f"{_change_folder(here)}{command}")
        yield ".gitlab/catalog.yml" if (root / ".gitlab-ci.yml").exists() else ".gitlab-ci.yml", text
    else:
        yield "dags/dbt_catalog.py", _example("airflow/dbt_catalog.py")
        package = f"dbt-{adapter}" if re.fullmatch(r"\w+", adapter) else "dbt-redshift"
        yield "startup.sh", _example("airflow/startup.sh").replace("dbt-redshift", package)


def _change_folder(folder: str) -> str:
    return f"""    - {json.dumps('cd "$CI_PROJECT_DIR"/' + shlex.quote(folder))}\n"""


def _example(name: str) -> str:
    return (_EXAMPLES / name).read_text(encoding="utf-8")
