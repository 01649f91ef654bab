"""The IAM policies that production's job and a pull request's job need, for one configuration."""

import posixpath
from collections.abc import Iterable, Sequence

from catalog.commands.publish.destinations import destination_of
from catalog.commands.publish.sync import previews_folder
from catalog.commands.update.collectors import COLLECTORS
from catalog.settings import Settings
from catalog.settings.named_input import split_name
from catalog.settings.publish import PublishSettings
from catalog.settings.store import ARTIFACTS, CACHE, FOLDERS, in_store
from catalog.support.aws import S3Address, is_s3_url, parse_s3_url
from catalog.support.errors import CatalogError

_Grant = tuple[list[str], list[str]]
"""Actions, and the resources on which they are allowed."""


def update_policy(settings: Settings) -> dict[str, object]:
    sites = [destination_of(settings, audience) for audience in ("", *settings.audiences)]
    # A store at the top of a bucket shares that with whatever else is there, so only its own folders are granted.
    is_whole_bucket = is_s3_url(settings.store) and not parse_s3_url(settings.store).key
    store = [in_store(settings.store, folder) for folder in FOLDERS] if is_whole_bucket else [settings.store]
    written = _addresses([*store, settings.history, *(site.to for site in sites)])
    events = settings.collect.openlineage.source if settings.collect.openlineage else ""
    read = [one for one in _addresses([*_read_by_any_build(settings), events]) if not _is_inside(one, written)]
    # The address of OpenLineage's events may be one file, and not a folder.
    sources = {parse_s3_url(one) for one in (events, *_exports(settings)) if is_s3_url(one)}
    files = [f"arn:aws:s3:::{one.bucket}/{one.key}" for one in sorted(sources) if one.key]
    return _policy(
        *_s3_grants(written, read, files),
        _cloudfront_grant(sites),
        ([right for kind in settings.collect.kinds for right in COLLECTORS[kind].rights], ["*"]),
    )


def review_policy(settings: Settings) -> dict[str, object]:
    """A pull request runs code that nobody has approved yet, so its job may write previews and nothing else."""
    previews = [previews_folder(site) for site in _addresses([settings.publish.to])]
    store = [in_store(settings.store, folder) for folder in (ARTIFACTS, CACHE)]
    read = _addresses([*store, *_read_by_any_build(settings)])
    return _policy(*_s3_grants(previews, read), _cloudfront_grant([settings.publish]))


def _exports(settings: Settings) -> list[str]:
    usage, unity_catalog = settings.collect.usage, settings.collect.unity_catalog
    return [usage.source if usage else "", *(unity_catalog.source if unity_catalog else ())]


def _read_by_any_build(settings: Settings) -> list[str]:
    inputs = (split_name(spec)[1] for spec in settings.inputs)
    folders = [posixpath.dirname(place) if place.lower().endswith(".json") else place for place in inputs]
    return [*folders, *settings.collected]


def _s3_grants(written: Sequence[S3Address], read: Sequence[S3Address], files: Sequence[str] = ()) -> list[_Grant]:
    return [
        (["s3:ListBucket"], sorted({f"arn:aws:s3:::{one.bucket}" for one in (*written, *read)})),
        (["s3:GetObject", "s3:PutObject", "s3:DeleteObject"], list(map(_objects, written))),
        (["s3:GetObject"], [*map(_objects, read), *files]),
    ]


def _cloudfront_grant(sites: Iterable[PublishSettings]) -> _Grant:
    distributions = {f"arn:aws:cloudfront::*:distribution/{site.cloudfront}" for site in sites if site.cloudfront}
    return ["cloudfront:CreateInvalidation"], sorted(distributions)


def _policy(*grants: _Grant) -> dict[str, object]:
    statements = [
        {"Effect": "Allow", "Action": actions, "Resource": resources}
        for actions, resources in grants
        if actions and resources
    ]
    if not statements:
        raise CatalogError("Nothing in mkdocs.yml needs AWS. Set `store` or `publish.to` to an s3:// address first.")
    return {"Version": "2012-10-17", "Statement": statements}


def _addresses(places: Iterable[str]) -> list[S3Address]:
    """Gives the places that are in S3, without those that lie inside another."""
    found = sorted({parse_s3_url(place) for place in places if is_s3_url(place)})
    return [one for one in found if not _is_inside(one, [other for other in found if other != one])]


def _is_inside(address: S3Address, others: Iterable[S3Address]) -> bool:
    return any(address.bucket == other.bucket and address.prefix.startswith(other.prefix) for other in others)


def _objects(address: S3Address) -> str:
    return f"arn:aws:s3:::{address.bucket}/{address.prefix}*"
