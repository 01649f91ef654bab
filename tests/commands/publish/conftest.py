import pytest

from catalog.commands.publish.folder import Folder
from catalog.commands.publish.sync import Publisher
from catalog.support import aws
from tests.commands.publish.sites import make_site


@pytest.fixture
def site(tmp_path):
    return make_site(tmp_path / "site")


@pytest.fixture
def publisher_for(bucket):
    """Each publisher has its own client, so faults can be injected into one alone."""

    def make(prefix="docs", **options):
        return Publisher(Folder(aws.client("s3"), aws.S3Address(bucket.name, prefix)), **options)

    return make
