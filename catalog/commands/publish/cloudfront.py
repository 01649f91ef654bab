"""Tells a CloudFront distribution to forget the site."""

import uuid
from urllib.parse import quote

from catalog.support.aws import aws_errors, client


def invalidate(distribution: str, site_path: str) -> None:
    """Clears the site from CloudFront's cache. One wildcard is billed as one path, however many files changed."""
    path = quote(f"/{site_path.strip('/*')}".rstrip("/"), safe="/%") + "/*"
    with aws_errors(f"invalidate the CloudFront distribution {distribution}"):
        client("cloudfront").create_invalidation(
            DistributionId=distribution,
            InvalidationBatch={"Paths": {"Quantity": 1, "Items": [path]}, "CallerReference": uuid.uuid4().hex},
        )
