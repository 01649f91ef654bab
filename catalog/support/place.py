"""A place, which is a folder or an s3:// address, seen as files with forward-slash names."""

import base64
import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from pathlib import Path
from typing import NamedTuple, Protocol

from catalog.support import aws
from catalog.support.errors import CatalogError
from catalog.support.files import local_path, write_whole


class ConflictError(CatalogError):
    """A conditional write found that someone else had written first."""


class Stored(NamedTuple):
    content: bytes
    etag: str
    age: float
    """Seconds since it was written, by the clock of the store alone."""


class Place(Protocol):
    def inside(self, folder: str) -> "Place": ...

    def folders(self) -> list[str]: ...

    def files(self) -> dict[str, int]:
        """The size of each file that is directly in this place, by its name."""

    def sizes(self, folder: str) -> dict[str, int]:
        """The size of each file in `folder`, by its name from here."""

    def read(self, name: str) -> bytes | None:
        """Reads a file. None if there is no such file."""

    def write(self, name: str, content: bytes) -> None:
        """Writes a file in one step. Readers see the old content or the new, never a part."""

    def inspect(self, name: str) -> Stored | None:
        """Reads a file with its version and age. None if there is no such file."""

    def write_if(self, name: str, content: bytes, *, replacing: str | None) -> str:
        """Writes only if the file still has that ETag, or for None if there is no file. Gives the new ETag."""

    def delete(self, name: str) -> None: ...


def open_place(address: str) -> Place:
    if aws.is_s3_url(address):
        return Bucket(aws.client("s3"), aws.parse_s3_url(address))
    if "://" in address or not address.strip():
        raise CatalogError(f"'{address}' cannot be used to store files. Give a folder or s3://BUCKET/PREFIX.")
    return Folder(local_path(address))


@dataclass(frozen=True)
class Folder:
    path: Path

    def __str__(self) -> str:
        return str(self.path)

    def inside(self, folder: str) -> "Folder":
        return Folder(self.path / folder)

    def folders(self) -> list[str]:
        with self._errors("list", ""), suppress(FileNotFoundError):
            return sorted(path.name for path in self.path.iterdir() if path.is_dir())
        return []

    def files(self) -> dict[str, int]:
        sizes = {name.removeprefix("./"): size for name, size in self.sizes(".").items()}
        return {name: size for name, size in sizes.items() if (self.path / name).is_file()}

    def sizes(self, folder: str) -> dict[str, int]:
        sizes = {}
        with self._errors("list", folder), suppress(FileNotFoundError), os.scandir(self.path / folder) as entries:
            for entry in entries:
                try:
                    sizes[f"{folder}/{entry.name}"] = entry.stat().st_size
                except FileNotFoundError:  # Another job's draft, since renamed.
                    continue
        return sizes

    def read(self, name: str) -> bytes | None:
        with self._errors("read", name), suppress(FileNotFoundError):
            return (self.path / name).read_bytes()
        return None

    def write(self, name: str, content: bytes) -> None:
        with self._errors("write", name):
            write_whole(self.path / name, content)

    def inspect(self, name: str) -> Stored | None:
        with self._locked(name) as lock:
            # On a shared disk, only the file server's own clock can be compared with a file's time.
            lock.touch()
            with suppress(FileNotFoundError):
                content = (self.path / name).read_bytes()
                return Stored(content, _etag(content), lock.stat().st_mtime - (self.path / name).stat().st_mtime)
        return None

    def write_if(self, name: str, content: bytes, *, replacing: str | None) -> str:
        with self._locked(name):
            current = self.read(name)
            if (None if current is None else _etag(current)) != replacing:
                raise ConflictError(f"{self.path / name} was changed by someone else just now.")
            self.write(name, content)
        return _etag(content)

    @contextmanager
    def _locked(self, name: str) -> Iterator[Path]:
        from filelock import FileLock

        lock = self.path / f"{name}.lock"
        with self._errors("lock", name), FileLock(lock):
            yield lock

    def delete(self, name: str) -> None:
        with self._errors("delete", name):
            (self.path / name).unlink(missing_ok=True)

    @contextmanager
    def _errors(self, action: str, name: str) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise CatalogError(
                f"Could not {action} {self.path / name}: {error.strerror}. "
                "Check that this is a folder that you can read and write."
            ) from error


@dataclass(frozen=True)
class Bucket:
    client: aws.Client
    address: aws.S3Address

    def __str__(self) -> str:
        return str(self.address)

    def inside(self, folder: str) -> "Bucket":
        return Bucket(self.client, aws.S3Address(self.address.bucket, self.address.prefix + folder))

    def folders(self) -> list[str]:
        return sorted(aws.list_folders(self.client, self.address))

    def files(self) -> dict[str, int]:
        return {found.path: found.size for found in aws.list_objects(self.client, self.address)}

    def sizes(self, folder: str) -> dict[str, int]:
        return {found.path: found.size for found in aws.list_objects(self.client, self.address, f"{folder}/")}

    def read(self, name: str) -> bytes | None:
        try:
            with aws.aws_errors(f"read {self}/{name}"):
                content: bytes = self.client.get_object(**self.address.locate(name))["Body"].read()
        except aws.AwsError as error:
            if error.code == "NoSuchKey":
                return None
            raise
        return content

    def write(self, name: str, content: bytes) -> None:
        self._put(name, content)

    def _put(self, name: str, content: bytes, **headers: object) -> str:
        # A bucket with Object Lock refuses an upload that has no checksum. This is the one that every store knows.
        md5 = base64.b64encode(hashlib.md5(content, usedforsecurity=False).digest()).decode()
        with aws.aws_errors(f"write {self}/{name}"):
            response = self.client.put_object(**self.address.locate(name), **headers, ContentMD5=md5, Body=content)
        return str(response["ETag"])

    def inspect(self, name: str, *, is_listed: bool = False) -> Stored | None:
        """Reads an object with its ETag and age. S3 may answer 403 for an absent one, unless it was just listed."""
        try:
            with aws.aws_errors(f"read {self}/{name}"):
                response = self.client.get_object(**self.address.locate(name))
                now = parsedate_to_datetime(response["ResponseMetadata"]["HTTPHeaders"]["date"])
                age = (now - response["LastModified"]).total_seconds()
                return Stored(response["Body"].read(), response["ETag"], age)
        except aws.AwsError as error:
            if error.status == 404 or (error.status == 403 and not is_listed):
                return None
            raise

    def write_if(self, name: str, content: bytes, *, replacing: str | None, **headers: object) -> str:
        condition = {"IfMatch": replacing} if replacing else {"IfNoneMatch": "*"}
        try:
            return self._put(name, content, **condition, **headers)
        except aws.AwsError as error:
            # 404 answers If-Match on an object that has gone; 409 is a race between two conditional writes.
            if error.status not in (404, 409, 412) or error.code == "NoSuchBucket":
                raise
            raise ConflictError(f"{self}/{name} was changed by someone else just now. Try again.") from error

    def delete(self, name: str) -> None:
        with aws.aws_errors(f"delete {self}/{name}"):
            self.client.delete_object(**self.address.locate(name))


def _etag(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
