"""What a collector's `from` names: a path or an s3:// address, given by a flag or in mkdocs.yml."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import IO, Any

from catalog.support import aws
from catalog.support.errors import CatalogError
from catalog.support.files import local_path

_PART_BYTES = 8 * 1024**2


@dataclass(frozen=True)
class Source:
    address: str
    option: str = "--from"
    """How the user gave it, for a message to say what to correct."""

    @classmethod
    def configured(cls, kind: str, address: str) -> "Source":
        return cls(address, f"`collect.{kind}.from` in mkdocs.yml")

    def __str__(self) -> str:
        return self.address

    @contextmanager
    def open_csv(self) -> Iterator[IO[str]]:
        """Opens one file as UTF-8 text, with its line ends as they are."""
        try:
            with io.TextIOWrapper(self._open(), encoding="utf-8-sig", newline="") as file:
                yield file
        except OSError as error:
            raise CatalogError(f"Could not read {self}: {error.strerror}. Check {self.option}.") from None

    def _open(self) -> IO[bytes]:
        if aws.is_s3_url(self.address) and aws.parse_s3_url(self.address).key:
            return io.BufferedReader(_S3File(self))
        if "://" in self.address:
            # A signed link has its secret after the question mark.
            shown = self.address.partition("?")[0]
            raise CatalogError(f"Could not read {shown}. Set {self.option} to a file or to s3://BUCKET/KEY.")
        return local_path(self.address).open("rb")


class _S3File(io.RawIOBase):
    """Reads an object in parts. An export may be too large for memory, and its queries must not reach the disk.

    One long response would time out whenever the reader paused.
    """

    def __init__(self, source: Source) -> None:
        self._source, self._address, self._client = source, aws.parse_s3_url(source.address), aws.client("s3")
        self._part, self._downloaded = io.BytesIO(), 0
        self._size: int | None = None
        self._same_version: dict[str, str] = {}

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if not (count := self._part.readinto(buffer)) and (self._size is None or self._downloaded < self._size):
            self._part = io.BytesIO(self._next_part())
            return self._part.readinto(buffer)
        return count

    def _next_part(self) -> bytes:
        bucket, key = self._address
        span = f"bytes={self._downloaded}-{self._downloaded + _PART_BYTES - 1}"
        try:
            with aws.aws_errors(f"read {self._source}"):
                response = self._client.get_object(Bucket=bucket, Key=key, Range=span, **self._same_version)
                part: bytes = response["Body"].read()
        except aws.AwsError as error:
            if error.code == "InvalidRange":  # The object is empty.
                return b""
            raise self._explained(error) from None
        self._downloaded += len(part)
        self._size = int(response.get("ContentRange", "").partition("/")[2] or len(part))
        self._same_version = {"IfMatch": response["ETag"]}
        return part

    def _explained(self, error: aws.AwsError) -> CatalogError:
        option = self._source.option
        cause = {
            "NoSuchKey": f"there is no such file. Check {option}.",
            "NoSuchBucket": f"there is no such bucket. Check {option}.",
            # S3 does not tell a user who may not list the bucket whether a file is there.
            "AccessDenied": f"it is missing, or these credentials lack s3:GetObject on it. Check {option}.",
            "PreconditionFailed": "it was replaced while it was being read. Collect again.",
        }.get(error.code)
        return CatalogError(f"Could not read {self._source}: {cause}") if cause else error
