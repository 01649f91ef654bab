"""Says which flags a build needs in order to show what was just collected."""

import shlex

from catalog.read.inputs.user_dbt import named_target
from catalog.settings.setup import Setup
from catalog.support.aws import is_s3_url
from catalog.support.files import local_path


def say_how_it_is_read(place: str, setup: Setup) -> None:
    # What was collected belongs to that target's tables, and dbt's own artifacts may be those of another.
    flags = ["--generate", "--target", target] if (target := named_target(setup)) else []
    if _spelling(place) not in map(_spelling, setup.settings.collected):
        flags += ["--collected", place]
    if flags:
        setup.reporter.note(f"To see this in the catalog, pass `{shlex.join(flags)}` to `catalog build`.")


def _spelling(place: str) -> str:
    return place.rstrip("/") if is_s3_url(place) else str(local_path(place).resolve())
