"""The usual names of layers, and where each stands in the flow of data."""

import re
from enum import IntEnum
from functools import cache

OTHER = "other"
TOOLING = "tooling"
"""The layer of installed packages' models that monitor dbt or the warehouse, and hold no business data."""
ASIDE = (OTHER, TOOLING)
"""These layers are no step in the flow. They are listed last."""


class Stage(IntEnum):
    RAW = 0
    BASE = 1
    STAGING = 2
    INTERMEDIATE = 3
    CORE = 4
    MARTS = 5
    REPORTING = 6


_USUAL_NAMES = {
    Stage.RAW: "raw landing ingest ingestion bronze",
    Stage.BASE: "base",
    Stage.STAGING: "staging stage stg prep",
    Stage.INTERMEDIATE: "intermediate intermediates int silver cleansed transform",
    Stage.CORE: "certified conformed curated core warehouse",
    Stage.MARTS: "marts mart datamarts gold",
    Stage.REPORTING: "reporting reports presentation serving analysis",
}
_STAGES = {name: stage for stage, names in _USUAL_NAMES.items() for name in names.split()}


@cache
def stage_of(name: str) -> Stage | None:
    """Gives the stage of a usual name, also after a number or a prefix, as in `01_staging` or `dev_marts`."""
    return _STAGES.get(re.split(r"[^a-z]", name.lower())[-1])
