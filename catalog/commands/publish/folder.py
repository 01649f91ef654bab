"""One prefix of a bucket, with the few operations that publishing needs."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import NamedTuple, TypeVar

from catalog.commands.publish.function.config import HASH_METADATA
from catalog.commands.publish.headers import cache_control, content_type
from catalog.commands.publish.record import Published
from catalog.support.aws import AwsError, Client, S3Address, aws_errors, list_objects
from catalog.support.errors import CatalogError

BATCH = 1000
"""The most keys that S3 deletes in one request."""
_THREADS = 24
# 404 answers If-Match on an object that has gone; 409 is a race between two conditional writes.
_CONFLICTS = (404, 409, 412)

Result = TypeVar("Result")


class ConflictError(CatalogError):
    """A conditional write found that someone else had written first."""


class Stored(NamedTuple):
    content: bytes
    etag: str
    age: float
    """Seconds since it was written, by the server's clock alone."""


@dataclass(frozen=True)
class Folder:
    client: Client
    address: S3Address

    def url(self, path: str) -> str:
        return f"{self.address}/{path}"

    def listing(self) -> Iterator[tuple[str, str]]:
        """The path and ETag of every object."""
        return ((found.path, found.etag) for found in list_objects(self.client, self.address, recursive=True))

    def read(self, path: str, *, is_listed: bool = False) -> Stored | None:
        """None if it is absent. S3 may answer 403 for that, which is an error only if the object was just listed."""
        try:
            with aws_errors(f"read {self.url(path)}"):
                response = self.client.get_object(**self.address.locate(path))
                now = parsedate_to_datetime(response["ResponseMetadata"]["HTTPHeaders"]["date"])
                age = (now - response["LastModified"]).total_seconds()
                return Stored(response["Body"].read(), response["ETag"], age)
        except AwsError as error:
            if error.status == 404 or (error.status == 403 and not is_listed):
                return None
            raise

    def identify(self, path: str) -> Published | None:
        """None unless an object is there and a publish wrote it."""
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
        try:
            with aws_errors(f"write {self.url(path)}"):
                response = self.client.put_object(
                    **self.address.locate(path),
                    **({"IfMatch": replacing} if replacing else {"IfNoneMatch": "*"}),
                    Body=content,
                    ContentType=content_type(path),
                    CacheControl=cache_control(path),
                    Metadata={HASH_METADATA: sha256},
                )
        except AwsError as error:
            if error.status not in _CONFLICTS or error.code == "NoSuchBucket":
                raise
            # When an answer is lost, boto3's second attempt collides with its first.
            found = self.identify(path)
            if found and found.sha256 == sha256:
                return found
            raise ConflictError(f"{self.url(path)} was changed by someone else just now. Publish again.") from error
        return Published(sha256, response["ETag"])

    def delete(self, path: str) -> None:
        with aws_errors(f"delete {self.url(path)}"):
            self.client.delete_object(**self.address.locate(path))

    def delete_batch(self, paths: Sequence[str]) -> list[str]:
        """Return the paths that are left, to be deleted one by one."""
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
    """A failure drops the work that has not begun, and waits for the work that has."""
    with ThreadPoolExecutor(_THREADS) as pool:
        for batch in batches(paths):
            yield from zip(batch, pool.map(work, batch), strict=True)
