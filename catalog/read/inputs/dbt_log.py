"""Reads dbt's log for what the artifacts leave out: a run's target, and dbt 2's failures in parsing and freshness."""

import mmap
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime

from catalog.read.dbt.files import RUN_RESULTS
from catalog.read.dbt.outline import metadata_value
from catalog.read.dbt.values import moment
from catalog.read.inputs.folders import Artifacts, dbt_variable

_HEADER = re.compile(rb"={20,} (\S+) \| ([0-9a-f-]{36}) =+")
_HEADER_END = b"Z | "
_ERROR = re.compile(r"^\S+ \[error\]: .*(?:\n +--> (.*\S))?", re.MULTILINE)
_TARGET = re.compile(r"(?:^Finished '.*' .*for target |: Concurrency: \d+ threads \(target=)'(.*?)'", re.MULTILINE)
_FAILED_SOURCE = re.compile(r"\]: +Failed \[.*?\] source (.*\S)")
_FAILED_QUERY = re.compile(r"^ +--> .*[/\\](.*)\.sql:\d+", re.MULTILINE)
_FRESHNESS = b"]: Started analyzing freshness"


@dataclass(frozen=True)
class LoggedCommand:
    invocation_id: str
    started_at: datetime | None
    text: str

    @property
    def target(self) -> str:
        return found[1] if (found := _TARGET.search(self.text)) else ""


@dataclass(frozen=True)
class FailedFreshness:
    """A `dbt source freshness` that wrote no sources.json. One failed query makes dbt 2 drop every source's result."""

    command: LoggedCommand
    sources: frozenset[str]
    """The sources that it was checking, each as `source_name.table`."""
    failed_tables: frozenset[str]
    """The tables whose query failed, without their source's name."""


def logged_target(artifacts: Artifacts) -> str:
    """Gives the target of the run in run_results.json. dbt 1 records only one that it was given, and dbt 2 none."""
    runs = (metadata_value(path, "invocation_id") for path in artifacts.results if path.name == RUN_RESULTS)
    invocation = next(runs, "")
    with _logs(artifacts) as logs:
        return next((command.target for log in logs if (command := _find_command(log, invocation))), "")


def unparsed_files(artifacts: Artifacts) -> list[str] | None:
    """Gives the files that did not parse in the command that wrote the manifest. None if the log does not say."""
    invocation = metadata_value(artifacts.manifest, "invocation_id")
    with _logs(artifacts) as logs:
        for command in filter(None, (_find_command(log, invocation) for log in logs)):
            files = [file or "a file" for file in _ERROR.findall(command.text.partition("]: Started scheduling")[0])]
            if files or "Execution Summary" in command.text:
                return files
    return None


def failed_freshness(artifacts: Artifacts) -> FailedFreshness | None:
    """Gives the last freshness check on the artifacts' target, if it failed before it wrote its results."""
    invocations = [metadata_value(path, "invocation_id") for path in (*artifacts.results, artifacts.manifest)]
    with _logs(artifacts) as logs:
        for log in logs:
            if not (own := next(filter(None, (_find_command(log, one) for one in invocations)), None)):
                continue
            check = next((one for one in _freshness_checks(log) if one.target == own.target), None)
            if check and "]: Successfully wrote sources.json" not in check.text:
                sources, tables = (frozenset(one.findall(check.text)) for one in (_FAILED_SOURCE, _FAILED_QUERY))
                return FailedFreshness(check, sources, tables) if sources else None
    return None


@contextmanager
def _logs(artifacts: Artifacts) -> Iterator[list[mmap.mmap]]:
    """Opens dbt.log wherever dbt may have put it. It can hold months of commands, so it is not read whole."""
    project = artifacts.project or artifacts.manifest.parent.parent
    with ExitStack() as files:
        logs = []
        for folder in filter(None, (dbt_variable("LOG_PATH"), "logs")):
            with suppress(OSError, ValueError), (project / folder / "dbt.log").open("rb") as file:
                logs.append(files.enter_context(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)))
        yield logs


def _find_command(log: mmap.mmap, invocation: str) -> LoggedCommand | None:
    position = log.rfind(f" | {invocation} =".encode()) if invocation else -1
    return _command_at(log, log.rfind(b"\n", 0, position) + 1) if position >= 0 else None


def _freshness_checks(log: mmap.mmap) -> Iterator[LoggedCommand]:
    """Gives them newest first."""
    position = len(log)
    while (position := log.rfind(_FRESHNESS, 0, position)) >= 0:
        while (position := log.rfind(_HEADER_END, 0, position)) >= 0:
            if command := _command_at(log, log.rfind(b"\n", 0, position) + 1):
                yield command
                break
        position = max(position, 0)


def _command_at(log: mmap.mmap, start: int) -> LoggedCommand | None:
    """Reads the command whose header starts here, up to the next header."""
    if not (header := _HEADER.match(log, start)):
        return None
    end = found.start() if (found := _HEADER.search(log, header.end())) else len(log)
    return LoggedCommand(
        header[2].decode(), moment(header[1].decode("ascii", "replace")), log[start:end].decode("utf-8", "replace")
    )
