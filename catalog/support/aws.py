"""The one home of boto3: clients, S3 addresses and listings, and AWS's errors as messages for users."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from importlib.util import find_spec
from typing import Any, NamedTuple

from catalog.support.errors import CatalogError, how_to_add

Client = Any
"""boto3 makes its client classes at run time."""

CONNECTIONS = 32
"""How many threads can share one client without waiting for each other."""

_BUCKET = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{1,254}")
_CHECK_CREDENTIALS = "Set AWS_PROFILE or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or run `aws sso login`."
_CHECK_RIGHTS = (
    "Check that these credentials have the IAM permissions in docs/reference/publish.md (lambda.md for --lambda)."
)
_FIXES = {
    "403": _CHECK_RIGHTS,
    "AccessDenied": _CHECK_RIGHTS,
    "AccessDeniedException": _CHECK_RIGHTS,
    "ExpiredToken": "Renew the credentials.",
    "InvalidAccessKeyId": _CHECK_CREDENTIALS,
    "InvalidClientTokenId": _CHECK_CREDENTIALS,
    "NoSuchBucket": "Check the bucket's name, or create it first.",
    "PermanentRedirect": "Set AWS_REGION to the bucket's region.",
    "SignatureDoesNotMatch": _CHECK_CREDENTIALS,
}


class AwsError(CatalogError):
    """AWS answered with an error. Callers that expect one look at `code` or the HTTP `status`."""

    def __init__(self, message: str, code: str = "", status: int = 0) -> None:
        super().__init__(message)
        self.code = code
        self.status = status


def is_timeout(error: CatalogError) -> bool:
    """Tells whether AWS took a request and did not answer it in time."""
    from botocore.exceptions import ReadTimeoutError

    return isinstance(error.__cause__, ReadTimeoutError)


class S3Address(NamedTuple):
    bucket: str
    key: str
    """Without a slash at either end. Empty for the bucket's root."""

    @property
    def prefix(self) -> str:
        """What the keys inside this folder start with."""
        return f"{self.key}/" if self.key else ""

    def locate(self, path: str) -> dict[str, str]:
        """The arguments that name an object inside this folder."""
        return {"Bucket": self.bucket, "Key": self.prefix + path}

    def __str__(self) -> str:
        return f"s3://{self.bucket}/{self.key}".rstrip("/")


class S3Object(NamedTuple):
    path: str
    """From the folder that was listed."""
    size: int
    etag: str


def is_s3_url(text: str) -> bool:
    return text.strip().lower().startswith("s3://")


def parse_s3_url(url: str) -> S3Address:
    bucket, _, key = url.strip()[len("s3://") :].partition("/")
    if not is_s3_url(url) or not _BUCKET.fullmatch(bucket):
        raise CatalogError(f"{url} is not an S3 address. Write it as s3://BUCKET/PREFIX.")
    return S3Address(bucket, key.strip("/"))


def list_objects(s3: Client, folder: S3Address, start: str = "", *, recursive: bool = False) -> Iterator[S3Object]:
    """The objects whose path begins with `start`. Unless `recursive`, only those with no further slash."""
    for page in _pages(s3, folder, start, recursive):
        for item in page.get("Contents", []):
            yield S3Object(item["Key"].removeprefix(folder.prefix), item["Size"], item["ETag"])


def list_folders(s3: Client, folder: S3Address) -> Iterator[str]:
    for page in _pages(s3, folder, "", recursive=False):
        for item in page.get("CommonPrefixes", []):
            yield item["Prefix"].removeprefix(folder.prefix).rstrip("/")


def _pages(s3: Client, folder: S3Address, start: str, recursive: bool) -> Iterator[dict[str, Any]]:
    with aws_errors(f"list {folder}"):
        yield from s3.get_paginator("list_objects_v2").paginate(
            Bucket=folder.bucket, Prefix=folder.prefix + start, **({} if recursive else {"Delimiter": "/"})
        )


def client(service: str, attempts: int = 0) -> Client:
    """A client with the standard credentials and AWS_ENDPOINT_URL. Threads may share it.

    `attempts` replaces the usual number of tries for each call.
    """
    if find_spec("boto3") is None:
        raise CatalogError(f"This needs boto3. {how_to_add('aws')}")
    from botocore.config import Config

    config = Config(
        # Some stores that speak S3 refuse the CRC32 that boto3 sends by default.
        request_checksum_calculation="when_required",
        response_checksum_validation="when_required",
        signature_version="s3v4" if service == "s3" else None,
        max_pool_connections=CONNECTIONS,
        connect_timeout=10,
        retries={"mode": "standard"} | ({"total_max_attempts": attempts} if attempts else {}),
    )
    with aws_errors(f"set up a client for {service}"):
        try:
            variables = frozenset(item for item in os.environ.items() if item[0].startswith("AWS_"))
            return _session(variables).client(service, config=config)
        except ValueError as error:
            raise CatalogError(f"Could not set up a client for {service}: {error}. Check AWS_ENDPOINT_URL.") from error


@lru_cache(maxsize=1)
def _session(variables: frozenset[tuple[str, str]]) -> Any:
    """Keeps one session while AWS's variables stay the same. A new one would assume a role, and ask for MFA, anew."""
    import boto3

    # The AWS CLI and the other SDKs read AWS_REGION first. boto3 does not read it at all.
    return boto3.Session(region_name=dict(variables).get("AWS_REGION") or None)


@contextmanager
def aws_errors(action: str) -> Iterator[None]:
    """Turns botocore's errors into "Could not <action>: cause. Fix." Read a response's body inside the block too."""
    from botocore import exceptions, parsers

    try:
        yield
    except exceptions.ClientError as error:
        details = error.response.get("Error", {})
        code = str(details.get("Code", ""))
        cause = str(details.get("Message") or "AWS refused").rstrip(".")
        status = error.response.get("ResponseMetadata", {}).get("HTTPStatusCode", 0)
        raise AwsError(f"Could not {action}: {cause} ({code}). {_FIXES.get(code, '')}".strip(), code, status) from error
    except parsers.ResponseParserError as error:
        raise CatalogError(
            f"Could not {action}: the response did not come from AWS. Check AWS_ENDPOINT_URL and any proxy."
        ) from error
    except exceptions.BotoCoreError as error:
        fixes = {
            exceptions.NoCredentialsError: _CHECK_CREDENTIALS,
            exceptions.NoRegionError: "Set AWS_REGION.",
            exceptions.ConnectionError: "Check the network and AWS_ENDPOINT_URL.",
        }
        fix = next((fix for kind, fix in fixes.items() if isinstance(error, kind)), "")
        raise CatalogError(f"Could not {action}: {str(error).rstrip('.')}. {fix}".strip()) from error
