"""Artifacts from a folder in an S3 bucket."""

import posixpath
import re
from pathlib import Path

from catalog.read.inputs.save import CHUNK_BYTES, save
from catalog.support import aws
from catalog.support.errors import CatalogError
from catalog.support.reporter import Reporter

_MANIFEST = "manifest.json"
_OPTIONAL = ("catalog.json", "sources.json", "run_results.json")
_OTHER_RESULTS = re.compile(r"run_results[\w .+=-]{1,100}\.json")
_FORBIDDEN, _NOT_FOUND = 403, 404


def download(spec: str, into: Path, reporter: Reporter) -> None:
    """Downloads the artifacts at an s3:// address.

    `spec` names a folder of artifacts, a project that holds `target/`, or the manifest itself.
    """
    address = aws.parse_s3_url(spec)
    bucket = _Bucket(address.bucket, into, reporter)
    if address.key.lower().endswith(".json"):
        manifests = [address.key]
    else:
        manifests = [address.prefix + _MANIFEST, f"{address.prefix}target/{_MANIFEST}"]
    manifest = next((key for key in manifests if bucket.fetch(key, _MANIFEST)), None)
    if manifest is None:
        raise bucket.refusals.get(manifests[0]) or CatalogError(
            f"s3://{address.bucket}/{manifests[0]} does not exist. "
            "Give the folder that dbt's target/ was copied to, or the manifest.json in it."
        )
    prefix = manifest.removesuffix(posixpath.basename(manifest))
    for name in (*_OPTIONAL, *bucket.other_results(prefix)):
        bucket.fetch(prefix + name, name)
    for key in bucket.refusals:
        if key not in manifests:
            reporter.warn(
                f"s3://{address.bucket}/{key} was left out: it is missing or these credentials may not read it. "
                "Grant s3:GetObject, and s3:ListBucket so that S3 tells the two apart."
            )


class _Bucket:
    def __init__(self, name: str, into: Path, reporter: Reporter) -> None:
        self._client = aws.client("s3")
        self._name = name
        self._into = into
        self._reporter = reporter
        self.refusals: dict[str, aws.AwsError] = {}
        """Without the right to list, S3 refuses a missing key just as it does a forbidden one."""

    def fetch(self, key: str, name: str) -> bool:
        url = f"s3://{self._name}/{key}"
        self._reporter.progress(f"Downloading {url}")
        try:
            with aws.aws_errors(f"read {url}"):
                answer = self._client.get_object(Bucket=self._name, Key=key)
                save(answer["Body"].iter_chunks(CHUNK_BYTES), self._into / name, url, answer.get("ContentLength", 0))
        except aws.AwsError as error:
            if error.code == "AccessDenied":
                self.refusals[key] = error
            elif error.status != _NOT_FOUND or error.code == "NoSuchBucket":
                raise
            return False
        return True

    def other_results(self, prefix: str) -> list[str]:
        """Copies of run_results.json that were put aside, such as run_results_build.json."""
        folder = aws.S3Address(self._name, prefix.removesuffix("/"))
        try:
            names = [found.path for found in aws.list_objects(self._client, folder, "run_results")]
        except aws.AwsError as error:
            if error.status != _FORBIDDEN:
                raise
            return []
        return [name for name in names if _OTHER_RESULTS.fullmatch(name)]
