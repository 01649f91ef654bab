import pytest

from catalog.commands.publish.function.backend import Storage
from catalog.commands.publish.function.config import ServerConfig
from tests.fixtures.s3 import point_at


@pytest.mark.parametrize(
    ("endpoint", "bucket", "base"),
    [
        ("", "docs", "https://docs.s3.eu-west-1.amazonaws.com/a%20b/"),
        ("", "docs.example.com", "https://s3.eu-west-1.amazonaws.com/docs.example.com/a%20b/"),
        ("http://localhost:9000", "docs", "http://localhost:9000/docs/a%20b/"),
    ],
)
def test_links_are_signed_for_a_host_that_exists_and_that_its_certificate_covers(monkeypatch, endpoint, bucket, base):
    """Signing sends no request."""
    point_at(endpoint, monkeypatch)
    storage = Storage(ServerConfig(bucket, "a b/", "public", bucket_region="eu-west-1"))
    assert storage.link_base == base
    assert "X-Amz-Algorithm=AWS4-HMAC-SHA256" in storage.signed_link("large.xlsx")
