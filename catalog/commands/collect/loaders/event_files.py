"""Reads the events in a folder or under an S3 prefix, a few at a time however many there are."""

import codecs
import gzip
import io
import json
import os
import re
import shutil
import zlib
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from itertools import chain, islice
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import IO

import msgspec

from catalog.commands.collect.loaders.events import Event
from catalog.commands.collect.sources import Source
from catalog.support import aws
from catalog.support.errors import CatalogError
from catalog.support.files import local_path
from catalog.support.limits import MAX_EVENT_BYTES
from catalog.support.reporter import Reporter
from catalog.support.wording import counted, printable

_Events = Event | list[Event]
_DECODER = msgspec.json.Decoder(_Events)
_UNREADABLE = (ValueError, RecursionError, msgspec.DecodeError)
_COLLECTED_FILE_START = b'{"format":"catalog-'
_FAILURE = re.compile(rb'"eventType"\s*:\s*"[FA]', re.IGNORECASE)
_HAS_TYPE = re.compile(rb'"eventType"\s*:\s*"\w')
_OF_A_RUN = re.compile(rb'"eventTime"\s*:\s*"[^"]*"|"runId"')
_FAULTS_SHOWN = 5
_DOWNLOADS_AT_ONCE = 128
_DOWNLOAD_IN_MEMORY = 512 * 1024


def read_events(source: Source, reporter: Reporter) -> Iterator[Event | None]:
    """Gives every event. A job that is killed leaves half a line, so a damaged one is warned of, and given as None."""
    faults = good = 0
    for name, file in _objects(source.address) if aws.is_s3_url(source.address) else _files(source):
        for line, found in _events_in(name, file):
            if not isinstance(found, str):
                good += 1
                yield from found if isinstance(found, list) else (found,)
                continue
            yield None
            if (faults := faults + 1) <= _FAULTS_SHOWN:
                where = f"{name}, line {line}," if line else name
                reporter.warn(printable(f"{where} is not an OpenLineage event, and is skipped: {found}."))
    if faults > _FAULTS_SHOWN:
        reporter.warn(f"Skipped {counted(faults - _FAULTS_SHOWN, 'more damaged event')}.")
    if not good:
        raise CatalogError(
            f"There are no OpenLineage events in {source}, so nothing was written. Check {source.option}."
        )


def _files(source: Source) -> Iterator[tuple[str, IO[bytes]]]:
    if "://" in source.address or not source.address.strip():
        raise CatalogError(
            f"Events cannot be read from '{source}'. Set {source.option} to a folder or s3://BUCKET/PREFIX."
        )
    try:
        for path in _paths(local_path(source.address)):
            with path.open("rb") as file:
                yield str(path), file
    except OSError as error:
        raise CatalogError(f"Could not read {error.filename}: {error.strerror}. Check {source.option}.") from error


def _paths(path: Path) -> Iterator[Path]:
    if path.is_file():
        yield path
        return
    for name in sorted(os.listdir(path)):  # noqa: PTH208 - names are smaller than paths, and there may be millions
        if not name.startswith("."):
            yield from _paths(path / name)


def _objects(address: str) -> Iterator[tuple[str, IO[bytes]]]:
    s3, start = aws.client("s3"), aws.parse_s3_url(address)
    bucket = aws.S3Address(start.bucket, "")

    def download(key: str) -> IO[bytes]:
        file = SpooledTemporaryFile(_DOWNLOAD_IN_MEMORY)  # noqa: SIM115 - closed once it has been read
        with aws.aws_errors(f"read {bucket}/{key}"):
            shutil.copyfileobj(s3.get_object(**bucket.locate(key))["Body"], file)
        file.seek(0)
        return file

    listed = (found.path for found in aws.list_objects(s3, bucket, start.key, recursive=True) if found.size)
    keys = (key for key in listed if key == start.key or (key.startswith(start.prefix) and "/." not in f"/{key}"))
    with ThreadPoolExecutor(aws.CONNECTIONS) as pool:
        while batch := list(islice(keys, _DOWNLOADS_AT_ONCE)):
            for key, file in zip(batch, pool.map(download, batch), strict=True):
                with file:
                    yield f"{bucket}/{key}", file


def _events_in(name: str, file: IO[bytes]) -> Iterator[tuple[int, _Events | str]]:
    """Gives each line's events, or what is wrong with it. A file that is one document has no line number."""
    try:
        yield from _documents(name, gzip.GzipFile(mode="rb", fileobj=file) if name.lower().endswith(".gz") else file)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise CatalogError(
            printable(f"{name} is damaged, and may hide a failed run: {error}. Replace it or delete it.")
        ) from error


def _documents(name: str, file: IO[bytes] | io.BufferedIOBase) -> Iterator[tuple[int, _Events | str]]:
    first = file.readline(MAX_EVENT_BYTES + 1)
    if not first:
        yield 0, "it is empty"
    if not first or first.startswith(_COLLECTED_FILE_START):
        return
    # A line of its own ends in a brace. Any other start is of an event that is laid out over several.
    if not first.rstrip().endswith(b"}"):
        whole = first + file.read(MAX_EVENT_BYTES)
        found = _decoded(whole)
        if whole.strip() and (not isinstance(found, str) or b"\n{" not in whole):
            _check_size(name, whole)
            yield 0, _checked_for_lost_failure(name, whole, found)
            return
        file.seek(len(first))
    rest = iter(partial(file.readline, MAX_EVENT_BYTES + 1), b"")
    for number, line in enumerate(chain((first.removeprefix(codecs.BOM_UTF8),), rest), 1):
        _check_size(name, line)
        if line.strip():
            yield number, _checked_for_lost_failure(f"{name}, line {number},", line, _decoded(line))


def _checked_for_lost_failure(where: str, document: bytes, found: _Events | str) -> _Events | str:
    """Refuses to skip a damaged event that may report a failure, as its job would then look healthy."""
    if not isinstance(found, str):
        return found
    text = document.replace(b"\0", b"").removeprefix(codecs.BOM_UTF8).strip()
    if _FAILURE.search(text):
        raise CatalogError(printable(f"{where} reports a failed run, but is damaged: {found}. Fix it or delete it."))
    # A list that is cut short has lost its later events, and a single event may have lost its type.
    if _OF_A_RUN.search(text) and (text.startswith(b"[") or not _HAS_TYPE.search(text)) and not _is_json(text):
        raise CatalogError(printable(f"{where} is damaged, and may hide a failed run: {found}. Fix it or delete it."))
    return found


def _is_json(text: bytes) -> bool:
    try:
        json.loads(text)
    except _UNREADABLE:
        return False
    return True


def _check_size(name: str, document: bytes) -> None:
    if len(document) > MAX_EVENT_BYTES:
        raise CatalogError(
            f"{name} holds an event or a list of over {MAX_EVENT_BYTES // 1024**2} MB. "
            "Write one event on each line, or move the file away."
        )


def _decoded(document: bytes) -> _Events | str:
    with suppress(*_UNREADABLE):
        events: _Events = _DECODER.decode(document)
        return events
    try:
        # Python's client writes NaN, which only Python's parser reads.
        events = msgspec.convert(json.loads(document), _Events)
    except _UNREADABLE as error:
        return str(error)
    return events
