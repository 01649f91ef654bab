"""Splits `NAME=INPUT`, the form in which options and flags give an input a name."""

import os
import re
from pathlib import Path

_NAMED = re.compile(r"(\w[\w.-]*)=(.+)", re.DOTALL)


def split_name(spec: str, folder: Path = Path()) -> tuple[str, str]:
    """(NAME, INPUT) for `NAME=INPUT`. A path that exists in `folder` is never split: it may be called `run=42`."""
    match = _NAMED.fullmatch(spec)
    return (match[1], match[2]) if match and not os.path.lexists(folder / spec) else ("", spec)
