"""Prints each of the package's own requirements, pinned to the lowest version that pyproject.toml allows."""

import tomllib
from collections.abc import Iterator
from pathlib import Path

from packaging.requirements import Requirement

_TOOLS = ("demo", "dev")


def lowest_requirements() -> Iterator[str]:
    project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text("utf-8"))["project"]
    extras = [line for name, lines in project["optional-dependencies"].items() if name not in _TOOLS for line in lines]
    for requirement in map(Requirement, project["dependencies"] + extras):
        floors = [bound.version for bound in requirement.specifier if bound.operator == ">="]
        if not floors:
            raise SystemExit(f"{requirement.name} has no lower bound in pyproject.toml. Give it one, with >=.")
        wanted = f"[{','.join(sorted(requirement.extras))}]" if requirement.extras else ""
        yield f"{requirement.name}{wanted}=={floors[0]}"


if __name__ == "__main__":
    print(*lowest_requirements(), sep="\n")
