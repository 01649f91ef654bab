"""Where a history is kept: a folder or a bucket, seen as files with forward-slash names."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from catalog.support import aws
from catalog.support.errors import CatalogError
from catalog.support.files import local_path, write_whole


class Place(Protocol):
    def inside(self, folder: str) -> "Place": ...

    def folders(self) -> list[str]: ...

    def sizes(self, folder: str) -> dict[str, int]:
        """The size of each file in `folder`, by its name from here."""

    def read(self, name: str) -> bytes | None:
        """None if there is no such file."""

    def write(self, name: str, content: bytes) -> None:
        """Readers see the old content or the new, never a part."""

    def claim(self, name: str, content: bytes) -> bool:
        """Create the file unless it exists. Of several callers at once, one gets True."""

    def delete(self, name: str) -> None: ...


def open_place(address: str) -> Place:
    if aws.is_s3_url(address):
        return Bucket(aws.client("s3"), aws.parse_s3_url(address))
    if "://" in address or not address.strip():
        raise CatalogError(f"The history cannot be kept at '{address}'. Give a folder or s3://BUCKET/PREFIX.")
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

    def claim(self, name: str, content: bytes) -> bool:
        with self._errors("write", name):
            (self.path / name).parent.mkdir(parents=True, exist_ok=True)
            with suppress(FileExistsError), (self.path / name).open("xb") as file:
                file.write(content)
                return True
        return False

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
                "Check that --history names a folder that you can read and write."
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
        with aws.aws_errors(f"write {self}/{name}"):
            self.client.put_object(**self.address.locate(name), Body=content)

    def claim(self, name: str, content: bytes) -> bool:
        try:
            with aws.aws_errors(f"write {self}/{name}"):
                self.client.put_object(**self.address.locate(name), Body=content, IfNoneMatch="*")
        except aws.AwsError as error:
            if error.status in (409, 412):
                return False
            raise
        return True

    def delete(self, name: str) -> None:
        with aws.aws_errors(f"delete {self}/{name}"):
            self.client.delete_object(**self.address.locate(name))
