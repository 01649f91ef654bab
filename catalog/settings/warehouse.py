"""Options for links to the warehouse."""

import re
from collections.abc import Callable, Mapping

from catalog.settings.section import Section

PLACEHOLDER = re.compile(r"\{(\w+)\}")
PLACEHOLDERS = ("database", "schema", "name", "relation", "select")

_SHAPES = {
    "url_template": (r"(?!javascript:|vbscript:|data:)[a-z][a-z0-9+.-]*://\S+", "a URL without spaces"),
    "snowflake_account": (
        r"(?!.*\.[a-z]+-[a-z-]+-?\d$)[a-z0-9]+[-./][\w-]+",
        "ORGANIZATION-ACCOUNT, such as acme-prod",
    ),
    "databricks_host": (r"(https://)?[a-z0-9.-]+/?", "a host, such as acme.cloud.databricks.com"),
    "databricks_workspace_id": (r"\d+", "a number"),
    "aws_region": (r"[a-z]{2,4}(-[a-z]+)+-\d+", "a region, such as eu-west-1"),
    "glue_catalog_id": (r"\d{12}", "the AWS account's 12 digits, in quotes"),
}


class WarehouseSettings(Section, frozen=True):
    url_template: str = ""
    url_label: str = ""
    snowflake_account: str = ""
    databricks_host: str = ""
    databricks_workspace_id: str = ""
    aws_region: str = ""
    glue_catalog_id: str = ""
    databases: dict[str, str] = {}
    """The production name for each name in the artifacts. Both may hold `*`."""
    schemas: dict[str, str] = {}

    def __post_init__(self) -> None:
        for name, (shape, wanted) in _SHAPES.items():
            if (value := getattr(self, name)) and not re.fullmatch(shape, value, re.IGNORECASE):
                raise ValueError(f"`{name}` must be {wanted}")
        if unknown := [name for name in PLACEHOLDER.findall(self.url_template) if name not in PLACEHOLDERS]:
            known = ", ".join(f"{{{name}}}" for name in PLACEHOLDERS)
            raise ValueError(f"`url_template` holds {{{unknown[0]}}}, but its placeholders are {known}")
        if re.match(r"[^/]*//[^/?#]*:[^/?#]*@", self.url_template):
            raise ValueError("`url_template` holds a password, which every page would publish")
        for pattern, target in (*self.databases.items(), *self.schemas.items()):
            if not target or target.count("*") > pattern.count("*"):
                raise ValueError(f"`{pattern}` must map to a name with no more `*` than it has itself")


class NameRules:
    """The rules of `databases` or `schemas`, ready to apply."""

    def __init__(self, names: Mapping[str, str]) -> None:
        self._rules = [
            (re.compile("(.*?)".join(map(re.escape, pattern.split("*"))), re.IGNORECASE), target)
            for pattern, target in names.items()
        ]

    def rename(self, name: str, spell: Callable[[str], str] = str) -> str:
        """Gives production's name for a database or a schema, by the first rule that fits.

        The target's stars take what the pattern's last stars matched. `spell` gives the warehouse's letter case for a
        target that is not in quotes.
        """
        for pattern, target in self._rules:
            if name and (match := pattern.fullmatch(name)):
                is_quoted = len(target) > 2 and target[0] == target[-1] == '"'
                first, *rest = (target[1:-1] if is_quoted else spell(target)).split("*")
                kept = match.groups()[pattern.groups - len(rest) :]
                return first + "".join(matched + text for matched, text in zip(kept, rest, strict=True))
        return name
