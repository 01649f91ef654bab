"""What artifacts leave out and the dbt project holds, where that is at hand: a seed's header, and the `vars`."""

import csv
import hashlib
import io
from pathlib import Path

import yaml

from catalog.model.catalog import Catalog
from catalog.model.nodes import Node
from catalog.read.inputs.folders import PROJECT_FILE

_MOST_CHECKSUMMED = 1024**2


def seed_header(catalog: Catalog, seed: Node) -> list[str] | None:
    """Reads a seed's columns from its file, if that is the very file that dbt read."""
    if not (folder := catalog.project_of(seed).folder):
        return None
    try:
        path = Path(folder, seed.path)
        if not path.is_file() or path.stat().st_size > _MOST_CHECKSUMMED:
            return None
        text = path.read_bytes().decode().strip()
        if hashlib.sha256(text.encode()).hexdigest() != seed.checksum:
            return None
        lines = io.StringIO(text.removeprefix("\ufeff"), newline="")
        return [name.strip() for name in next(csv.reader(lines, delimiter=str(seed.config.get("delimiter", ","))))]
    except (OSError, ValueError, TypeError, StopIteration, csv.Error):
        return None


def variables(folder: str, package: str) -> dict[str, object] | None:
    """Gives the `vars` that dbt_project.yml sets for a package's models. None if the file cannot be read."""
    try:
        content = yaml.safe_load(Path(folder, PROJECT_FILE).read_bytes()) if folder else None
    except (OSError, ValueError, yaml.YAMLError, RecursionError):
        return None
    if not isinstance(content, dict):
        return None
    found = content["vars"] if isinstance(content.get("vars"), dict) else {}
    return found | (found[package] if isinstance(found.get(package), dict) else {})
