"""One prefix of a bucket, with the few operations that publishing needs."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import TypeVar

from catalog.commands.publish.function.config import HASH_METADATA
from catalog.commands.publish.headers import cache_control, content_type
from catalog.commands.publish.record import Published
from catalog.support.aws import AwsError, Client, S3Address, aws_errors, list_objects
from catalog.support.place import Bucket, ConflictError

LEASE = ".catalog-lease.json"
BATCH = 1000
"""The most keys that S3 deletes in one request."""
_THREADS = 24

Result = TypeVar("Result")


@dataclass(frozen=True)
class Folder:
    client: Client
    address: S3Address

    def url(self, path: str) -> str:
        return f"{self.address}/{path}"

    def listing(self) -> Iterator[tuple[str, str]]:
        """The path and ETag of every object."""
        return ((found.path, found.etag) for found in list_objects(self.client, self.address, recursive=True))

    @property
    def bucket(self) -> Bucket:
        return Bucket(self.client, self.address)

    def identify(self, path: str) -> Published | None:
        """Finds out which published file an object is. None unless an object is there and a publish wrote it."""
        try:
            with aws_errors(f"read {self.url(path)}"):
                response = self.client.head_object(**self.address.locate(path))
        except AwsError as error:
            if error.status == 404:
                return None
            raise
        metadata = {name.lower(): value for name, value in response["Metadata"].items()}
        return Published(metadata[HASH_METADATA], response["ETag"]) if HASH_METADATA in metadata else None

    def write(self, path: str, content: bytes, *, replacing: str | None) -> Published:
        """Write only if the object still has the ETag `replacing`, or for None, only if there is none."""
        sha256 = hashlib.sha256(content).hexdigest()
        headers = {"ContentType": content_type(path), "CacheControl": cache_control(path)}
        try:
            etag = self.bucket.write_if(path, content, replacing=replacing, Metadata={HASH_METADATA: sha256}, **headers)
        except ConflictError:
            # When an answer is lost, boto3's second attempt collides with its first.
            if (found := self.identify(path)) and found.sha256 == sha256:
                return found
            raise
        return Published(sha256, etag)

    def delete(self, path: str) -> None:
        self.bucket.delete(path)

    def delete_batch(self, paths: Sequence[str]) -> list[str]:
        """Deletes in one request, and gives the paths that are left, to be deleted one by one."""
        keys = [{"Key": self.address.prefix + path} for path in paths]
        try:
            with aws_errors(f"delete from {self.address}"):
                response = self.client.delete_objects(
                    Bucket=self.address.bucket, Delete={"Objects": keys, "Quiet": True}
                )
        except AwsError as error:
            # This request always carries a checksum, which some stores that speak S3 refuse.
            if error.status in (400, 501):
                return list(paths)
            raise
        return [failure["Key"].removeprefix(self.address.prefix) for failure in response.get("Errors", [])]


def batches(paths: Sequence[str]) -> Iterator[Sequence[str]]:
    return (paths[start : start + BATCH] for start in range(0, len(paths), BATCH))


def in_parallel(work: Callable[[str], Result], paths: Sequence[str]) -> Iterator[tuple[str, Result]]:
    """Does the work for each path, on several threads.

    A failure drops the work that has not begun, and waits for the work that has.
    """
    with ThreadPoolExecutor(_THREADS) as pool:
        for batch in batches(paths):
            yield from zip(batch, pool.map(work, batch), strict=True)
