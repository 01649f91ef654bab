"""What the function reads from AWS: the site's own objects, and its secrets."""

import json
import os
import time
from functools import cached_property
from typing import Any

import boto3
from botocore.config import Config
from botocore.exceptions import ClientError

from catalog.commands.publish.function.config import HASH_METADATA, PUBLISH_RECORD, ServerConfig
from catalog.commands.publish.function.web import UnavailableError

REMEMBER_SECONDS = 60
LINK_SECONDS = 60


class Storage:
    def __init__(self, config: ServerConfig) -> None:
        self._config = config
        # By default boto3 signs links with SigV2, for AWS's global endpoint. Other S3 servers have no host per bucket.
        is_aws = not (os.environ.get("AWS_ENDPOINT_URL") or os.environ.get("AWS_ENDPOINT_URL_S3"))
        options = Config(signature_version="s3v4", s3={"addressing_style": "virtual" if is_aws else "path"})
        self._s3 = boto3.client("s3", region_name=config.bucket_region or None, config=options)
        self._paths: set[str] = set()
        self._pending: set[str] = set()
        self._record_etag = ""
        self._fresh_until = 0.0

    def has(self, path: str) -> bool:
        """Whether the publish record lists it. A miss looks again, since a publish may just have added it."""
        if path not in self._paths or time.monotonic() > self._fresh_until:
            self._read_record()
        return path in self._paths

    def fetch(self, path: str, *, with_body: bool) -> dict[str, Any] | None:
        """S3's response, or None unless the record lists the object and a publish wrote it."""
        if not self.has(path):
            return None
        try:
            found: dict[str, Any] = (self._s3.get_object if with_body else self._s3.head_object)(**self._locate(path))
        except ClientError as error:
            # The role may not list the bucket, so S3 answers 403 for an object that is absent.
            status = error.response["ResponseMetadata"]["HTTPStatusCode"]
            self._read_record()
            if status == 404 or (status == 403 and (path not in self._paths or path in self._pending)):
                return None
            raise
        if HASH_METADATA in map(str.lower, found["Metadata"]):
            return found
        if with_body:
            found["Body"].close()
        return None

    def signed_link(self, path: str) -> str:
        options = {"ResponseContentDisposition": "attachment", "ResponseCacheControl": "no-store"}
        return str(self._s3.generate_presigned_url("get_object", self._locate(path) | options, LINK_SECONDS))

    @cached_property
    def link_base(self) -> str:
        """What every signed link starts with."""
        return self.signed_link("x").partition("?")[0].removesuffix("x")

    def _read_record(self) -> None:
        condition = {"IfNoneMatch": self._record_etag} if self._record_etag else {}
        try:
            found = self._s3.get_object(**self._locate(PUBLISH_RECORD), **condition)
        except ClientError as error:
            if error.response["ResponseMetadata"]["HTTPStatusCode"] != 304:
                raise UnavailableError(f"The publish record cannot be read: {error}") from None
        else:
            record = json.load(found["Body"])
            self._pending = set(record["pending"])
            self._paths = self._pending.union(record["files"])
            self._record_etag = found["ETag"]
        self._fresh_until = time.monotonic() + REMEMBER_SECONDS

    def _locate(self, path: str) -> dict[str, str]:
        return {"Bucket": self._config.bucket, "Key": self._config.prefix + path}


class Secrets:
    def __init__(self, path: str) -> None:
        self._path = path
        self._ssm = boto3.client("ssm")
        self._known: dict[str, tuple[str, float]] = {}

    def get(self, name: str) -> str:
        value, fresh_until = self._known.get(name, ("", 0.0))
        if time.monotonic() > fresh_until:
            parameter = self._ssm.get_parameter(Name=f"{self._path}/{name}", WithDecryption=True)
            value = parameter["Parameter"]["Value"].strip()
            self._known[name] = value, time.monotonic() + REMEMBER_SECONDS
        if not value:
            raise UnavailableError(f"The parameter {self._path}/{name} is blank.")
        return value
